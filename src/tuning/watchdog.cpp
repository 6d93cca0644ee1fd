// A supervisor and its worker. The worker learns its run and the last one's end from the
// environment, and answers with a byte for each sign of life.
#include "tuning/watchdog.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include <fmt/core.h>
#include <weft/error.hpp>

#include "base/folder.hpp"
#include "base/process.hpp"
#include "base/system.hpp"

namespace weft::tuning {
namespace {

constexpr const char* run_variable = "WEFT_TUNING_RUN";
/// The suspect's letter, the milliseconds of silence or 0, and the end in words.
constexpr const char* end_variable = "WEFT_TUNING_END";
constexpr std::chrono::milliseconds beat_interval{100};

bool is_worker() {
  return base::environment(run_variable) && base::attach_to_parent();
}

}  // namespace

Watchdog::Watchdog()
    : is_supervised_{is_worker()},
      run_{is_supervised_ ? *base::environment(run_variable) : base::unique_name()} {}

std::optional<WorkerEnd> Watchdog::last_end() const {
  const std::string text = base::environment(end_variable).value_or("");
  if (!is_supervised_ || text.empty()) return std::nullopt;
  std::int64_t silence = 0;
  const char* words = std::from_chars(&text[1], text.data() + text.size(), silence).ptr;
  return WorkerEnd{static_cast<Suspect>(text[0]), silence > 0 ? Outcome::hung : Outcome::crashed,
                   words, std::chrono::milliseconds{silence}};
}

void Watchdog::beat(Suspect suspect) {
  const auto now = std::chrono::steady_clock::now();
  if (!is_supervised_ || (suspect == told_ && now - last_beat_ < beat_interval)) return;
  base::report_to_parent(std::string(1, static_cast<char>(suspect)));
  told_ = suspect;
  last_beat_ = now;
}

void Watchdog::make_way() {
  if (!is_supervised_) return;
  beat(Suspect::challenger);
  base::exit_at_once(EXIT_FAILURE);
}

std::optional<int> supervise(std::chrono::duration<double> patience) {
  if (is_worker()) return std::nullopt;
  if (!(patience.count() > 0)) throw InvalidArgument{"a supervisor's patience must be above zero"};
  using End = base::ChildResult::End;
  const std::chrono::duration<double> longest = std::chrono::years{1};
  const std::string run = fmt::format("{}={}", run_variable, base::unique_name());
  base::ChildCommand worker{
      .arguments = base::own_command_line(),
      .environment = {run},
      .patience = std::chrono::ceil<std::chrono::milliseconds>(std::min(patience, longest)),
      .shares_output = true};
  while (true) {
    const base::ChildResult ended = base::run_child(worker);
    const char suspect =
        ended.report.empty() ? static_cast<char>(Suspect::nobody) : ended.report.back();
    const bool is_blamed = suspect != static_cast<char>(Suspect::nobody);
    if (ended.end == End::exited && !is_blamed) return ended.code;

    const bool hung = ended.end == End::timed_out;
    const std::string how = hung ? fmt::format("gave no sign of life for {} s", patience.count())
                                 : base::describe_end(ended.end, ended.code);
    if (!is_blamed) {
      throw Error{fmt::format("tuning {}, and no candidate was to blame", how),
                  hung ? "check that the starting values end, or allow more time"
                       : "check that the starting values run, and the buffers' sizes"};
    }
    worker.environment = {run, fmt::format("{}={}{}it {}", end_variable, suspect,
                                           hung ? worker.patience.count() : 0, how)};
  }
}

}  // namespace weft::tuning
