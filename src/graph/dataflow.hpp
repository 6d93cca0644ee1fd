#pragma once

#include <optional>
#include <set>

#include "graph/command.hpp"

namespace weft::graph {

/// A recording's commands while passes rewrite them, with who uses what. Each keeps its index.
class Dataflow {
 public:
  explicit Dataflow(const Recording& recording);

  std::size_t size() const { return commands_.size(); }
  /// Null if it was removed.
  const Command* at(std::size_t index) const;
  void replace(std::size_t index, std::optional<Command> command);
  void remark(std::size_t index, std::string text);

  /// What becomes of the values that a command leaves in a region.
  struct Fate {
    std::vector<std::size_t> readers{};
    /// Whether the application may see them too.
    bool is_seen = false;
  };
  Fate fate_of(const Region& region, std::size_t writer) const;

  /// The first command before `to` that one may not move past. With `keeps_writes` false, those
  /// that read what it writes do not count.
  std::optional<std::size_t> first_conflict(std::size_t from, std::size_t to,
                                            bool keeps_writes) const;

  std::vector<Command> remaining() &&;

 private:
  /// Barriers count as users of all that is no temporary.
  std::optional<std::size_t> next_user(std::size_t storage, std::size_t after) const;

  const std::vector<Storage>& storages_;
  std::vector<std::optional<Command>> commands_;
  std::vector<std::set<std::size_t>> users_;
  std::set<std::size_t> barriers_;
};

}  // namespace weft::graph
