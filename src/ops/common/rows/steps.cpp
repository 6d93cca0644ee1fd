#include "ops/common/rows/steps.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/checked.hpp"
#include "ops/common/rows/normalization.hpp"

namespace weft::ops::rows {
namespace {

/// The fields of a Summary, in summary.cl.
constexpr std::size_t summary_values = 5;

/// One dimension of x and y together.
struct Axis {
  std::size_t size, x_stride, y_stride;
};

/// The same walk in as few axes as can be, the one that varies fastest in x first.
std::vector<Axis> join_axes(std::vector<Axis> axes) {
  std::erase_if(axes, [](const Axis& axis) { return axis.size == 1; });
  std::ranges::sort(axes, {}, &Axis::x_stride);
  std::vector<Axis> joined;
  for (const Axis& axis : axes) {
    Axis* last = joined.empty() ? nullptr : &joined.back();
    if (last != nullptr && axis.x_stride == last->x_stride * last->size &&
        axis.y_stride == last->y_stride * last->size) {
      last->size *= axis.size;
    } else {
      joined.push_back(axis);
    }
  }
  if (joined.empty()) joined.push_back({1, 0, 0});
  return joined;
}

Scalar parameter_type(const Normalization& operation, const dispatch::Problem& problem) {
  for (std::size_t i = weight_operand; i < operation.operands.size(); ++i) {
    if (i != operation.y_operand && problem.operands[i].is_given()) return problem.operands[i].type;
  }
  return problem.operands[x_operand].type;
}

}  // namespace

Steps::Steps(const Normalization& operation, const dispatch::Problem& problem)
    : operation_{operation},
      problem_{problem},
      x_{problem.operands[x_operand]},
      y_{problem.operands[operation.y_operand]},
      number_type_{x_.type == Scalar::f64 ? Scalar::f64 : Scalar::f32},
      defines_{dispatch::type_define("TYPE", x_.type),
               dispatch::type_define("OUTPUT_TYPE", y_.type),
               dispatch::type_define("PARAMETER_TYPE", parameter_type(operation, problem))} {
  find_rows();
}

void Steps::find_rows() {
  const Shape& shape = x_.layout.shape;
  std::vector<Axis> axes;
  axes.reserve(shape.rank());
  for (std::size_t i = 0; i < shape.rank(); ++i)
    axes.push_back({shape[i], x_.layout.strides[i], y_.layout.strides[i]});
  const auto own = operation_.by_channel ? axes.begin() + 1 : axes.end() - 1;
  const Axis own_axis = *own;
  axes.erase(own);
  axes = join_axes(std::move(axes));
  // A channel's rows run along the fastest of the other axes, and the channels take turns in them.
  axes.insert(axes.begin() + (operation_.by_channel ? 1 : 0), own_axis);

  for (std::size_t i = 0; i < axes.size(); ++i) {
    shape_.at(i) = axes[i].size;
    x_strides_.at(i) = axes[i].x_stride;
    y_strides_.at(i) = axes[i].y_stride;
  }
  rank_ = axes.size() - 1;
  rows_ = x_.layout.count() / shape_[0];
  sets_ = operation_.by_channel ? own_axis.size : rows_;
}

bool Steps::is_side_by_side() const {
  return shape_[1] > 1 && x_strides_[1] == 1 && y_strides_[1] == 1 && x_strides_[0] != 1;
}

void Steps::bundle_rows(std::size_t width) {
  const std::size_t neighbours = std::exchange(shape_[1], base::ceil_div(shape_[1], width));
  bundle_ = width;
  x_strides_[1] *= width;
  y_strides_[1] *= width;
  rows_ = rows_ / neighbours * shape_[1];
  sets_ = sets_ / neighbours * shape_[1];
}

dispatch::Step Steps::step_for(dispatch::KernelCall kernel, const Geometry& geometry) const {
  return {.file = std::string{operation_.file},
          .defines = defines_,
          .kernel = std::move(kernel),
          .geometry = geometry};
}

kernels::LayoutParameters Steps::layout() const {
  return {.rows = rows_,
          .sets = sets_,
          .rank = rank_,
          .shape = shape_,
          .x_offset = offset_of(problem_, x_operand),
          .x_strides = x_strides_,
          .y_offset = offset_of(problem_, operation_.y_operand),
          .y_strides = y_strides_,
          .x = dispatch::OperandAt{x_operand}};
}

kernels::AffineParameters Steps::affine(std::size_t operand) const {
  if (operand >= operation_.y_operand || !problem_.operands[operand].is_given())
    return {.data = nullptr, .offset = 0, .step = 0, .is_given = false};
  return {.data = dispatch::OperandAt{operand},
          .offset = offset_of(problem_, operand),
          .step = problem_.operands[operand].layout.strides[0],
          .is_given = true};
}

kernels::ScaleParameters Steps::scaling() const {
  return {.y = dispatch::OperandAt{operation_.y_operand},
          .epsilon = epsilon(),
          .weight = affine(weight_operand),
          .bias = affine(bias_operand)};
}

dispatch::Value Steps::epsilon() const {
  return operation_.y_operand > bias_operand ? dispatch::Value{epsilon_scalar} : 0.0;
}

dispatch::ScratchAt Steps::add_summaries(dispatch::Plan& plan) const {
  return add_parts(plan, sets_);
}

dispatch::ScratchAt Steps::add_parts(dispatch::Plan& plan, std::size_t count) const {
  return plan.add_scratch(count * summary_values * bundle_ * size_of(number_type_));
}

dispatch::Step Steps::merge(dispatch::ScratchAt parts, std::size_t count,
                            dispatch::ScratchAt merged, std::size_t group) const {
  const std::size_t team = std::min(std::bit_ceil(base::ceil_div(count, 4)), group);
  return step_for(kernels::merge_summaries{.team_size = team,
                                           .sets = sets_,
                                           .count = count,
                                           .numbers = rows_ / sets_ * shape_[0],
                                           .summaries = parts,
                                           .room = room(group),
                                           .merged = merged},
                  GridBlock{Grid{base::ceil_div(sets_, group / team)}, Block{group}});
}

void Steps::normalize(dispatch::Plan& plan, std::optional<dispatch::ScratchAt> summaries) const {
  if (add_one_pass(plan, summaries ? dispatch::Memory{*summaries} : nullptr)) return;
  const dispatch::ScratchAt merged = summaries ? *summaries : add_summaries(plan);
  summarize(plan, merged);
  scale(plan, merged);
}

}  // namespace weft::ops::rows
