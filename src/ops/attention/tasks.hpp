// The host's side of cl_kernels/ops/attention/task.cl: how a problem is cut into tasks.
#pragma once

#include "ops/attention/job.hpp"

namespace weft::ops::attention {

/// What a kernel works on at a time.
struct Tile {
  std::size_t rows, keys;
  /// How many query heads have their rows in one tile: 1, or all that share a key head.
  std::size_t bundle;
  /// A split's record of one row takes as long to write and to join as so many keys do.
  std::size_t keys_per_record = 0;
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

  /// Adds the step that does the tasks. Before it comes one that summarises the mask, if there is
  /// one, and after it one that joins the splits, if there are several.
  void add_steps(dispatch::Step step) const;

 private:
  std::size_t all_rows() const { return sizes_.batches * sizes_.heads * sizes_.queries; }
  void split_keys(std::size_t at_once, dispatch::Planner& planner);
  dispatch::Step summary_step() const;

  const dispatch::Problem& problem_;
  dispatch::Plan& plan_;
  Sizes sizes_;
  Tile tile_;
  std::size_t stacks_, row_tiles_;
  std::size_t splits_ = 1, split_keys_ = 0;
  dispatch::Memory partials_ = nullptr;
  MaskSummary summary_;
  std::size_t summary_items_ = 1;
};

}  // namespace weft::ops::attention
