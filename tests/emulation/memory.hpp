#pragma once

#include <cstddef>
#include <span>

namespace weft::test::emulation {

/// Repeated, this byte is a NaN of every floating type.
inline constexpr std::byte poison{0xff};

/// Whole pages, between two stretches that fault at any access.
class GuardedPages {
 public:
  explicit GuardedPages(std::size_t at_least_bytes);
  GuardedPages(const GuardedPages&) = delete;
  GuardedPages& operator=(const GuardedPages&) = delete;
  ~GuardedPages();

  std::span<std::byte> bytes() const { return bytes_; }

 private:
  std::span<std::byte> bytes_;
};

/// A kernel's copy of a host array. It ends as near to a guard as alignment allows, and the rest of
/// its pages is poison.
class GlobalBuffer {
 public:
  explicit GlobalBuffer(std::span<const std::byte> host);

  std::span<std::byte> bytes() const { return bytes_; }
  bool was_overrun() const;

 private:
  GuardedPages pages_;
  std::span<std::byte> bytes_;
};

}  // namespace weft::test::emulation
