// The steps of softmax and the norms, with what a GPU's and a CPU's have in common.
#pragma once

#include <memory>

#include "dispatch/operation.hpp"
#include "kernels/common.hpp"

namespace weft::ops::rows {

struct Normalization;

/// For one problem.
class Steps {
 public:
  Steps(const Steps&) = delete;
  Steps& operator=(const Steps&) = delete;
  virtual ~Steps() = default;

  /// Adds scratch that has room for a Summary of each set.
  dispatch::ScratchAt add_summaries(dispatch::Plan& plan) const;
  /// Adds the steps that make y from x. Sets that are channels leave their summaries.
  void normalize(dispatch::Plan& plan, std::optional<dispatch::ScratchAt> summaries = {}) const;
  /// Adds the step that makes y from x and the summaries.
  virtual void scale(dispatch::Plan& plan, dispatch::ScratchAt summaries) const = 0;

  /// For a kernel of the operation's file.
  dispatch::Step step_for(dispatch::KernelCall kernel, const Geometry& geometry) const;
  /// The sets that share a Summary.
  std::size_t bundle() const { return bundle_; }

 protected:
  Steps(const Normalization& operation, const dispatch::Problem& problem);

  /// Adds the step that reads each set once, if they can be held whole, and says whether it did.
  virtual bool add_one_pass(dispatch::Plan& plan, dispatch::Memory summaries) const = 0;
  /// Adds the steps that fill `summaries`.
  virtual void summarize(dispatch::Plan& plan, dispatch::ScratchAt summaries) const = 0;

  /// Adds scratch for `count` summaries.
  dispatch::ScratchAt add_parts(dispatch::Plan& plan, std::size_t count) const;
  /// The step that merges `count` for each set, in groups of `group` items.
  dispatch::Step merge(dispatch::ScratchAt parts, std::size_t count, dispatch::ScratchAt merged,
                       std::size_t group) const;

  /// Whether the rows along the first dimension that counts them are neighbours in x and in y.
  bool is_side_by_side() const;
  /// Makes each `width` of those one row, and rounds their number up.
  void bundle_rows(std::size_t width);
  bool is_across() const { return bundle_ > 1; }
  /// What has a number for each row of a bundle.
  Type value_type() const { return Type::of(number_type_, static_cast<std::uint8_t>(bundle_)); }

  kernels::LayoutParameters layout() const;
  kernels::ScaleParameters scaling() const;
  dispatch::Value epsilon() const;
  /// For the reductions of a group of so many items.
  RawLocal room(std::size_t group) const { return {value_type(), 2 * group}; }

  const Normalization& operation_;
  const dispatch::Problem& problem_;
  const dispatch::Operand& x_;
  const dispatch::Operand& y_;
  /// What they are computed in.
  Scalar number_type_;
  std::vector<Define> defines_;

  /// Component 0 is along a row, and the `rank_` components after it count the rows, the fastest
  /// first. A bundle counts as one row and one set.
  dispatch::PerDimension shape_{}, x_strides_{}, y_strides_{};
  std::size_t rank_ = 0;
  std::size_t rows_ = 1;
  std::size_t sets_ = 1;
  std::size_t bundle_ = 1;

 private:
  void find_rows();
  kernels::AffineParameters affine(std::size_t operand) const;
};

using MakeSteps = std::unique_ptr<Steps>(const Normalization&, const dispatch::Problem&,
                                         dispatch::Planner&);

MakeSteps nvidia_steps, cpu_steps, portable_steps;

}  // namespace weft::ops::rows
