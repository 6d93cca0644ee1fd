#include "ops/gemm/pieces.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "base/checked.hpp"
#include "ops/common/operations.hpp"

namespace weft::ops::gemm {
namespace {

using Halves = std::array<dispatch::Problem, 2>;

dispatch::Problem piece_of(dispatch::Problem problem, std::size_t from_end, std::size_t first,
                           std::size_t count) {
  for (const std::size_t place : {a_place, b_place, bias_place, c_place}) {
    const bool is_k = (place == a_place && from_end == 0) || (place == b_place && from_end == 1);
    dispatch::Operand& operand = problem.operands.at(place);
    if (!is_k) operand = slice_from_end(operand, from_end, first, count);
  }
  return problem;
}

/// Along the dimension of c that leaves the least scratch. Nothing if c is one entry.
std::optional<Halves> best_halves(PlanFunction plan_whole, const dispatch::Problem& problem,
                                  const dispatch::Planner& planner) {
  // Whole tiles, which also leave the second half aligned as the first is.
  constexpr std::size_t unit = 256;
  const Shape& shape = problem.operands[c_place].layout.shape;
  std::optional<Halves> best;
  std::size_t least_bytes = std::numeric_limits<std::size_t>::max();
  for (std::size_t from_end = shape.rank(); from_end-- > 0;) {
    const std::size_t size = shape[shape.rank() - 1 - from_end];
    if (size == 1) continue;
    const std::size_t half = base::round_up(base::ceil_div(size, 2), size > 8 * unit ? unit : 1);
    const Halves halves{piece_of(problem, from_end, 0, half),
                        piece_of(problem, from_end, half, size - half)};
    dispatch::Planner follower = planner;
    const std::vector<std::size_t> scratch = plan_whole(halves[0], follower).scratch_bytes;
    if (const std::size_t bytes = std::reduce(scratch.begin(), scratch.end());
        bytes < least_bytes) {
      least_bytes = bytes;
      best = halves;
    }
  }
  return best;
}

}  // namespace

dispatch::Operand slice_from_end(dispatch::Operand operand, std::size_t from_end, std::size_t first,
                                 std::size_t count) {
  Layout& layout = operand.layout;
  if (from_end >= layout.shape.rank()) return operand;
  const std::size_t axis = layout.shape.rank() - 1 - from_end;
  if (layout.shape[axis] == 1) return operand;
  layout.shape[axis] = count;
  layout.offset += first * layout.strides[axis];
  return operand;
}

dispatch::Plan plan_in_pieces(PlanFunction plan_whole, const dispatch::Problem& problem,
                              dispatch::Planner& planner) {
  dispatch::Plan whole = plan_whole(problem, planner);
  const auto fits = [&](std::size_t bytes) { return bytes <= planner.device.max_allocation_bytes; };
  if (std::ranges::all_of(whole.scratch_bytes, fits)) return whole;
  if (problem.code[dispatch::Problem::fused_code].code)
    throw InvalidArgument{"gemm: its scratch would exceed the device's largest buffer"};
  const std::optional<Halves> halves = best_halves(plan_whole, problem, planner);
  if (!halves) return whole;

  dispatch::Plan plan;
  for (const dispatch::Problem& half : *halves) {
    // The pieces get the settings, but the whole has declared the parameters.
    dispatch::Planner follower = planner;
    add_planned_part(
        plan, plan_in_pieces(plan_whole, half, follower),
        {.operation = gemm_operation,
         .problem = half,
         .operands = {dispatch::OperandAt{a_place}, dispatch::OperandAt{b_place},
                      dispatch::OperandAt{bias_place}, dispatch::OperandAt{c_place}},
         .scalars = {dispatch::ScalarAt{alpha_place}, dispatch::ScalarAt{beta_place}}});
  }
  return plan;
}

}  // namespace weft::ops::gemm
