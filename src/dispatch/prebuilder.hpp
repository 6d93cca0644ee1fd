#pragma once

#include <vector>

#include <weft/program.hpp>

#include "dispatch/plan_cache.hpp"

namespace weft::dispatch {

/// Builds the programs of many calls ahead of them.
class Prebuilder {
 public:
  explicit Prebuilder(Queue queue) : queue_{std::move(queue)} {}

  /// Throws InvalidArgument if the problem is not valid, or no variant can take it.
  void add(const PlanKey& key);
  /// Afterwards none of the calls waits for a compiler. `report` may be empty, and is called on
  /// this thread. Throws what the first call that cannot be built would.
  void build(const BuildObserver& report);

 private:
  Queue queue_;
  std::vector<PlanKey> keys_;
};

}  // namespace weft::dispatch
