#include "dispatch/host_array.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/checked.hpp"

namespace weft::dispatch {
namespace {

constexpr std::byte poison{0xff};
constexpr std::size_t guard_elements = 64;

std::size_t place_of(const Shape& index, const Layout& layout) {
  std::size_t place = layout.offset;
  for (std::size_t i = 0; i < index.rank(); ++i) place += index[i] * layout.strides[i];
  return place;
}

/// Calls `visit` with each element's place in the allocation, in row-major order.
template <class Visit>
void for_each_place(const Layout& layout, const Visit& visit) {
  const std::size_t rank = layout.shape.rank();
  const std::size_t columns = rank == 0 ? 1 : layout.shape[rank - 1];
  const std::size_t stride = rank == 0 ? 0 : layout.strides[rank - 1];
  for (std::size_t number = 0, count = layout.count(); number < count; number += columns) {
    const std::size_t first = place_of(index_of(number, layout.shape), layout);
    for (std::size_t column = 0; column < columns; ++column) visit(first + column * stride);
  }
}

template <class T>
double load_number(const std::byte* bytes, std::size_t place) {
  T number{};
  std::memcpy(&number, bytes + place * sizeof(T), sizeof(T));
  if constexpr (std::is_same_v<T, Half>)
    return static_cast<float>(number);
  else
    return static_cast<double>(number);
}

/// SplitMix64's output for a counter.
std::uint64_t scramble(std::uint64_t counter) {
  std::uint64_t bits = counter * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

template <class T>
T random_number(std::uint64_t bits) {
  if constexpr (std::is_integral_v<T>) {
    // Two bits are left free, so that a few of them add up without wrapping.
    constexpr int kept = std::min(std::numeric_limits<T>::digits - 2, 48);
    const auto magnitude = static_cast<std::int64_t>(bits >> (64 - kept));
    return static_cast<T>(std::is_signed_v<T> && (bits & 1) != 0 ? -magnitude : magnitude);
  } else {
    return static_cast<T>(static_cast<double>(static_cast<std::int64_t>(bits)) * 0x1p-63);
  }
}

}  // namespace

Shape index_of(std::size_t number, const Shape& shape) {
  Shape index = shape;
  for (std::size_t i = shape.rank(); i-- > 0; number /= shape[i]) index[i] = number % shape[i];
  return index;
}

double unit_roundoff(Scalar type) {
  return type == Scalar::f64   ? 0x1p-53
         : type == Scalar::f32 ? 0x1p-24
         : type == Scalar::f16 ? 0x1p-11
                               : 0;
}

HostArray::HostArray(const Operand& operand)
    : operand_{operand},
      bytes_(base::checked_multiply(
                 base::checked_add(operand.layout.end(), guard_elements, "an operand's size"),
                 size_of(operand.type), "an operand's size"),
             poison) {}

double HostArray::operator[](const Shape& index) const {
  const std::size_t place = place_of(index, operand_.layout);
  return visit_scalar(operand_.type,
                      [&]<class T>(T) { return load_number<T>(bytes_.data(), place); });
}

void HostArray::randomize(std::uint64_t seed) {
  visit_scalar(operand_.type, [&]<class T>(T) {
    std::byte* bytes = bytes_.data();
    for_each_place(operand_.layout, [bytes, seed](std::size_t place) {
      const T number = random_number<T>(scramble((seed << 48) + place + 1));
      std::memcpy(bytes + place * sizeof(T), &number, sizeof(T));
    });
  });
}

std::optional<std::size_t> HostArray::find_nan() const {
  std::optional<std::size_t> found;
  if (!is_floating(operand_.type)) return found;
  visit_scalar(operand_.type, [&]<class T>(T) {
    for_each_place(operand_.layout, [&](std::size_t place) {
      if (std::isnan(load_number<T>(bytes_.data(), place)) && !found) found = place;
    });
  });
  return found;
}

std::optional<std::size_t> HostArray::take_stray_write() {
  visit_scalar(operand_.type, [&]<class T>(T) {
    std::byte* bytes = bytes_.data();
    for_each_place(operand_.layout, [bytes](std::size_t place) {
      std::fill_n(bytes + place * sizeof(T), sizeof(T), poison);
    });
  });
  const auto found = std::ranges::find_if(bytes_, [](std::byte byte) { return byte != poison; });
  if (found == bytes_.end()) return std::nullopt;
  return static_cast<std::size_t>(found - bytes_.begin()) / size_of(operand_.type);
}

}  // namespace weft::dispatch
