#pragma once

#include <memory>
#include <mutex>

#include <weft/queue.hpp>

#include "base/lru_map.hpp"
#include "dispatch/plan_key.hpp"
#include "dispatch/program_cache.hpp"
#include "dispatch/table_cache.hpp"
#include "dispatch/tuned_values.hpp"

namespace weft::dispatch {

/// A plan with its kernels built.
struct Prepared {
  /// Null if there is nothing to do.
  const Variant* variant = nullptr;
  Plan plan{};
  std::vector<Kernel> kernels{};
  std::vector<TableMemory> tables{};
  std::vector<Tunable> tunables{};
  /// The planner's estimate for its tiling; 0 if it has no choice, or was given values.
  std::size_t tiling_registers = 0;
  /// Whether any other plan was tried, so that the draft's programs may not be all that it took.
  bool was_revised = false;

  /// The values of all its tunables.
  Settings settings() const;
};

/// The suite's plans in one context, and what it takes to make them. Threads may share it.
class PlanCache {
 public:
  /// Beyond these, what was used least recently goes, one by one. A program stays as long as a plan
  /// that launches it does.
  struct Capacity {
    std::size_t plans = 4096;
    std::size_t programs = 512;
    /// The device's memory over what the plans' tables may take of it.
    std::size_t memory_per_table_byte = 8;
  };

  static PlanCache& of(const Context& context);

  /// Validates, plans and builds, or finds the result of that without allocating.
  std::shared_ptr<const Prepared> get(const Queue& queue, const PlanKey& key);

  /// Validates, and gives the plan that `get` would try first. It builds nothing, so a feature
  /// whose proof has not run yet is taken to work.
  Plan draft(const Queue& queue, const PlanKey& key);
  Plan draft(const Queue& queue, const PlanKey& key, const FeatureVerdicts& verdicts);

  /// Makes each call look for tuned values and plan again, as after tuning.
  void forget_plans();

  /// For tests, before the first operation.
  void set_capacity(const Capacity& capacity) { capacity_ = capacity; }

  TunedValues& tuned_values() { return tuned_values_; }
  ProgramCache& programs() { return programs_; }
  TableCache& tables() { return tables_; }

 private:
  Prepared prepare(const Queue& queue, const PlanKey& key);
  /// With smaller tilings while a kernel spills heavily.
  Prepared prepare_variant(const Queue& queue, const PlanKey& key);
  Prepared prepare_within(const Queue& queue, const PlanKey& key, std::size_t max_registers);
  /// Evicts plans with tables, other than the newest, until those fit. The mutex must be held.
  void make_room_for_tables(const Prepared& newest, const DeviceInfo& device);

  Capacity capacity_;
  TunedValues tuned_values_;
  ProgramCache programs_;
  TableCache tables_;
  std::mutex mutex_;
  base::LruMap<PackedKey, std::shared_ptr<const Prepared>, PackedKey::Hash> plans_;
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
