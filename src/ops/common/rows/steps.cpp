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

  std::size_t lanes = 1;
  std::size_t held = 0;
  if (on_cpu) {
    // A piece stays in the first cache. One that is spread out has a whole line for each number.
    lanes = std::clamp<std::size_t>(planner.device.float_vector_width, 4, 16);
    held = 4096 / lanes;
    piece_length_ = interleaved_ ? 256 : 4096;
  } else {
    const std::size_t pack = 16 / size_of(x_.type);
    if (has_whole_packs(pack)) lanes = pack;
    held = planner.tunable("item_values", 16, {16, 32, 64}) / lanes;
    choose_teams(planner, lanes, held);
  }
  pieces_ = base::ceil_div(shape_[0], piece_length_);
  defines_ = {dispatch::type_define("TYPE", x_.type),
              dispatch::type_define("PARAMETER_TYPE", parameter_type(operation, problem)),
              {"WIDTH", lanes == 1 ? "" : std::to_string(lanes)},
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

void Steps::choose_teams(dispatch::Planner& planner, std::size_t lanes, std::size_t held) {
  const std::size_t room_items = planner.limits.local_memory_bytes / (4 * size_of(value_type_));
  const std::size_t largest =
      std::bit_floor(std::min({planner.limits.max_group_items, room_items, std::size_t{1024}}));
  group_ = std::min(planner.tunable("group", 256, {64, 128, 256, 512}), largest);

  const std::size_t vectors = shape_[0] / lanes;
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
  piece_length_ = team_ * held * lanes;
}

dispatch::Step Steps::step_for(const char* kernel) const {
  return {.file = std::string{operation_.file}, .defines = defines_, .kernel = kernel};
}

dispatch::Step Steps::over_pieces(const char* kernel) const {
  const std::size_t row_groups = base::ceil_div(rows_, group_ / team_);
  dispatch::Step step = step_for(kernel);
  step.geometry = GridBlock{Grid{row_groups * pieces_}, Block{group_}};
  step.arguments = {team_,      int{interleaved_},
                    row_groups, piece_length_,
                    rows_,      rank_,
                    shape_,     offset_of(problem_, x_operand),
                    x_strides_, offset_of(problem_, operation_.y_operand),
                    y_strides_, dispatch::OperandAt{x_operand}};
  return step;
}

Argument Steps::room() const {
  return RawLocal{Type::of(value_type_, 2), group_};
}

dispatch::Binding Steps::epsilon() const {
  return operation_.y_operand > bias_operand ? dispatch::Binding{epsilon_scalar}
                                             : dispatch::Binding{0.0};
}

void Steps::pass_scaling(dispatch::Step& step) const {
  const bool has_parameters = operation_.y_operand > bias_operand;
  step.arguments.emplace_back(dispatch::OperandAt{operation_.y_operand});
  step.arguments.push_back(epsilon());
  for (const std::size_t i : {weight_operand, bias_operand}) {
    const Layout& layout = problem_.operands[i].layout;
    if (has_parameters && problem_.operands[i].is_given()) {
      step.arguments.insert(step.arguments.end(),
                            {dispatch::OperandAt{i}, offset_of(problem_, i), layout.strides[0], 1});
    } else {
      step.arguments.insert(step.arguments.end(), {Argument{nullptr}, 0, 0, 0});
    }
  }
}

dispatch::ScratchAt Steps::add_summaries(dispatch::Plan& plan) const {
  return plan.add_scratch(sets_ * summary_values * size_of(value_type_));
}

void Steps::summarize(dispatch::Plan& plan, dispatch::ScratchAt summaries) const {
  const dispatch::ScratchAt parts =
      plan.add_scratch(rows_ * pieces_ * summary_values * size_of(value_type_));
  dispatch::Step& each = plan.steps.emplace_back(over_pieces("summarize_pieces"));
  each.arguments.insert(each.arguments.end(), {room(), parts, epsilon()});

  const std::size_t count = rows_ / sets_ * pieces_;
  const std::size_t group = std::bit_floor(group_);
  const std::size_t team = std::min(std::bit_ceil(base::ceil_div(count, 4)), group);
  dispatch::Step& merge = plan.steps.emplace_back(step_for("merge_summaries"));
  merge.geometry = GridBlock{Grid{base::ceil_div(sets_, group / team)}, Block{group}};
  merge.arguments = {team, sets_, count, x_.layout.count() / sets_, parts, room(), summaries};
}

void Steps::scale(dispatch::Plan& plan, dispatch::ScratchAt summaries) const {
  dispatch::Step& step = plan.steps.emplace_back(over_pieces("scale_pieces"));
  step.arguments.insert(step.arguments.end(), {sets_, summaries});
  pass_scaling(step);
}

dispatch::Plan Steps::normalize() const {
  dispatch::Plan plan;
  if (pieces_ == 1) {
    dispatch::Step& step = plan.steps.emplace_back(over_pieces("normalize_rows"));
    step.arguments.emplace_back(room());
    pass_scaling(step);
  } else {
    const dispatch::ScratchAt summaries = add_summaries(plan);
    summarize(plan, summaries);
    scale(plan, summaries);
  }
  return plan;
}

}  // namespace weft::ops::rows
