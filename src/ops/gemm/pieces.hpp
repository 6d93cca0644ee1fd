// Products that are planned a piece of c at a time.
#pragma once

#include "ops/gemm/gemm.hpp"

namespace weft::ops::gemm {

/// Some indices along one of an operand's dimensions, counting those from the last. One that is
/// broadcast along it stays whole.
dispatch::Operand slice_from_end(dispatch::Operand operand, std::size_t from_end, std::size_t first,
                                 std::size_t count);

using PlanFunction = dispatch::Plan (*)(const dispatch::Problem&, dispatch::Planner&);

/// The whole product's plan, unless its scratch would exceed the device's largest buffer. Then c is
/// halved until that fits, and the pieces share their scratch. A fused product throws instead.
dispatch::Plan plan_in_pieces(PlanFunction plan_whole, const dispatch::Problem& problem,
                              dispatch::Planner& planner);

/// For `Variant::plan`.
template <PlanFunction plan_whole>
dispatch::Plan in_pieces(const dispatch::Problem& problem, dispatch::Planner& planner) {
  return plan_in_pieces(plan_whole, problem, planner);
}

}  // namespace weft::ops::gemm
