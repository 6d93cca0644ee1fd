#include "graph/arena.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace weft::graph {

// A linear scan. Each takes the smallest free block that holds it, or else enlarges the largest.
Arena::Arena(std::span<const Lifetime> lifetimes) : block_of(lifetimes.size()) {
  std::vector<std::size_t> order(lifetimes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair{lifetimes[i].first, i}; });

  std::multimap<std::size_t, std::size_t> free_by_size, busy_until;
  for (const std::size_t i : order) {
    const Lifetime& lifetime = lifetimes[i];
    while (!busy_until.empty() && busy_until.begin()->first < lifetime.first) {
      const std::size_t block = busy_until.extract(busy_until.begin()).mapped();
      free_by_size.emplace(block_bytes[block], block);
    }
    if (free_by_size.empty()) {
      free_by_size.emplace(0, block_bytes.size());
      block_bytes.push_back(0);
    }
    auto chosen = free_by_size.lower_bound(lifetime.bytes);
    if (chosen == free_by_size.end()) --chosen;
    const std::size_t block = block_of[i] = free_by_size.extract(chosen).mapped();
    block_bytes[block] = std::max(block_bytes[block], lifetime.bytes);
    busy_until.emplace(lifetime.last, block);
  }
}

}  // namespace weft::graph
