#include "graph/dataflow.hpp"

#include <algorithm>

namespace weft::graph {

Dataflow::Dataflow(const Recording& recording)
    : storages_{recording.storages},
      commands_(recording.commands.size()),
      users_(recording.storages.size()) {
  for (std::size_t i = 0; i < size(); ++i) {
    replace(i, recording.commands[i]);
    if (recording.commands[i].is_barrier()) barriers_.insert(i);
  }
}

const Command* Dataflow::at(std::size_t index) const {
  const std::optional<Command>& command = commands_[index];
  return command ? &*command : nullptr;
}

void Dataflow::replace(std::size_t index, std::optional<Command> command) {
  if (const Command* old = at(index)) {
    for (const Effect& effect : old->effects()) users_[effect.region.storage].erase(index);
  }
  if (command) {
    for (const Effect& effect : command->effects()) users_[effect.region.storage].insert(index);
  }
  commands_[index] = std::move(command);
}

void Dataflow::remark(std::size_t index, std::string text) {
  commands_[index].value().remark = std::move(text);
}

Dataflow::Fate Dataflow::fate_of(const Region& region, std::size_t writer) const {
  const bool is_temporary = storages_[region.storage].is_temporary();
  const auto reads = [&](const Effect& effect) {
    return effect.reads() && may_overlap(effect.region, region);
  };
  const auto ends = [&](const Effect& effect) {
    return effect.use == Use::overwrite && covers(effect.region, region);
  };
  Fate fate;
  for (auto user = next_user(region.storage, writer); user;
       user = next_user(region.storage, *user)) {
    const std::vector<Effect> effects = at(*user)->effects();
    fate.is_seen = fate.is_seen || (!is_temporary && at(*user)->is_barrier());
    if (std::ranges::any_of(effects, reads)) fate.readers.push_back(*user);
    if (std::ranges::any_of(effects, ends)) return fate;
  }
  fate.is_seen = !is_temporary;
  return fate;
}

std::optional<std::size_t> Dataflow::first_conflict(std::size_t from, std::size_t to,
                                                    bool keeps_writes) const {
  for (const Effect& own : at(from)->effects()) {
    const std::size_t storage = own.region.storage;
    const auto conflicts = [&](const Effect& other) {
      return (other.writes() || (keeps_writes && own.writes())) &&
             may_overlap(own.region, other.region);
    };
    for (auto user = next_user(storage, from); user && *user < to;
         user = next_user(storage, *user)) {
      if (at(*user)->is_barrier() || std::ranges::any_of(at(*user)->effects(), conflicts))
        return user;
    }
  }
  return std::nullopt;
}

std::vector<Command> Dataflow::remaining() && {
  std::vector<Command> commands;
  for (std::optional<Command>& command : commands_) {
    if (command) commands.push_back(std::move(*command));
  }
  return commands;
}

std::optional<std::size_t> Dataflow::next_user(std::size_t storage, std::size_t after) const {
  const auto first_in = [&](const std::set<std::size_t>& indices) {
    const auto found = indices.upper_bound(after);
    return found != indices.end() ? *found : size();
  };
  std::size_t next = first_in(users_[storage]);
  if (!storages_[storage].is_temporary()) next = std::min(next, first_in(barriers_));
  return next < size() ? std::optional{next} : std::nullopt;
}

}  // namespace weft::graph
