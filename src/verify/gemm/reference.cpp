#include "verify/gemm/reference.hpp"
#include "verify/common/activation.hpp"
#include "verify/common/compensated_sum.hpp"
#include "verify/common/quantized.hpp"

#include <cmath>
#include <numbers>

#include <weft/ops/activation.hpp>

namespace weft::verify::gemm {
namespace {

/// The index into an operand that is broadcast to the shape that `index` belongs to.
Shape broadcast_index(const Shape& index, const HostArray& operand) {
  const Shape& shape = operand.operand().layout.shape;
  Shape own = shape;
  for (std::size_t i = 0; i < shape.rank(); ++i)
    own[i] = shape[i] == 1 ? 0 : index[index.rank() - shape.rank() + i];
  return own;
}

/// A sum, in more precision than any kernel has, and the sum of its terms' magnitudes.
struct Total {
  CompensatedSum sum;
  double magnitude = 0;
  /// What is added if quantised weights are rounded to a's type, as they may be.
  double rounding = 0;

  void add(double term) {
    sum += term;
    magnitude += std::abs(term);
  }
};

Total total_at(const Case& test_case, std::span<const HostArray> operands, const Shape& index) {
  const HostArray& a = operands[a_place];
  const HostArray& b = operands[b_place];
  const HostArray& bias = operands[bias_place];
  const double alpha = test_case.scalars[alpha_place].real();
  const double beta = test_case.scalars[beta_place].real();
  Total total;
  if (beta != 0) total.add(beta * operands[c_place][index]);
  if (bias.operand().is_given()) total.add(bias[broadcast_index(index, bias)]);

  const auto format = test_case.problem.options.as<Options>().format;
  Shape in_a = broadcast_index(index, a);
  Shape in_b = broadcast_index(index, b);
  for (std::size_t i = 0; i < a.operand().layout.shape[in_a.rank() - 1]; ++i) {
    in_a[in_a.rank() - 1] = in_b[in_b.rank() - 2] = i;
    const double factor = format ? weight_at(b, *format, in_b, in_b.rank() - 2) : b[in_b];
    total.add(alpha * a[in_a] * factor);
    if (format)
      total.rounding += alpha * a[in_a] * (rounded_weight(factor, a.operand().type) - factor);
  }
  return total;
}

}  // namespace

// Rounding errors of random signs stay within a few units of the sum of the terms' magnitudes,
// whatever k is. Sums kept in half precision, or TF32 that was not asked for, are far outside this.
Reference reference(const Case& test_case, std::span<const HostArray> operands) {
  return [&test_case, operands](std::size_t, const Shape& index) {
    const dispatch::Problem& problem = test_case.problem;
    const Scalar result = problem.operands[c_place].type;
    const double unit = unit_roundoff(accumulator_type(result));
    const double operands_error = may_use_tf32(problem) ? 2 * 0x1p-11 : 0;
    const Total total = total_at(test_case, operands, index);
    double value = total.sum.value() + total.rounding / 2;
    double tolerance =
        (16 * unit + operands_error) * total.magnitude + std::abs(total.rounding) / 2;

    const auto activation = problem.options.as<Options>().activation;
    // OpenCL allows erf 16 units in the last place.
    if (is_smooth(activation)) tolerance = 1.13 * tolerance + 16 * unit * std::abs(value);
    value = activated(activation, value);
    if (is_short_float(result)) {
      constexpr double least_normal_f16 = 0x1p-14;
      tolerance += unit_roundoff(result) * std::max(std::abs(value) + tolerance, least_normal_f16);
    }
    return Expected{value, tolerance};
  };
}

}  // namespace weft::verify::gemm
