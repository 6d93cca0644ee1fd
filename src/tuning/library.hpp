#pragma once

#include <atomic>
#include <vector>

#include <weft/queue.hpp>

#include "runtime/context.hpp"
#include "tuning/record.hpp"

namespace weft::tuning {

/// All the results that a context may use: its cache folder's, its application's and Weft's own.
/// Threads may share it. Trouble with a file costs a warning.
class Library {
 public:
  explicit Library(const runtime::ContextCore& context);
  static const Library& of(const Context& context);

  /// Those that may serve a device, the closest first.
  std::vector<Record> find(const DeviceInfo& device, const Key& key) const;

 private:
  const runtime::ContextCore& context_;
  bool is_enabled_;
  std::vector<Record> shipped_;
  mutable std::atomic<bool> has_warned_ = false;
};

/// A queue for candidates, on the same device and with the same buffers. Its context uses no tuned
/// values, and keeps the many builds out of the cache and its log.
Queue make_candidate_queue(const Queue& queue);

}  // namespace weft::tuning
