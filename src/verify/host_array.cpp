#include "verify/host_array.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <limits>

#include "base/checked.hpp"
#include "base/parallel.hpp"
#include "dispatch/overlap.hpp"

namespace weft::verify {
namespace {

constexpr std::byte poison{0xff};
constexpr std::size_t guard_elements = 64;
constexpr std::size_t elements_a_thread = 1 << 18;

/// Calls `visit` with each element's number in row-major order and its place in the allocation.
/// Elements that share a place are visited by one thread.
template <class Visit>
void for_each_place(const Layout& layout, const Visit& visit) {
  const std::size_t rank = layout.shape.rank();
  const std::size_t columns = rank == 0 ? 1 : layout.shape[rank - 1];
  const std::size_t stride = rank == 0 ? 0 : layout.strides[rank - 1];
  const std::size_t count = layout.count();
  const std::size_t grain = dispatch::may_repeat(layout) ? count + 1 : elements_a_thread;
  base::in_parallel(count, grain, [&](std::size_t number, std::size_t end) {
    while (number < end) {
      std::size_t place = place_of(dispatch::index_of(number, layout.shape), layout);
      const std::size_t row_end = std::min(end, (number / columns + 1) * columns);
      for (; number < row_end; ++number, place += stride) visit(number, place);
    }
  });
}

/// The least of the places that threads note.
class FirstPlace {
 public:
  void note(std::size_t place) {
    for (std::size_t least = least_;
         place < least && !least_.compare_exchange_weak(least, place);) {
    }
  }
  std::optional<std::size_t> get() const {
    return least_ == none ? std::nullopt : std::optional{least_.load()};
  }

 private:
  static constexpr std::size_t none = std::numeric_limits<std::size_t>::max();
  std::atomic<std::size_t> least_ = none;
};

template <class T>
void store_number(std::byte* bytes, std::size_t place, T number) {
  std::memcpy(bytes + place * sizeof(T), &number, sizeof(T));
}

template <class T>
double load_number(const std::byte* bytes, std::size_t place) {
  T number{};
  std::memcpy(&number, bytes + place * sizeof(T), sizeof(T));
  if constexpr (ShortFloat<T>)
    return static_cast<float>(number);
  else
    return static_cast<double>(number);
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

std::size_t place_of(const Shape& index, const Layout& layout) {
  std::size_t place = layout.offset;
  for (std::size_t i = 0; i < index.rank(); ++i) place += index[i] * layout.strides[i];
  return place;
}

// SplitMix64.
std::uint64_t scramble(std::uint64_t counter) {
  std::uint64_t bits = counter * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

double unit_roundoff(Scalar type) {
  return type == Scalar::f64    ? 0x1p-53
         : type == Scalar::f32  ? 0x1p-24
         : type == Scalar::f16  ? 0x1p-11
         : type == Scalar::bf16 ? 0x1p-8
                                : 0;
}

HostArray::HostArray(const dispatch::Operand& operand)
    : operand_{operand},
      size_{base::checked_multiply(
          base::checked_add(operand.layout.end(), guard_elements, "an operand's size"),
          size_of(operand.type), "an operand's size")},
      bytes_{std::make_unique_for_overwrite<std::byte[]>(size_)} {
  base::in_parallel(size_, 4 * elements_a_thread, [&](std::size_t first, std::size_t end) {
    std::fill(bytes_.get() + first, bytes_.get() + end, poison);
  });
}

double HostArray::operator[](const Shape& index) const {
  const std::size_t place = place_of(index, operand_.layout);
  return visit_scalar(operand_.type,
                      [&]<class T>(T) { return load_number<T>(bytes_.get(), place); });
}

void HostArray::set(const Shape& index, double value) {
  const std::size_t place = place_of(index, operand_.layout);
  visit_scalar(operand_.type,
               [&]<class T>(T) { store_number(bytes_.get(), place, static_cast<T>(value)); });
}

void HostArray::randomize(std::uint64_t seed) {
  visit_scalar(operand_.type, [&]<class T>(T) {
    for_each_place(operand_.layout, [bytes = bytes_.get(), seed](std::size_t, std::size_t place) {
      store_number(bytes, place, random_number<T>(scramble((seed << 48) + place + 1)));
    });
  });
}

void HostArray::generate(const std::function<double(std::size_t)>& value) {
  visit_scalar(operand_.type, [&]<class T>(T) {
    for_each_place(operand_.layout, [&](std::size_t number, std::size_t place) {
      store_number(bytes_.get(), place, static_cast<T>(value(number)));
    });
  });
}

std::optional<std::size_t> HostArray::find_nan() const {
  FirstPlace found;
  visit_scalar(operand_.type, [&]<class T>(T) {
    if constexpr (!std::is_integral_v<T>) {
      for_each_place(operand_.layout, [&](std::size_t, std::size_t place) {
        if (std::isnan(load_number<T>(bytes_.get(), place))) found.note(place);
      });
    }
  });
  return found.get();
}

std::optional<std::size_t> HostArray::take_stray_write() {
  visit_scalar(operand_.type, [&]<class T>(T) {
    for_each_place(operand_.layout, [bytes = bytes_.get()](std::size_t, std::size_t place) {
      std::fill_n(bytes + place * sizeof(T), sizeof(T), poison);
    });
  });
  FirstPlace found;
  base::in_parallel(size_, 4 * elements_a_thread, [&](std::size_t first, std::size_t end) {
    const std::byte* bytes = bytes_.get();
    // A stretch is all poison if its first byte is, and each byte equals the next.
    if (bytes[first] == poison &&
        std::memcmp(bytes + first, bytes + first + 1, end - first - 1) == 0)
      return;
    while (bytes[first] == poison) ++first;
    found.note(first / size_of(operand_.type));
  });
  return found.get();
}

}  // namespace weft::verify
