#include "tuning/search.hpp"

#include <algorithm>
#include <future>
#include <map>

#include <weft/build_record.hpp>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "program/background.hpp"
#include "tuning/watchdog.hpp"

namespace weft::tuning {
namespace {

using Clock = std::chrono::steady_clock;

/// The rest of the budget goes to a second, longer timing for those that came close.
constexpr double exploring_share = 0.9;
constexpr std::size_t finalists = 12;
constexpr double finalist_ratio = 1.15;
/// Keeps a journal within its file's limit.
constexpr std::size_t max_candidates = 10'000;
constexpr std::size_t max_failure_bytes = 400;

std::string search_name(const Subject& subject) {
  return base::digest(base::join(
      std::vector{subject.key.kernel, subject.circumstances, subject.where.device,
                  subject.where.driver, subject.where.architecture, subject.where.vendor},
      "\n"));
}

/// Each of a batch is chosen without the others' times. That, and the binaries that workers have to
/// fetch, cost about what a second worker gains.
std::size_t batch_size_for(const Subject& subject) {
  constexpr std::size_t least = 3, most = 8;
  if (!subject.queue) return 1;
  const std::size_t workers =
      program::parallel_builds(subject.queue->context(), subject.queue->device());
  return workers < least ? 1 : std::min(workers, most);
}

class Search {
 public:
  Search(const Subject& subject, const Options& options, const Store& store)
      : subject_{subject}, options_{options}, store_{store} {}
  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;
  ~Search() { watchdog_.beat(Suspect::nobody); }

  Result run() {
    const auto claim = store_.claim(name_);
    if (!claim) {
      throw Error{fmt::format("{} is being tuned for this problem already", subject_.key.kernel),
                  "wait for that search: two at once would spoil each other's timings"};
    }
    resume();
    begin();
    if (std::ranges::count(incumbents_, start_) > 0) try_incumbents();
    const bool is_finished = explore();
    if (!is_stopped_) try_incumbents();
    hold_finals();
    return conclude(is_finished);
  }

 private:
  void resume() {
    journal_ = store_.journal(name_);
    if (journal_.run != watchdog_.run()) {
      if (options_.afresh) journal_ = {};
      journal_.run = watchdog_.run();
      journal_.resumed = journal_.candidates.size();
      journal_.spent_seconds = 0;
      count_interruption();
    } else if (const auto end = watchdog_.last_end(); end && journal_.under_way) {
      journal_.spent_seconds += end->lost.count();
      const Settings& culprit = end->suspect == Suspect::best ? journal_.best : *journal_.under_way;
      put({culprit, end->outcome, 0, end->failure});
    }
    spent_before_ = std::chrono::duration<double>{journal_.spent_seconds};
    if (journal_.under_way && find(*journal_.under_way) == nullptr) {
      interrupted_ = journal_.under_way;
      interruptions_ = journal_.interruptions;
    }
    // The space may have shrunk, and may grow again.
    std::erase_if(journal_.candidates, [&](const Candidate& candidate) {
      const bool is_outside = explorer_.admit(candidate.settings) != candidate.settings;
      if (is_outside) outside_.push_back(candidate);
      return is_outside;
    });
  }

  /// A supervisor says when a worker has crashed. Without one, a first end may have been a Ctrl-C.
  void count_interruption() {
    const auto& suspect = journal_.under_way;
    if (watchdog_.is_supervised() || !suspect || is_timed(*suspect)) return;
    if (++journal_.interruptions >= 2)
      put({*suspect, Outcome::crashed, 0, "two runs ended while it was under way"});
  }

  /// Sees to it that the start works, and that there is a best that does.
  void begin() {
    watchdog_.beat(Suspect::nobody);
    Runner first = subject_.build(subject_.start);
    if (const std::string wrong = first.check(); !wrong.empty()) {
      throw Error{
          fmt::format("{} is wrong with its starting values: {}", subject_.key.kernel, wrong)};
    }
    start_ = explorer_.admit(subject_.start).value();
    const Timer& timer = runners_.emplace(start_, std::move(first)).first->second.time;
    for (const Settings& settings : subject_.incumbents) {
      if (auto full = explorer_.admit(settings)) incumbents_.push_back(std::move(*full));
    }
    if (!is_timed(start_)) put({start_, Outcome::timed, sample_ms(timer)});
    elect();
    report();
    if (interrupted_ && !is_stopped_ && explorer_.admit(*interrupted_) == interrupted_)
      challenge(*interrupted_);
  }

  /// Makes the best ready to run. If it has failed, the fastest that has not takes its place.
  void elect() {
    const bool had_one = find(journal_.best) != nullptr;
    const Settings former = journal_.best;
    while (!is_timed(journal_.best) || !runners_.contains(journal_.best)) {
      if (!is_timed(journal_.best)) journal_.best = rank(journal_.candidates).front()->settings;
      if (prove(journal_.best)) note(*find(journal_.best));
    }
    if (had_one && journal_.best != former) keep(so_far());
  }

