#include <bit>
#include <limits>
#include <tuple>

#include <fmt/core.h>

#include "base/parallel.hpp"
#include "verify/sort/reference.hpp"

namespace weft::verify::sort {
namespace {

/// The bits of a key, from its index and its type. A key takes as many of the lowest as it has.
using KeyBits = std::uint64_t (*)(std::size_t index, Scalar type);

std::uint64_t any_bits(std::size_t index, Scalar) {
  return scramble(index + 1);
}

std::uint64_t equal_bits(std::size_t, Scalar) {
  return 0x4123456741234567;
}

/// One bit in sixteen is set, so most digits are 0.
std::uint64_t skewed_bits(std::size_t index, Scalar) {
  std::uint64_t bits = ~std::uint64_t{0};
  for (std::size_t draw = 1; draw <= 4; ++draw) bits &= scramble(4 * index + draw);
  return bits;
}

/// Many repeats of 200 keys, a few of which are the edges of each type: the least and greatest
/// integers, and the zeros, infinities and NaNs of either sign.
std::uint64_t repeated_bits(std::size_t index, Scalar type) {
  const std::uint64_t choice = scramble(index + 1) % 200;
  const bool is_wide = size_of(type) == 8;
  const std::uint64_t sign = std::uint64_t{1} << (is_wide ? 63 : 31);
  const std::uint64_t infinity = is_wide ? 0x7ff0000000000000 : 0x7f800000;
  const std::array<std::uint64_t, 5> edges{0, 1, infinity, infinity + 1, sign - 1};
  if (choice >= 2 * edges.size()) return scramble(choice);
  return edges[choice / 2] | choice % 2 * sign;
}

template <class Formula>
void set_bits(HostArray& array, const Formula& bits_at) {
  const Layout& layout = array.operand().layout;
  visit_scalar(array.operand().type, [&]<class T>(T) {
    using Unsigned =
        std::tuple_element_t<std::countr_zero(sizeof(T)),
                             std::tuple<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>>;
    auto* elements = array.data<Unsigned>();
    base::in_parallel(layout.count(), 1 << 18, [&](std::size_t first, std::size_t end) {
      for (std::size_t i = first; i < end; ++i)
        elements[i * layout.strides[0]] = static_cast<Unsigned>(bits_at(i));
    });
  });
}

struct Sketch {
  std::size_t count = 0;
  Scalar key = Scalar::u32;
  Scalar value = Scalar::opaque;
  KeyBits bits = any_bits;
  bool descending = false;
  /// Each operand starts at a multiple of this, and has a stride of 1 plus a multiple of `gap`.
  std::size_t offset = 0;
  std::size_t gap = 0;
};

Case case_of(std::string_view about, const Sketch& sketch) {
  Case made{
      .description = fmt::format("{}: {} {} keys", about, sketch.count, to_string(sketch.key)),
      .is_large = sketch.count > 5000};
  if (sketch.value != Scalar::opaque)
    made.description += fmt::format(" with {} values", to_string(sketch.value));
  for (std::size_t i = keys_in; i <= values_out; ++i) {
    const Scalar type = i == keys_in || i == keys_out ? sketch.key : sketch.value;
    if (type == Scalar::opaque) continue;
    made.problem.operands[i] = {
        type, {Shape{sketch.count}, Shape{1 + (i + 1) * sketch.gap}, (i + 1) * sketch.offset}};
  }
  made.problem.options = Options{.descending = sketch.descending};
  made.fill = [sketch](std::span<HostArray> operands) {
    set_bits(operands[keys_in], [&](std::size_t i) { return sketch.bits(i, sketch.key); });
    if (sketch.value == Scalar::opaque) return;
    // They rise from end to end of their range, as `verify_outputs` needs.
    const std::size_t spare_bits = 64 - 8 * size_of(sketch.value);
    const std::uint64_t step = std::numeric_limits<std::uint64_t>::max() / (sketch.count + 1);
    set_bits(operands[values_in], [&](std::size_t i) { return i * step >> spare_bits; });
  };
  return made;
}

// They share few programs: for 32-bit keys alone and with 32-bit values, and for strided 64-bit
// pairs. Only the second kind comes in sizes below the smallest tile.
std::vector<Case> contract_cases() {
  using enum Scalar;
  return {
      case_of("empty", {0}),
      case_of("one", {1, u32, u32}),
      case_of("tiny", {37, i32, i32}),
      case_of("odd", {1531}),
      case_of("edges", {1100, f32, opaque, repeated_bits}),
      case_of("offset, descending", {900, i32, opaque, repeated_bits, true, 1}),
      case_of("strided, descending", {301, f64, u64, repeated_bits, true, 1, 1}),
      case_of("strided", {700, i64, u64, repeated_bits, false, 3, 1}),
      case_of("stable", {1300, u32, f32, repeated_bits}),
      case_of("stable, descending", {150, f32, u32, repeated_bits, true, 1}),
      case_of("whole tiles", {3 << 15, u32, opaque, skewed_bits}),
      case_of("equal", {100'003, u32, u32, equal_bits}),
      case_of("strided, long", {70'001, f64, i64, any_bits, false, 1, 1}),
      case_of("offset, long", {1'200'007, f32, u32, repeated_bits, true, 1}),
      case_of("long", {3'000'017, u32, opaque, any_bits, false, 1}),
  };
}

Case bench_case(const Benchmark& asked) {
  return case_of(asked.form, {.count = asked.shape[0],
                              .key = asked.type,
                              .value = asked.form == "pairs" ? Scalar::u32 : Scalar::opaque,
                              .bits = asked.form == "equal"    ? equal_bits
                                      : asked.form == "skewed" ? skewed_bits
                                                               : any_bits,
                              .descending = asked.form == "descending"});
}

Cost cost(const dispatch::Problem& problem) {
  const Sorting sorting{problem};
  return {0, 2 * static_cast<double>(sorting.count * sorting.pair_bytes())};
}

std::vector<std::size_t> default_shape(const DeviceInfo& device) {
  const bool is_large = device.type != DeviceType::cpu && !device.shares_host_memory &&
                        device.global_memory_bytes >> 30 >= 8;
  return {std::size_t{1} << (is_large ? 28 : 24)};
}

constexpr std::array<std::string_view, 4> forms{"pairs", "equal", "skewed", "descending"};

}  // namespace

extern constinit const Contract contract{.operation = ops::sort_operation,
                                         .cost = cost,
                                         .verify_outputs = verify_outputs,
                                         .contract_cases = contract_cases,
                                         .shape_form = "N",
                                         .default_shape = default_shape,
                                         .default_type = Scalar::u32,
                                         .forms = forms,
                                         .bench_case = bench_case};

}  // namespace weft::verify::sort
