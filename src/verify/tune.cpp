// A variant of the suite as the tuner's subject.
#include <algorithm>

#include <fmt/core.h>
#include <weft/suite.hpp>

#include "dispatch/tuned_values.hpp"
#include "tuning/library.hpp"
#include "tuning/search.hpp"
#include "verify/trial.hpp"
#include "verify/workload.hpp"

namespace weft {
namespace verify {
namespace {

/// A variant declares its parameters as it plans, so a plan is all that it takes to learn them.
std::optional<tuning::Point> resolve_by_planning(const Queue& queue, const Workload& workload,
                                                 const Settings& settings) {
  tuning::Point point;
  try {
    for (dispatch::Tunable& tunable :
         dispatch::tunables_of(queue, workload.variant, workload.bench_case.problem, settings)) {
      point.settings[tunable.name] = tunable.value;
      tunable.candidates.push_back(tunable.value);
      point.parameters.push_back({std::move(tunable.name), std::move(tunable.candidates)});
    }
  } catch (const InvalidArgument&) {
    return std::nullopt;
  }
  return point;
}

/// Leaves out what the variant would choose anyway, and so lets it choose for the class's others.
Settings without_default_values(const Settings& full, const tuning::Resolve& resolve) {
  Settings needed = full;
  for (const auto& setting : full) {
    needed.erase(setting.first);
    const auto point = resolve(needed);
    if (!point || point->settings != full) needed.insert(setting);
  }
  return needed;
}

/// The default values, and first those that the application's calls get now, if they are others.
std::vector<Settings> incumbents_for(const Queue& queue, const tuning::Subject& subject) {
  const tuning::Library& library = tuning::Library::of(queue.context());
  for (const tuning::Record& record : library.find(queue.device().info(), subject.key)) {
    const auto point = subject.resolve(record.settings);
    const auto holds = [&](const auto& setting) {
      const auto used = point->settings.find(setting.first);
      return used == point->settings.end() || used->second == setting.second;
    };
    if (point && std::ranges::all_of(record.settings, holds)) return {point->settings, {}};
  }
  return {Settings{}};
}

/// Makes the application's later calls see what has been kept, however the search ends.
struct Replanning {
  dispatch::PlanCache& plans;
  ~Replanning() { plans.forget_plans(); }
};

}  // namespace
}  // namespace verify

tuning::Result suite::tune(Queue& own_queue, std::string_view name, const BenchOptions& benchmark,
                           const tuning::Options& options) {
  const verify::Contract& contract = verify::find_contract(name);
  const dispatch::Operation& operation = contract.operation;
  const runtime::ContextCore& context = *runtime::core_of(own_queue.context());
  const auto store = tuning::Store::make(context.cache.settings(), context.log);
  own_queue.finish();
  Queue queue = tuning::make_candidate_queue(own_queue);
  const verify::Workload workload = verify::make_workload(queue, contract, benchmark);
  verify::Trial trial{queue, contract, workload.bench_case};
  // The default values show what the driver allows, and later plans keep within that.
  dispatch::prepare(queue, trial.call(workload.variant));

  tuning::Subject subject;
  subject.key = dispatch::tuning_key_of(operation, workload.variant, workload.bench_case.problem);
  subject.where = tuning::Identity::of(queue.device().info());
  subject.circumstances = fmt::format("{} {} {} {}", WEFT_VERSION, to_string(Shape{workload.shape}),
                                      to_string(workload.type), benchmark.form);
  subject.resolve = [&](const Settings& settings) {
    return verify::resolve_by_planning(queue, workload, settings);
  };
  subject.build = [&](const Settings& settings) {
    const dispatch::Call call = trial.call(workload.variant, settings);
    dispatch::prepare(queue, call);
    return tuning::Runner{[&trial, call] { return trial.verify(call); },
                          [&queue, call] { return verify::time_call_ms(queue, call); }};
  };
  subject.describe = [&](const Settings& winner, tuning::Record& record) {
    record.settings = verify::without_default_values(winner, subject.resolve);
  };
  subject.incumbents = verify::incumbents_for(own_queue, subject);
  subject.start = benchmark.settings.empty() ? subject.incumbents.front() : benchmark.settings;

  const verify::Replanning replanning{dispatch::PlanCache::of(own_queue.context())};
  return tuning::search(subject, options, store);
}

}  // namespace weft
