// The search by itself, on made-up landscapes whose best is known.
#include "tuning/search.hpp"

#include <cmath>
#include <random>

#include "tuning/fixture.hpp"

namespace weft::test {
namespace {

/// Four parameters with a best value each, two of which also pull on each other. The clock is
/// noisy, has outliers, and drifts as a shared machine's does.
struct Landscape {
  std::vector<tuning::Parameter> parameters;
  std::array<double, 4> sweet{};
  std::mt19937_64 random;
  double drift = 1;
  std::vector<Settings> built;

  Landscape(std::uint64_t seed, std::int64_t values) : random{seed} {
    for (const char* name : {"a", "b", "c", "d"})
      parameters.push_back({name, counting<std::int64_t>(static_cast<std::size_t>(values))});
    for (double& place : sweet) place = static_cast<double>(1 + random() % 5);
  }

  /// 10 at best.
  double true_ms(const Settings& settings) const {
    std::array<double, 4> off{};
    for (std::size_t i = 0; i < 4; ++i)
      off[i] = static_cast<double>(settings.at(parameters[i].name)) - sweet[i];
    return 10 + 4 * std::abs(off[0] + off[1]) + std::abs(off[0]) + off[2] * off[2] +
           0.8 * std::abs(off[3]);
  }

  double noisy(double ms) {
    const auto uniform = [&] { return static_cast<double>(random() % 1000) / 1000; };
    if (uniform() < 0.02) drift = 1 + uniform() / 2;
    return ms * drift * (1 + 0.06 * uniform()) * (uniform() < 0.05 ? 2 : 1);
  }

