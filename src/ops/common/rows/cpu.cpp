// Deals sets, or pieces of them, to the cores, as cpu.cl takes them.
#include <algorithm>
#include <bit>

#include "base/checked.hpp"
#include "ops/common/rows/normalization.hpp"

namespace weft::ops::rows {
namespace {

class CpuSteps final : public Steps {
 public:
  CpuSteps(const Normalization& operation, const dispatch::Problem& problem,
           dispatch::Planner& planner)
      : Steps{operation, problem},
        cores_{planner.limits.compute_units},
        local_numbers_{planner.limits.local_memory_bytes / size_of(number_type_)},
        piece_numbers_{std::min<std::size_t>(4096, std::bit_floor(local_numbers_ / 4))},
        share_numbers_{std::max(x_.layout.count() / (16 * cores_), 2 * piece_numbers_)},
        neighbours_{shape_[1]},
        is_transposed_{!is_side_by_side() && has_short_rows()} {
    // Writing past the caches pays if they could not hold the output anyway.
    const std::size_t bytes = x_.layout.count() * (size_of(x_.type) + size_of(y_.type));
    streams_ = planner.tunable("stream", bytes > planner.device.cache_bytes ? 1 : 0, {0, 1}) != 0;
    if (is_side_by_side() || is_transposed_) bundle_rows(width);
    defines_.insert(defines_.end(),
                    {{"WIDTH", width}, {"ON_CPU", 1}, {"ACROSS", int{is_across()}}});
  }

  void scale(dispatch::Plan& plan, dispatch::ScratchAt summaries) const override {
    constexpr std::size_t transform_values = 4;
    std::size_t length = std::min(shape_[0], piece_numbers_), share = share_of(length);
    std::size_t shares = base::ceil_div(rows_ * base::ceil_div(shape_[0], length), share);
    if (is_across()) {
      share = std::min(shape_[1], piece_numbers_ / width / transform_values);
      length = std::min(shape_[0], share_of(share * width));
      shares =
          rows_ / shape_[1] * base::ceil_div(shape_[0], length) * base::ceil_div(shape_[1], share);
    }
    const std::size_t ahead = is_across() ? lead(share * width) * x_strides_[0] : lead(1);
    plan.steps.push_back(over_shares(
        shares,
        kernels::scale_shares{.cpu = parameters(ahead),
                              .share = share,
                              .piece_length = length,
                              .merged = summaries,
                              .transforms = vectors(is_across() ? transform_values * share : 1),
                              .outbox = outbox(),
                              .scale = scaling()}));
  }

 private:
  static constexpr std::size_t width = 16;
  /// From this length on, a row by itself is worth a summary and streams well.
  static constexpr std::size_t long_row = 512;

  /// How each set is cut into pieces.
  struct Cut {
    std::size_t pieces, rows, length;
    /// That a piece takes in local memory, with room for a row to overrun.
    std::size_t vectors;

    kernels::CutParameters parameters() const {
      return {.pieces = pieces, .piece_rows = rows, .piece_length = length};
    }
  };

  /// Whether reducing within vectors would cost more than transposing them.
  bool has_short_rows() const {
    constexpr std::size_t longest = 48;
    return !operation_.by_channel && shape_[0] <= longest && neighbours_ >= 2 * width &&
           x_strides_[0] == 1 && y_strides_[0] == 1 && y_strides_[1] == shape_[0];
  }

  Cut cut(std::size_t most_length) const {
    const std::size_t set_rows = rows_ / sets_, length = std::min(shape_[0], most_length);
    const bool joins_rows = !is_across() && length == shape_[0] && length < long_row;
    const std::size_t rows = joins_rows ? std::min(piece_numbers_ / length, set_rows) : 1;
    return {base::ceil_div(set_rows, rows) * base::ceil_div(shape_[0], length), rows, length,
            base::ceil_div(rows * length * bundle_, width) + (is_transposed_ ? width : 1)};
  }

