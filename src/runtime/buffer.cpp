#include "runtime/buffer.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/checked.hpp"
#include "base/text.hpp"
#include "runtime/queue.hpp"

namespace weft {
namespace runtime {
namespace {

const Device& tightest_device(const ContextCore& context) {
  return *std::ranges::min_element(
      context.devices, {}, [](const Device& device) { return device.info().max_allocation_bytes; });
}

std::shared_ptr<BufferState> whole_buffer(const Context& context, cl::Buffer memory,
                                          std::size_t bytes, Access access) {
  auto state = std::make_shared<BufferState>();
  state->allocation = std::make_shared<Allocation>();
  state->allocation->context = core_of(context);
  state->allocation->memory = std::move(memory);
  state->bytes = bytes;
  state->access = access;
  return state;
}

RawBuffer wrap_buffer(const Context& context, Type type, cl_mem native, bool retain) {
  device::check_not_forked();
  if (native == nullptr) throw InvalidArgument{"cannot wrap a null cl_mem"};
  const cl::Buffer memory{native, retain};
  std::size_t bytes = 0;
  device::check(memory.getInfo(CL_MEM_SIZE, &bytes), "clGetMemObjectInfo", "wrapping a cl_mem");
  if (memory.getInfo<CL_MEM_TYPE>() != CL_MEM_OBJECT_BUFFER) {
    throw InvalidArgument{"cannot wrap an image as a buffer", "wrap it as an Image"};
  }
  if (memory.getInfo<CL_MEM_CONTEXT>().get() != context.native()) {
    throw InvalidArgument{"cannot wrap a cl_mem that belongs to another context"};
  }
  const cl_mem_flags flags = memory.getInfo<CL_MEM_FLAGS>();
  const auto state = whole_buffer(context, memory, bytes, access_in(flags));
  state->allocation->foreign_flags = flags;
  // OpenCL has no sub-buffers of sub-buffers, so slices must be cut from the parent.
  if (const cl::Memory parent = memory.getInfo<CL_MEM_ASSOCIATED_MEMOBJECT>();
      parent.get() != nullptr) {
    state->allocation->memory = cl::Buffer{parent.get(), true};
    state->offset_bytes = memory.getInfo<CL_MEM_OFFSET>();
    state->is_slice = true;
    state->sub_buffer = memory;
  }
  return RawBuffer{state, Type{}}.as(type);
}

}  // namespace

Allocation::~Allocation() {
  if (left_its_queue) lease.retire();
}

void Allocation::note_use(const QueueState* queue) {
  if (queue != nullptr && queue->captures.current() != nullptr) return;
  if (!was_used) was_used = true;
  if (pool_queue != nullptr && queue != pool_queue) left_its_queue = true;
  if (loan && queue != nullptr) loan->note_use(*queue);
}

cl_mem BufferState::handle() {
  if (bytes == 0) return nullptr;
  if (!is_slice) return allocation->memory.get();
  const std::lock_guard lock{mutex};
  if (sub_buffer.get() != nullptr) return sub_buffer.get();
  for (const Device& device : allocation->context->devices) {
    const std::size_t alignment = device.info().slice_alignment_bytes;
    if (offset_bytes % alignment == 0) continue;
    throw InvalidArgument{
        fmt::format("a slice that starts at byte {} cannot be given to a kernel: {} needs a "
                    "multiple of {} bytes",
                    offset_bytes, device.info().name, alignment),
        "pass the whole buffer, and the offset as a number"};
  }
  const cl_buffer_region region{offset_bytes, bytes};
  cl_int status = CL_SUCCESS;
  sub_buffer = allocation->memory.createSubBuffer(flags_for(access), CL_BUFFER_CREATE_TYPE_REGION,
                                                  &region, &status);
  device::check(status, "clCreateSubBuffer", "slicing a buffer");
  return sub_buffer.get();
}

std::size_t max_allocation(const ContextCore& context) {
  return tightest_device(context).info().max_allocation_bytes;
}

void check_allocation(const ContextCore& context, std::size_t bytes) {
  const DeviceInfo& info = tightest_device(context).info();
  if (bytes <= info.max_allocation_bytes) return;
  throw InvalidArgument{
      fmt::format("cannot allocate {} ({} bytes): the largest allocation on {} is {} ({} bytes)",
                  base::format_bytes(bytes), bytes, info.name,
                  base::format_bytes(info.max_allocation_bytes), info.max_allocation_bytes),
      "split the data over several buffers, or stream it through weft::pipeline"};
}

cl::Buffer create_buffer(ContextCore& context, cl_mem_flags flags, std::size_t bytes, void* host) {
  device::check_not_forked();
  if (bytes == 0) return {};
  check_allocation(context, bytes);
  cl_int status = CL_SUCCESS;
  cl::Buffer memory{context.handle, flags, bytes, host, &status};
  if (device::is_out_of_memory(status) && context.pool.trim()) {
    memory = cl::Buffer{context.handle, flags, bytes, host, &status};
  }
  if (status != CL_SUCCESS) {
    device::throw_driver_error(status, "clCreateBuffer", "allocating " + base::format_bytes(bytes));
  }
  return memory;
}

void check_slice(std::size_t first, std::size_t count, std::size_t size) {
  if (first <= size && count <= size - first) return;
  throw InvalidArgument{
      fmt::format("cannot slice {} elements from index {}: there are {}", count, first, size),
      first < size ? fmt::format("at most {} follow that index", size - first)
                   : "start inside the buffer"};
}

}  // namespace runtime

RawBuffer::RawBuffer(const Context& context, Type type, std::size_t count, Access access)
    : type_{type} {
  const std::size_t bytes = base::checked_multiply(count, type.stride(), "a buffer's size");
  cl::Buffer memory =
      runtime::create_buffer(*runtime::core_of(context), runtime::flags_for(access), bytes);
  state_ = runtime::whole_buffer(context, std::move(memory), bytes, access);
}

RawBuffer::RawBuffer(const Context& context, Type type, const detail::HostBytes& host,
                     Access access)
    : state_{runtime::whole_buffer(context, {}, host.bytes.size(), access)}, type_{type} {
  if (host.bytes.empty()) return;
  runtime::Allocation& allocation = *state_->allocation;
  allocation.loan = runtime::HostLoan::make(*allocation.context, host, access);
  allocation.memory = allocation.loan->memory();
}

RawBuffer RawBuffer::retain(const Context& context, Type type, cl_mem memory) {
  return runtime::wrap_buffer(context, type, memory, true);
}

RawBuffer RawBuffer::take(const Context& context, Type type, cl_mem memory) {
  return runtime::wrap_buffer(context, type, memory, false);
}

std::size_t RawBuffer::size_bytes() const {
  return state_ ? state_->bytes : 0;
}

Access RawBuffer::access() const {
  return state_ ? state_->access : Access::read_write;
}

RawBuffer RawBuffer::slice(std::size_t first, std::size_t count) const {
  runtime::check_slice(first, count, size());
  if (count == size()) return *this;
  auto state = std::make_shared<runtime::BufferState>();
  state->allocation = state_->allocation;
  state->offset_bytes = state_->offset_bytes + first * type_.stride();
  state->bytes = count * type_.stride();
  state->access = state_->access;
  state->is_slice = true;
  return {std::move(state), type_};
}

RawBuffer RawBuffer::as(Type type) const {
  if (size_bytes() % type.stride() != 0) {
    throw InvalidArgument{fmt::format("cannot take {} bytes as elements of {}, which has {} bytes",
                                      size_bytes(), to_string(type), type.stride()),
                          "slice the buffer to a whole number of them first"};
  }
  return {state_, type};
}

cl_mem RawBuffer::native() const {
  if (!state_) return nullptr;
  state_->allocation->note_use(nullptr);
  return state_->handle();
}

RawBuffer Queue::allocate(Type type, std::size_t count, Access access) {
  const std::size_t bytes = base::checked_multiply(count, type.stride(), "a buffer's size");
  auto buffer = runtime::whole_buffer(context(), {}, bytes, access);
  if (bytes != 0) {
    runtime::Allocation& allocation = *buffer->allocation;
    allocation.lease = state()->core().pool.acquire(state(), bytes);
    allocation.memory = allocation.lease.memory();
    allocation.pool_queue = state().get();
  }
  return {std::move(buffer), type};
}

}  // namespace weft
