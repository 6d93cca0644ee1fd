#include "run_bounds.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>
#include <weft/trace.hpp>

namespace weft::cli {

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

}  // namespace weft::cli
