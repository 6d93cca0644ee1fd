// An operation of the suite as the tuner's subject: first its variants, then the winner's values.
#include <algorithm>

#include <weft/suite.hpp>

#include "dispatch/tuned_values.hpp"
#include "tuning/library.hpp"
#include "tuning/search.hpp"
#include "verify/prebuild.hpp"
#include "verify/variant_search.hpp"

namespace weft {
namespace verify {
namespace {

/// A variant declares its parameters as it plans, so a plan is all that it takes to learn them.
std::optional<tuning::Point> resolve_by_planning(const Queue& queue,
                                                 const dispatch::Variant& variant,
                                                 const dispatch::Problem& problem,
                                                 const Settings& settings) {
  tuning::Point point;
  try {
    for (dispatch::Tunable& tunable : dispatch::tunables_of(queue, variant, problem, settings)) {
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

/// The tuned values that the application's calls get now, in full; empty if there are none.
Settings values_in_use(const Queue& own_queue, const tuning::Key& key,
                       const tuning::Resolve& resolve) {
  const tuning::Library& library = tuning::Library::of(own_queue.context());
  for (const tuning::Record& record : library.find(own_queue.device().info(), key)) {
    if (record.settings.empty()) break;
    const auto point = resolve(record.settings);
    const auto holds = [&](const auto& setting) {
      const auto used = point->settings.find(setting.first);
      return used == point->settings.end() || used->second == setting.second;
    };
    if (point && std::ranges::all_of(record.settings, holds)) return point->settings;
  }
  return {};
}

/// One benchmark on the candidates' queue, and the searches that can be made on it.
class SuiteTuner {
 public:
  SuiteTuner(const Queue& own_queue, const Workload& workload, const tuning::Store& store)
      : own_queue_{own_queue}, workload_{workload}, store_{store} {}

  VariantChoice choose_variant(const tuning::Options& options) {
    const dispatch::FeatureVerdicts verdicts = dispatch::feature_verdicts(queue_);
    std::vector<Contender> contenders;
    for (const dispatch::Variant* variant : operation_.variants) {
      if (!dispatch::why_not(*variant, problem_, queue_.device().info(), verdicts).empty())
        continue;
      contenders.push_back({variant,
                            values_in_use(own_queue_, key_of(*variant), resolver_of(*variant)),
                            variant == &workload_.variant});
    }
    if (contenders.size() < 2) return {&workload_.variant};
    return search_variants(queue_, workload_, trial_, contenders, options, store_);
  }

  tuning::Result search_values(const dispatch::Variant& variant, const Settings& start,
                               const tuning::Options& options) {
    tuning::Subject subject{.key = key_of(variant),
                            .where = tuning::Identity::of(queue_.device().info()),
                            .circumstances = workload_.circumstances(),
                            .resolve = resolver_of(variant)};
    // The default values show what the driver allows, and later plans keep within that.
    const Settings defaults = dispatch::prepare(queue_, trial_.call(variant))->settings();
    // If planning alone gives others, as when those spill, a result can leave no value to it.
    const auto planned = subject.resolve({});
    const bool were_revised = planned && planned->settings != defaults;

    subject.queue = queue_;
    subject.compile = [&](const Settings& settings) {
      compile_candidate(queue_, plan_key_of(queue_, operation_, variant, problem_, settings));
    };
    subject.build = [&](const Settings& settings) {
      const dispatch::Call call = trial_.call(variant, settings);
      dispatch::prepare(queue_, call);
      return runner_of(queue_, trial_, call);
    };
    subject.describe = [&](const Settings& winner, tuning::Record& record) {
      record.settings = were_revised ? winner : without_default_values(winner, subject.resolve);
    };
    if (Settings tuned = values_in_use(own_queue_, subject.key, subject.resolve); !tuned.empty())
      subject.incumbents.push_back(std::move(tuned));
    subject.incumbents.push_back(defaults);
    subject.start = start.empty() ? subject.incumbents.front() : start;
    return tuning::search(subject, options, store_);
  }

 private:
  tuning::Key key_of(const dispatch::Variant& variant) const {
    return dispatch::tuning_key_of(operation_, variant, problem_);
  }
  tuning::Resolve resolver_of(const dispatch::Variant& variant) const {
    return [this, &variant](const Settings& settings) {
      return resolve_by_planning(queue_, variant, problem_, settings);
    };
  }

  const Queue& own_queue_;
  const Workload& workload_;
  const tuning::Store& store_;
  const dispatch::Operation& operation_ = workload_.contract.operation;
  const dispatch::Problem& problem_ = workload_.bench_case.problem;
  Queue queue_ = tuning::make_candidate_queue(own_queue_);
  Trial trial_{queue_, workload_.contract, workload_.bench_case};
};

/// Makes the application's later calls see what has been kept, however the search ends.
struct Replanning {
  dispatch::PlanCache& plans;
  ~Replanning() { plans.forget_plans(); }
};

}  // namespace
}  // namespace verify

tuning::Result suite::tune(Queue& queue, std::string_view name, const BenchOptions& benchmark,
                           const tuning::Options& options) {
  const verify::Contract& contract = verify::find_contract(name);
  const runtime::ContextCore& context = *runtime::core_of(queue.context());
  const auto store = tuning::Store::make(context.cache.settings(), context.log);
  queue.finish();
  const verify::Workload workload = verify::make_workload(queue, contract, benchmark);
  verify::SuiteTuner tuner{queue, workload, store};
  const verify::Replanning replanning{dispatch::PlanCache::of(queue.context())};

  // The variants may take half of the budget, and the winner's values have the rest.
  const auto half = options.budget / 2;
  const verify::VariantChoice choice =
      benchmark.variant.empty() && benchmark.settings.empty()
          ? tuner.choose_variant({.budget = half, .afresh = options.afresh})
          : verify::VariantChoice{&workload.variant};
  const auto with_choice = [&](tuning::Result result) {
    result.variants = choice.tried;
    result.spent += choice.spent;
    result.is_finished = result.is_finished && choice.is_finished;
    return result;
  };
  tuning::Options rest = options;
  rest.budget -= std::min(choice.spent, half);
  if (options.progress) {
    rest.progress = [&](const tuning::Result& so_far) {
      return options.progress(with_choice(so_far));
    };
  }
  return with_choice(tuner.search_values(*choice.winner, benchmark.settings, rest));
}

}  // namespace weft
