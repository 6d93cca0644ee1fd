#pragma once

#include <map>
#include <vector>

#include "spirv/definitions.hpp"

namespace weft::spirv {

/// A set of address spaces that a pointer may point into, with null as one more.
using Spaces = unsigned;
constexpr Spaces in_private = 1, in_local = 2, in_constant = 4, in_global = 8, at_null = 16;

/// The space of a named storage class, and all four for Generic.
Spaces spaces_of(StorageClass storage);

/// A function, as it is reached by one chain of calls.
struct CallContext {
  const Function* function = nullptr;
  /// For each pointer that it defines or uses. Its own id stands for the one that it returns.
  std::map<Id, Spaces> spaces{};
  /// The context of each call, by the call's result.
  std::map<Id, std::size_t> callees{};
};

/// Finds where the pointers of a kernel, which comes first, and of all that it calls may point.
/// A pointer that is declared with one of the spaces `may_be_constant` may be to constant memory.
std::vector<CallContext> trace_pointers(const Module& module, const Definitions& definitions,
                                        const Function& kernel, Spaces may_be_constant);

}  // namespace weft::spirv
