// The host's side of cl_kernels/ops/attention/task.cl: how a problem is cut into tasks.
#pragma once

#include "kernels/attention.hpp"
#include "ops/attention/attention.hpp"

namespace weft::ops::attention {

/// What a kernel works on at a time.
struct Tile {
  std::size_t rows, keys;
  /// How many query heads have their rows in one tile: 1, or all that share a key head.
  std::size_t bundle;
};

/// A problem cut into tasks: each is a tile's rows against all of their keys, or a split of them.
class Tasks {
 public:
  /// Splits the keys ("key_splits", a tunable) if there are too few tiles for a device that
  /// runs `at_once` tasks at a time.
  Tasks(const dispatch::Problem& problem, const Tile& tile, std::size_t at_once,
        dispatch::Plan& plan, dispatch::Planner& planner);

  std::size_t count() const { return stacks_ * row_tiles_ * splits_; }

  kernels::JobParameters parameters() const;

  /// Adds the step that does the tasks, and then one that joins the splits if there are several.
  void add_steps(dispatch::Step step) const;

 private:
  std::size_t all_rows() const { return sizes_.batches * sizes_.heads * sizes_.queries; }

  const dispatch::Problem& problem_;
  dispatch::Plan& plan_;
  Sizes sizes_;
  std::size_t bundle_, stacks_, row_tiles_;
  std::size_t splits_ = 1, split_keys_ = 0;
  dispatch::Memory partials_ = nullptr;
};

/// Whether every row of every operand is whole, aligned pieces of `width` neighbouring elements,
/// which is a power of two.
bool has_aligned_rows(const dispatch::Problem& problem, std::size_t width);

/// The head dimension that a GPU's kernel is built for: rounded up to a multiple of 64.
std::size_t padded_head_dim(const Sizes& sizes);

}  // namespace weft::ops::attention
