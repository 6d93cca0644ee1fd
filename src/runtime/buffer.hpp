#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>

#include <weft/buffer.hpp>

#include "runtime/access.hpp"
#include "runtime/context.hpp"
#include "runtime/host_loan.hpp"

namespace weft::runtime {

/// One allocation of the driver's, shared by a buffer and its slices.
struct Allocation {
  ~Allocation();

  /// To be called for each command that uses the memory; null is the application's own use.
  /// A command that is only captured does not count.
  void note_use(const QueueState* queue);
  /// Whether it can hold nothing yet that anyone has put there.
  bool is_fresh() const { return !was_used && !loan && !foreign_flags; }

  std::shared_ptr<ContextCore> context;
  /// Null unless it lies over HostMemory, which has to outlast `memory`.
  std::shared_ptr<HostLoan> loan;
  /// Null if the size is zero.
  cl::Buffer memory;
  Pool::Lease lease;
  const QueueState* pool_queue = nullptr;
  std::atomic<bool> left_its_queue = false;
  std::atomic<bool> was_used = false;
  /// Set if the application made it, to the flags that it gave.
  std::optional<cl_mem_flags> foreign_flags;
};

struct BufferState {
  /// The memory as a kernel takes it, which for a slice is a sub-buffer, made at the first call.
  /// Throws InvalidArgument if the slice is not aligned for that.
  cl_mem handle();
  /// Whether the allocation starts at a multiple of this. Only host memory may not.
  bool is_aligned_to(std::size_t alignment_bytes) const {
    return !allocation->loan || allocation->loan->address() % alignment_bytes == 0;
  }

  std::shared_ptr<Allocation> allocation;
  std::size_t offset_bytes = 0;
  std::size_t bytes = 0;
  Access access = Access::read_write;
  bool is_slice = false;
  std::mutex mutex;
  cl::Buffer sub_buffer;
};

/// The largest buffer that every device of the context can hold.
std::size_t max_allocation(const ContextCore& context);
void check_allocation(const ContextCore& context, std::size_t bytes);

/// A new buffer of the driver's. If memory is short, empties the pool and tries again.
cl::Buffer create_buffer(ContextCore& context, cl_mem_flags flags, std::size_t bytes,
                         void* host = nullptr);

/// Throws InvalidArgument unless `count` elements from `first` lie within `size`.
void check_slice(std::size_t first, std::size_t count, std::size_t size);

/// Whether commands of the context may use the buffer. Wrappers of one cl_context count as one.
inline bool belongs_to(const RawBuffer& buffer, const ContextCore& context) {
  return !buffer.state() ||
         buffer.state()->allocation->context->handle.get() == context.handle.get();
}

}  // namespace weft::runtime
