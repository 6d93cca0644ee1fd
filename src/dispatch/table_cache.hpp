#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "dispatch/plan.hpp"
#include "runtime/buffer.hpp"

namespace weft::dispatch {

using TableMemory = std::shared_ptr<runtime::Allocation>;

/// The tables of one context's plans, each for as long as a plan or a graph holds it. Threads may
/// share it.
class TableCache {
 public:
  /// Finds the table, or fills it on the host and makes a buffer of that. It enqueues nothing.
  TableMemory get(const Context& context, const Table& table);

  /// Of all that are held.
  std::size_t bytes();

 private:
  struct Entry {
    std::weak_ptr<runtime::Allocation> memory;
    std::size_t bytes = 0;
  };

  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
};

}  // namespace weft::dispatch
