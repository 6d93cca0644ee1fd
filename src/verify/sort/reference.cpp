// Checks a sort in linear time, without sorting. The output must be in order and hold the input's
// pairs. The cases' values rise with their index, so among equal keys they must still rise.
#include "verify/sort/reference.hpp"

#include <atomic>
#include <cmath>
#include <cstring>

#include <fmt/core.h>

#include "base/parallel.hpp"

namespace weft::verify::sort {
namespace {

constexpr std::size_t verified_a_thread = 1 << 18;

/// An operand's elements as bits. Those of one that is not given are 0.
class Bits {
 public:
  explicit Bits(const HostArray& array)
      : size_{size_of(array.operand().type)},
        first_{array.bytes().data() + array.operand().layout.offset * size_},
        step_{array.operand().layout.strides[0] * size_} {}

  template <class T>
  T as(std::size_t index) const {
    T element;
    std::memcpy(&element, first_ + index * step_, sizeof element);
    return element;
  }
  std::uint64_t operator[](std::size_t index) const {
    switch (size_) {
      case 1: return as<std::uint8_t>(index);
      case 2: return as<std::uint16_t>(index);
      case 4: return as<std::uint32_t>(index);
      case 8: return as<std::uint64_t>(index);
      default: return 0;
    }
  }

 private:
  std::size_t size_;
  const std::byte* first_;
  std::size_t step_;
};

template <class T>
bool is_below(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(a) || std::isnan(b)) return !std::isnan(a);
    if (a == b) return std::signbit(a) && !std::signbit(b);
  }
  return a < b;
}

/// An index at which `is_wrong` holds, if there is one.
template <class Test>
std::optional<std::size_t> find_any(std::size_t count, const Test& is_wrong) {
  std::atomic<std::size_t> found = count;
  base::in_parallel(count, verified_a_thread, [&](std::size_t first, std::size_t end) {
    while (first < end && !is_wrong(first)) ++first;
    if (first < end) found = first;
  });
  return found == count ? std::nullopt : std::optional{found.load()};
}

std::optional<std::size_t> find_disorder(const Bits& keys, Scalar type, std::size_t count,
                                         bool descending) {
  return visit_scalar(type, [&]<class T>(T) -> std::optional<std::size_t> {
    if constexpr (sizeof(T) >= 4) {
      return find_any(count, [&](std::size_t i) {
        const T earlier = keys.as<T>(i > 0 ? i - 1 : 0), later = keys.as<T>(i);
        return descending ? is_below(earlier, later) : is_below(later, earlier);
      });
    }
    return {};
  });
}

/// The same for any order of the same pairs.
std::uint64_t fingerprint(const Bits& keys, const Bits& values, std::size_t count) {
  std::atomic<std::uint64_t> total = 0;
  base::in_parallel(count, verified_a_thread, [&](std::size_t first, std::size_t end) {
    std::uint64_t sum = 0;
    for (std::size_t i = first; i < end; ++i) sum += scramble(scramble(keys[i] + 1) + values[i]);
    total += sum;
  });
  return total;
}

}  // namespace

std::string verify_outputs(const Case& test_case, std::span<const HostArray> before,
                           std::span<const HostArray> after) {
  const dispatch::Operand& operand = test_case.problem.operands[keys_in];
  const std::size_t count = operand.layout.count();
  const bool descending = test_case.problem.options.as<Options>().descending;
  const Bits keys{after[keys_out]}, values{after[values_out]}, given_values{before[values_in]};

  if (const auto at = find_disorder(keys, operand.type, count, descending)) {
    return fmt::format("sorted_keys[{}] is {}, and follows {}", *at, after[keys_out][Shape{*at}],
                       after[keys_out][Shape{*at - 1}]);
  }
  if (fingerprint(keys, values, count) != fingerprint(Bits{before[keys_in]}, given_values, count))
    return "the output is in order, but does not hold the same elements as the input";
  if (find_any(count,
               [&](std::size_t i) { return i > 0 && given_values[i] < given_values[i - 1]; }))
    return "the case cannot show stability: its values' bits must never fall";
  const auto unstable = find_any(count, [&](std::size_t i) {
    return i > 0 && keys[i] == keys[i - 1] && values[i] < values[i - 1];
  });
  if (!unstable) return {};
  return fmt::format("the equal keys at {} and {} have changed places", *unstable - 1, *unstable);
}

}  // namespace weft::verify::sort
