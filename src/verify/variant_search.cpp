#include "verify/variant_search.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "dispatch/tuned_values.hpp"
#include "tuning/search.hpp"
#include "verify/prebuild.hpp"

namespace weft::verify {
namespace {

/// The search's one parameter: a contender's place in the list.
constexpr const char* place_parameter = "variant";

Settings settings_for_place(std::size_t place) {
  return {{place_parameter, static_cast<std::int64_t>(place)}};
}

std::size_t place_in(const Settings& settings) {
  return static_cast<std::size_t>(settings.at(place_parameter));
}

/// The benchmark with its longest sides halved, until it has at most `share` of the work.
std::vector<std::size_t> scaled_shape(const Workload& workload, double share) {
  const auto work = [&](const std::vector<std::size_t>& shape) {
    const Cost cost = workload.contract.cost(workload.case_of(shape).problem);
    return cost.flops + cost.bytes;
  };
  std::vector<std::size_t> shape = workload.shape;
  const double wanted = share * work(shape);
  // Sides stay whole blocks of any quantised format for as long as they can.
  constexpr std::size_t block = 256;
  while (std::ranges::max(shape) > 1 && work(shape) > wanted) {
    std::size_t& side = *std::ranges::max_element(shape);
    side = side >= 2 * block ? side / 2 / block * block : side / 2;
  }
  return shape;
}

/// A variant may be hundreds of times slower than the default, and one call of it could then use up
/// the budget. So where calls are long it runs a part of the problem first. Gives the reason if it
/// is not worth more.
std::string why_hopeless(Queue& queue, const Workload& workload, const Contender& contender,
                         const Contender& by_default, double default_ms) {
  constexpr double pilot_ms = 10, hopeless_ratio = 10;
  if (default_ms < 2 * pilot_ms) return {};
  try {
    const std::vector<std::size_t> shape = scaled_shape(workload, pilot_ms / default_ms);
    const Trial pilot{queue, workload.contract, workload.case_of(shape)};
    const auto time_ms = [&](const Contender& timed) {
      const dispatch::Call call = pilot.call(*timed.variant, timed.values);
      time_call_ms(queue, call);  // This one compiles.
      return std::min(time_call_ms(queue, call), time_call_ms(queue, call));
    };
    const double ratio = time_ms(contender) / time_ms(by_default);
    if (ratio < hopeless_ratio) return {};
    return fmt::format("it took {:.0f} times as long as '{}' for {}", ratio,
                       by_default.variant->name, to_string(Shape{shape}));
  } catch (const InvalidArgument&) {
    return {};  // The smaller problem is none that they both take.
  }
}

}  // namespace

VariantChoice search_variants(Queue& queue, const Workload& workload, Trial& trial,
                              std::span<const Contender> contenders, const tuning::Options& options,
                              const tuning::Store& store) {
  const Contender& by_default = contenders.front();
  const auto call_of = [&](const Contender& contender) {
    return trial.call(*contender.variant, contender.values);
  };
  tuning::Subject subject{
      .key = dispatch::choice_key_of(workload.contract.operation, workload.bench_case.problem),
      .where = tuning::Identity::of(queue.device().info()),
      .circumstances = workload.circumstances(),
      .start = settings_for_place(0)};
  tuning::Parameter places{place_parameter};
  for (std::size_t place = 0; place < contenders.size(); ++place) {
    const auto& [variant, values, is_in_use] = contenders[place];
    places.values.push_back(static_cast<std::int64_t>(place));
    subject.circumstances += fmt::format(", {} {}", variant->name, weft::to_string(values));
    if (place == 0 || is_in_use) subject.incumbents.push_back(settings_for_place(place));
  }
  subject.resolve = [&](const Settings& settings) -> std::optional<tuning::Point> {
    if (!settings.contains(place_parameter) || place_in(settings) >= contenders.size()) return {};
    return tuning::Point{settings, {places}};
  };
  subject.queue = queue;
  subject.compile = [&](const Settings& settings) {
    const Contender& contender = contenders[place_in(settings)];
    compile_candidate(queue, plan_key_of(queue, workload.contract.operation, *contender.variant,
                                         workload.bench_case.problem, contender.values));
  };
  subject.build = [&](const Settings& settings) {
    const Contender& contender = contenders[place_in(settings)];
    const dispatch::Call call = call_of(contender);
    dispatch::prepare(queue, call);
    if (&contender != &by_default) {
      const double default_ms = time_call_ms(queue, call_of(by_default));
      const std::string why = why_hopeless(queue, workload, contender, by_default, default_ms);
      if (!why.empty()) throw InvalidArgument{why};
    }
    return runner_of(queue, trial, call);
  };
  subject.describe = [&](const Settings& winner, tuning::Record& record) {
    record.variant = contenders[place_in(winner)].variant->name;
    record.instead_of = by_default.variant->name;
  };

  tuning::Result result = tuning::search(
      subject, {.budget = options.budget, .exhaustive = true, .afresh = options.afresh}, store);
  for (tuning::Candidate& candidate : result.candidates) {
    const Contender& contender = contenders[place_in(candidate.settings)];
    candidate.variant = contender.variant->name;
    candidate.settings = contender.values;
  }
  const bool tried_all = result.candidates.size() == contenders.size();
  return {contenders[place_in(result.best)].variant, std::move(result.candidates), result.spent,
          tried_all};
}

}  // namespace weft::verify
