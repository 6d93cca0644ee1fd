#pragma once

#include <memory>
#include <memory_resource>
#include <mutex>

#include <weft/queue.hpp>

#include "base/lru_map.hpp"
#include "dispatch/operation.hpp"
#include "dispatch/program_cache.hpp"
#include "dispatch/tuned_values.hpp"

namespace weft::dispatch {

/// A plan with its kernels built.
struct Prepared {
  /// Null if there is nothing to do.
  const Variant* variant = nullptr;
  Plan plan{};
  std::vector<Kernel> kernels{};
  std::vector<Tunable> tunables{};
  /// The planner's estimate for its tiling; 0 if it has no choice, or was given values.
  std::size_t tiling_registers = 0;

  /// The values of all its tunables.
  Settings settings() const;
};

/// Which plan is wanted.
struct PlanKey {
  const Operation* operation = nullptr;
  /// Null for the one that tuning chose, or else the first that suits.
  const Variant* variant = nullptr;
  cl_device_id device = nullptr;
  Problem problem{};
  /// With none, the tuned ones are used.
  Settings settings{};
};

/// With what `take_shifts` leaves of its offsets, as the plan cache wants them.
inline PlanKey with_aligned_offsets(PlanKey key) {
  take_shifts(key.problem);
  return key;
}

/// The suite's plans in one context, and what it takes to make them. Threads may share it.
class PlanCache {
 public:
  /// Beyond these, what was used least recently goes, one by one. A program stays as long as a plan
  /// that launches it does.
  struct Capacity {
    std::size_t plans = 4096;
    std::size_t programs = 512;
  };

  static PlanCache& of(const Context& context);

  /// Validates, plans and builds, or finds the result of that without allocating.
  std::shared_ptr<const Prepared> get(const Queue& queue, const PlanKey& key);

  /// Validates, and gives the plan that `get` would try first. It builds none of its programs.
  Plan draft(const Queue& queue, const PlanKey& key);

  /// Makes each call look for tuned values and plan again, as after tuning.
  void forget_plans();

  /// For tests, before the first operation.
  void set_capacity(const Capacity& capacity) { capacity_ = capacity; }

  TunedValues& tuned_values() { return tuned_values_; }
  ProgramCache& programs() { return programs_; }

 private:
  /// A PlanKey without the room for operands and dimensions that its problem lacks, which is most
  /// of it.
  struct PackedKey {
    std::size_t hash;
    std::pmr::vector<std::size_t> words;
    decltype(Problem::code) code;
    Settings settings;

    static PackedKey of(const PlanKey& key, std::pmr::memory_resource& memory);
    bool operator==(const PackedKey&) const = default;
  };
  struct KeyHash {
    std::size_t operator()(const PackedKey& key) const { return key.hash; }
  };

  Prepared prepare(const Queue& queue, const PlanKey& key);
  /// With smaller tilings while a kernel spills heavily.
  Prepared prepare_variant(const Queue& queue, const PlanKey& key);
  Prepared prepare_within(const Queue& queue, const PlanKey& key, std::size_t max_registers);

  Capacity capacity_;
  TunedValues tuned_values_;
  ProgramCache programs_;
  std::mutex mutex_;
  base::LruMap<PackedKey, std::shared_ptr<const Prepared>, KeyHash> plans_;
};

/// The features' verdicts on a queue's device. They refer to the queue.
FeatureVerdicts feature_verdicts(const Queue& queue);

/// The variant that a call gets if it names none. Throws InvalidArgument if none suits.
const Variant& variant_in_use(const Queue& queue, const Operation& operation,
                              const Problem& problem);

/// Plans for a search, without building, and gives the parameters that the variant declared.
std::vector<Tunable> tunables_of(const Queue& queue, const Variant& variant, const Problem& problem,
                                 const Settings& settings);

}  // namespace weft::dispatch
