#include "runtime/pinned.hpp"

#include "base/checked.hpp"
#include "base/text.hpp"
#include "runtime/buffer.hpp"
#include "runtime/queue.hpp"

namespace weft {

runtime::PinnedState::~PinnedState() {
  if (host == nullptr || device::is_forked()) return;
  for (const Event& transfer : transfers) {
    const cl_event events[] = {transfer.native()};
    clWaitForEvents(1, events);
  }
  queue.enqueueUnmapMemObject(memory, host);
  queue.finish();
}

void runtime::PinnedState::hold_for(const Event& transfer) {
  const std::lock_guard lock{mutex};
  // Pruned only when it would grow, which keeps a long run of transfers linear.
  if (transfers.size() == transfers.capacity()) {
    std::erase_if(transfers, [](const Event& old) { return poll(old) <= CL_COMPLETE; });
    transfers.reserve(2 * transfers.size() + 4);
  }
  transfers.push_back(transfer);
}

detail::PinnedBytes detail::PinnedBytes::allocate(const Context& context, Type type,
                                                  std::size_t count) {
  const std::size_t bytes = base::checked_multiply(count, type.stride(), "pinned memory's size");
  if (bytes == 0) return {};
  runtime::ContextCore& core = *runtime::core_of(context);
  const auto state = std::make_shared<runtime::PinnedState>();
  state->memory = runtime::create_buffer(core, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes);
  state->queue = runtime::create_native_queue(core, core.devices.front(), 0);
  cl_int status = CL_SUCCESS;
  state->host = state->queue.enqueueMapBuffer(state->memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                              bytes, nullptr, nullptr, &status);
  device::check(status, "clEnqueueMapBuffer", "pinning " + base::format_bytes(bytes));
  return {state, {static_cast<std::byte*>(state->host), bytes}};
}

detail::PinnedBytes detail::PinnedBytes::slice(Type type, std::size_t first,
                                               std::size_t count) const {
  runtime::check_slice(first, count, bytes.size() / type.stride());
  return {state, bytes.subspan(first * type.stride(), count * type.stride())};
}

}  // namespace weft
