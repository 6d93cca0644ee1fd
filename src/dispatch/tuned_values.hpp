#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include <weft/queue.hpp>

#include "base/lru_map.hpp"
#include "dispatch/operation.hpp"
#include "tuning/record.hpp"

namespace weft::dispatch {

/// What a variant's tuned values for a problem are kept under. Problems share a class if they have
/// the same types, options and code, and operands of about the same sizes that run the same way.
tuning::Key tuning_key_of(const Operation& operation, const Variant& variant,
                          const Problem& problem);

/// What the choice among an operation's variants is kept under, for the same class.
tuning::Key choice_key_of(const Operation& operation, const Problem& problem);

/// Keeps what one context has read of the tuning results. Threads may share it.
class TunedValues {
 public:
  using Records = std::shared_ptr<const std::vector<tuning::Record>>;

  /// Those that may serve the queue's device, the closest first.
  Records find(const Queue& queue, const tuning::Key& key);
  /// The variant that tuning found to be faster than `by_default` and that suits; else that one.
  const Variant& fastest_variant(const Queue& queue, const Operation& operation,
                                 const Problem& problem, const Variant& by_default,
                                 const FeatureVerdicts& why_off);
  void forget();

 private:
  std::mutex mutex_;
  base::LruMap<std::string, Records> records_;
};

}  // namespace weft::dispatch
