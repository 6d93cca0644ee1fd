#include "dispatch/plan_cache.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "base/text.hpp"
#include "geometry/limits.hpp"
#include "program/program.hpp"

namespace weft::dispatch {
namespace {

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

/// A few spilled registers cost less than a smaller tiling would.
constexpr std::size_t tolerated_spill_bytes = 64;

/// For a work-item of the kernel that spills most.
std::size_t spill_bytes_of(const Prepared& prepared, std::size_t device_index) {
  std::size_t bytes = 0;
  for (const Kernel& kernel : prepared.kernels)
    bytes = std::max(bytes, kernel.state()->devices[device_index].limits.spill_bytes);
  return bytes;
}

/// The values to try after `passed_over` others have failed; null for the default ones.
const tuning::Record* next_tuned(const TunedValues::Records& records, std::size_t passed_over) {
  if (!records || passed_over >= records->size()) return nullptr;
  const tuning::Record& record = (*records)[passed_over];
  return record.settings.empty() ? nullptr : &record;
}

}  // namespace

Settings Prepared::settings() const {
  Settings values;
  for (const Tunable& tunable : tunables) values[tunable.name] = tunable.value;
  return values;
}

PlanCache& PlanCache::of(const Context& context) {
  runtime::ContextState& state = *context.state();
  std::call_once(state.suite_made, [&] { state.suite = std::make_shared<PlanCache>(); });
  return *static_cast<PlanCache*>(state.suite.get());
}

std::shared_ptr<const Prepared> PlanCache::get(const Queue& queue, const PlanKey& key) {
  PackedKey::Room room;
  const PackedKey packed = PackedKey::of(key, room);
  std::unique_lock lock{mutex_};
  if (const auto* found = plans_.find(packed)) return *found;
  lock.unlock();
  auto prepared = std::make_shared<Prepared>(prepare(queue, key));
  for (const Table& table : prepared->plan.tables)
    prepared->tables.push_back(tables_.get(queue.context(), table));
  lock.lock();
  plans_.insert(packed.kept(), prepared);
  plans_.shrink_to(capacity_.plans);
  // Old plans keep programs alive. A few go with each new one, so that no call pays for them all.
  constexpr int most_evictions = 8;
  for (int i = 0; i < most_evictions && !programs_.shrink_to(capacity_.programs); ++i)
    plans_.shrink_to(std::max<std::size_t>(plans_.size() - 1, 1));
  if (!prepared->tables.empty()) make_room_for_tables(*prepared, queue.device().info());
  return prepared;
}

void PlanCache::make_room_for_tables(const Prepared& newest, const DeviceInfo& device) {
  const auto may_go = [&](const std::shared_ptr<const Prepared>& plan) {
    return plan.get() != &newest && !plan->tables.empty();
  };
  while (tables_.bytes() > device.global_memory_bytes / capacity_.memory_per_table_byte) {
    if (!plans_.evict_if(may_go)) return;
  }
}

Plan PlanCache::draft(const Queue& queue, const PlanKey& key) {
  return draft(queue, key, [&](const Feature& feature) {
    return program::why_known_off(feature, queue.context(), queue.device());
  });
}

Plan PlanCache::draft(const Queue& queue, const PlanKey& key, const FeatureVerdicts& verdicts) {
  const Operation& operation = *key.operation;
  if (!has_work(operation, key.problem)) return {};
  const Device& device = queue.device();
  const Variant& first =
      choose_variant(operation, key.variant, key.problem, device.info(), verdicts);
  const Variant& variant =
      key.variant == nullptr && key.settings.empty()
          ? tuned_values_.fastest_variant(queue, operation, key.problem, first, verdicts)
          : first;
  const auto plan_with = [&](const Settings& settings) {
    Planner planner{device.info(), device.limits(), settings, verdicts};
    return variant.plan(key.problem, planner);
  };
  if (!key.settings.empty()) return plan_with(key.settings);
  const auto records = tuned_values_.find(queue, tuning_key_of(operation, variant, key.problem));
  for (std::size_t i = 0; const tuning::Record* tuned = next_tuned(records, i); ++i) {
    try {
      return plan_with(tuned->settings);
    } catch (const Error&) {
      continue;  // `get` says why it passes over them.
    }
  }
  return plan_with({});
}

void PlanCache::forget_plans() {
  tuned_values_.forget();
  const std::lock_guard lock{mutex_};
  plans_.shrink_to(0);
}

Prepared PlanCache::prepare(const Queue& queue, const PlanKey& key) {
  const Operation& operation = *key.operation;
  if (!has_work(operation, key.problem)) return {};
  if (key.variant != nullptr || !key.settings.empty()) return prepare_variant(queue, key);

  const FeatureVerdicts verdicts = feature_verdicts(queue);
  const Variant& by_default =
      choose_variant(operation, nullptr, key.problem, queue.device().info(), verdicts);
  const Variant& fastest =
      tuned_values_.fastest_variant(queue, operation, key.problem, by_default, verdicts);
  if (&fastest != &by_default) {
    try {
      return prepare_variant(queue, {key.operation, &fastest, key.device, key.problem});
    } catch (const Error& error) {
      runtime::core_of(queue.context())
          ->log.info("{}: passing over '{}': {}", operation.name, fastest.name, error.what());
    }
  }
  Prepared prepared = prepare_variant(queue, key);
  prepared.was_revised = prepared.was_revised || &fastest != &by_default;
  return prepared;
}

Prepared PlanCache::prepare_variant(const Queue& queue, const PlanKey& key) {
  const Device& device = queue.device();
  const runtime::ContextCore& context = *runtime::core_of(queue.context());
  const auto spill_bytes = [index = context.index_of(device)](const Prepared& prepared) {
    return spill_bytes_of(prepared, index);
  };
  Prepared best = prepare_within(queue, key, register_budget(device.info()));
  // A plan must not depend on whether the driver's own cache was warm.
  if (device.state()->quirks.cache_hides_resources) return best;

  std::size_t registers = best.tiling_registers;
  const bool spills = registers > 0 && spill_bytes(best) > tolerated_spill_bytes;
  while (registers > 0 && spill_bytes(best) > tolerated_spill_bytes) {
    const std::string spilling =
        fmt::format("{}/{}: a work-item spills {} bytes with {}", key.operation->name,
                    best.variant->name, spill_bytes(best), weft::to_string(best.settings()));
    Prepared smaller;
    try {
      smaller = prepare_within(queue, {key.operation, best.variant, key.device, key.problem},
                               registers - 1);
    } catch (const Error& error) {
      context.log.info("{}, but a smaller tiling failed: {}", spilling, error.what());
      break;
    }
    if (smaller.tiling_registers >= registers) {
      context.log.info("{}, and no tiling spills less", spilling);
      break;
    }
    context.log.info("{}, and {} with {}", spilling, spill_bytes(smaller),
                     weft::to_string(smaller.settings()));
    registers = smaller.tiling_registers;
    if (spill_bytes(smaller) < spill_bytes(best)) best = std::move(smaller);
  }
  best.was_revised = best.was_revised || spills;
  return best;
}

// Each round that does not end the loop gives up something: large groups, tuned values or a
// feature.
Prepared PlanCache::prepare_within(const Queue& queue, const PlanKey& key,
                                   std::size_t max_registers) {
  const Operation& operation = *key.operation;
  const Device& device = queue.device();
  const runtime::ContextCore& context = *runtime::core_of(queue.context());
  const FeatureVerdicts verdicts = feature_verdicts(queue);

  geometry::DeviceLimits limits = device.limits();
  std::size_t passed_over = 0;
  std::set<const Feature*> withdrawn;
  for (bool is_first = true;; is_first = false) {
    const Variant& variant =
        choose_variant(operation, key.variant, key.problem, device.info(), verdicts);
    const TunedValues::Records records =
        key.settings.empty()
            ? tuned_values_.find(queue, tuning_key_of(operation, variant, key.problem))
            : nullptr;
    const tuning::Record* tuned = next_tuned(records, passed_over);
    const Settings& settings = tuned != nullptr ? tuned->settings : key.settings;
    Prepared prepared{.variant = &variant, .was_revised = !is_first};
    const Step* building = nullptr;
    try {
      Planner planner{device.info(), limits, settings, verdicts};
      planner.max_registers = max_registers;
      prepared.plan = variant.plan(key.problem, planner);
      prepared.tunables = std::move(planner.tunables);
      if (settings.empty()) prepared.tiling_registers = planner.tiling_registers;
      check_settings_are_known(key, prepared);
      prepared.kernels.reserve(prepared.plan.steps.size());
      for (const Step& step : prepared.plan.steps) {
        building = &step;
        prepared.kernels.push_back(programs_.kernel_for(queue, step));
      }
    } catch (const Error& error) {
      // Only a failure with the default values says something of the driver.
      const Feature* suspect =
          building != nullptr && settings.empty() ? building->feature : nullptr;
      if (tuned != nullptr) {
        context.log.info("{}: passing over the values tuned on {}: {}", tuned->key.kernel,
                         tuned->where.device, error.what());
        ++passed_over;
      } else if (suspect != nullptr && withdrawn.insert(suspect).second) {
        program::withdraw(
            *suspect, queue.context(), device,
            fmt::format("'{}' could not be built: {}", building->kernel.name, error.what()));
        passed_over = 0;
      } else {
        throw;
      }
      limits = device.limits();
      continue;
    }

    const std::size_t feasible =
        feasible_group_items(prepared, context.index_of(device), limits.max_group_items);
    if (std::exchange(limits.max_group_items, feasible) != feasible) continue;
    if (tuned != nullptr) {
      context.log.info("{}: using the values tuned on {}: {}", tuned->key.kernel,
                       tuned->where.device, weft::to_string(settings));
    }
    context.log.debug("{}: planned the variant '{}' with {} launches", operation.name, variant.name,
                      prepared.kernels.size());
    return prepared;
  }
}

FeatureVerdicts feature_verdicts(const Queue& queue) {
  return [&queue](const Feature& feature) {
    return program::why_off(feature, queue.context(), queue.device());
  };
}

const Variant& variant_in_use(const Queue& queue, const Operation& operation,
                              const Problem& problem) {
  const FeatureVerdicts verdicts = feature_verdicts(queue);
  const Variant& by_default =
      choose_variant(operation, nullptr, problem, queue.device().info(), verdicts);
  return PlanCache::of(queue.context())
      .tuned_values()
      .fastest_variant(queue, operation, problem, by_default, verdicts);
}

std::vector<Tunable> tunables_of(const Queue& queue, const Variant& variant, const Problem& problem,
                                 const Settings& settings) {
  const Device& device = queue.device();
  Planner planner{device.info(), device.limits(), settings, feature_verdicts(queue), true};
  variant.plan(problem, planner);
  return std::move(planner.tunables);
}

}  // namespace weft::dispatch