  bool add_one_pass(dispatch::Plan& plan, dispatch::Memory summaries) const override {
    const Cut pieces = cut(is_across() ? 2 * long_row : piece_numbers_);
    if (!is_transposed_ && !is_worth_holding(pieces)) return false;
    const std::size_t numbers = rows_ / sets_ * shape_[0] * bundle_;
    const std::size_t share = share_of(numbers), shares = base::ceil_div(sets_, share);
    dispatch::Memory parts = nullptr;
    if (pieces.pieces > 1) parts = add_parts(plan, shares * pieces.pieces);
    plan.steps.push_back(over_shares(
        shares, kernels::normalize_sets{.cpu = parameters(lead(numbers) * x_strides_[1]),
                                        .cut = pieces.parameters(),
                                        .share = share,
                                        .piece_vectors = pieces.vectors,
                                        .held = vectors(pieces.pieces * pieces.vectors),
                                        .parts = parts,
                                        .summaries = summaries,
                                        .outbox = outbox(),
                                        .scale = scaling()}));
    return true;
  }

  bool is_worth_holding(const Cut& pieces) const {
    const std::size_t numbers = pieces.pieces * pieces.vectors * width;
    if (numbers + 2 * piece_numbers_ > local_numbers_) return false;
    // Otherwise y would be written in scraps, far from memory's order.
    if (is_across()) return pieces.pieces == 1;
    if (pieces.rows > 1 && streams_) return false;
    return sets_ >= cores_ || numbers <= 8 * piece_numbers_;
  }

  void summarize(dispatch::Plan& plan, dispatch::ScratchAt summaries) const override {
    // Numbers that are spread out take a whole line each, whose rest their neighbours need next.
    const std::size_t spread = x_strides_[0] > 256                     ? 4 * width
                               : is_across() || x_strides_[0] >= width ? width
                                                                       : 1;
    const Cut pieces = cut(piece_numbers_ / spread);
    const std::size_t share = share_of(pieces.vectors * width);
    const std::size_t ahead = pieces.length < shape_[0] ? pieces.length * x_strides_[0]
                                                        : lead(4 * shape_[0]) * x_strides_[1];
    const dispatch::ScratchAt parts = add_parts(plan, pieces.pieces * sets_);
    plan.steps.push_back(over_shares(base::ceil_div(pieces.pieces * sets_, share),
                                     kernels::summarize_shares{.cpu = parameters(ahead),
                                                               .cut = pieces.parameters(),
                                                               .share = share,
                                                               .held = vectors(pieces.vectors),
                                                               .summaries = parts,
                                                               .epsilon = epsilon()}));
    plan.steps.push_back(merge(parts, pieces.pieces, summaries, 1));
  }

  /// How many things of so many numbers a work-item takes, and how many it fetches ahead.
  std::size_t share_of(std::size_t numbers) const {
    return base::ceil_div(share_numbers_, numbers);
  }
  static std::size_t lead(std::size_t numbers) { return base::ceil_div(1024, numbers); }

  RawLocal vectors(std::size_t count) const { return {Type::of(number_type_, width), count}; }

  kernels::OutboxParameters outbox() const {
    constexpr std::size_t line_bytes = 64;
    const std::size_t lines =
        base::ceil_div((piece_numbers_ + width) * size_of(y_.type), line_bytes) + 2;
    return {.outbox_lines = RawLocal{Type::of(Scalar::u32, 16), lines},
            .outbox_capacity = piece_numbers_,
            .streams = streams_};
  }

  kernels::CpuParameters parameters(std::size_t ahead) const {
    return {.layout = layout(), .neighbours = neighbours_, .ahead = ahead};
  }

  dispatch::Step over_shares(std::size_t shares, dispatch::KernelCall kernel) const {
    return step_for(std::move(kernel), GridBlock{Grid{shares}, Block{1}});
  }

  std::size_t cores_;
  /// What fits in local memory, what stays in the first cache, and what a work-item takes.
  std::size_t local_numbers_, piece_numbers_, share_numbers_;
  /// The rows along the first dimension that counts them.
  std::size_t neighbours_;
  bool is_transposed_;
  bool streams_ = false;
};

}  // namespace

std::unique_ptr<Steps> cpu_steps(const Normalization& operation, const dispatch::Problem& problem,
                                 dispatch::Planner& planner) {
  return std::make_unique<CpuSteps>(operation, problem, planner);
}

}  // namespace weft::ops::rows
