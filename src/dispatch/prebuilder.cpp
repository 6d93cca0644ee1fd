#include "dispatch/prebuilder.hpp"

namespace weft::dispatch {

void Prebuilder::add(const PlanKey& key) {
  PlanCache::of(queue_.context()).draft(queue_, key);
  keys_.push_back(key);
}

void Prebuilder::build(const BuildObserver& report) {
  for (std::size_t i = 0; i < keys_.size(); ++i) {
    PlanCache::of(queue_.context()).get(queue_, keys_[i]);
    if (report) report({i + 1, keys_.size()});
  }
}

}  // namespace weft::dispatch
