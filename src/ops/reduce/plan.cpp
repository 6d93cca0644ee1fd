// The first launch cuts the elements of each result into parts, and reduces each part. If there are
// several, further launches reduce those. No work-item combines more than a short run in sequence,
// so rounding errors grow about as slowly as in a tree.
#include <algorithm>
#include <bit>
#include <numeric>

#include <weft/planners.hpp>

#include "base/checked.hpp"
#include "kernels/reduce.hpp"
#include "ops/reduce/reduce.hpp"

namespace weft::ops::reduce {
namespace {

using base::ceil_div;
using dispatch::Memory;
using fusion::Dimension;
using fusion::Walk;

/// A part has at least this many times the bytes of its partial result, which keeps scratch under
/// 1%.
constexpr std::size_t least_shrinkage = 128;

/// How far a step along a dimension moves through the inputs.
std::size_t spread_of(const Dimension& dimension) {
  return std::accumulate(dimension.strides.begin(), dimension.strides.begin() + fusion::max_inputs,
                         std::size_t{0});
}

Walk in_memory_order(Walk walk) {
  std::ranges::stable_sort(walk, {}, spread_of);
  return fusion::merged(walk);
}

Walk joined(const Dimension& first, const Walk& rest) {
  Walk walk = rest;
  walk.insert(walk.begin(), first);
  return walk;
}

class ReductionPlanner {
 public:
  ReductionPlanner(const Reduction& reduction, fusion::Target target, dispatch::Planner& planner)
      : reduction_{reduction},
        planner_{planner},
        is_cpu_{target == fusion::Target::cpu},
        is_ordered_{reduction.op.kind == OperatorCode::Kind::custom},
        outputs_{reduction.result.layout.count()},
        element_bytes_{fusion::Fused::widest(reduction.inputs)},
        fused_{reduction.formula, reduction.inputs,
               fusion::value_type(reduction.finds_index ? reduction.formula.type()
                                                        : reduction.result.type),
               target, fusion::plan_vector_width(target, element_bytes_, planner)},
        partial_bytes_{reduction.finds_index ? 16 : size_of(fused_.type)},
        group_{plan_group()},
        unroll_{planner.tunable("unroll", default_unroll(), {1, 2, 4, 8, 16})},
        run_{planner.tunable("run", default_run(), {4, 8, 16, 32, 64, 128, 256, 1024})} {
    split_dimensions();
  }

  dispatch::Plan plan() && {
    if (reduction_.length() == 0) {
      add_finish(nullptr, 0);
      return std::move(plan_);
    }
    runs_across() ? add_across() : add_along();
    while (parts_ > 1) add_finish(partials_, parts_);
    return std::move(plan_);
  }

 private:
  static constexpr std::size_t cpu_strip = 64;

  /// Unrolling keeps loads in flight. Much arithmetic hides them anyway, and its copies would take
  /// long to compile.
  std::size_t default_unroll() const {
    const fusion::Formula& formula = reduction_.formula;
    if (formula.has_long_functions() || formula.count(fusion::Instruction::Kind::operation) > 32)
      return 1;
    return is_cpu_ ? 2 : 8;
  }

  /// In order, a GPU's work-item takes consecutive vectors, which must stay in the cache.
  std::size_t default_run() const {
    if (is_cpu_) return 256;
    return is_ordered_ ? 8 : 64;
  }

  std::size_t plan_group() const {
    const std::size_t wanted = is_cpu_ ? planner_.tunable("group", 16, {1, 4, 16, 64})
                                       : planner_.tunable("group", 256, {64, 128, 256, 512, 1024});
    return std::bit_floor(std::min({wanted, planner_.limits.max_group_items,
                                    planner_.limits.local_memory_bytes / partial_bytes_}));
  }

  void split_dimensions() {
    const auto& [axis, finds_index] = static_cast<const Options&>(reduction_);
    const Shape& shape = reduction_.shape;
    if (!axis) {
      const Walk all = fused_.walk_through(shape, {});
      reduced_ = is_ordered_ || finds_index ? fusion::merged(all) : in_memory_order(all);
      kept_ = fusion::merged({});
      return;
    }
    Layout result = reduction_.result.layout;
    if (result.shape.rank() < shape.rank())
      result = {result.shape.with(*axis, 1), result.strides.with(*axis, 0)};
    Walk walk = fused_.walk_through(shape, result);
    const auto along = walk.end() - 1 - static_cast<std::ptrdiff_t>(*axis);
    reduced_ = {*along};
    walk.erase(along);
    kept_ = in_memory_order(walk);
  }

  /// Whether a vector's components should be neighbouring results, rather than elements of one.
  /// They go the way of memory, unless most would then be idle.
  bool runs_across() const {
    if (outputs_ == 1) return false;
    if (spread_of(kept_[0]) < spread_of(reduced_[0]))
      return 2 * kept_[0].size >= fused_.vector_width || kept_[0].size >= reduced_[0].size;
    return reduced_[0].size < fused_.vector_width && kept_[0].size > reduced_[0].size;
  }

  /// The parts of each result, where each of so many work-items takes one of `steps` for each part.
  /// Runs are shortened while that leaves a GPU idle, but one launch is better than two.
  std::size_t parts_for(std::size_t steps, std::size_t items) const {
    if (steps <= run_) return 1;
    const std::size_t busy = is_cpu_ ? 1 : planner_.limits.compute_units * 1024;
    const std::size_t run = std::clamp(steps * items / busy, std::min<std::size_t>(4, run_), run_);
    const std::size_t affordable =
        reduction_.length() / ceil_div(least_shrinkage * partial_bytes_, element_bytes_);
    const std::size_t parts = std::max<std::size_t>(std::min(ceil_div(steps, run), affordable), 1);
    return ceil_div(steps, ceil_div(steps, parts));
  }

