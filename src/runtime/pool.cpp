#include "runtime/pool.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/core.h>

#include "base/checked.hpp"
#include "base/text.hpp"
#include "runtime/buffer.hpp"
#include "runtime/queue.hpp"

namespace weft::runtime {
namespace {

constexpr std::size_t smallest_block_bytes = 512;

/// Eight sizes to each doubling: requests that differ a little share blocks, and waste under 13%.
std::size_t size_class(std::size_t bytes) {
  return base::round_up(bytes, std::max(std::bit_floor(bytes) / 8, smallest_block_bytes));
}

}  // namespace

Pool::Lease& Pool::Lease::operator=(Lease&& other) noexcept {
  std::swap(pool_, other.pool_);
  std::swap(block_, other.block_);
  return *this;
}

Pool::Lease::~Lease() {
  if (pool_ != nullptr) pool_->give_back(std::move(block_));
}

Pool::Pool(std::size_t max_bytes, std::size_t max_idle_bytes)
    : max_idle_bytes_{max_idle_bytes}, stats_{.max_bytes = max_bytes} {}

Pool::Lease Pool::acquire(const std::shared_ptr<QueueState>& queue, std::size_t bytes) {
  device::check_not_forked();
  ContextCore& context = queue->core();
  check_allocation(context, bytes);
  Block block;
  if (take_idle(queue, bytes, block)) {
    const Event last_use = std::exchange(block.last_use, {});
    Lease lease{*this, std::move(block)};
    queue->keep_order_after(last_use);
    return lease;
  }
  block.bytes = reserve(bytes, std::min(size_class(bytes), max_allocation(context)));
  try {
    block.memory = create_buffer(context, CL_MEM_READ_WRITE, block.bytes);
  } catch (...) {
    give_back(std::move(block));
    throw;
  }
  block.queue = queue;
  return {*this, std::move(block)};
}

bool Pool::take_idle(const std::shared_ptr<QueueState>& queue, std::size_t bytes, Block& block) {
  const std::size_t most = size_class(bytes);
  const std::lock_guard lock{mutex_};
  const auto found = std::find_if(idle_.rbegin(), idle_.rend(), [&](const Block& idle) {
    const bool same_queue = !idle.queue.owner_before(queue) && !queue.owner_before(idle.queue);
    return same_queue && idle.bytes >= bytes && idle.bytes <= most;
  });
  if (found == idle_.rend()) return false;
  block = std::move(*found);
  idle_.erase(std::next(found).base());
  stats_.idle_bytes -= block.bytes;
  stats_.used_bytes += block.bytes;
  ++stats_.hits;
  ++leases_;
  return true;
}

std::size_t Pool::reserve(std::size_t bytes, std::size_t wanted_bytes) {
  const std::lock_guard lock{mutex_};
  const std::size_t room = stats_.max_bytes - stats_.used_bytes;
  if (bytes > room) {
    throw InvalidArgument{
        fmt::format("cannot take {} from the pool: {} of its {} are in use",
                    base::format_bytes(bytes), base::format_bytes(stats_.used_bytes),
                    base::format_bytes(stats_.max_bytes)),
        "drop pooled buffers sooner, or raise ContextOptions::pool_bytes"};
  }
  std::erase_if(idle_, [&](const Block& idle) {
    const bool orphaned = idle.queue.expired();
    if (orphaned) stats_.idle_bytes -= idle.bytes;
    return orphaned;
  });
  // With room for every block that is out, giving one back cannot fail.
  if (const std::size_t blocks = idle_.size() + leases_ + 1; blocks > idle_.capacity()) {
    idle_.reserve(2 * blocks);
  }
  const std::size_t granted = std::min(wanted_bytes, room);
  release_idle_down_to(room - granted);
  stats_.used_bytes += granted;
  stats_.peak_bytes = std::max(stats_.peak_bytes, stats_.used_bytes + stats_.idle_bytes);
  ++stats_.misses;
  ++leases_;
  return granted;
}

void Pool::give_back(Block block) noexcept {
  const std::lock_guard lock{mutex_};
  stats_.used_bytes -= block.bytes;
  --leases_;
  if (block.queue.expired()) return;
  stats_.idle_bytes += block.bytes;
  idle_.push_back(std::move(block));
  release_idle_down_to(max_idle_bytes_);
}

// The driver frees a released block once the commands that use it are complete.
void Pool::release_idle_down_to(std::size_t bytes) {
  auto end = idle_.begin();
  for (; stats_.idle_bytes > bytes; ++end) stats_.idle_bytes -= end->bytes;
  idle_.erase(idle_.begin(), end);
}

bool Pool::trim() {
  const std::lock_guard lock{mutex_};
  const bool any = !idle_.empty();
  release_idle_down_to(0);
  return any;
}

PoolStats Pool::stats() const {
  const std::lock_guard lock{mutex_};
  return stats_;
}

}  // namespace weft::runtime
