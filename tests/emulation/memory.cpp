#include "emulation/memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <new>

namespace weft::test::emulation {
namespace {

/// Wide enough that a stray row of a matrix does not leap it.
constexpr std::size_t guard_bytes = 1 << 20;
constexpr std::size_t buffer_alignment_bytes = 64;

std::size_t padded(std::size_t bytes, std::size_t step) {
  return (bytes + step - 1) / step * step;
}

}  // namespace

GuardedPages::GuardedPages(std::size_t at_least_bytes) {
  const std::size_t size = padded(at_least_bytes, static_cast<std::size_t>(getpagesize()));
  void* mapping = mmap(nullptr, size + 2 * guard_bytes, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc{};
  bytes_ = {static_cast<std::byte*>(mapping) + guard_bytes, size};
  if (mprotect(bytes_.data(), size, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc{};
}

GuardedPages::~GuardedPages() {
  munmap(bytes_.data() - guard_bytes, bytes_.size() + 2 * guard_bytes);
}

GlobalBuffer::GlobalBuffer(std::span<const std::byte> host)
    : pages_{host.size()},
      bytes_{pages_.bytes().last(padded(host.size(), buffer_alignment_bytes)).first(host.size())} {
  std::ranges::fill(pages_.bytes(), poison);
  std::ranges::copy(host, bytes_.begin());
}

bool GlobalBuffer::was_overrun() const {
  const auto is_written = [](std::byte byte) { return byte != poison; };
  const std::span<std::byte> all = pages_.bytes();
  return std::any_of(all.data(), bytes_.data(), is_written) ||
         std::any_of(bytes_.data() + bytes_.size(), all.data() + all.size(), is_written);
}

}  // namespace weft::test::emulation
