// The cases of layouts share one expression, whose few builds serve every layout:
// y = gelu(x * scale + shift) * gate + x.
#include <cmath>
#include <numbers>

#include <fmt/core.h>

#include "base/checked.hpp"
#include "fusion/formula.hpp"
#include "verify/contract.hpp"
#include "verify/evaluate/function_cases.hpp"

namespace weft::verify::evaluate {
namespace {

using fusion::max_inputs;

constexpr double scale = 2.5;
constexpr double shift = -0.25;

struct Types {
  Scalar x = Scalar::f32, gate = x, y = x;
};

Case make_case(std::string_view what, const Layout& x, const Layout& gate, const Layout& y,
               const Types& types = {}) {
  const View x_view = fusion::placeholder(0, types.x);
  const View gate_view = fusion::placeholder(1, types.gate);
  const Expression expression = gelu(x_view * scale + shift) * gate_view + x_view;
  const auto lowered = fusion::lower(expression).value();

  Case made{.description = fmt::format("{} of {}{}{}", to_string(y.shape), to_string(types.y),
                                       what.empty() ? "" : ", ", what),
            .scalars = lowered.scalars,
            .is_large = y.count() > 100'000};
  made.problem.operands[0] = {types.x, x};
  made.problem.operands[1] = {types.gate, gate};
  made.problem.operands[max_inputs] = {types.y, y};
  made.problem.code[0] = lowered.formula;
  return made;
}

Case packed_case(const Shape& shape, const Types& types = {}) {
  const Layout layout = Layout::packed(shape);
  return make_case("", layout, layout, layout, types);
}

Case gated_case(std::string_view what, const Shape& shape, const Layout& gate,
                const Types& types = {}) {
  return make_case(what, Layout::packed(shape), gate, Layout::packed(shape), types);
}

double broadcast_element(const HostArray& array, const Shape& index) {
  Shape own = array.operand().layout.shape;
  for (std::size_t i = 0; i < own.rank(); ++i)
    own[i] = own[i] == 1 ? 0 : index[index.rank() - own.rank() + i];
  return array[own];
}

Reference reference(const Case&, std::span<const HostArray> operands) {
  const bool is_double = operands[0].operand().type == Scalar::f64;
  const double computing = unit_roundoff(is_double ? Scalar::f64 : Scalar::f32);
  const double storing = unit_roundoff(operands[max_inputs].operand().type);
  return [=](std::size_t, const Shape& index) {
    const double x = broadcast_element(operands[0], index);
    const double gate = broadcast_element(operands[1], index);
    const double inner = x * scale + shift;
    const double y = inner * std::erfc(-inner / std::numbers::sqrt2) / 2 * gate + x;
    const double magnitude = (std::abs(x * scale) + std::abs(shift)) * std::abs(gate) + std::abs(x);
    // OpenCL allows erf 16 ulps. The least f16 is 2^-24.
    return Expected{y, 20 * computing * magnitude + storing * (std::abs(y) + 0x1p-14)};
  };
}

/// y = 1000 * iota(first) + iota(second), which is exact.
Case iota_case(const Layout& y, std::size_t first, std::size_t second) {
  const auto lowered = fusion::lower(1000 * iota(first) + iota(second)).value();
  Case made{.description = fmt::format("iota({}) and iota({}) of {} with strides {}", first, second,
                                       to_string(y.shape), to_string(y.strides)),
            .scalars = lowered.scalars};
  made.problem.operands[max_inputs] = {Scalar::f32, y};
  made.problem.code[0] = lowered.formula;
  made.verify_outputs = [=](std::span<const HostArray>, std::span<const HostArray> after) {
    for (std::size_t i = 0; i < y.count(); ++i) {
      const Shape index = dispatch::index_of(i, y.shape);
      const auto expected = static_cast<double>(1000 * index[first] + index[second]);
      if (const double found = after[max_inputs][index]; found != expected)
        return fmt::format("element {} of y is {}, but should be {}", i, found, expected);
    }
    return std::string{};
  };
  return made;
}

std::vector<Case> contract_cases() {
  std::vector<Case> cases;
  for (const Shape& shape : std::initializer_list<Shape>{
           {0}, {3, 0}, {}, {1}, {7}, {1024}, {4099}, {3, 5, 7}, {1'000'003}}) {
    cases.push_back(packed_case(shape));
  }
  const Types mixed{Scalar::f16, Scalar::i8, Scalar::bf16};
  const Shape deep{2, 3, 2, 2, 3, 2, 2, 5};
  cases.insert(
      cases.end(),
      {make_case("at aligned offsets", {{1001}, {1}, 8}, {{1001}, {1}, 16}, {{1001}, {1}, 64}),
       make_case("at odd offsets", {{1001}, {1}, 3}, {{1001}, {1}, 4}, {{1001}, {1}, 1}),
       gated_case("with one number", {2050}, Layout::packed({})),
       gated_case("with a row", {33, 64}, Layout::packed({64})),
       gated_case("with an odd row", {33, 41}, Layout::packed({41})),
       gated_case("with a short row", {700, 3}, Layout::packed({3})),
       gated_case("with a column", {33, 41}, Layout::packed({33, 1})),
       gated_case("with a column, in several runs", {1500, 301}, Layout::packed({1500, 1})),
       gated_case("with channels", {5, 3, 7, 7}, Layout::packed({3, 1, 1})),
       make_case("with short rows, at an odd offset", {{9, 2, 3}, {6, 3, 1}, 1},
                 Layout::packed({9, 1, 3}), Layout::packed({9, 2, 3}), mixed),
       gated_case("with a transpose", {45, 77}, {{45, 77}, {1, 45}}),
       gated_case("with transposes", {3, 40, 128}, {{3, 40, 128}, {5120, 1, 40}}),
       gated_case("with every other dimension", deep, Layout::packed({3, 1, 2, 1, 2, 1, 5})),
       make_case("as an outer product", Layout::packed({30, 1}), Layout::packed({50}),
                 Layout::packed({30, 50})),
       make_case("with gaps", {{4, 1, 5, 6}, {100, 7, 15, 2}, 5}, Layout::packed({5, 6}),
                 {{4, 1, 5, 6}, {1, 0, 4, 23}, 2}),
       packed_case({4111}, mixed),
       gated_case("with a row", {19, 50}, Layout::packed({50}), mixed),
       packed_case({1031}, {Scalar::f64}),
       iota_case(Layout::packed({1, 4099}), 0, 1),
       iota_case(Layout::packed({4099, 1}), 1, 0),
       iota_case(Layout::packed({700, 3}), 0, 1),
       iota_case(Layout::packed({3, 5, 7}), 2, 0),
       iota_case(Layout::packed({3, 5, 7, 9}), 1, 0),
       iota_case(Layout::packed(deep), 7, 4),
       iota_case({{4, 45, 37}, {1, 4, 200}, 3}, 2, 1)});
  using enum Scalar;
  for (const Scalar type : {f32, f64, f16, bf16, i8, u8, i16, u16, i32, u32, i64, u64}) {
    for (Case& made : function_cases(type)) {
      // A simulator is spared the types that share their code with these.
      made.is_large = type != f32 && type != i32;
      cases.push_back(std::move(made));
    }
  }
  return cases;
}

Case bench_case(const Benchmark& asked) {
  if (!is_floating(asked.type)) {
    throw InvalidArgument{
        fmt::format("evaluate's benchmark takes floating types, not {}", to_string(asked.type))};
  }
  const std::size_t count = asked.shape[0];
  const Types types{asked.type};
  if (asked.form.empty()) return packed_case({count}, types);
  const std::size_t columns = asked.form == "odd" ? 4095 : 4096;
  const std::size_t rows = base::ceil_div(count, columns);
  const Layout gate = asked.form == "column"       ? Layout::packed({rows, 1})
                      : asked.form == "transposed" ? Layout{{rows, columns}, {1, rows}}
                                                   : Layout::packed({columns});
  return gated_case(asked.form, {rows, columns}, gate, types);
}

Cost cost(const dispatch::Problem& problem) {
  const std::size_t count = problem.operands[fusion::max_inputs].layout.count();
  const std::size_t each = fusion::Formula::in(problem).count(fusion::Instruction::Kind::operation);
  return {static_cast<double>(count) * static_cast<double>(each), bytes_of(problem)};
}

constexpr std::array<std::string_view, 4> forms{"row", "column", "transposed", "odd"};

}  // namespace

extern constinit const Contract contract{.operation = ops::evaluate_operation,
                                         .cost = cost,
                                         .reference = reference,
                                         .contract_cases = contract_cases,
                                         .shape_form = "N",
                                         .default_shape = streaming_shape,
                                         .forms = forms,
                                         .bench_case = bench_case};

}  // namespace weft::verify::evaluate