  /// Says whether it ran out of candidates rather than of time.
  bool explore() {
    const auto may_go_on = [&] {
      return !is_stopped_ && spent() < exploring_share * options_.budget;
    };
    while (may_go_on() && journal_.candidates.size() < max_candidates) {
      const std::vector<Settings> batch = next_batch(may_go_on);
      if (batch.empty()) break;
      if (batch.size() > 1) compile_together(batch);
      for (const Settings& settings : batch) {
        if (find(settings) == nullptr && (batch.size() == 1 || may_go_on())) challenge(settings);
      }
    }
    return may_go_on();
  }

  std::vector<Settings> next_batch(const std::function<bool()>& may_go_on) {
    std::vector<Settings> batch;
    while (batch.size() < std::min(batch_size_, max_candidates - journal_.candidates.size())) {
      watchdog_.beat(Suspect::nobody);
      auto next = options_.exhaustive ? explorer_.sweep(journal_.candidates, may_go_on)
                                      : explorer_.suggest(journal_.candidates, journal_.best);
      if (!next) break;
      if (std::ranges::count(batch, *next) == 0) batch.push_back(std::move(*next));
    }
    return batch;
  }

  /// Nothing is timed meanwhile. Those that do not build have had their turn.
  void compile_together(const std::vector<Settings>& batch) {
    std::vector<std::string> failures(batch.size());
    const auto compile = [&](std::size_t i) {
      try {
        subject_.compile(batch[i]);
      } catch (const BuildError& error) {
        failures[i] = error.what();
      } catch (const Error&) {
        return;  // Its turn will show that.
      }
    };
    const Queue& queue = subject_.queue.value();
    auto compiling = std::async(std::launch::async, [&] {
      program::run_side_by_side(queue.context(), queue.device(), batch.size(), compile);
    });
    // The workers have a time limit of their own.
    while (compiling.wait_for(std::chrono::milliseconds{100}) != std::future_status::ready)
      watchdog_.beat(Suspect::nobody);
    compiling.get();
    for (std::size_t i = 0; i < batch.size(); ++i) {
      if (failures[i].empty()) continue;
      note({batch[i], Outcome::not_built, 0, failures[i]});
      report();
    }
  }

  void try_incumbents() {
    for (const Settings& settings : incumbents_) {
      if (find(settings) == nullptr) challenge(settings);
    }
  }

  void hold_finals() {
    std::vector<Settings> close;
    for (const Candidate* candidate : rank(journal_.candidates)) {
      if (candidate->outcome == Outcome::timed && candidate->settings != journal_.best &&
          candidate->ms < finalist_ratio * find(journal_.best)->ms && close.size() < finalists)
        close.push_back(candidate->settings);
    }
    for (const Settings& settings : close) {
      if (!is_stopped_ && spent() < options_.budget && settings != journal_.best &&
          is_timed(settings))
        challenge(settings, thorough);
    }
  }

  /// Times the best against the start anew: a chain of narrow wins overstates the gain.
  Result conclude(bool is_finished) {
    std::optional<PairedTiming> last;
    while (!last && !is_stopped_ && journal_.best != start_) {
      const Settings best = journal_.best;
      last = compare(best, start_, thorough);
      if (last) note(*find(best));
      elect();
    }
    if (last && last->ratio >= 1) journal_.best = start_;
    Result result = so_far();
    if (last) {
      result.start_ms = last->challenger_ms / last->ratio;
      result.best_ms = std::min(last->challenger_ms, result.start_ms);
    }
    save();
    keep(result);
    result.is_finished = is_finished;
    return result;
  }

  /// Builds and checks a candidate, which is then under way. If it fails, that is noted.
  bool prove(const Settings& settings) {
    journal_.interruptions = settings == interrupted_ ? interruptions_ : 0;
    journal_.under_way = settings;
    save();
    running_ = settings;
    watchdog_.beat(Suspect::challenger);
    return runners_.contains(settings) || survives([&] {
             Runner runner = subject_.build(settings);
             watchdog_.beat(Suspect::challenger);
             std::string wrong = runner.check();
             if (wrong.empty()) runners_.emplace(settings, std::move(runner));
             return wrong;
           });
  }

  /// Nothing if either of the two fails, which is noted.
  std::optional<PairedTiming> compare(const Settings& challenger, const Settings& holder,
                                      Rounds rounds) {
    std::optional<PairedTiming> timing;
    if (!prove(challenger)) return timing;
    survives([&] {
      timing = time_in_pairs(timer_of(challenger, Suspect::challenger),
                             timer_of(holder, holder == start_ ? Suspect::nobody : Suspect::best),
                             rounds);
      return std::string{};
    });
    return timing;
  }

  void challenge(const Settings& settings, Rounds rounds = brief) {
    const Settings holder = journal_.best;
    if (const auto timing = compare(settings, holder, rounds)) {
      if (timing->is_won) journal_.best = settings;
      note({settings, Outcome::timed, timing->ratio * find(holder)->ms});
      if (timing->is_won) keep(so_far());
    }
    elect();
    report();
    // It was the holder that failed.
    if (find(settings) == nullptr) challenge(settings, rounds);
  }

