// The plan that `evaluate` and `add` share.
#include <algorithm>
#include <limits>

#include <weft/planners.hpp>

#include "base/checked.hpp"
#include "dispatch/folded_grid.hpp"
#include "fusion/kernel.hpp"
#include "fusion/source.hpp"
#include "kernels/evaluate.hpp"

namespace weft::fusion {
namespace {

/// In the order of the output's memory, so that writes are whole lines.
Walk elementwise_walk(const Fused& fused, const Layout& output) {
  Walk walk = fused.walk_through(output.shape, output);
  std::ranges::sort(walk, {}, &Dimension::output_stride);
  walk = merged(walk);
  // Very short rows would leave most of a CPU's vector idle.
  if (fused.target == Target::cpu && walk.size() > 1 && 2 * walk[0].size < fused.vector_width &&
      walk[1].size > walk[0].size) {
    std::swap(walk[0], walk[1]);
  }
  return walk;
}

/// If an input has gaps along the columns but none along another dimension, makes that the next
/// one, and says so.
bool follow_transposed_input(Walk& walk, std::size_t inputs) {
  for (std::size_t input = 0; input < inputs; ++input) {
    const auto is_contiguous = [&](const Dimension& along) { return along.strides[input] == 1; };
    const auto found = std::ranges::find_if(walk, is_contiguous);
    if (walk[0].strides[input] <= 1 || found == walk.end()) continue;
    std::rotate(walk.begin() + 1, found, found + 1);
    return true;
  }
  return false;
}

/// Whether a GPU's vectors should run on from one row into the next, as wrapping.cl lets them.
bool suits_wrapping(const Fused& fused, const Walk& walk, const Layout& output) {
  const bool has_gaps = output.end() - output.offset != output.count();
  return fused.target == Target::gpu && (walk.size() == 2 || walk.size() == 3) &&
         walk[0].size % fused.vector_width != 0 && !has_gaps &&
         output.offset % fused.vector_width == 0 &&
         output.count() <= std::numeric_limits<std::uint32_t>::max();
}

}  // namespace

dispatch::Plan plan_elementwise(const Formula& formula, const dispatch::Problem& problem,
                                dispatch::OperandAt output, Target target,
                                dispatch::Planner& planner) {
  const auto& [type, layout] = problem.operands[output.index];
  const auto inputs = formula.inputs_in(problem);
  const std::size_t element_bytes = std::max(Fused::widest(inputs), size_of(type));
  const Fused fused{formula, inputs, type, target,
                    plan_vector_width(target, element_bytes, planner)};
  Walk walk = elementwise_walk(fused, layout);
  const std::size_t columns = walk[0].size;
  const std::size_t rows = layout.count() / columns;
  const std::size_t row_vectors = base::ceil_div(columns, fused.vector_width);
  const bool is_crosswise = follow_transposed_input(walk, inputs.size());
  const bool wraps = !is_crosswise && suits_wrapping(fused, walk, layout);
  const std::size_t strip =
      is_crosswise ? std::min(planner.tunable("strip", 8, {2, 4, 8, 16, 32, 64}), row_vectors)
                   : row_vectors;
  const std::size_t vectors = wraps ? base::ceil_div(layout.count(), fused.vector_width)
                                    : base::round_up(row_vectors, strip) * rows;

  dispatch::Step step = fused.step("ops/evaluate/evaluate.cl");
  step.defines.emplace_back("OUTPUT_CARRIER", carrier_of(fused.vector_width * size_of(type)));
  namespace kernels = ops::evaluate::kernels;
  const kernels::EvaluateParameters common{.fusion = fused.parameters(walk),
                                           .output = output,
                                           .offset = offset_of(problem, output.index),
                                           .rows = rows,
                                           .strip = strip,
                                           .vectors = vectors};
  if (target == Target::cpu) {
    const std::size_t run = planner.tunable("run_kib", 256, {16, 64, 256, 1024}) * 1024 /
                            (fused.vector_width * element_bytes);
    const bool is_large = 2 * layout.count() * size_of(type) > planner.device.cache_bytes;
    step.kernel =
        kernels::evaluate_runs{.evaluate = common,
                               .run = run,
                               .is_large = planner.tunable("stream", is_large ? 1 : 0, {0, 1})};
    step.geometry = geometry::cover_tiles(Extent{vectors}, Extent{run}, Block{1});
  } else {
    const std::size_t group = std::min(planner.tunable("group", 256, {64, 128, 256, 512, 1024}),
                                       planner.limits.max_group_items);
    const bool is_packed = walk.size() == 1 && fused.are_inputs_packed(walk) &&
                           fused.is_packed(walk, max_inputs, layout.offset);
    if (wraps) {
      step.kernel = kernels::evaluate_wrapped{.evaluate = common, .count = layout.count()};
    } else {
      step.kernel = kernels::evaluate_vectors{
          .evaluate = common, .packed = is_packed ? columns / fused.vector_width : 0};
    }
    dispatch::set_folded_grid(step, base::ceil_div(vectors, group), group, planner.limits);
  }
  return {{std::move(step)}};
}

}  // namespace weft::fusion
