// What layer_norm is checked on, and against.
#include "ops/layer_norm/layer_norm.hpp"
#include "verify/common/rows.hpp"

namespace weft::verify::layer_norm {
namespace {

using namespace ops::layer_norm;

Reference reference(const Case& test_case, std::span<const HostArray> operands) {
  const rows::Sets sets{rule, operands[rows::x_operand]};
  return rows::norm_reference(rule, test_case, operands, sets.describe_each(rows::moments_of));
}

std::vector<Case> contract_cases() {
  std::vector<Case> cases = rows::row_cases(rule, Scalar::f16);
  cases.push_back(rows::mixed_case(rule, {5, 516}, Scalar::f16, Scalar::f32, Scalar::f16));
  cases.push_back(rows::mixed_case(rule, {5, 131}, Scalar::f32, Scalar::f16, Scalar::f32));
  return cases;
}

}  // namespace

extern constinit const Contract contract =
    rows::contract_of<rule>(ops::layer_norm_operation, reference, contract_cases);

}  // namespace weft::verify::layer_norm
