// What softmax and the norms have in common: each summarises sets of numbers, and scales each
// number by its set's summary. Their kernels are those of <weft/common/rows/kernels.cl>.
#pragma once

#include <optional>

#include "dispatch/operation.hpp"

namespace weft::dispatch::rows {

/// The operands that all of them start with. Softmax has x alone.
inline constexpr std::size_t x_operand = 0, weight_operand = 1, bias_operand = 2;
inline constexpr ScalarAt epsilon_scalar{0};

struct Normalization {
  std::string_view name;
  std::string_view file;
  /// x, its vectors of parameters, then y, and maybe vectors of results.
  std::span<const std::string_view> operands;
  std::size_t y_operand;
  /// Whether a set is a channel, the second dimension, rather than a row along the last.
  bool by_channel = false;

  void validate(const Problem& problem) const;
  Cost cost(const Problem& problem) const;

  /// The entries that a vector has: one for each channel, or for each column.
  std::size_t vector_length(const Shape& shape) const {
    return shape[by_channel ? 1 : shape.rank() - 1];
  }
};

/// The steps for one problem.
class Steps {
 public:
  Steps(const Normalization& operation, const Problem& problem, Planner& planner, bool on_cpu);

  /// All of an operation whose sets are rows.
  Plan normalize() const;

  /// Adds scratch that has room for a Summary of each set.
  ScratchAt add_summaries(Plan& plan) const;
  /// These add the steps that fill that scratch, and that make y from it.
  void summarize(Plan& plan, ScratchAt summaries) const;
  void scale(Plan& plan, ScratchAt summaries) const;

  /// A step for another kernel of the operation's file, with no geometry or arguments yet.
  Step step_for(const char* kernel) const;

 private:
  void find_rows();
  bool has_whole_packs(std::size_t pack) const;
  void choose_teams(Planner& planner, std::size_t lanes, std::size_t held);
  Step over_pieces(const char* kernel) const;
  void pass_scaling(Step& step) const;
  Argument room() const;
  Binding epsilon() const;

  const Normalization& operation_;
  const Problem& problem_;
  const Operand& x_;
  const Operand& y_;
  Scalar value_type_;
  std::vector<Define> defines_;

  /// Lane 0 is along a row, and the `rank_` lanes after it count the rows, the fastest first.
  PerDimension shape_{}, x_strides_{}, y_strides_{};
  std::size_t rank_ = 0;
  std::size_t rows_ = 1;
  std::size_t sets_ = 1;

  bool interleaved_ = false;
  std::size_t group_ = 1;
  std::size_t team_ = 1;
  std::size_t piece_length_ = 1;
  std::size_t pieces_ = 1;
};

/// The two variants, for a function `plan(problem, planner, on_cpu)`.
template <Plan (*plan)(const Problem&, Planner&, bool)>
struct Variants {
  static constexpr Variant cpu{"cpu", needs_cpu, [](const Problem& problem, Planner& planner) {
                                 return plan(problem, planner, true);
                               }};
  static constexpr Variant portable{
      "portable", runs_anywhere,
      [](const Problem& problem, Planner& planner) { return plan(problem, planner, false); }};
  static constexpr std::array<const Variant*, 2> all{&cpu, &portable};
};

template <const Normalization& operation>
Plan plan_rows(const Problem& problem, Planner& planner, bool on_cpu) {
  return Steps{operation, problem, planner, on_cpu}.normalize();
}

/// Throws InvalidArgument unless it lies from 0 to f32's largest number.
double checked_epsilon(const Normalization& operation, double epsilon);

inline const View* view_or_null(const std::optional<View>& view) {
  return view ? &*view : nullptr;
}

}  // namespace weft::dispatch::rows
