// Cuts rows into pieces for teams of work-items, as pieces.cl lays them out.
#include <algorithm>
#include <bit>

#include "base/checked.hpp"
#include "ops/common/rows/normalization.hpp"

namespace weft::ops::rows {
namespace {

class GpuSteps final : public Steps {
 public:
  GpuSteps(const Normalization& operation, const dispatch::Problem& problem,
           dispatch::Planner& planner, bool uses_ptx)
      : Steps{operation, problem}, uses_ptx_{uses_ptx} {
    interleaved_ =
        rows_ > 1 && shape_[0] > 1 && x_strides_[1] < x_strides_[0] && x_strides_[1] != 0;
    if (interleaved_ && is_side_by_side()) {
      // Wider bundles would have more summaries than numbers in their registers.
      width_ = std::min<std::size_t>(widest_vector(1), 4);
      bundle_rows(width_);
    } else {
      width_ = widest_vector(0);
    }
    const std::size_t values =
        planner.tunable("item_values", default_item_values(), {4, 8, 16, 32, 64});
    const std::size_t held = base::ceil_div(values, width_);
    choose_teams(planner, held);
    piece_length_ = team_ * held * width_ / bundle_;
    pieces_ = base::ceil_div(shape_[0], piece_length_);
    defines_.insert(defines_.end(), {{"WIDTH", width_ == 1 ? "" : std::to_string(width_)},
                                     {"HELD", held},
                                     {"ON_CPU", 0},
                                     {"ACROSS", int{is_across()}}});
    if (uses_ptx) defines_.emplace_back("WEFT_USE_PTX");
  }

  void scale(dispatch::Plan& plan, dispatch::ScratchAt summaries) const override {
    plan.steps.push_back(over_pieces(
        kernels::scale_pieces{.piece = piece(), .merged = summaries, .scale = scaling()}));
  }

 private:
  bool add_one_pass(dispatch::Plan& plan, dispatch::Memory summaries) const override {
    if (pieces_ > 1 || rows_ > sets_) return false;
    plan.steps.push_back(over_pieces(kernels::normalize_rows{
        .piece = piece(), .room = room(group_), .summaries = summaries, .scale = scaling()}));
    return true;
  }

  void summarize(dispatch::Plan& plan, dispatch::ScratchAt summaries) const override {
    const std::size_t count = rows_ / sets_ * pieces_;
    const dispatch::ScratchAt parts = add_parts(plan, count * sets_);
    plan.steps.push_back(over_pieces(kernels::summarize_pieces{
        .piece = piece(), .room = room(group_), .summaries = parts, .epsilon = epsilon()}));
    // Few sets with many summaries wait for memory, unless many items share them.
    const std::size_t group = uses_ptx_ && count > 1024 ? std::min<std::size_t>(largest_group_, 512)
                                                        : std::bit_floor(group_);
    plan.steps.push_back(merge(parts, count, summaries, group));
  }

  /// Along the rows or across them, such that x and y are whole, aligned vectors.
  std::size_t widest_vector(std::size_t dimension) const {
    std::size_t starts = shape_[dimension] | x_.layout.offset | y_.layout.offset;
    bool dense = x_strides_[dimension] == 1 && y_strides_[dimension] == 1;
    for (std::size_t i = 0; i <= rank_; ++i) {
      if (i != dimension) starts |= x_strides_[i] | y_strides_[i];
    }
    if (dimension == (operation_.by_channel ? 1 : 0)) {
      for (const std::size_t i : {weight_operand, bias_operand}) {
        if (i >= operation_.y_operand || !problem_.operands[i].is_given()) continue;
        starts |= problem_.operands[i].layout.offset;
        dense = dense && problem_.operands[i].layout.strides[0] == 1;
      }
    }
    const std::size_t pack = 16 / std::max(size_of(x_.type), size_of(y_.type));
    return dense ? std::size_t{1} << std::countr_zero(starts | pack) : 1;
  }

  /// More values keep more bytes in flight, and share the cost of a reduction. But each access
  /// takes registers for its address, and a short row should still have a few items.
  std::size_t default_item_values() const {
    if (!uses_ptx_) return 16;
    constexpr std::size_t long_row = 16'384;
    const bool has_packs = width_ >= 4;
    if (has_packs && !interleaved_ && shape_[0] > long_row && shape_[0] <= 2 * long_row) return 64;
    const std::size_t items = interleaved_ ? 1 : has_packs ? 4 : 8;
    return std::clamp<std::size_t>(std::bit_ceil(base::ceil_div(shape_[0] * bundle_, items)),
                                   std::max<std::size_t>(width_, 4), has_packs ? 32 : 16);
  }

  void choose_teams(dispatch::Planner& planner, std::size_t held) {
    const std::size_t room_items = planner.limits.local_memory_bytes / (4 * value_type().bytes);
    largest_group_ =
        std::bit_floor(std::min({planner.limits.max_group_items, room_items, std::size_t{1024}}));
    group_ = std::min(planner.tunable("group", 256, {64, 128, 256, 512}), largest_group_);

    const std::size_t vectors = shape_[0] * bundle_ / width_;
    const std::size_t wanted = base::ceil_div(vectors, held);
    if (interleaved_) {
      // Enough rows side by side for their accesses to coalesce.
      const std::size_t teams = std::min({std::bit_ceil(rows_), 32 / bundle_, group_});
      team_ = std::min(std::bit_ceil(wanted), group_ / teams);
    } else if (wanted > (uses_ptx_ ? 32 : group_) && wanted <= largest_group_) {
      // A group that fits the row has few idle items, and a larger one saves reading it twice.
      team_ = group_ = base::round_up(wanted, uses_ptx_ ? 32 : std::min<std::size_t>(group_, 64));
    } else {
      // A few items side by side make whole accesses of a short row.
      team_ = std::min(std::bit_ceil(std::max(wanted, std::min<std::size_t>(vectors, 4))), group_);
    }
  }

  std::size_t row_groups() const { return base::ceil_div(rows_, group_ / team_); }

  dispatch::Step over_pieces(dispatch::KernelCall kernel) const {
    return step_for(std::move(kernel), GridBlock{Grid{row_groups() * pieces_}, Block{group_}});
  }

  kernels::PieceParameters piece() const {
    return {.team_size = team_,
            .interleaved = interleaved_,
            .row_groups = row_groups(),
            .piece_length = piece_length_,
            .layout = layout()};
  }

  bool uses_ptx_;
  bool interleaved_ = false;
  std::size_t width_ = 1;
  std::size_t largest_group_ = 1;
  std::size_t group_ = 1;
  std::size_t team_ = 1;
  std::size_t piece_length_ = 1;
  std::size_t pieces_ = 1;
};

}  // namespace

std::unique_ptr<Steps> nvidia_steps(const Normalization& operation,
                                    const dispatch::Problem& problem, dispatch::Planner& planner) {
  return std::make_unique<GpuSteps>(operation, problem, planner, true);
}

std::unique_ptr<Steps> portable_steps(const Normalization& operation,
                                      const dispatch::Problem& problem,
                                      dispatch::Planner& planner) {
  return std::make_unique<GpuSteps>(operation, problem, planner, false);
}

}  // namespace weft::ops::rows
