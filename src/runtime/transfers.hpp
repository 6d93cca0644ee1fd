// Transfers of consecutive bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/queue.hpp"
#include "runtime/rect.hpp"

namespace weft::runtime {

/// A buffer as OpenCL's transfer calls take it.
struct ByteRange {
  cl_mem memory = nullptr;
  std::size_t offset = 0;
  std::size_t bytes = 0;
  /// Where `memory` starts in the host's memory; 0 unless it lies over HostMemory.
  std::uintptr_t host_address = 0;
};

/// Notes that a command of the queue will use the buffer. Throws InvalidArgument, as "cannot `verb`
/// a buffer", if it may not, or if the host may not have the access that it needs.
ByteRange range_of(const QueueState& queue, const RawBuffer& buffer, std::string_view verb,
                   std::optional<Access> by_host = {});

/// Throws InvalidArgument if a transfer's two sides overlap, as they can if the buffer lies over
/// the host's memory. `host` is its side's first byte. OpenCL allows the very same consecutive
/// bytes.
void check_apart(std::uintptr_t buffer_address, Pitched in_buffer, const std::byte* host,
                 Pitched in_host);

/// As `Queue::fill` and `Queue::copy`, whatever the types.
Event fill_buffer(QueueState& queue, const RawBuffer& buffer, std::span<const std::byte> pattern);
Event copy_buffer(QueueState& queue, const RawBuffer& from, const RawBuffer& to);

/// These check nothing.
Event enqueue_write(QueueState& queue, const std::byte* from, const ByteRange& to,
                    cl_bool blocking);
Event enqueue_read(QueueState& queue, const ByteRange& from, std::byte* to, cl_bool blocking);
Event enqueue_copy(QueueState& queue, const ByteRange& from, const ByteRange& to);

}  // namespace weft::runtime
