#include "run_bounds.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <map>

#include <weft/trace.hpp>

#include "command.hpp"
#include "output.hpp"

namespace weft::cli {
namespace {

/// Drops what a kernel's `printf` writes, for a scope.
class MutedOutput {
 public:
  MutedOutput() {
    std::fflush(stdout);
    const int nowhere = ::open("/dev/null", O_WRONLY | O_CLOEXEC);
    ::dup2(nowhere, STDOUT_FILENO);
    ::close(nowhere);
  }
  MutedOutput(const MutedOutput&) = delete;
  MutedOutput& operator=(const MutedOutput&) = delete;
  ~MutedOutput() {
    std::fflush(stdout);
    ::dup2(saved_, STDOUT_FILENO);
    ::close(saved_);
  }

 private:
  int saved_ = ::dup(STDOUT_FILENO);
};

/// Made beforehand, since a signal handler may not allocate. It is never destroyed: a damaged heap
/// can show as late as at exit.
struct CrashReport {
  std::string message;
  std::string json;
  /// Standard output itself may be muted.
  int output = ::dup(STDOUT_FILENO);
};
const CrashReport* crash_report = nullptr;

void report_crash(int /*signal*/) {
  static std::atomic_flag reported;
  // Any other thread waits for the first to end the process.
  while (reported.test_and_set()) ::pause();
  std::ignore = ::write(STDERR_FILENO, crash_report->message.data(), crash_report->message.size());
  std::ignore = ::write(crash_report->output, crash_report->json.data(), crash_report->json.size());
  std::_Exit(job_failed);
}

}  // namespace

std::vector<Overrun> find_overruns(Queue& queue, const std::vector<RunArgument>& arguments,
                                   const std::function<Event()>& launch) {
  using Side = GuardedBuffer::Side;
  std::vector<const RunArgument*> guarded;
  for (const RunArgument& argument : arguments) {
    if (argument.guards) guarded.push_back(&argument);
  }
  if (guarded.empty()) return {};

  const auto untraced = Trace{queue.context()}.pause();
  std::map<std::pair<const RunArgument*, Side>, IndexRange> damage;
  const auto inspect = [&](GuardPattern pattern) {
    for (const RunArgument* argument : guarded) {
      for (const Side side : {Side::before, Side::after}) {
        const auto found = argument->guards->find_damage(queue, pattern, side, argument->stride());
        if (!found) continue;
        IndexRange& known = damage.try_emplace({argument, side}, *found).first->second;
        known = {std::min(known.first, found->first), std::max(known.last, found->last)};
      }
    }
  };
  inspect(GuardPattern::zeros);
  for (const GuardPattern pattern : {GuardPattern::negative, GuardPattern::positive}) {
    for (const RunArgument* argument : guarded) argument->guards->fill_zones(queue, pattern);
    restore_arguments(queue, arguments);
    const MutedOutput muted;
    launch();
    inspect(pattern);
  }

  std::vector<Overrun> overruns;
  for (const auto& [place, written] : damage) {
    const RunArgument& argument = *place.first;
    overruns.push_back({argument.name, argument.host.bytes.size() / argument.stride(), written});
  }
  return overruns;
}

std::string describe_overruns(const std::string& kernel, const std::vector<Overrun>& overruns) {
  std::string text;
  for (const Overrun& overrun : overruns) {
    const auto [first, last] = overrun.written;
    text += text.empty() ? fmt::format("'{}' wrote", kernel) : ",\n  and";
    text +=
        fmt::format(" outside argument '{}', which has {} element{}, at index {}", overrun.argument,
                    overrun.size, overrun.size == 1 ? "" : "s", overrun.index());
    if (first != last) text += fmt::format(" and as far as {}", first < 0 ? first : last);
  }
  return text +
         "\n  check the buffers' sizes against the geometry, and the kernel's test of its index";
}

Json overruns_json(const std::vector<Overrun>& overruns) {
  Json objects = Json::array();
  for (const Overrun& overrun : overruns) {
    objects.push_back({{"argument", overrun.argument},
                       {"size", overrun.size},
                       {"index", overrun.index()},
                       {"first", overrun.written.first},
                       {"last", overrun.written.last}});
  }
  return objects;
}

void report_crashes(const std::string& kernel, bool json) {
  if (crash_report == nullptr) {
    const Error error{
        fmt::format("the launch of '{}' crashed, as it does on an invalid memory access", kernel),
        "check the buffers' sizes against the geometry, and local arrays against the group"};
    const Json object{{"ok", false}, {"kernel", kernel}, {"error", error.what()}};
    crash_report =
        new CrashReport{"error: " + printable(error.what()) + '\n', json ? json_line(object) : ""};
  }
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGABRT}) std::signal(signal, report_crash);
}

}  // namespace weft::cli
