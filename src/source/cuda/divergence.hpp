#pragma once

#include <set>

#include "source/cuda/tree.hpp"

namespace weft::source::cuda {

/// A store to volatile shared or global memory. Code from before `__syncwarp` relies on a warp's
/// threads making each such store together.
bool is_warp_synchronous_store(const Expression& expression);

/// Whether the node itself needs all the threads of a block, once warps are emulated.
bool is_cooperative(const Expression& expression);

/// Whether a block is a `for` that counts between constants and is never left early. All threads
/// can run its control, wanted or not, and they agree on the number of rounds.
bool is_counted_loop(const Statement& block);

/// Where the threads of a block may part ways. It errs towards listing too much. The first two hold
/// only statements that stand directly in a routine's body.
struct Divergence {
  /// Only some threads reach something cooperative in these.
  std::set<const Statement*> before_cooperation{};
  /// Only some threads leave these by `return` or `goto`.
  std::set<const Statement*> before_leaving{};
  /// At any depth, the loops and selections that some threads leave before others.
  std::set<const Statement*> left_early{};
  /// At any depth, the branches, selections and choices whose tests vary.
  std::set<const Statement*> branches{};
  std::set<const Expression*> choices{};
};

/// Sets Routine::cooperates and Variable::varies throughout the module.
Divergence find_divergence(Module& module);

}  // namespace weft::source::cuda
