// What rms_norm is checked on, and against.
#include "ops/rms_norm/rms_norm.hpp"
#include "verify/common/rows.hpp"

namespace weft::verify::rms_norm {
namespace {

using namespace ops::rms_norm;

/// As if the mean were 0.
rows::Moments mean_square(std::span<const double> numbers) {
  const rows::Moments moments = rows::moments_of(numbers);
  return {.variance = moments.variance + moments.mean * moments.mean};
}

Reference reference(const Case& test_case, std::span<const HostArray> operands) {
  const rows::Sets sets{rule, operands[rows::x_operand]};
  return rows::norm_reference(rule, test_case, operands, sets.describe_each(mean_square));
}

std::vector<Case> contract_cases() {
  std::vector<Case> cases = rows::row_cases(rule, Scalar::bf16);
  for (const Shape& shape : {Shape{5, 516}, Shape{1, 16'388}})
    cases.push_back(rows::mixed_case(rule, shape, Scalar::f32, Scalar::bf16, Scalar::bf16));
  return cases;
}

}  // namespace

extern constinit const Contract contract =
    rows::contract_of<rule>(ops::rms_norm_operation, reference, contract_cases);

}  // namespace weft::verify::rms_norm
