#include <algorithm>
#include <bit>
#include <numeric>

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

Steps::Steps(const Normalization& operation, const dispatch::Problem& problem,
             dispatch::Planner& planner, bool on_cpu)
    : operation_{operation},
      problem_{problem},
      x_{problem.operands[x_operand]},
      y_{problem.operands[operation.y_operand]},
      value_type_{x_.type == Scalar::f64 ? Scalar::f64 : Scalar::f32} {
  find_rows();
  interleaved_ = rows_ > 1 && shape_[0] > 1 && x_strides_[1] < x_strides_[0] && x_strides_[1] != 0;

  std::size_t vector_width = 1;
  std::size_t held = 0;
  if (on_cpu) {
    // A piece stays in the first cache. One that is spread out has a whole line for each number.
    vector_width = std::clamp<std::size_t>(planner.device.float_vector_width, 4, 16);
    held = 4096 / vector_width;
    piece_length_ = interleaved_ ? 256 : 4096;
  } else {
    const std::size_t pack = 16 / std::max(size_of(x_.type), size_of(y_.type));
    if (has_whole_packs(pack)) vector_width = pack;
    held = planner.tunable("item_values", 16, {16, 32, 64}) / vector_width;
    choose_teams(planner, vector_width, held);
  }
  pieces_ = base::ceil_div(shape_[0], piece_length_);
  defines_ = {dispatch::type_define("TYPE", x_.type),
              dispatch::type_define("OUTPUT_TYPE", y_.type),
              dispatch::type_define("PARAMETER_TYPE", parameter_type(operation, problem)),
              {"WIDTH", vector_width == 1 ? "" : std::to_string(vector_width)},
              {"HELD", held},
              {"ON_CPU", int{on_cpu}}};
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

bool Steps::has_whole_packs(std::size_t pack) const {
  std::size_t starts = shape_[0] | x_.layout.offset | y_.layout.offset;
  bool dense = x_strides_[0] == 1 && y_strides_[0] == 1;
  for (std::size_t i = 1; i <= rank_; ++i) starts |= x_strides_[i] | y_strides_[i];
  for (std::size_t i = weight_operand; i < operation_.y_operand && !operation_.by_channel; ++i) {
    if (!problem_.operands[i].is_given()) continue;
    starts |= problem_.operands[i].layout.offset;
    dense = dense && problem_.operands[i].layout.strides[0] == 1;
  }
  return dense && starts % pack == 0;
}

void Steps::choose_teams(dispatch::Planner& planner, std::size_t vector_width, std::size_t held) {
  const std::size_t room_items = planner.limits.local_memory_bytes / (4 * size_of(value_type_));
  const std::size_t largest =
      std::bit_floor(std::min({planner.limits.max_group_items, room_items, std::size_t{1024}}));
  group_ = std::min(planner.tunable("group", 256, {64, 128, 256, 512}), largest);

  const std::size_t vectors = shape_[0] / vector_width;
  const std::size_t wanted = base::ceil_div(vectors, held);
  if (interleaved_) {
    // Enough rows side by side for their accesses to coalesce.
    const std::size_t teams = std::min({std::bit_ceil(rows_), std::size_t{32}, group_});
    team_ = std::min(std::bit_ceil(wanted), group_ / teams);
  } else if (wanted > group_ && wanted <= largest) {
    // A larger group saves reading the row twice.
    team_ = group_ = base::round_up(wanted, std::min<std::size_t>(group_, 64));
  } else {
    // A few items side by side make whole accesses of a short row.
    team_ = std::min(std::bit_ceil(std::max(wanted, std::min<std::size_t>(vectors, 4))), group_);
  }
  piece_length_ = team_ * held * vector_width;
}

dispatch::Step Steps::step_for(dispatch::KernelCall kernel, const Geometry& geometry) const {
  return {.file = std::string{operation_.file},
          .defines = defines_,
          .kernel = std::move(kernel),
          .geometry = geometry};
}

std::size_t Steps::row_groups() const {
  return base::ceil_div(rows_, group_ / team_);
}

dispatch::Step Steps::over_pieces(dispatch::KernelCall kernel) const {
  return step_for(std::move(kernel), GridBlock{Grid{row_groups() * pieces_}, Block{group_}});
}

kernels::PieceParameters Steps::piece() const {
  return {.team_size = team_,
          .interleaved = interleaved_,
          .row_groups = row_groups(),
          .piece_length = piece_length_,
          .rows = rows_,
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

RawLocal Steps::room() const {
  return {Type::of(value_type_, 2), group_};
}

dispatch::Value Steps::epsilon() const {
  return operation_.y_operand > bias_operand ? dispatch::Value{epsilon_scalar} : 0.0;
}

dispatch::ScratchAt Steps::add_summaries(dispatch::Plan& plan) const {
  return plan.add_scratch(sets_ * summary_values * size_of(value_type_));
}

void Steps::summarize(dispatch::Plan& plan, dispatch::ScratchAt summaries) const {
  const dispatch::ScratchAt parts =
      plan.add_scratch(rows_ * pieces_ * summary_values * size_of(value_type_));
  plan.steps.push_back(over_pieces(kernels::summarize_pieces{
      .piece = piece(), .room = room(), .summaries = parts, .epsilon = epsilon()}));

  const std::size_t count = rows_ / sets_ * pieces_;
  const std::size_t group = std::bit_floor(group_);
  const std::size_t team = std::min(std::bit_ceil(base::ceil_div(count, 4)), group);
  plan.steps.push_back(
      step_for(kernels::merge_summaries{.team_size = team,
                                        .sets = sets_,
                                        .count = count,
                                        .numbers = x_.layout.count() / sets_,
                                        .summaries = parts,
                                        .room = room(),
                                        .merged = summaries},
               GridBlock{Grid{base::ceil_div(sets_, group / team)}, Block{group}}));
}

void Steps::scale(dispatch::Plan& plan, dispatch::ScratchAt summaries) const {
  plan.steps.push_back(
      over_pieces(kernels::scale_pieces{.piece = piece(),
                                        .sets = sets_,
                                        .merged = summaries,
                                        .y = dispatch::OperandAt{operation_.y_operand},
                                        .epsilon = epsilon(),
                                        .weight = affine(weight_operand),
                                        .bias = affine(bias_operand)}));
}

dispatch::Plan Steps::normalize() const {
  dispatch::Plan plan;
  if (pieces_ == 1) {
    plan.steps.push_back(
        over_pieces(kernels::normalize_rows{.piece = piece(),
                                            .room = room(),
                                            .y = dispatch::OperandAt{operation_.y_operand},
                                            .epsilon = epsilon(),
                                            .weight = affine(weight_operand),
                                            .bias = affine(bias_operand)}));
  } else {
    const dispatch::ScratchAt summaries = add_summaries(plan);
    summarize(plan, summaries);
    scale(plan, summaries);
  }
  return plan;
}

}  // namespace weft::ops::rows
