// A buffer between two guard zones, which show the writes that miss it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include <weft/queue.hpp>

namespace weft::cli {

/// What the zones hold. No value is in two patterns at one place, so two launches show every store.
/// With all three, so does an update that changes only some numbers, such as `+= 1e-9f`, `&= ~1`,
/// `fmax` or `atomic_min`.
enum class GuardPattern : std::uint8_t { zeros, negative, positive };

/// The first and the last of some elements, counted from a buffer's start.
struct IndexRange {
  std::ptrdiff_t first;
  std::ptrdiff_t last;
};

class GuardedBuffer {
 public:
  /// Each zone has 1 MiB, or as much as the buffer or `reach` bytes up to 16 MiB, if the device's
  /// largest allocation has room. Buffers with different seeds have different patterns.
  GuardedBuffer(const Context& context, std::size_t bytes, std::size_t reach, unsigned seed);

  /// What the kernel gets. It is aligned as a buffer of its own is.
  const Buffer<std::byte>& inside() const { return inside_; }

  void fill_zones(Queue& queue, GuardPattern pattern) const;

  enum class Side : std::uint8_t { before, after };
  /// The elements of a zone, of `stride` bytes each, that have lost the pattern.
  std::optional<IndexRange> find_damage(Queue& queue, GuardPattern pattern, Side side,
                                        std::size_t stride) const;

 private:
  Buffer<std::byte> zone(Side side) const;
  std::string zone_content(GuardPattern pattern) const;

  std::size_t zone_bytes_;
  Buffer<std::byte> whole_;
  Buffer<std::byte> inside_;
  unsigned seed_;
};

}  // namespace weft::cli
