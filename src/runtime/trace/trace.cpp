#include <weft/trace.hpp>

#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"
#include "runtime/context.hpp"
#include "runtime/trace/recorder.hpp"

namespace weft {
namespace {

runtime::trace::Recorder* recorder_of(const Context& context) {
  return device::is_forked() ? nullptr : runtime::core_of(context)->trace.get();
}

}  // namespace

std::string_view to_string(TraceTotal::Kind kind) {
  constexpr std::array names{"kernel", "transfer", "build", "range"};
  return names[static_cast<std::size_t>(kind)];
}

std::string to_string(const std::vector<TraceTotal>& totals) {
  constexpr std::string_view line = "{:<9}{:>9}{:>12}{:>11}{:>11}{:>11}  {}\n";
  std::string table =
      fmt::format(line, "kind", "count", "total ms", "mean ms", "min ms", "max ms", "name");
  for (const TraceTotal& total : totals) {
    const auto timed = static_cast<double>(total.count - total.untimed);
    const auto cell = [&](double ms) { return timed > 0 ? fmt::format("{:.3f}", ms) : "-"; };
    std::string name = printable_line(total.name);
    if (total.bytes > 0) name += ", " + base::format_bytes(total.bytes);
    if (total.untimed > 0) name += fmt::format(" ({} untimed)", total.untimed);
    table += fmt::format(line, to_string(total.kind), total.count, cell(total.total_ms),
                         cell(total.total_ms / std::max(timed, 1.0)), cell(total.min_ms),
                         cell(total.max_ms), name);
  }
  return table;
}

Trace::Range::Range(const Trace& trace, std::string_view name) : context_{trace.context_} {
  if (recorder_of(context_) == nullptr) return;
  name_ = name;
  start_ = std::chrono::steady_clock::now();
}

Trace::Range::~Range() {
  using runtime::trace::nanoseconds;
  if (auto* recorder = recorder_of(context_))
    recorder->add_range(name_, {nanoseconds(start_), nanoseconds()});
}

Trace::Pause::Pause(const Trace& trace) : context_{trace.context_} {
  if (auto* recorder = recorder_of(context_)) recorder->pause();
}

Trace::Pause::~Pause() {
  if (auto* recorder = recorder_of(context_)) recorder->resume();
}

bool Trace::is_on() const {
  return recorder_of(context_) != nullptr;
}

std::vector<TraceTotal> Trace::totals() const {
  return is_on() ? recorder_of(context_)->totals() : std::vector<TraceTotal>{};
}

std::string Trace::json() const {
  return is_on() ? recorder_of(context_)->json() : "{\"traceEvents\":[]}\n";
}

}  // namespace weft
