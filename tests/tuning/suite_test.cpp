#include <random>

#include <weft/suite.hpp>

#include "base/system.hpp"
#include "tuning/fixture.hpp"
#include "verify/trial.hpp"
#include "verify/workload.hpp"

namespace weft::test {
namespace {

const suite::BenchOptions small_transpose{.shape = {96, 80}, .variant = "portable", .repeats = 1};

Settings settings_in_use(Queue& queue, const suite::BenchOptions& options) {
  const verify::Contract& contract = verify::find_contract("transpose");
  const verify::Workload workload = verify::make_workload(queue, contract, options);
  const verify::Trial trial{queue, contract, workload.bench_case};
  const auto prepared = dispatch::prepare(queue, trial.call(workload.variant));
  Settings settings;
  for (const dispatch::Tunable& tunable : prepared->tunables)
    settings[tunable.name] = tunable.value;
  return settings;
}

}  // namespace

TEST_CASE("an operation is tuned, and calls of its class take the result unless it is unusable") {
  TuningFolder folder;
  Queue queue = folder.queue();
  const Settings defaults = settings_in_use(queue, small_transpose);
  const auto three = [](const tuning::Result& result) { return result.candidates.size() < 3; };
  const tuning::Result result =
      suite::tune(queue, "transpose", small_transpose, {.progress = three});
  CHECK(result.kernel == "transpose/portable");
  CHECK(result.start == defaults);
  CHECK(result.candidates.size() == 3);
  for (const auto& candidate : result.candidates) CHECK(candidate.failure == std::string{});
  CHECK(settings_in_use(queue, small_transpose) == result.best);

  tuning::Record record = folder.store().records().at(0);
  record.settings = {{"group", 64}};
  folder.store().put(record);
  Queue later = folder.queue();
  CHECK(settings_in_use(later, {.shape = {90, 70}, .variant = "portable"}).at("group") == 64);
  CHECK(settings_in_use(later, {.shape = {960, 80}, .variant = "portable"}).at("group") != 64);

  for (const Settings& outdated : {Settings{{"group", 3}}, Settings{{"gone", 1}}}) {
    record.settings = outdated;
    folder.store().put(record);
    Queue after_an_upgrade = folder.queue();
    CHECK(settings_in_use(after_an_upgrade, small_transpose) == defaults);
  }
}

TEST_CASE("a call takes the tiling that a result of version 1 named by its row") {
  TuningFolder folder;
  const Queue first = folder.queue();
  tuning::Record record =
      tuning::decode_records(read_text(source_dir() / "tests/tuning/samples/version1-suite.json"))
          .at(0);
  record.where = tuning::Identity::of(first.device().info());
  folder.store().put(record);
  Queue queue = folder.queue();
  const auto result =
      suite::bench(queue, "gemm", {.shape = {500, 500, 500}, .variant = "portable", .repeats = 1});
  CHECK(result.at(0).failure == "");
  CHECK(result.at(0).settings ==
        Settings{{"tile_m", 32}, {"tile_n", 64}, {"tile_k", 8}, {"k_splits", 2}});
}

// A result serves shapes and devices other than the one that it was checked on.
TEST_CASE("a variant is right under any values that its plan accepts") {
  Queue queue = make_queue();
  const DeviceInfo& device = queue.device().info();
  const auto contracts = verify::all_contracts();
  std::mt19937_64 random{std::stoul(base::environment("WEFT_TEST_SEED").value_or("1"))};
  const auto pick = [&](const auto& items) { return items[random() % items.size()]; };
  for (std::size_t done = 0; done < (long_form() ? 300 : 3);) {
    const verify::Contract& contract = *pick(contracts);
    const verify::Case test_case = pick(contract.contract_cases());
    const dispatch::Problem& problem = test_case.problem;
    if (test_case.is_large || !dispatch::why_unsupported(problem, device).empty() ||
        !dispatch::has_work(contract.operation, problem))
      continue;
    const dispatch::Variant& variant =
        *pick(verify::variants_for(contract.operation, problem, device, ""));
    verify::Trial trial{queue, contract, test_case};
    Settings settings;
    try {
      for (const dispatch::Tunable& tunable : dispatch::tunables_of(queue, variant, problem, {}))
        settings[tunable.name] = pick(tunable.candidates);
      if (settings.empty()) continue;
      dispatch::prepare(queue, trial.call(variant, settings));
    } catch (const Error&) {
      continue;  // A call would go on to other values.
    }
    INFO(std::string{contract.operation.name}, "/", std::string{variant.name}, " ",
         to_string(settings), ": ", test_case.description);
    CHECK(trial.verify(trial.call(variant, settings)) == std::string{});
    ++done;
  }
}

}  // namespace weft::test
