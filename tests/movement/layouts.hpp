// Random layouts, for tests that hold an operation to a loop on the host.
#pragma once

#include <algorithm>
#include <random>

#include <weft/view.hpp>

#include "support/device.hpp"
#include "verify/host_array.hpp"

namespace weft::test {

/// In row-major order.
inline std::vector<std::size_t> places_in(const Layout& layout) {
  std::vector<std::size_t> places(layout.count(), layout.offset);
  for (std::size_t number = 0; number < places.size(); ++number) {
    const Shape index = dispatch::index_of(number, layout.shape);
    for (std::size_t i = 0; i < index.rank(); ++i) places[number] += index[i] * layout.strides[i];
  }
  return places;
}

/// Of up to `max_rank` dimensions, and about `max_count` elements at most.
inline Shape random_shape(std::mt19937_64& random, std::size_t max_rank, std::size_t max_count) {
  constexpr std::array<std::size_t, 10> sizes{1, 2, 3, 4, 8, 16, 17, 48, 64, 131};
  Shape shape;
  for (std::size_t rank = random() % (max_rank + 1); rank > 0; --rank) {
    const std::size_t size = std::min(sizes[random() % sizes.size()], max_count);
    shape = shape.with(random() % (shape.rank() + 1), size);
    max_count /= size;
  }
  return shape;
}

/// An array on both sides, whose dimensions lie in any order, at times with gaps and an offset.
template <class T>
struct RandomArray {
  Layout layout;
  std::vector<std::size_t> places;
  std::vector<T> host;
  Buffer<T> buffer;

  /// Its entries are random bits, or else less than `limit`.
  RandomArray(Queue& queue, std::mt19937_64& random, const Shape& shape, std::uint64_t limit = 0)
      : layout{shape, shape, random() % 2 == 0 ? 0 : random() % 17} {
    std::vector<std::size_t> order = counting<std::size_t>(shape.rank());
    std::ranges::reverse(order);
    if (random() % 2 == 0) std::ranges::shuffle(order, random);
    std::size_t stride = 1;
    for (const std::size_t dimension : order) {
      layout.strides[dimension] = stride + (random() % 6 == 0 ? 1 + random() % 4 : 0);
      stride = layout.strides[dimension] * shape[dimension];
    }
    places = places_in(layout);
    host.resize(layout.end() + 16);
    for (T& entry : host) entry = static_cast<T>(limit == 0 ? random() : random() % limit);
    buffer = queue.upload(host);
  }

  View view() const { return {buffer, layout.shape, layout.strides, layout.offset}; }
  T& operator[](std::size_t number) { return host[places[number]]; }
};

/// The device's own choice, and in the long form a CPU's other variant, which takes many builds.
inline std::vector<std::string_view> variants_to_try(const Queue& queue) {
  if (long_form() && queue.device().info().type == DeviceType::cpu) return {"", "portable"};
  return {""};
}

/// A GPU builds a program for each shape of tile, so the short form takes few rounds there.
inline int rounds_to_try(const Queue& queue, std::string_view variant) {
  if (variant.empty() && queue.device().info().type == DeviceType::cpu) return 150;
  return long_form() ? 40 : 8;
}

}  // namespace weft::test
