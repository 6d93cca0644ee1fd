#include "ops/gemm/gemm.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <weft/ops/gemm.hpp>

#include "dispatch/executor.hpp"
#include "ops/common/quantized/quantized.hpp"

namespace weft {
namespace ops {
namespace gemm {
namespace {

constexpr std::array<std::string_view, 4> operand_names{"a", "b", "bias", "c"};

constexpr std::array variants{
    &hopper_variant, &mma_variant, &nvidia_variant, &cpu_variant, &portable_variant, &naive_variant,
};

std::size_t rows_of(const Shape& shape) {
  return shape[shape.rank() - 2];
}

std::size_t columns_of(const Shape& shape) {
  return shape[shape.rank() - 1];
}

/// By NumPy's rule, leaving out the last `skipped` dimensions of both.
bool broadcasts(const Shape& from, const Shape& to, std::size_t skipped) {
  if (from.rank() > to.rank()) return false;
  for (std::size_t i = 0; i + skipped < from.rank(); ++i) {
    if (from[i] != 1 && from[i] != to[to.rank() - from.rank() + i]) return false;
  }
  return true;
}

bool shapes_agree(const Shape& a, const Shape& b, const Shape& c) {
  return std::min({a.rank(), b.rank(), c.rank()}) >= 2 && columns_of(a) == rows_of(b) &&
         rows_of(a) == rows_of(c) && columns_of(b) == columns_of(c) && broadcasts(a, c, 2) &&
         broadcasts(b, c, 2);
}

void validate_shapes(const dispatch::Problem& problem) {
  const auto shape = [&](std::size_t place) {
    return (place == b_place ? logical_b(problem) : problem.operands[place]).layout.shape;
  };
  for (const std::size_t place : {a_place, b_place, c_place}) {
    if (shape(place).rank() >= 2) continue;
    throw InvalidArgument{
        fmt::format("gemm: '{}' has the shape {}, and must be a matrix or a batch of them",
                    operand_names[place], to_string(shape(place))),
        "give it two dimensions, as View{buffer, {rows, columns}}"};
  }
  if (!shapes_agree(shape(a_place), shape(b_place), shape(c_place))) {
    throw InvalidArgument{
        fmt::format("gemm: cannot multiply a ({}) by b ({}) into c ({})", to_string(shape(a_place)),
                    to_string(shape(b_place)), to_string(shape(c_place))),
        "the shapes must end in MxK, KxN and MxN, and what comes before must broadcast to c's; "
        "transposed() exchanges a view's last two"};
  }
  if (problem.operands[bias_place].is_given() &&
      !broadcasts(shape(bias_place), shape(c_place), 0)) {
    throw InvalidArgument{
        fmt::format("gemm: cannot add a bias ({}) to c ({})", to_string(shape(bias_place)),
                    to_string(shape(c_place))),
        "give it the shape N for a number in each column, or Mx1 for one in each row"};
  }
}

void validate_types(const dispatch::Problem& problem) {
  const Scalar type = problem.operands[a_place].type;
  if (problem.options.as<Options>().format)
    quantized::validate_numbers({"gemm", "a", problem.operands[a_place]});
  if (!is_short_float(type) && type != Scalar::f32 && type != Scalar::f64) {
    throw InvalidArgument{
        fmt::format("gemm takes f16, bf16, f32 or f64, but 'a' is {}", to_string(type))};
  }
  // f32 may stand beside one short type, which the first such operand sets.
  const std::array types{type, logical_b(problem).type, problem.operands[bias_place].type,
                         problem.operands[c_place].type};
  auto leader = type == Scalar::f32 ? std::ranges::find_if(types, is_short_float) : types.begin();
  if (leader == types.end()) leader = types.begin();
  for (std::size_t place = 0; place < types.size(); ++place) {
    const Scalar own = types.at(place);
    if (own == Scalar::opaque || own == *leader || own == accumulator_type(*leader)) continue;
    throw InvalidArgument{
        fmt::format("gemm: '{}' is {}, but '{}' is {}",
                    operand_names.at(static_cast<std::size_t>(leader - types.begin())),
                    to_string(*leader), operand_names.at(place), to_string(own)),
        fmt::format("make it {}{}", to_string(*leader), is_short_float(*leader) ? " or f32" : "")};
  }
}

void validate(const dispatch::Problem& problem) {
  validate_shapes(problem);
  validate_types(problem);
  const Activation activation = problem.options.as<Options>().activation;
  if (activation < Activation::none || activation > Activation::gelu_tanh) {
    throw InvalidArgument{
        fmt::format("gemm: there is no activation number {}", static_cast<int>(activation))};
  }
}

}  // namespace

dispatch::Operand logical_b(const dispatch::Problem& problem) {
  const dispatch::Operand& b = problem.operands[b_place];
  const auto format = problem.options.as<Options>().format;
  if (!format) return b;
  return {problem.operands[a_place].type,
          quantized::as_numbers({"gemm", "b", b}, *format, b.layout.shape.rank() - 2).layout};
}

}  // namespace gemm

extern constinit const dispatch::Operation gemm_operation{.name = "gemm",
                                                          .operands = gemm::operand_names,
                                                          .inputs = 3,
                                                          .variants = gemm::variants,
                                                          .validate = gemm::validate};

}  // namespace ops

namespace {

/// `b_shape` counts weights if b is quantised.
Event enqueue_gemm(Queue& queue, const View& a, const View& b, const Shape& b_shape,
                   std::optional<Quantization> format, const View& c, const GemmOptions& options) {
  const auto multiply = [&](const View& left, const View& right) {
    const std::array views{&left, &right, options.bias ? &*options.bias : nullptr, &c};
    // An empty sum adds nothing, even if alpha is infinite, as 1 / K then is.
    const double alpha = left.layout().count() == 0 ? 0 : options.alpha;
    return dispatch::execute(
        queue, {.operation = ops::gemm_operation,
                .views = views,
                .scalars = {alpha, options.beta},
                .options = ops::gemm::Options{options.activation, options.allow_tf32, format},
                .variant = options.variant});
  };
  // With alpha 0 the sum is left empty, so that NaNs in a and b do not spread. Shapes that do not
  // agree go on as they are, to be refused.
  if (options.alpha != 0 || !ops::gemm::shapes_agree(a.shape(), b_shape, c.shape()))
    return multiply(a, b);
  return multiply(a.slice(a.shape().rank() - 1, 0, 0), b.slice(b.shape().rank() - 2, 0, 0));
}

}  // namespace

Event gemm(Queue& queue, const View& a, const View& b, const View& c, const GemmOptions& options) {
  return enqueue_gemm(queue, a, b, b.shape(), std::nullopt, c, options);
}

Event gemm(Queue& queue, const View& a, const QuantizedView& b, const View& c,
           const GemmOptions& options) {
  if (!b.is_transposed()) {
    throw InvalidArgument{
        fmt::format(
            "gemm: the blocks of 'b' ({} in {}) must lie along K, its last dimension but one",
            to_string(b.shape()), to_string(b.format())),
        "for weights of outputs x inputs, pass weights.transposed()"};
  }
  return enqueue_gemm(queue, a, b.bytes(), b.shape(), b.format(), c, options);
}

}  // namespace weft