  tuning::Subject subject() {
    tuning::Subject subject;
    subject.key = {"landscape", "any"};
    subject.resolve = [this](const Settings& settings) -> std::optional<tuning::Point> {
      if (settings.at("a") == 0 && settings.at("b") > 0) return std::nullopt;
      return tuning::Point{settings, parameters};
    };
    subject.build = [this](const Settings& settings) {
      built.push_back(settings);
      return tuning::Runner{[] { return std::string{}; },
                            [this, settings] { return noisy(true_ms(settings)); }};
    };
    subject.describe = [](const Settings& best, tuning::Record& record) { record.settings = best; };
    subject.start = {{"a", 0}, {"b", 0}, {"c", 0}, {"d", 0}};
    return subject;
  }
};

tuning::Options stopping_after(std::size_t candidates) {
  return {.budget = std::chrono::hours{1}, .progress = [candidates](const tuning::Result& result) {
            return result.candidates.size() < candidates;
          }};
}

}  // namespace

TEST_CASE("the search finds a best among thousands in a twentieth of the tries, through noise") {
  for (std::uint64_t seed = 0; seed < (long_form() ? 24 : 3); ++seed) {
    CAPTURE(seed);
    TuningFolder folder;
    Landscape landscape{seed, 7};
    const auto result = tuning::search(landscape.subject(), stopping_after(120), folder.store());
    CHECK(10 / landscape.true_ms(result.best) >= 0.95);
    CHECK(folder.store().records().at(0).settings == result.best);
  }
}

TEST_CASE("a paired timing of equals is seldom won, and one with a tenth's lead nearly always") {
  Landscape clock{1, 1};
  int between_equals = 0;
  int with_lead = 0;
  for (int i = 0; i < 200; ++i) {
    const auto timer = [&](double ms) { return [&clock, ms] { return clock.noisy(ms); }; };
    between_equals += tuning::time_in_pairs(timer(10), timer(10)).is_won ? 1 : 0;
    with_lead += tuning::time_in_pairs(timer(9), timer(10)).is_won ? 1 : 0;
  }
  CHECK(between_equals < 12);
  CHECK(with_lead > 195);
}

TEST_CASE("a sweep tries each allowed candidate once, over any number of runs") {
  TuningFolder folder;
  Landscape landscape{2, 3};
  tuning::Options options = stopping_after(20);
  options.exhaustive = true;
  const auto first = tuning::search(landscape.subject(), options, folder.store());
  CHECK(!first.is_finished);
  CHECK(first.candidates.size() == 20);

  options.progress = {};
  landscape.built.clear();
  const auto second = tuning::search(landscape.subject(), options, folder.store());
  CHECK(second.is_finished);
  CHECK(second.resumed == 20);
  CHECK(second.candidates.size() == 81 - 18);
  CHECK(second.pruned == 18);
  // The start, the best and the finalists are built again.
  CHECK(landscape.built.size() <= 81 - 18 - 20 + 14);

  options = stopping_after(1);
  options.afresh = true;
  CHECK(tuning::search(landscape.subject(), options, folder.store()).candidates.size() == 1);
}

TEST_CASE("a search ends by itself once its best has stood") {
  TuningFolder folder;
  Landscape landscape{3, 6};
  const auto result = tuning::search(landscape.subject(), stopping_after(400), folder.store());
  CHECK(result.is_finished);
  CHECK(result.start_ms > 1.5 * result.best_ms);
}

TEST_CASE("a candidate is tried again after one run has ended in it, but not after two") {
  struct Killed {};
  TuningFolder folder;
  Landscape landscape{4, 2};
  tuning::Subject subject = landscape.subject();
  const Settings fatal{{"a", 1}, {"b", 1}, {"c", 0}, {"d", 1}};
  subject.build = [&, build = subject.build](const Settings& settings) {
    return settings == fatal ? throw Killed{} : build(settings);
  };
  const auto run = [&] { return tuning::search(subject, {.exhaustive = true}, folder.store()); };
  CHECK_THROWS_AS(run(), Killed);
  CHECK_THROWS_AS(run(), Killed);
  const tuning::Result result = run();
  CHECK(candidate_with(result, fatal).outcome == tuning::Outcome::crashed);
  CHECK(result.candidates.size() == 12);
}

TEST_CASE("a candidate that spoils the device stops the run before others take the blame") {
  TuningFolder folder;
  Landscape landscape{4, 2};
  tuning::Subject subject = landscape.subject();
  const Settings stray{{"a", 1}, {"b", 0}, {"c", 0}, {"d", 0}};
  bool is_lost = false;
  subject.build = [&, build = subject.build](const Settings& settings) {
    tuning::Runner runner = build(settings);
    runner.check = [&, settings]() -> std::string {
      is_lost = is_lost || settings == stray;
      return is_lost ? throw DriverError{-5, "out of resources"} : "";
    };
    return runner;
  };
  const auto run = [&] { return tuning::search(subject, {.exhaustive = true}, folder.store()); };
  CHECK_CONTAINS(error_of<Error>(run), "after a=1 b=0 c=0 d=0", "new process");
  is_lost = false;
  const tuning::Result result = run();
  CHECK(std::ranges::count(result.candidates, tuning::Outcome::timed,
                           &tuning::Candidate::outcome) == 11);
}

TEST_CASE("a best that fails later loses its place and its record, and its challenger no turn") {
  TuningFolder folder;
  Landscape landscape{4, 2};
  tuning::Subject subject = landscape.subject();
  const Settings flaky{{"a", 1}, {"b", 0}, {"c", 0}, {"d", 0}};
  int runs = 0;
  subject.build = [&, build = subject.build](const Settings& settings) {
    tuning::Runner runner = build(settings);
    if (settings == flaky) runner.time = [&] { return ++runs < 12 ? 3.0 : throw Error{"lost"}; };
    return runner;
  };
  const auto result = tuning::search(subject, {.exhaustive = true}, folder.store());
  CHECK(candidate_with(result, flaky).outcome == tuning::Outcome::crashed);
  CHECK(std::ranges::count(result.candidates, tuning::Outcome::timed,
                           &tuning::Candidate::outcome) == 11);
  CHECK(folder.store().records().at(0).settings == result.best);
  CHECK(result.best != flaky);
}

TEST_CASE("what a wider space has tried outlasts a search of a narrower one") {
  TuningFolder folder;
  Landscape landscape{4, 2};
  tuning::Subject narrow = landscape.subject();
  narrow.resolve = [wide = narrow.resolve](const Settings& settings) {
    return settings.at("c") == 0 ? wide(settings) : std::nullopt;
  };
  const auto run = [&](const tuning::Subject& subject) {
    return tuning::search(subject, {.exhaustive = true}, folder.store());
  };
  run(landscape.subject());
  CHECK(run(narrow).candidates.size() == 6);
  CHECK(run(landscape.subject()).resumed == 12);
}

TEST_CASE("nothing is kept that is worse than the values in use") {
  TuningFolder folder;
  Landscape landscape{5, 7};
  tuning::Subject subject = landscape.subject();
  Settings in_use;
  for (std::size_t i = 0; i < 4; ++i)
    in_use[landscape.parameters[i].name] = static_cast<std::int64_t>(landscape.sweet[i]);
  subject.incumbents = {in_use};
  tuning::search(subject, stopping_after(4), folder.store());
  CHECK(folder.store().records().empty());
  tuning::search(subject, {.budget = std::chrono::microseconds{1}}, folder.store());
  CHECK(folder.store().records().at(0).settings == in_use);
}

TEST_CASE("two searches of one problem do not run at once") {
  TuningFolder folder;
  Landscape landscape{6, 2};
  std::string refusal;
  const auto intrude = [&](const tuning::Result&) {
    refusal = error_of<Error>([&] { tuning::search(landscape.subject(), {}, folder.store()); });
    return false;
  };
  tuning::search(landscape.subject(), {.progress = intrude}, folder.store());
  CHECK_CONTAINS(refusal, "being tuned");
}

}  // namespace weft::test
