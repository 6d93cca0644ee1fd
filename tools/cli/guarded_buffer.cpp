#include "guarded_buffer.hpp"

#include <algorithm>
#include <bit>
#include <random>

namespace weft::cli {
namespace {

std::size_t guard_zone_bytes(const DeviceInfo& device, std::size_t bytes, std::size_t reach) {
  constexpr std::size_t least = std::size_t{1} << 20, most = std::size_t{16} << 20;
  const std::size_t largest = device.max_allocation_bytes;
  const std::size_t room = (largest - std::min(bytes, largest)) / 2;
  const std::size_t zone = std::min(std::clamp(std::max(bytes, reach), least, most), room);
  // A power of two, so that the buffer starts on as round an address as the allocation does.
  return zone < device.slice_alignment_bytes ? 0 : std::bit_floor(zone);
}

}  // namespace

GuardedBuffer::GuardedBuffer(const Context& context, std::size_t bytes, std::size_t reach,
                             unsigned seed)
    : zone_bytes_{guard_zone_bytes(context.devices().front().info(), bytes, reach)},
      whole_{context, bytes + 2 * zone_bytes_},
      inside_{whole_.slice(zone_bytes_, bytes)},
      seed_{seed} {}

Buffer<std::byte> GuardedBuffer::zone(Side side) const {
  return whole_.slice(side == Side::before ? 0 : zone_bytes_ + inside_.size(), zone_bytes_);
}

// Bytes from 0xe4 to 0xfb make a large, finite, negative number of every type. The positive pattern
// flips their sign and their low five bits. Neighbours differ, and so do buffers at the same place,
// so that a copy from one zone to another shows.
std::string GuardedBuffer::zone_content(GuardPattern pattern) const {
  constexpr unsigned lowest = 0xe4, values = 24, flip = 0x9f;
  constexpr std::size_t prime_period = 4093;
  std::string content(prime_period, '\0');
  if (pattern != GuardPattern::zeros) {
    std::minstd_rand random;
    unsigned value = seed_;
    for (char& byte : content) {
      value = (value + 1 + static_cast<unsigned>(random() % (values - 1))) % values;
      byte = static_cast<char>((lowest + value) ^ (pattern == GuardPattern::positive ? flip : 0));
    }
  }
  content.reserve(zone_bytes_);
  while (content.size() < zone_bytes_) content.append(content, 0, zone_bytes_ - content.size());
  content.resize(zone_bytes_);
  return content;
}

void GuardedBuffer::fill_zones(Queue& queue, GuardPattern pattern) const {
  const std::string content = zone_content(pattern);
  for (const Side side : {Side::before, Side::after})
    queue.upload(std::as_bytes(std::span{content}), zone(side));
}

std::optional<IndexRange> GuardedBuffer::find_damage(Queue& queue, GuardPattern pattern, Side side,
                                                     std::size_t stride) const {
  const std::string expected = zone_content(pattern);
  std::string found(zone_bytes_, '\0');
  queue.download(zone(side), std::as_writable_bytes(std::span{found}));
  if (found == expected) return std::nullopt;

  const std::ptrdiff_t start = side == Side::before ? -std::ssize(found) : std::ssize(inside_);
  const auto index_at = [&, size = static_cast<std::ptrdiff_t>(stride)](std::ptrdiff_t place) {
    const std::ptrdiff_t byte = start + place;
    return (byte < 0 ? byte - size + 1 : byte) / size;
  };
  const auto first = std::mismatch(found.begin(), found.end(), expected.begin()).first;
  const auto last = std::mismatch(found.rbegin(), found.rend(), expected.rbegin()).first;
  return IndexRange{index_at(first - found.begin()), index_at(found.rend() - last - 1)};
}

}  // namespace weft::cli
