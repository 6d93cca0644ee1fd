// Updates meet in a row one by one, so in f32 a row that gets very many would lose digits. Such
// rows are summed in a scratch table of f64, which is then added to the target.
#include <bit>

#include <weft/device.hpp>

#include "base/checked.hpp"
#include "fusion/formula.hpp"
#include "kernels/scatter_add.hpp"
#include "ops/common/operations.hpp"
#include "ops/scatter_add/scatter_add.hpp"

namespace weft::ops::scatter_add {
namespace {

using dispatch::Memory;
using dispatch::Operand;

/// An operand of the call, or a piece of scratch that stands for one.
struct Array {
  Memory memory;
  Operand operand;
};

class ScatterPlan {
 public:
  ScatterPlan(Scatter scatter, const dispatch::Problem& problem, dispatch::Planner& planner)
      : scatter_{scatter}, problem_{problem}, planner_{planner} {}

  dispatch::Plan make() && {
    const dispatch::Step plain = scatter_(problem_, planner_);
    // With so many indices, and so many to a row, a wide table of all rows costs little.
    constexpr std::size_t many_indices = 1 << 12, indices_a_row = 16;
    const bool can_widen = target_.operand.type == Scalar::f32 && planner_.device.has_fp64 &&
                           has_wide_atomics(planner_.device);
    const std::size_t count = indices_.operand.layout.count();
    if (can_widen && count >= many_indices && count / indices_a_row >= shape()[0]) {
      add_check(plain);
      widen_all_rows();
    } else if (can_widen && count > dispatch::max_serial_terms) {
      widen_crowded_rows(plain);
    } else {
      add_check(plain);
      plan_.steps.push_back(plain);
    }
    return std::move(plan_);
  }

 private:
  const Shape& shape() const { return target_.operand.layout.shape; }
  bool checks() const { return Indexing::checks_indices(problem_); }

  dispatch::ScratchAt add_status() { return plan_.add_zeroed_scratch(sizeof(dispatch::Status)); }

  void add_check(const dispatch::Step& plain) {
    if (checks()) indexing.add_check(plan_, plain, add_status(), problem_, planner_);
  }

  Array given(std::size_t place) const {
    return {dispatch::OperandAt{place}, problem_.operands[place]};
  }

  Array add_array(Scalar type, const Shape& shape) {
    const Layout layout = Layout::packed(shape);
    return {plan_.add_scratch(layout.count() * size_of(type)), {type, layout}};
  }

  Array add_wide_rows(std::size_t rows) {
    const Layout layout = Layout::packed(shape().without(0).with(0, rows));
    return {plan_.add_zeroed_scratch(layout.count() * sizeof(double)), {Scalar::f64, layout}};
  }

  dispatch::Step& add_scatter(const Array& updates, const Array& indices, const Array& target) {
    // The tunables have been declared.
    dispatch::Planner planner = planner_;
    dispatch::Step step =
        scatter_({.operands = {updates.operand, indices.operand, target.operand}}, planner);
    rebind_operands(step, std::array{updates.memory, indices.memory, target.memory});
    return plan_.steps.emplace_back(std::move(step));
  }

  void widen_all_rows() {
    const Array sums = add_wide_rows(shape()[0]);
    add_scatter(updates_, indices_, sums);

    // What has nothing added keeps its bits.
    const View sum = fusion::placeholder(0, Scalar::f64), old = fusion::placeholder(1, Scalar::f32);
    dispatch::Problem problem{.operands = {sums.operand, target_.operand}};
    problem.operands[fusion::max_inputs] = target_.operand;
    problem.code[0] = fusion::lower(select(sum == 0, old, sum + old)).value().formula;
    dispatch::Part part{.operation = evaluate_operation,
                        .problem = std::move(problem),
                        .operands = std::vector(dispatch::max_operands, target_.memory),
                        .scalars = {0.0}};
    part.operands[0] = sums.memory;
    add_part(plan_, planner_, part);
  }

  /// See crowded.cl.
  void widen_crowded_rows(const dispatch::Step& plain) {
    constexpr std::size_t sample_spacing = 1024;
    const Layout& picks = indices_.operand.layout;
    const std::size_t slots = std::bit_ceil(2 * base::ceil_div(picks.count(), sample_spacing));
    const dispatch::ScratchAt keys = plan_.add_zeroed_scratch(2 * slots * sizeof(std::uint64_t));
    const dispatch::ScratchAt status = add_status();
    const Array to_rows = add_array(Scalar::u64, picks.shape);
    const Array to_slots = add_array(Scalar::u32, picks.shape);
    const Array slot_rows = add_array(Scalar::u64, {slots});

    auto [sample, each_index] =
        indexing.over_indices("ops/scatter_add/crowded.cl", problem_, planner_);
    sample.defines.insert(sample.defines.end(),
                          {Indexing::index_define(problem_), {"SAMPLE_SPACING", sample_spacing}});
    sample.kernel = kernels::sample_rows{
        .each_index = each_index, .keys = keys, .slots = slots, .status = status};
    dispatch::Step split = sample;
    split.kernel = kernels::split_indices{.each_index = each_index,
                                          .keys = keys,
                                          .slots = slots,
                                          .to_rows = to_rows.memory,
                                          .to_slots = to_slots.memory,
                                          .slot_rows = slot_rows.memory};

    plan_.steps.push_back(sample);
    const std::size_t check = plan_.steps.size();
    if (checks()) indexing.add_check(plan_, plain, status, problem_, planner_);
    plan_.steps.push_back(split);
    const Array sums = add_wide_rows(slots);
    add_scatter(updates_, to_rows, target_);
    add_scatter(updates_, to_slots, sums).defines.emplace_back("SKIPS_MOST", true);
    add_scatter(sums, slot_rows, target_);
    if (!checks()) return;

    // The check waits for the device anyway. If no row is crowded, it skips to the plain scatter.
    const std::size_t last = plan_.steps.size();
    plan_.steps.back().readback = {status, [last](const dispatch::Status&) { return last + 1; }};
    auto& decide = plan_.steps[check].readback->decide;
    decide = [last, on_check = decide](const dispatch::Status& found) {
      return found[0] == 0 && found[1] == 0 ? last : on_check(found);
    };
    plan_.steps.push_back(plain);
  }

  Scatter scatter_;
  const dispatch::Problem& problem_;
  dispatch::Planner& planner_;
  Array updates_ = given(indexing.list());
  Array indices_ = given(Indexing::indices);
  Array target_ = given(indexing.table);
  dispatch::Plan plan_;
};

}  // namespace

dispatch::Plan plan_with(Scatter scatter, const dispatch::Problem& problem,
                         dispatch::Planner& planner) {
  if (problem.operands[indexing.list()].layout.count() == 0) return {};
  return ScatterPlan{scatter, problem, planner}.make();
}

}  // namespace weft::ops::scatter_add