  /// The work-items that share so many things, so that each has at least `least` of them.
  std::size_t team_for(std::size_t count, std::size_t least) const {
    return is_cpu_ ? 1 : std::clamp<std::size_t>(std::bit_floor(count / least), 1, group_);
  }

  void add_along() {
    const Walk walk = outputs_ == 1 ? reduced_ : joined(reduced_[0], kept_);
    const std::size_t columns = walk[0].size;
    const std::size_t vectors =
        ceil_div(columns, fused_.vector_width) * (reduction_.length() / columns);
    const std::size_t team =
        team_for(vectors, is_cpu_ ? 1 : planner_.tunable("least_run", 8, {1, 2, 4, 8, 16, 32}));
    const std::size_t steps = ceil_div(vectors, team);
    const std::size_t parts = parts_for(steps, outputs_ * team);
    const bool is_packed = reduced_.size() == 1 && fused_.are_inputs_packed(walk);
    add_launch(kernels::along{.reduction = begin_launch(fused_.parameters(walk), parts, outputs_),
                              .vectors = vectors,
                              .team_bits = std::countr_zero(team),
                              .run = ceil_div(steps, parts),
                              .packed = is_packed ? columns / fused_.vector_width : 0},
               outputs_ * parts * team, group_);
  }

  void add_across() {
    const std::size_t columns = kept_[0].size;
    const std::size_t strips =
        ceil_div(columns, fused_.vector_width * (is_cpu_ ? cpu_strip : 1)) * (outputs_ / columns);
    const std::size_t steps = reduced_[0].size;
    const std::size_t parts = parts_for(steps, strips);
    Walk whole = kept_;
    whole.push_back(reduced_[0]);
    add_launch(kernels::across{.reduction = begin_launch(fused_.parameters(kept_, reduced_[0]),
                                                         parts, strips),
                               .run = ceil_div(steps, parts),
                               .is_packed = fused_.are_inputs_packed(whole)},
               strips * parts, is_cpu_ ? 1 : group_);
  }

  /// Reduces `count` partial results for each result.
  void add_finish(Memory from, std::size_t count) {
    const std::size_t team = team_for(count, 4);
    const std::size_t steps = ceil_div(count, team);
    const std::size_t parts = std::max<std::size_t>(ceil_div(steps, is_cpu_ ? 256 : 64), 1);
    add_launch(kernels::finish{.reduction = begin_launch(fused_.parameters(joined({}, kept_)),
                                                         parts, outputs_),
                               .earlier = from,
                               .count = count,
                               .team_bits = std::countr_zero(team),
                               .run = ceil_div(steps, parts)},
               outputs_ * parts * team, group_);
  }

  /// Makes room for the partial results of a launch that has `tasks_a_part` for each part.
  kernels::ReductionParameters begin_launch(kernels::FusionParameters fusion, std::size_t parts,
                                            std::size_t tasks_a_part) {
    parts_ = parts;
    partials_ = parts > 1 ? Memory{plan_.add_scratch(outputs_ * parts * partial_bytes_)} : nullptr;
    return {
        .fusion = std::move(fusion),
        .result = dispatch::OperandAt{fusion::max_inputs},
        .result_offset = dispatch::OffsetAt{fusion::max_inputs, reduction_.result.layout.offset},
        .partials = partials_,
        .parts = parts,
        .tasks = tasks_a_part * parts};
  }

  void add_launch(dispatch::KernelCall kernel, std::size_t items, std::size_t group) {
    dispatch::Step step = fused_.step("ops/reduce/reduce.cl");
    step.kernel = std::move(kernel);
    reduction_.op.add_to(step, fused_.type);
    step.defines.insert(step.defines.end(),
                        {dispatch::type_define("RESULT_TYPE", reduction_.result.type),
                         {"FINDS_INDEX", int{reduction_.finds_index}},
                         {"GROUP_ITEMS", group_},
                         {"STRIP_VECTORS", is_cpu_ ? cpu_strip : 1},
                         {"UNROLL_STEPS", unroll_}});
    step.geometry = geometry::cover_tiles(Extent{items}, Extent{group}, Block{group});
    plan_.steps.push_back(std::move(step));
  }

  const Reduction& reduction_;
  dispatch::Planner& planner_;
  bool is_cpu_;
  /// Whether the operator may not be commutative.
  bool is_ordered_;
  std::size_t outputs_;
  std::size_t element_bytes_;
  fusion::Fused fused_;
  std::size_t partial_bytes_;
  std::size_t group_;
  std::size_t unroll_;
  /// The vectors that a work-item should combine in sequence.
  std::size_t run_;
  /// If there are several results, only one dimension is reduced.
  Walk reduced_, kept_;

  dispatch::Plan plan_;
  /// What the last launch leaves for each result.
  std::size_t parts_ = 0;
  Memory partials_;
};

}  // namespace

dispatch::Plan plan(const dispatch::Problem& problem, fusion::Target target,
                    dispatch::Planner& planner) {
  const Reduction reduction{problem};
  return ReductionPlanner{reduction, target, planner}.plan();
}

}  // namespace weft::ops::reduce
