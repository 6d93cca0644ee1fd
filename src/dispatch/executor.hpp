#pragma once

#include <span>
#include <string_view>

#include "dispatch/plan_cache.hpp"
#include "runtime/capture.hpp"

namespace weft::dispatch {

/// One use of an operation.
struct Call {
  const Operation& operation;
  /// In the order of the operation's operands. Null for one that is left out.
  std::span<const View* const> views;
  Scalars scalars{};
  PackedOptions options{};
  decltype(Problem::code) code{};
  /// Empty for the first that suits.
  std::string_view variant{};
  Settings settings{};
  /// Whether the plan's readbacks take place. Without them the call never blocks.
  bool readbacks = true;
};

/// Every runtime::Capture is one of these.
class Capture : public runtime::Capture {
 public:
  /// The views are checked, but not the problem. Its offsets count from their allocations' starts.
  virtual Event call(const Call& call, const PlanKey& key) = 0;
};

/// Checks a call and gives its plan.
std::shared_ptr<const Prepared> prepare(const Queue& queue, const Call& call);

/// Checks a call and enqueues its plan. This is how users, tests and benchmarks all run the suite.
Event execute(Queue& queue, const Call& call);

}  // namespace weft::dispatch
