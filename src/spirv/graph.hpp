#pragma once

#include <cstddef>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace weft::spirv {

/// The successors of each node.
using Graph = std::vector<std::vector<std::size_t>>;

/// The nodes that `roots` reach, in the order in which a depth-first search leaves them.
inline std::vector<std::size_t> postorder(const Graph& graph, std::span<const std::size_t> roots) {
  std::vector<std::size_t> order;
  std::vector<bool> seen(graph.size());
  std::vector<std::pair<std::size_t, std::size_t>> path;  // Nodes, with their next edges.
  const auto enter = [&](std::size_t node) {
    if (!seen[node]) path.emplace_back(node, 0);
    seen[node] = true;
  };
  for (const std::size_t root : roots) {
    for (enter(root); !path.empty();) {
      auto& [node, edge] = path.back();
      if (edge < graph[node].size()) {
        enter(graph[node][edge++]);
      } else {
        order.push_back(node);
        path.pop_back();
      }
    }
  }
  return order;
}

/// Union-find over the numbers from 0.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t size = 0) : parents_(size) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  std::size_t add() { return parents_.emplace_back(parents_.size()); }

  std::size_t root(std::size_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  /// The root of `into` stays the root.
  void merge(std::size_t member, std::size_t into) { parents_[root(member)] = root(into); }

 private:
  std::vector<std::size_t> parents_;
};

}  // namespace weft::spirv
