#include <cmath>
#include <numbers>

#include <fmt/core.h>

#include "base/scalar.hpp"
#include "ops/random/random.hpp"
#include "verify/common/philox.hpp"
#include "verify/contract.hpp"

namespace weft::verify::random {
namespace {

using namespace ops::random;

/// The stream and the blocks carry into their upper words.
constexpr std::uint64_t seed = 0x12345'6789abcd, stream = 0x7'fffffffe, first_block = 0xfffffff0;

std::uint64_t scalar(const Case& test_case, ScalarRole role) {
  return std::get<std::uint64_t>(test_case.scalars[role].argument().value);
}

/// The upper half of the product.
std::uint64_t scaled(std::uint64_t bits, std::uint64_t range) {
  const std::uint64_t a = bits >> 32, b = bits & UINT32_MAX, c = range >> 32,
                      d = range & UINT32_MAX;
  const std::uint64_t middle = a * d + (b * d >> 32);
  return a * c + (middle >> 32) + ((b * c + (middle & UINT32_MAX)) >> 32);
}

/// The words of one element, and whether it is the first or the second of a pair.
struct Draw {
  std::array<std::uint32_t, 4> words;
  std::size_t place;

  std::uint64_t wide(std::size_t i) const {
    return std::uint64_t{words[2 * i + 1]} << 32 | words[2 * i];
  }
};

Expected expected_normal(const Draw& draw, Scalar type) {
  const bool is_wide = type == Scalar::f64;
  const std::size_t pair = draw.place / 2 * 2;
  const double size = is_wide ? static_cast<double>((draw.wide(0) >> 11) + 1) * 0x1p-53
                              : static_cast<float>(draw.words[pair]) * 0x1p-32F + 0x1p-33F;
  const double turns =
      is_wide ? static_cast<double>(draw.wide(1) >> 11) * 0x1p-53 : draw.words[pair + 1] * 0x1p-32;
  const double radius = std::sqrt(-2 * std::log(size)), angle = 2 * std::numbers::pi * turns;
  const double value = radius * (draw.place % 2 == 0 ? std::cos(angle) : std::sin(angle));
  const double error = 16 * unit_roundoff(is_wide ? type : Scalar::f32) * (radius + 1);
  return {value, error + unit_roundoff(type) * std::abs(value)};
}

double expected_integer(const Draw& draw, const Case& test_case, Scalar type) {
  std::uint64_t bits =
      draws_of(test_case.problem) == 2 ? draw.wide(draw.place) : draw.words[draw.place];
  if (const std::uint64_t range = scalar(test_case, range_role); range != 0)
    bits = scalar(test_case, low_role) + scaled(bits, range);
  const std::size_t spare_bits = 64 - 8 * size_of(type);
  bits <<= spare_bits;
  return is_signed_integer(type)
             ? static_cast<double>(static_cast<std::int64_t>(bits) >> spare_bits)
             : static_cast<double>(bits >> spare_bits);
}

Reference reference(const Case& test_case, std::span<const HostArray> operands) {
  return [&test_case, operands](std::size_t, const Shape& index) {
    const dispatch::Operand& out = test_case.problem.operands[out_role];
    std::size_t number = 0;
    for (std::size_t i = 0; i < index.rank(); ++i) number = number * out.layout.shape[i] + index[i];
    const HostArray& step = operands[step_role];
    const std::size_t draws = draws_of(test_case.problem);
    const Draw draw{
        philox(seed, stream + (step.operand().is_given() ? *step.data<std::uint32_t>() : 0),
               first_block + number / draws),
        number % draws};
    switch (test_case.problem.options.as<Options>().distribution) {
      case Distribution::normal: return expected_normal(draw, out.type);
      case Distribution::integer: return Expected{expected_integer(draw, test_case, out.type), 0};
      case Distribution::uniform: break;
    }
    const double bits = draws == 2 ? static_cast<double>(draw.wide(draw.place) >> 11) * 0x1p-53
                                   : draw.words[draw.place] * 0x1p-32;
    return Expected{std::floor(bits / unit_roundoff(out.type)) * unit_roundoff(out.type), 0};
  };
}

Case make_case(Distribution distribution, Scalar type, const Layout& layout, std::int64_t low = 0,
               std::uint64_t range = 0) {
  constexpr std::array names{"uniform", "normal", "integer"};
  Case made{.description =
                fmt::format("{} {} of {} with strides {}, from {} in {}", to_string(layout.shape),
                            names.at(static_cast<std::size_t>(distribution)), to_string(type),
                            to_string(layout.strides), low, range),
            .problem = {.options = Options{distribution, range != 0}},
            .scalars = {seed, stream, first_block, static_cast<std::uint64_t>(low), range},
            .is_large = layout.count() > 100'000};
  made.problem.operands[out_role] = {type, layout};
  return made;
}

std::vector<Case> contract_cases() {
  using enum Distribution;
  using enum Scalar;
  const Layout odd = Layout::packed({1031}), strided{{7, 5, 9}, {1, 80, 8}, 3};
  std::vector<Case> cases{make_case(uniform, f32, Layout::packed({0})),
                          make_case(uniform, f32, Layout::packed({})),
                          make_case(uniform, f32, odd),
                          make_case(uniform, f16, strided),
                          make_case(uniform, f64, odd),
                          make_case(normal, f32, Layout::packed({70'001})),
                          make_case(normal, bf16, strided),
                          make_case(normal, f64, odd),
                          make_case(integer, i8, odd),
                          make_case(integer, i32, odd, -7, 1000),
                          make_case(integer, u64, strided)};
  Case& stepped = cases.emplace_back(make_case(uniform, f32, odd));
  stepped.description += ", with a step";
  stepped.problem.operands[step_role] = {u32, {{1}, {1}, 2}};
  return cases;
}

Case bench_case(const Benchmark& asked) {
  const Distribution plain = is_integer(asked.type) ? Distribution::integer : Distribution::uniform;
  return make_case(asked.form == "normal" ? Distribution::normal : plain, asked.type,
                   Layout::packed({asked.shape[0]}));
}

constexpr std::array<std::string_view, 1> forms{"normal"};

}  // namespace

extern constinit const Contract contract{.operation = ops::random_operation,
                                         .cost = traffic_cost,
                                         .reference = reference,
                                         .contract_cases = contract_cases,
                                         .shape_form = "N",
                                         .default_shape = streaming_shape,
                                         .forms = forms,
                                         .bench_case = bench_case};

}  // namespace weft::verify::random
