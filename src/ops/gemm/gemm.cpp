#include "ops/gemm/gemm.hpp"

#include <fmt/core.h>
#include <weft/ops/gemm.hpp>

#include "dispatch/executor.hpp"

namespace weft {
namespace ops {
namespace gemm {
namespace {

constexpr std::array<std::string_view, 3> operand_names{"a", "b", "c"};

constexpr std::array variants{
    &nvidia_variant,
    &cpu_variant,
    &portable_variant,
    &naive_variant,
};

Matrix matrix_of(const dispatch::Problem& problem, std::size_t operand) {
  const Layout& layout = problem.operands[operand].layout;
  return {{operand}, layout.offset, layout.strides[0], layout.strides[1]};
}

void validate(const dispatch::Problem& problem) {
  for (std::size_t i = 0; i < operand_names.size(); ++i) {
    const dispatch::Operand& operand = problem.operands[i];
    if (operand.layout.shape.rank() != 2) {
      throw InvalidArgument{fmt::format("gemm: '{}' has the shape {}, and must be a matrix",
                                        operand_names[i], to_string(operand.layout.shape)),
                            "give it two dimensions, as View{buffer, {rows, columns}}"};
    }
    if (operand.type != Scalar::f32) {
      throw InvalidArgument{
          fmt::format("gemm takes f32, but '{}' is {}", operand_names[i], to_string(operand.type))};
    }
  }
  const Shape& a = problem.operands[0].layout.shape;
  const Shape& b = problem.operands[1].layout.shape;
  const Shape& c = problem.operands[2].layout.shape;
  if (a[1] != b[0] || c != Shape{a[0], b[1]}) {
    throw InvalidArgument{
        fmt::format("gemm: cannot multiply a ({}) by b ({}) into c ({})", to_string(a),
                    to_string(b), to_string(c)),
        "the shapes must be MxK, KxN and MxN; transposed() exchanges a view's two"};
  }
}

dispatch::Cost cost(const dispatch::Problem& problem) {
  const Product product{problem};
  const auto m = static_cast<double>(product.m);
  const auto n = static_cast<double>(product.n);
  const auto k = static_cast<double>(product.k);
  return {2 * m * n * k, sizeof(float) * (m * k + k * n + m * n)};
}

std::vector<std::size_t> usual_shape(const DeviceInfo& device) {
  const std::size_t size = device.type == DeviceType::cpu ? 1024
                           : device.shares_host_memory    ? 2048
                                                          : 4096;
  return {size, size, size};
}

}  // namespace

Product::Product(const dispatch::Problem& problem)
    : m{problem.operands[0].layout.shape[0]},
      n{problem.operands[1].layout.shape[1]},
      k{problem.operands[0].layout.shape[1]},
      a{matrix_of(problem, 0)},
      b{matrix_of(problem, 1)},
      c{matrix_of(problem, 2)} {}

}  // namespace gemm

extern constinit const dispatch::Operation gemm_operation{.name = "gemm",
                                                          .operands = gemm::operand_names,
                                                          .inputs = 2,
                                                          .variants = gemm::variants,
                                                          .validate = gemm::validate,
                                                          .cost = gemm::cost,
                                                          .reference = gemm::reference,
                                                          .contract_cases = gemm::contract_cases,
                                                          .shape_form = "MxNxK",
                                                          .usual_shape = gemm::usual_shape,
                                                          .bench_case = gemm::bench_case};

}  // namespace ops

Event gemm(Queue& queue, const View& a, const View& b, const View& c, const GemmOptions& options) {
  const auto multiply = [&](const View& left, const View& right) {
    const std::array views{&left, &right, &c};
    return dispatch::execute(queue, {.operation = ops::gemm_operation,
                                     .views = views,
                                     .scalars = {options.alpha, options.beta},
                                     .variant = options.variant});
  };
  // With alpha 0 the sum is left empty, so that NaNs in a and b do not spread. Shapes that do not
  // agree go on as they are, to be refused.
  const bool agree = a.shape().rank() == 2 && b.shape().rank() == 2 &&
                     a.shape()[1] == b.shape()[0] && c.shape() == Shape{a.shape()[0], b.shape()[1]};
  return options.alpha == 0 && agree ? multiply(a.slice(1, 0, 0), b.slice(0, 0, 0))
                                     : multiply(a, b);
}

}  // namespace weft
