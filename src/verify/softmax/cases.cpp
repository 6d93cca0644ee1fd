// What softmax is checked on, and against.
#include <algorithm>
#include <cmath>

#include "ops/softmax/softmax.hpp"
#include "verify/common/compensated_sum.hpp"
#include "verify/common/rows.hpp"

namespace weft::verify::softmax {
namespace {

using namespace ops::softmax;

std::pair<double, double> largest_and_sum(std::span<const double> numbers) {
  const double largest = std::ranges::max(numbers);
  CompensatedSum sum;
  for (const double number : numbers) sum += std::exp(number - largest);
  return {largest, sum.value()};
}

// The exponent's own rounding grows with its size.
Reference reference(const Case&, std::span<const HostArray> operands) {
  const HostArray& x = operands[rows::x_operand];
  const rows::Sets sets{rule, x};
  const Scalar type = operands[rule.y_operand].operand().type;
  return [&x, type, sets, pairs = sets.describe_each(largest_and_sum)](std::size_t,
                                                                       const Shape& index) {
    if (std::isinf(x[index])) return Expected{0, 0};
    const auto [largest, sum] = pairs[sets.set_of(index)];
    const double exponent = x[index] - largest;
    const double value = std::exp(exponent) / sum;
    const double error =
        rows::sum_error(type, sets.numbers_in_each()) - exponent * rows::computing_roundoff(type);
    return rows::rounded(value, value * error, type);
  };
}

/// Row r keeps only its last r numbers of every 5000, so whole pieces are -inf, and all of row 0.
Case masked_case(std::size_t length) {
  Case made = rows::packed_case(rule, {3, length});
  made.description += ", mostly -inf";
  made.fill = [length](std::span<HostArray> operands) {
    for (std::size_t row = 0; row < 3; ++row) {
      for (std::size_t column = 0; column < length; ++column) {
        if ((length - 1 - column) % 5000 >= row) operands[0].set({row, column}, -HUGE_VAL);
      }
    }
  };
  return made;
}

std::vector<Case> contract_cases() {
  std::vector<Case> cases = rows::row_cases(rule, Scalar::f64);
  cases.push_back(rows::shifted_case(rule, {4, 500}, 0, 200));
  cases.push_back(rows::mixed_case(rule, {5, 516}, Scalar::f32, Scalar::f16, Scalar::f32));
  cases.push_back(masked_case(100));
  cases.push_back(masked_case(24'000));
  return cases;
}

}  // namespace

extern constinit const Contract contract =
    rows::contract_of<rule>(ops::softmax_operation, reference, contract_cases);

}  // namespace weft::verify::softmax
