#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <unordered_map>

#include <weft/queue.hpp>

#include "dispatch/hopper/tier.hpp"
#include "dispatch/operation.hpp"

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

/// The suite's plans and programs in one context. Threads may share it.
class PlanCache {
 public:
  using Build = std::function<Program(const Context&, const Source&, const BuildOptions&)>;

  static PlanCache& of(const Context& context);

  /// Validates, plans and builds, or finds the result of that without allocating.
  std::shared_ptr<const Prepared> get(const Queue& queue, const PlanKey& key);

  /// Makes each call plan again, as after tuning.
  void forget_plans();

  /// Plans without building, and gives the parameters that the variant declared.
  std::vector<Tunable> tunables(const Queue& queue, const Variant& variant, const Problem& problem,
                                const Settings& settings) const;

  /// Sends the suite's sources another way than `Context::build`, such as through SPIR-V. To be
  /// called before the first operation.
  void set_build(Build build) { build_ = std::move(build); }

  hopper::Tier& hopper_tier() { return hopper_; }

 private:
  struct KeyHash {
    std::size_t operator()(const PlanKey& key) const;
  };

  Prepared prepare(const Queue& queue, const PlanKey& key);
  Prepared plan_tuned(const Queue& queue, const PlanKey& key);
  Prepared plan_and_build(const Queue& queue, const PlanKey& key, const Variant& variant,
                          const Settings& settings);
  Kernel kernel_for(const Queue& queue, const Step& step, bool has_default_values);
  /// `appendix` is source to follow the file's own.
  Program program_for(const Context& context, const Step& step, const std::string& appendix = {});

  Build build_;
  hopper::Tier hopper_;
  std::atomic<bool> may_exceed_local_limit_ = true;
  std::mutex mutex_;
  std::unordered_map<PlanKey, std::shared_ptr<const Prepared>, KeyHash> plans_;
  std::map<std::string, Program> programs_;
};

/// The verdict for a queue's device. It refers to the queue.
HopperVerdict hopper_verdict(const Queue& queue);

}  // namespace weft::dispatch
