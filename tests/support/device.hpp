// For tests that run on a device. WEFT_DEVICE chooses it.
#pragma once

#include <numeric>
#include <vector>

#include <weft/queue.hpp>

#include "support/support.hpp"

namespace weft::test {

/// Without the disk cache or workers: to give a binary, PoCL compiles every kernel once more.
inline Queue make_queue(const QueueOptions& options = {}) {
  return Queue{Context{select_device(), {.cache = {.enabled = false}, .workers = {.count = 0}}},
               options};
}

/// 0, 1, 2 and so on.
template <class T>
std::vector<T> counting(std::size_t count) {
  std::vector<T> numbers(count);
  std::iota(numbers.begin(), numbers.end(), T{});
  return numbers;
}

}  // namespace weft::test
