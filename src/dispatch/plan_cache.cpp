#include "dispatch/plan_cache.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/embedded.hpp"
#include "base/text.hpp"
#include "dispatch/loop_limit.hpp"
#include "dispatch/topic.hpp"
#include "geometry/limits.hpp"
#include "program/hopper_frontend.hpp"
#include "program/program.hpp"
#include "tuning/library.hpp"

namespace weft::dispatch {
namespace {

/// A step could not be built, and what it relied on is no longer offered to plans.
struct Withdrawn : Error {
  using Error::Error;
};

void check_settings_are_known(const PlanKey& key, const Prepared& prepared) {
  for (const auto& setting : key.settings) {
    if (std::ranges::count(prepared.tunables, setting.first, &Tunable::name) > 0) continue;
    throw InvalidArgument{
        fmt::format("the variant '{}' of {} has no parameter '{}'", prepared.variant->name,
                    key.operation->name, setting.first),
        prepared.tunables.empty()
            ? "it has none for this problem"
            : "its parameters are: " + base::join(prepared.tunables, ", ", &Tunable::name)};
  }
}

/// The group size that a plan must stay within: `limit`, unless a kernel cannot take its block.
std::size_t feasible_group_items(const Prepared& prepared, std::size_t device_index,
                                 std::size_t limit) {
  for (std::size_t i = 0; i < prepared.kernels.size(); ++i) {
    const auto& kernel = prepared.kernels[i].state()->devices[device_index];
    const auto* groups = std::get_if<GridBlock>(&prepared.plan.steps[i].geometry);
    const Extent block =
        groups != nullptr ? Extent{groups->block} : kernel.limits.required_block.value_or(Extent{});
    // Beyond `max_group_items` a block is only not known to fail: NVIDIA's log has no count of
    // registers when the driver's own cache served the build.
    const std::size_t sure = kernel.limits.required_block ? kernel.limits.max_block_items
                                                          : kernel.limits.max_group_items;
    if (geometry::volume(block) > sure) limit = std::min(limit, sure);
  }
  return limit;
}

}  // namespace

PlanCache& PlanCache::of(const Context& context) {
  runtime::ContextState& state = *context.state();
  std::call_once(state.suite_made, [&] { state.suite = std::make_shared<PlanCache>(); });
  return *static_cast<PlanCache*>(state.suite.get());
}

std::size_t PlanCache::KeyHash::operator()(const PlanKey& key) const {
  std::size_t hash = std::hash<const void*>{}(key.operation);
  const auto mix = [&](std::size_t value) { hash = (hash ^ value) * 0x100000001b3; };
  for (const Operand& operand : key.problem.operands) {
    if (!operand.is_given()) continue;
    std::ranges::for_each(operand.layout.shape, mix);
    std::ranges::for_each(operand.layout.strides, mix);
    mix(operand.layout.offset);
  }
  for (const std::int64_t word : key.problem.options.words()) mix(static_cast<std::size_t>(word));
  for (const CodeRef& part : key.problem.code) mix(part.code ? part.code->hash : 0);
  return hash;
}

std::shared_ptr<const Prepared> PlanCache::get(const Queue& queue, const PlanKey& key) {
  std::unique_lock lock{mutex_};
  if (const auto* found = plans_.find(key)) return *found;
  // Other threads go on meanwhile. If two build one program, the disk cache compiles it once.
  lock.unlock();
  auto prepared = std::make_shared<const Prepared>(prepare(queue, key));
  lock.lock();
  plans_.insert(key, prepared);
  evict();
  return prepared;
}

void PlanCache::evict() {
  const auto is_idle = [](const std::shared_ptr<Built>& built) {
    return std::ranges::all_of(
        built->kernels, [](const auto& named) { return named.second.state().use_count() == 1; });
  };
  plans_.shrink_to(capacity_.plans);
  while (programs_.size() > capacity_.programs) {
    if (programs_.evict_if(is_idle)) continue;
    if (plans_.size() <= 1) break;
    plans_.shrink_to(plans_.size() - 1);
  }
}

Prepared PlanCache::prepare(const Queue& queue, const PlanKey& key) {
  if (!has_work(*key.operation, key.problem)) return {};
  constexpr int most_withdrawals = 2;
  for (int withdrawals = 0;; ++withdrawals) {
    try {
      return plan_tuned(queue, key);
    } catch (const Withdrawn&) {
      if (withdrawals == most_withdrawals) throw;
    }
  }
}

void PlanCache::forget_plans() {
  const std::lock_guard lock{mutex_};
  plans_.shrink_to(0);
  tuned_.shrink_to(0);
}

PlanCache::TunedValues PlanCache::tuned_values(const Queue& queue, const tuning::Topic& topic) {
  const std::size_t device = runtime::core_of(queue.context())->index_of(queue.device());
  const std::string key = fmt::format("{} {} {}", device, topic.kernel, topic.shape_class);
  std::unique_lock lock{mutex_};
  if (const TunedValues* found = tuned_.find(key)) return *found;
  lock.unlock();
  auto records = std::make_shared<const std::vector<tuning::Record>>(
      tuning::Library::of(queue.context()).find(queue.device().info(), topic));
  lock.lock();
  tuned_.insert(key, records);
  tuned_.shrink_to(capacity_.tuning_classes);
  return records;
}

std::vector<Tunable> PlanCache::tunables(const Queue& queue, const Variant& variant,
                                         const Problem& problem, const Settings& settings) const {
  const Device& device = queue.device();
  Planner planner{device.info(),         device.limits(),        settings, {},
                  hopper_verdict(queue), may_exceed_local_limit_};
  variant.plan(problem, planner);
  return std::move(planner.tunables);
}

Prepared PlanCache::plan_tuned(const Queue& queue, const PlanKey& key) {
  const DeviceInfo& device = queue.device().info();
  const base::Logger& log = runtime::core_of(queue.context())->log;
  const Variant& variant =
      choose_variant(*key.operation, key.variant, key.problem, device, hopper_verdict(queue));
  if (!key.settings.empty()) return plan_and_build(queue, key, variant, key.settings);

  const tuning::Topic topic = topic_of(*key.operation, variant, key.problem);
  const TunedValues tuned = tuned_values(queue, topic);
  for (const tuning::Record& record : *tuned) {
    if (record.settings.empty()) break;  // The default values won.
    try {
      Prepared prepared = plan_and_build(queue, key, variant, record.settings);
      log.info("{}: using the values tuned on {}: {}", topic.kernel, record.where.device,
               weft::to_string(record.settings));
      return prepared;
    } catch (const Error& error) {
      log.info("{}: passing over the values tuned on {}: {}", topic.kernel, record.where.device,
               error.what());
    }
  }
  return plan_and_build(queue, key, variant, {});
}

Prepared PlanCache::plan_and_build(const Queue& queue, const PlanKey& key, const Variant& variant,
                                   const Settings& settings) {
  const DeviceInfo& device = queue.device().info();
  const HopperVerdict hopper = hopper_verdict(queue);
  const runtime::ContextCore& context = *runtime::core_of(queue.context());
  geometry::DeviceLimits limits = queue.device().state()->limits;
  while (true) {
    Planner planner{device, limits, settings, {}, hopper, may_exceed_local_limit_};
    Prepared prepared{&variant, variant.plan(key.problem, planner)};
    prepared.tunables = std::move(planner.tunables);
    check_settings_are_known(key, prepared);
    for (const Step& step : prepared.plan.steps)
      prepared.kernels.push_back(kernel_for(queue, step, settings.empty()));
    const std::size_t feasible =
        feasible_group_items(prepared, context.index_of(queue.device()), limits.max_group_items);
    if (feasible == limits.max_group_items) {
      context.log.debug("{}: planned the variant '{}' with {} launches", key.operation->name,
                        variant.name, prepared.kernels.size());
      return prepared;
    }
    limits.max_group_items = feasible;
  }
}

Kernel PlanCache::kernel_for(const Queue& queue, const Step& step, bool has_default_values) {
  try {
    std::shared_ptr<Built> built = program_for(queue.context(), step);
    std::string name = step.kernel;
    if (breaks_long_loops(queue.device())) {
      built = program_for(queue.context(), step, loop_checked_kernels(built->program.signatures()));
      name = loop_checked_name(name);
    }
    // One device of a context may need the limit waived, and another not.
    const bool waives_limit = step.uses_hopper_step || step.exceeds_local_limit;
    const std::string key = waives_limit ? name + " unlimited" : name;
    std::unique_lock lock{mutex_};
    if (const auto found = built->kernels.find(key); found != built->kernels.end())
      return found->second;
    lock.unlock();
    const Kernel kernel = built->program.kernel(name);
    if (waives_limit) program::waive_local_limit(kernel);
    lock.lock();
    return built->kernels.emplace(key, kernel).first->second;
  } catch (const Error& error) {
    // Other values may be at fault themselves, and say nothing of the driver.
    if (!has_default_values) throw;
    const std::string cause = fmt::format("'{}' could not be built: {}", step.kernel, error.what());
    if (step.uses_hopper_step) {
      hopper_.drop(queue, cause);
    } else if (step.exceeds_local_limit) {
      may_exceed_local_limit_ = false;
      runtime::core_of(queue.context())
          ->log.info("the suite keeps to the local memory that the device reports, because {}",
                     cause);
    } else {
      throw;
    }
    throw Withdrawn{cause};
  }
}

std::shared_ptr<PlanCache::Built> PlanCache::program_for(const Context& context, const Step& step,
                                                         const std::string& appendix) {
  std::string key = step.file + appendix;
  for (const Define& define : step.defines) key += '\n' + define.name() + '=' + define.tokens();
  for (const Header& header : step.headers) key += '\0' + header.name + '\0' + header.text;
  std::unique_lock lock{mutex_};
  if (const auto* found = programs_.find(key)) return *found;
  lock.unlock();

  const std::string path = "weft/" + step.file;
  const Source source{std::string{base::embedded_file(path).value()} + appendix, path};
  // Drivers count their warnings on standard error, where an application has no use for ours.
  const BuildOptions options{.defines = step.defines, .headers = step.headers, .flags = {"-w"}};
  const Program program =
      step.uses_hopper_step ? program::build(context, program::HopperFrontend{source, options})
      : build_              ? build_(context, source, options)
                            : program::build(context,
                                             program::SourceFrontend{source, options, program::Probed::values});
  lock.lock();
  return programs_.insert(key, std::make_shared<Built>(Built{program}));
}

HopperVerdict hopper_verdict(const Queue& queue) {
  return [&queue] { return PlanCache::of(queue.context()).hopper_tier().why_off(queue); };
}

}  // namespace weft::dispatch
