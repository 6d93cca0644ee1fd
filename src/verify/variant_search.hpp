// An operation's variants as the tuner's candidates.
#pragma once

#include <span>

#include "tuning/store.hpp"
#include "verify/trial.hpp"
#include "verify/workload.hpp"

namespace weft::verify {

/// A variant with the values that a call of it would get.
struct Contender {
  const dispatch::Variant* variant;
  Settings values;
  /// Whether calls that name no variant get this one. It has its turn whatever the budget.
  bool is_in_use;
};

struct VariantChoice {
  const dispatch::Variant* winner;
  std::vector<tuning::Candidate> tried{};
  std::chrono::duration<double> spent{};
  bool is_finished = true;
};

/// Checks and times the contenders, of which the first is the default, and stores the winner for
/// the workload's class. The trial is of that workload, on that queue.
VariantChoice search_variants(Queue& queue, const Workload& workload, Trial& trial,
                              std::span<const Contender> contenders, const tuning::Options& options,
                              const tuning::Store& store);

}  // namespace weft::verify
