#include <algorithm>

#include <weft/suite.hpp>

#include "verify/prebuild.hpp"
#include "verify/trial.hpp"
#include "verify/workload.hpp"

namespace weft {
namespace verify {
namespace {

constexpr double warm_up_ms = 100;
constexpr double timing_ms = 1000;
constexpr double slow_call_ms = 2000;
constexpr std::size_t max_default_repeats = 1000;

/// The times of the repeats, sorted. The call has run once already, so all is compiled.
std::vector<double> time_repeats(Queue& queue, const dispatch::Call& call, std::size_t repeats) {
  double last_ms = time_call_ms(queue, call);
  // A call this slow was warmed by its check, and is worth no second wait.
  if (last_ms > slow_call_ms && repeats == 0) return {last_ms};
  for (double spent = last_ms; spent < warm_up_ms; spent += last_ms)
    last_ms = time_call_ms(queue, call);
  if (repeats == 0)
    repeats = std::clamp<std::size_t>(static_cast<std::size_t>(timing_ms / last_ms), 3,
                                      max_default_repeats);

  std::vector<double> times;
  while (times.size() < repeats) times.push_back(time_call_ms(queue, call));
  std::ranges::sort(times);
  return times;
}

/// Whether the variant has a feature that is off, perhaps since this call tried it.
bool is_dropped(const Queue& queue, const dispatch::Call& call, const dispatch::Variant& variant) {
  if (variant.feature == nullptr) return false;
  try {
    dispatch::prepare(queue, call);
  } catch (const InvalidArgument&) {
    if (dispatch::feature_verdicts(queue)(*variant.feature).empty()) throw;
    return true;
  }
  return false;
}

}  // namespace
}  // namespace verify

std::vector<suite::BenchResult> suite::bench(Queue& queue, std::string_view name,
                                             const BenchOptions& options) {
  const verify::Contract& contract = verify::find_contract(name);
  const dispatch::Operation& operation = contract.operation;
  const DeviceInfo& device = queue.device().info();
  if (!options.settings.empty() && options.variant.empty()) {
    throw InvalidArgument{"settings belong to one variant", "name it too"};
  }
  const verify::Workload workload = verify::make_workload(queue, contract, options);
  const verify::Case& bench_case = workload.bench_case;
  auto variants = verify::variants_for(operation, bench_case.problem, device, options.variant);
  const auto in_use = std::ranges::find(variants, &workload.variant);
  std::rotate(variants.begin(), in_use, in_use + 1);
  const verify::Cost cost = contract.cost(bench_case.problem);

  verify::Trial trial{queue, contract, bench_case};
  std::vector<dispatch::PlanKey> keys;
  keys.reserve(variants.size());
  for (const dispatch::Variant* variant : variants)
    keys.push_back(verify::plan_key_of(queue, operation, *variant, bench_case.problem));
  verify::prebuild(queue, keys);

  std::vector<BenchResult> results;
  for (const dispatch::Variant* variant : variants) {
    const dispatch::Call call = trial.call(*variant, options.settings);
    if (options.variant.empty() && verify::is_dropped(queue, call, *variant)) continue;
    BenchResult result{.operation = std::string{name},
                       .shape = workload.shape,
                       .type = workload.type,
                       .form = options.form,
                       .variant = std::string{variant->name},
                       .failure = trial.verify(call),
                       .flops = cost.flops,
                       .bytes = cost.bytes,
                       .weights = options.weights};
    result.settings = dispatch::prepare(queue, call)->settings();
    if (result.failure.empty()) {
      const std::vector<double> times = verify::time_repeats(queue, call, options.repeats);
      result.median_ms = (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
      result.min_ms = times.front();
      result.repeats = times.size();
    }
    results.push_back(std::move(result));
  }
  return results;
}

}  // namespace weft
