// What softmax and the norms have in common: each summarises sets of numbers, and scales each
// number by its set's summary. Their kernels are those of <weft/ops/common/rows/kernels.cl>.
#pragma once

#include <optional>

#include "dispatch/operation.hpp"
#include "kernels/common.hpp"

namespace weft::ops::rows {

/// The operands that all of them start with. Softmax has x alone.
inline constexpr std::size_t x_operand = 0, weight_operand = 1, bias_operand = 2;
inline constexpr dispatch::ScalarAt epsilon_scalar{0};

struct Normalization {
  std::string_view name;
  std::string_view file;
  /// x, its vectors of parameters, then y, and maybe vectors of results.
  std::span<const std::string_view> operands;
  std::size_t y_operand;
  /// Whether a set is a channel, the second dimension, rather than a row along the last.
  bool by_channel = false;

  void validate(const dispatch::Problem& problem) const;

  /// The entries that a vector has: one for each channel, or for each column.
  std::size_t vector_length(const Shape& shape) const {
    return shape[by_channel ? 1 : shape.rank() - 1];
  }
};

/// The steps for one problem.
class Steps {
 public:
  Steps(const Normalization& operation, const dispatch::Problem& problem,
        dispatch::Planner& planner, bool on_cpu);

  /// All of an operation whose sets are rows.
  dispatch::Plan normalize() const;

  /// Adds scratch that has room for a Summary of each set.
  dispatch::ScratchAt add_summaries(dispatch::Plan& plan) const;
  /// These add the steps that fill that scratch, and that make y from it.
  void summarize(dispatch::Plan& plan, dispatch::ScratchAt summaries) const;
  void scale(dispatch::Plan& plan, dispatch::ScratchAt summaries) const;

  /// For a kernel of the operation's file.
  dispatch::Step step_for(dispatch::KernelCall kernel, const Geometry& geometry) const;

 private:
  void find_rows();
  bool has_whole_packs(std::size_t pack) const;
  void choose_teams(dispatch::Planner& planner, std::size_t vector_width, std::size_t held);
  std::size_t row_groups() const;
  dispatch::Step over_pieces(dispatch::KernelCall kernel) const;
  kernels::PieceParameters piece() const;
  kernels::AffineParameters affine(std::size_t operand) const;
  RawLocal room() const;
  dispatch::Value epsilon() const;

  const Normalization& operation_;
  const dispatch::Problem& problem_;
  const dispatch::Operand& x_;
  const dispatch::Operand& y_;
  Scalar value_type_;
  std::vector<Define> defines_;

  /// Component 0 is along a row, and the `rank_` components after it count the rows, the fastest
  /// first.
  dispatch::PerDimension shape_{}, x_strides_{}, y_strides_{};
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
template <dispatch::Plan (*plan)(const dispatch::Problem&, dispatch::Planner&, bool)>
struct Variants {
  static constexpr dispatch::Variant cpu{
      "cpu", dispatch::needs_cpu, [](const dispatch::Problem& problem, dispatch::Planner& planner) {
        return plan(problem, planner, true);
      }};
  static constexpr dispatch::Variant portable{
      "portable", dispatch::runs_anywhere,
      [](const dispatch::Problem& problem, dispatch::Planner& planner) {
        return plan(problem, planner, false);
      }};
  static constexpr std::array<const dispatch::Variant*, 2> all{&cpu, &portable};
};

template <const Normalization& operation>
dispatch::Plan plan_rows(const dispatch::Problem& problem, dispatch::Planner& planner,
                         bool on_cpu) {
  return Steps{operation, problem, planner, on_cpu}.normalize();
}

/// An operation whose sets are rows.
template <const Normalization& rule>
constexpr dispatch::Operation operation_of() {
  return {.name = rule.name,
          .operands = rule.operands,
          .inputs = rule.y_operand,
          .works_in_place = true,
          .only_writes_outputs = true,
          .variants = Variants<plan_rows<rule>>::all,
          .validate = [](const dispatch::Problem& problem) { rule.validate(problem); }};
}

/// Throws InvalidArgument unless it lies from 0 to f32's largest number.
double checked_epsilon(const Normalization& operation, double epsilon);

inline const View* view_or_null(const std::optional<View>& view) {
  return view ? &*view : nullptr;
}

}  // namespace weft::ops::rows