  /// Takes one step, which gives what is wrong with the result of what is running, or throws.
  bool survives(const std::function<std::string()>& step) {
    Outcome outcome = Outcome::wrong;
    std::string failure;
    try {
      failure = step();
      if (failure.empty()) return true;
    } catch (const Error& error) {
      if (running_ == start_) throw;
      failure = error.what();
      outcome = dynamic_cast<const BuildError*>(&error) != nullptr        ? Outcome::not_built
                : dynamic_cast<const InvalidArgument*>(&error) != nullptr ? Outcome::not_launched
                                                                          : Outcome::crashed;
    }
    note({running_, outcome, 0, failure});
    if (outcome == Outcome::wrong || outcome == Outcome::crashed) require_sound_device(running_);
    return false;
  }

  /// A stray write can spoil the data, and on a GPU the whole context. All later candidates would
  /// take the blame.
  void require_sound_device(const Settings& culprit) {
    watchdog_.beat(Suspect::challenger);
    std::string fault;
    try {
      fault = runners_.at(start_).check();
    } catch (const Error& error) {
      fault = error.what();
    }
    watchdog_.beat(Suspect::nobody);
    if (fault.empty()) return;
    watchdog_.make_way();
    throw Error{
        fmt::format("after {}, the starting values fail too: {}", weft::to_string(culprit), fault),
        "tune again in a new process, which goes on without that candidate"};
  }

  Timer timer_of(const Settings& settings, Suspect suspect) {
    return [this, &runner = *runners_.find(settings), suspect] {
      running_ = runner.first;
      watchdog_.beat(suspect);
      return runner.second.time();
    };
  }

  /// Ends a candidate's turn.
  void note(const Candidate& candidate) {
    put(candidate);
    journal_.under_way.reset();
    save();
    watchdog_.beat(Suspect::nobody);
  }

  void put(Candidate candidate) {
    candidate.failure = candidate.failure.substr(0, max_failure_bytes);
    Candidate* known = find(candidate.settings);
    (known != nullptr ? *known : journal_.candidates.emplace_back()) = std::move(candidate);
  }

  void save() {
    journal_.spent_seconds = spent().count();
    Journal whole = journal_;
    whole.candidates.insert(whole.candidates.end(), outside_.begin(), outside_.end());
    store_.put(name_, whole);
  }

  void keep(const Result& result) {
    const auto is_tried = [&](const Settings& settings) { return find(settings) != nullptr; };
    if (start_.empty() || !std::ranges::all_of(incumbents_, is_tried)) return;
    Record record{subject_.key, subject_.where, {}, {}, result.start_ms, result.best_ms};
    subject_.describe(result.best, record);
    store_.put(record);
  }

  void report() {
    if (options_.progress && !options_.progress(so_far())) is_stopped_ = true;
  }

  Result so_far() {
    return {.kernel = subject_.key.kernel,
            .shape_class = subject_.key.shape_class,
            .start = start_,
            .best = journal_.best,
            .start_ms = find(start_)->ms,
            .best_ms = find(journal_.best)->ms,
            .candidates = journal_.candidates,
            .resumed = std::min(journal_.resumed, journal_.candidates.size()),
            .pruned = explorer_.pruned(),
            .spent = spent()};
  }

  Candidate* find(const Settings& settings) {
    const auto found = std::ranges::find(journal_.candidates, settings, &Candidate::settings);
    return found == journal_.candidates.end() ? nullptr : &*found;
  }
  bool is_timed(const Settings& settings) {
    const Candidate* candidate = find(settings);
    return candidate != nullptr && candidate->outcome == Outcome::timed;
  }
  std::chrono::duration<double> spent() const { return spent_before_ + (Clock::now() - began_); }

  const Subject& subject_;
  const Options& options_;
  const Store& store_;
  const std::string name_ = search_name(subject_);
  const std::size_t batch_size_ = batch_size_for(subject_);
  Watchdog watchdog_;
  const Clock::time_point began_ = Clock::now();
  std::chrono::duration<double> spent_before_{};

  Explorer explorer_{subject_.resolve};
  Journal journal_;
  /// What earlier runs tried beyond this run's space.
  std::vector<Candidate> outside_;
  /// What was under way when the last run ended, and how many runs have ended so.
  std::optional<Settings> interrupted_;
  int interruptions_ = 0;
  Settings start_;
  std::vector<Settings> incumbents_;
  /// Those that passed their check in this process.
  std::map<Settings, Runner> runners_;
  /// The one to blame for a failure.
  Settings running_;
  bool is_stopped_ = false;
};

}  // namespace

Result search(const Subject& subject, const Options& options, const Store& store) {
  if (!(options.budget.count() > 0)) throw InvalidArgument{"a tuning budget must be above zero"};
  return Search{subject, options, store}.run();
}

}  // namespace weft::tuning
