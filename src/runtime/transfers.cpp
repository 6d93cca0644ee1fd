// Reads, writes, fills, copies and mappings of buffers.
#include "runtime/transfers.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "runtime/buffer.hpp"
#include "runtime/host_memory.hpp"

namespace weft {
namespace runtime {

ByteRange range_of(const QueueState& queue, const RawBuffer& buffer, std::string_view verb,
                   std::optional<Access> by_host) {
  if (!belongs_to(buffer, queue.core())) {
    throw InvalidArgument{fmt::format("cannot {} a buffer of another context", verb),
                          "use a queue of the context that made the buffer"};
  }
  if (buffer.empty()) return {};
  const BufferState& state = *buffer.state();
  Allocation& allocation = *state.allocation;
  if (by_host) check_host_access(allocation.foreign_flags.value_or(0), *by_host, verb, "a buffer");
  allocation.note_use(&queue);
  return {allocation.memory.get(), state.offset_bytes, state.bytes,
          allocation.loan ? allocation.loan->address() : 0};
}

void check_apart(std::uintptr_t buffer_address, Pitched in_buffer, const std::byte* host,
                 Pitched in_host) {
  if (buffer_address == 0) return;
  in_buffer.start += buffer_address;
  in_host.start = reinterpret_cast<std::uintptr_t>(host);
  const bool is_same =
      in_buffer.start == in_host.start && in_buffer.is_packed() && in_host.is_packed();
  if (is_same || !overlap(in_buffer, in_host)) return;
  throw InvalidArgument{
      "cannot copy between a buffer and the host memory that it lies over: they overlap",
      "use Queue::map to reach the buffer's elements, or copy through other memory"};
}

Event enqueue_write(QueueState& queue, const std::byte* from, const ByteRange& to,
                    cl_bool blocking) {
  const auto enqueue = [&](cl_event* event) {
    return clEnqueueWriteBuffer(queue.handle.get(), to.memory, blocking, to.offset, to.bytes, from,
                                0, nullptr, event);
  };
  try {
    return queue.submit(literal_label("an upload"), "clEnqueueWriteBuffer", enqueue,
                        {.bytes = to.bytes});
  } catch (const DriverError& error) {
    if (error.code() != CL_INVALID_VALUE || !queue.device().state()->quirks.cannot_upload_constants)
      throw;
  }
  // Such memory never changes, so it can be read ahead of the queue.
  std::vector<std::byte> writable{from, from + to.bytes};
  const cl::Buffer staged = create_buffer(queue.core(), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                                          to.bytes, writable.data());
  return enqueue_copy(queue, {staged.get(), 0, to.bytes}, to);
}

Event enqueue_read(QueueState& queue, const ByteRange& from, std::byte* to, cl_bool blocking) {
  const auto enqueue = [&](cl_event* event) {
    return clEnqueueReadBuffer(queue.handle.get(), from.memory, blocking, from.offset, from.bytes,
                               to, 0, nullptr, event);
  };
  return queue.submit(literal_label("a download"), "clEnqueueReadBuffer", enqueue,
                      {.bytes = from.bytes});
}

Event enqueue_copy(QueueState& queue, const ByteRange& from, const ByteRange& to) {
  const auto enqueue = [&](cl_event* event) {
    return clEnqueueCopyBuffer(queue.handle.get(), from.memory, to.memory, from.offset, to.offset,
                               from.bytes, 0, nullptr, event);
  };
  return queue.submit(literal_label("a copy"), "clEnqueueCopyBuffer", enqueue,
                      {.bytes = from.bytes});
}

namespace {

void check_same_size(std::string_view verb, Type type, std::size_t from_bytes,
                     std::size_t to_bytes) {
  if (from_bytes == to_bytes) return;
  throw InvalidArgument{fmt::format("cannot {} {} elements into {}", verb,
                                    from_bytes / type.stride(), to_bytes / type.stride()),
                        "slice the larger side to the size of the smaller"};
}

void check_range_apart(const ByteRange& range, const std::byte* host) {
  Pitched row = Pitched::packed({range.bytes, 1, 1});
  row.start = range.offset;
  check_apart(range.host_address, row, host, row);
}

ByteRange upload_target(const QueueState& queue, const RawBuffer& buffer,
                        std::span<const std::byte> host) {
  const ByteRange to = range_of(queue, buffer, "upload to", Access::write);
  check_same_size("upload", buffer.type(), host.size(), to.bytes);
  if (to.bytes > 0) check_range_apart(to, host.data());
  return to;
}

ByteRange download_source(const QueueState& queue, const RawBuffer& buffer,
                          std::span<const std::byte> host) {
  const ByteRange from = range_of(queue, buffer, "download", Access::read);
  check_same_size("download", buffer.type(), from.bytes, host.size());
  if (from.bytes > 0) check_range_apart(from, host.data());
  return from;
}

/// OpenCL fills only with aligned patterns of 1, 2, 4 ... 128 bytes. Past 2 GiB, a driver's fill
/// may hang, fault or silently stop short.
bool driver_can_fill(const ByteRange& range, std::size_t pattern_bytes) {
  return std::has_single_bit(pattern_bytes) && pattern_bytes <= 128 &&
         range.offset % pattern_bytes == 0 && range.offset + range.bytes <= INT32_MAX;
}

Event enqueue_fill(QueueState& queue, const ByteRange& to, std::span<const std::byte> pattern) {
  const auto enqueue = [&](cl_event* event) {
    return clEnqueueFillBuffer(queue.handle.get(), to.memory, pattern.data(), pattern.size(),
                               to.offset, to.bytes, 0, nullptr, event);
  };
  return queue.submit(literal_label("a fill"), "clEnqueueFillBuffer", enqueue, {.bytes = to.bytes});
}

/// Fills any range with any pattern: puts it in once, then doubles the filled part.
Event fill_by_doubling(QueueState& queue, const ByteRange& to, std::span<const std::byte> pattern) {
  cl_int status = CL_SUCCESS;
  const cl::Buffer seed{queue.core().handle, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                        pattern.size(), const_cast<std::byte*>(pattern.data()), &status};
  device::check(status, "clCreateBuffer", "filling a buffer");
  Sequence copies{queue};
  copies.add([&] { return enqueue_copy(queue, {seed.get(), 0, pattern.size()}, to); });
  for (std::size_t done = pattern.size(); done < to.bytes; done *= 2) {
    const ByteRange filled{to.memory, to.offset, std::min(done, to.bytes - done)};
    copies.add([&] { return enqueue_copy(queue, filled, {to.memory, to.offset + done}); });
  }
  return copies.finish();
}

/// Waits, so that any queue may use the buffer afterwards. Behind a user event that wait might
/// never end, so there a new queue does the work.
void unmap(const Queue& mapper, const RawBuffer& buffer, std::byte* mapped) {
  try {
    const Queue queue =
        mapper.state()->is_held_back() ? Queue{mapper.context(), mapper.device()} : mapper;
    const auto enqueue = [&](cl_event* event) {
      return clEnqueueUnmapMemObject(queue.native(), buffer.state()->allocation->memory.get(),
                                     mapped, 0, nullptr, event);
    };
    wait_quietly(queue.state()->submit(literal_label("an unmapping"), "clEnqueueUnmapMemObject",
                                       enqueue, {.bytes = buffer.size_bytes()}));
  } catch (const Error& error) {
    mapper.state()->core().log.warn("{}", error.what());
  }
}

}  // namespace

Event copy_buffer(QueueState& queue, const RawBuffer& from, const RawBuffer& to) {
  const auto source = range_of(queue, from, "copy from");
  const auto target = range_of(queue, to, "copy to");
  check_same_size("copy", from.type(), source.bytes, target.bytes);
  if (source.bytes == 0) return {};
  if (source.memory == target.memory && source.offset < target.offset + target.bytes &&
      target.offset < source.offset + source.bytes) {
    throw InvalidArgument{
        fmt::format("cannot copy {} bytes from byte {} to byte {} of one buffer: they overlap",
                    source.bytes, source.offset, target.offset),
        "copy through a second buffer"};
  }
  if (Capture* capture = queue.captures.current()) return capture->copy(from, to);
  return enqueue_copy(queue, source, target);
}

Event fill_buffer(QueueState& queue, const RawBuffer& buffer, std::span<const std::byte> pattern) {
  device::check_not_forked();
  const auto range = range_of(queue, buffer, "fill");
  if (range.bytes == 0) return {};
  if (Capture* capture = queue.captures.current()) return capture->fill(buffer, pattern);
  return driver_can_fill(range, pattern.size()) ? enqueue_fill(queue, range, pattern)
                                                : fill_by_doubling(queue, range, pattern);
}

void Sequence::read_now(cl_mem memory, std::span<std::byte> host) {
  queue_.keep_order(all_);
  enqueue_read(queue_, {memory, 0, host.size()}, host.data(), queue_.may_block()).wait();
}

}  // namespace runtime

void Queue::write_bytes(const RawBuffer& buffer, std::span<const std::byte> host) {
  const auto to = runtime::upload_target(*state(), buffer, host);
  if (state()->captures.skip_wait("Queue::upload") || to.bytes == 0) return;
  // A blocking write only promises that the host memory is free again, hence the wait.
  runtime::enqueue_write(*state(), host.data(), to, state()->may_block()).wait();
}

void Queue::read_bytes(const RawBuffer& buffer, std::span<std::byte> host) {
  state()->captures.refuse("Queue::download");
  const auto from = runtime::download_source(*state(), buffer, host);
  if (from.bytes > 0)
    runtime::enqueue_read(*state(), from, host.data(), state()->may_block()).wait();
  state()->note_wait();
}

Event Queue::copy_bytes(const detail::HostBytes& from, const RawBuffer& to) {
  const auto target = runtime::upload_target(*state(), to, from.bytes);
  if (target.bytes == 0) return {};
  if (runtime::Capture* capture = state()->captures.current())
    return capture->other("copy", [=](Queue& queue) { return queue.copy_bytes(from, to); });
  return runtime::keep_for(*state(), from,
                           runtime::enqueue_write(*state(), from.bytes.data(), target, CL_FALSE));
}

Event Queue::copy_bytes(const RawBuffer& from, const detail::HostBytes& to) {
  const auto source = runtime::download_source(*state(), from, to.bytes);
  if (source.bytes == 0) return {};
  if (runtime::Capture* capture = state()->captures.current())
    return capture->other("copy", [=](Queue& queue) { return queue.copy_bytes(from, to); });
  return runtime::keep_for(*state(), to,
                           runtime::enqueue_read(*state(), source, to.bytes.data(), CL_FALSE));
}

Event Queue::copy_bytes(const RawBuffer& from, const RawBuffer& to) {
  return runtime::copy_buffer(*state(), from, to);
}

Event Queue::fill_bytes(const RawBuffer& buffer, std::span<const std::byte> pattern) {
  return runtime::fill_buffer(*state(), buffer, pattern);
}

std::shared_ptr<std::byte> Queue::map_bytes(const RawBuffer& buffer, Access access) {
  state()->captures.refuse("Queue::map");
  const auto range = runtime::range_of(*state(), buffer, "map", access);
  if (range.bytes == 0) return nullptr;
  const cl_map_flags flags = access == Access::read    ? CL_MAP_READ
                             : access == Access::write ? CL_MAP_WRITE_INVALIDATE_REGION
                                                       : CL_MAP_READ | CL_MAP_WRITE;
  void* host = nullptr;
  const auto enqueue_map = [&](cl_event* event) {
    cl_int status = CL_SUCCESS;
    host = clEnqueueMapBuffer(native(), range.memory, state()->may_block(), flags, range.offset,
                              range.bytes, 0, nullptr, event, &status);
    return status;
  };
  const Event mapping = state()->submit(runtime::literal_label("a mapping"), "clEnqueueMapBuffer",
                                        enqueue_map, {.bytes = range.bytes});
  runtime::wait_quietly(mapping);
  const auto unmap = [queue = *this, buffer](std::byte* mapped) {
    runtime::unmap(queue, buffer, mapped);
  };
  std::shared_ptr<std::byte> mapped{static_cast<std::byte*>(host), unmap};
  runtime::TrapWatch::report(mapping);
  return mapped;
}

}  // namespace weft
