#include "base/process.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <weft/error.hpp>

#include "base/child.hpp"
#include "base/path.hpp"
#include "base/system.hpp"

namespace weft::base {
namespace {

constexpr std::size_t max_report_bytes = std::size_t{16} << 20;
constexpr std::size_t max_output_bytes = 4096;
constexpr std::chrono::milliseconds look_interval{5};
constexpr std::chrono::milliseconds longest_look{200};

}  // namespace

std::vector<std::string> environment_with(const std::vector<std::string>& settings) {
  std::vector<std::string> merged = settings;
  for (const auto& variable : whole_environment()) {
    const std::string start = fmt::format("{}=", variable.first);
    const auto replaces = [&](const std::string& setting) { return setting.starts_with(start); };
    if (std::ranges::none_of(settings, replaces))
      merged.emplace_back(start).append(variable.second);
  }
  return merged;
}

void read_last_output(Descriptor& pipe, std::string& into) {
  read_waiting(pipe, into);
  into.erase(0, std::max(into.size(), max_output_bytes) - max_output_bytes);
}

std::chrono::duration<double> WatchedTime::look() {
  const auto now = std::chrono::steady_clock::now();
  return total_ += std::min<decltype(total_)>(now - std::exchange(last_look_, now), longest_look);
}

ChildResult run_child(const ChildCommand& command) {
  if (command.arguments.empty()) throw InvalidArgument{"cannot run an empty command"};
  Pipe output = open_pipe();
  Pipe report = open_pipe();
  const Descriptor* streams = command.shares_output ? nullptr : &output.writing;
  Child child{command.arguments, command.environment, {streams, streams, &report.writing}};
  output.writing = Descriptor{};
  report.writing = Descriptor{};

  ChildResult result;
  // The child's own children may hold the pipes open, so their end is no sign of the child's.
  for (WatchedTime silence;;) {
    const auto ended = child.poll();
    if (read_waiting(report.reading, result.report)) silence = {};
    if (result.report.size() > max_report_bytes) report.reading = Descriptor{};
    if (command.keeps_all_output && result.output.size() < max_report_bytes) {
      read_waiting(output.reading, result.output);
    } else {
      read_last_output(output.reading, result.output);
    }

    if (ended) {
      result.end = ended->end;
      result.code = ended->code;
      return result;
    }
    if (silence.look() >= command.patience) {
      result.end = ChildResult::End::timed_out;
      return result;
    }
    child.pause(look_interval, report.reading, output.reading);
  }
}

std::string describe_end(ChildResult::End end, int code) {
  return end == ChildResult::End::signalled ? "ended on " + describe_signal(code)
                                            : fmt::format("exited with status {}", code);
}

std::vector<std::string> own_command_line() {
  std::vector<std::string> words = own_arguments();
  words.insert(words.begin(), to_text(own_program()));
  return words;
}

}  // namespace weft::base
