#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include <weft/queue.hpp>

#include "dispatch/hopper/tier.hpp"
#include "dispatch/lru_map.hpp"
#include "dispatch/operation.hpp"
#include "tuning/record.hpp"

namespace weft::dispatch {

/// A plan with its kernels built.
struct Prepared {
  /// Null if there is nothing to do.
  const Variant* variant = nullptr;
  Plan plan{};
  std::vector<Kernel> kernels{};
  std::vector<Tunable> tunables{};
};

/// Which plan is wanted.
struct PlanKey {
  const Operation* operation = nullptr;
  /// Null for the first that suits.
  const Variant* variant = nullptr;
  cl_device_id device = nullptr;
  Problem problem{};
  /// With none, the tuned ones are used.
  Settings settings{};

  friend bool operator==(const PlanKey&, const PlanKey&) = default;
};

/// The suite's plans, programs and tuned values in one context. Threads may share it.
class PlanCache {
 public:
  using Build = std::function<Program(const Context&, const Source&, const BuildOptions&)>;

  /// Beyond these, what was used least recently goes, one by one. A program stays as long as a plan
  /// that launches it does.
  struct Capacity {
    std::size_t plans = 4096;
    std::size_t programs = 512;
    std::size_t tuning_classes = 4096;
  };

  static PlanCache& of(const Context& context);

  /// Validates, plans and builds, or finds the result of that without allocating.
  std::shared_ptr<const Prepared> get(const Queue& queue, const PlanKey& key);

  /// Makes each call look for tuned values and plan again, as after tuning.
  void forget_plans();

  /// Plans without building, and gives the parameters that the variant declared.
  std::vector<Tunable> tunables(const Queue& queue, const Variant& variant, const Problem& problem,
                                const Settings& settings) const;

  /// Sends the suite's sources another way than `Context::build`, such as through SPIR-V. To be
  /// called before the first operation.
  void set_build(Build build) { build_ = std::move(build); }

  /// For tests, before the first operation.
  void set_capacity(const Capacity& capacity) { capacity_ = capacity; }

  hopper::Tier& hopper_tier() { return hopper_; }

 private:
  struct KeyHash {
    std::size_t operator()(const PlanKey& key) const;
  };

  /// A program with those of its kernels that plans have asked for, which they share.
  struct Built {
    Program program;
    std::map<std::string, Kernel> kernels{};
  };
  using TunedValues = std::shared_ptr<const std::vector<tuning::Record>>;

  /// The caller holds the mutex.
  void evict();
  TunedValues tuned_values(const Queue& queue, const tuning::Topic& topic);
  Prepared prepare(const Queue& queue, const PlanKey& key);
  Prepared plan_tuned(const Queue& queue, const PlanKey& key);
  Prepared plan_and_build(const Queue& queue, const PlanKey& key, const Variant& variant,
                          const Settings& settings);
  Kernel kernel_for(const Queue& queue, const Step& step, bool has_default_values);
  /// `appendix` is source to follow the file's own.
  std::shared_ptr<Built> program_for(const Context& context, const Step& step,
                                     const std::string& appendix = {});

  Build build_;
  Capacity capacity_;
  hopper::Tier hopper_;
  std::atomic<bool> may_exceed_local_limit_ = true;
  std::mutex mutex_;
  LruMap<PlanKey, std::shared_ptr<const Prepared>, KeyHash> plans_;
  LruMap<std::string, std::shared_ptr<Built>> programs_;
  LruMap<std::string, TunedValues> tuned_;
};

/// The verdict for a queue's device. It refers to the queue.
HopperVerdict hopper_verdict(const Queue& queue);

}  // namespace weft::dispatch
