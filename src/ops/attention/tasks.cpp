#include "ops/attention/tasks.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/checked.hpp"

namespace weft::ops::attention {
namespace {

/// A shorter split would spend more on its start and its partial results than it saves.
constexpr std::size_t min_split_keys = 256;
/// On a CPU, the launch that joins the splits takes as long as a task does for so many keys.
constexpr std::size_t cpu_join_keys = 512;
constexpr std::size_t max_splits = 256;
/// The keys and values that tasks which run together may read: what a GPU's last cache holds.
constexpr std::size_t section_bytes = std::size_t{16} << 20;
/// Only the device knows the lengths, so it uses fewer splits where they would be shorter than
/// this. Their join is launched anyway.
constexpr std::size_t min_bounded_split_keys = 128;

/// The number of splits with which the last task ends first. Tasks of one length run in rounds.
/// Those of unknown lengths even out, except that the longest may start last.
std::size_t best_splits(std::size_t tiles, std::size_t keys, std::size_t at_once, bool are_uneven,
                        std::size_t join_keys, std::size_t record_keys) {
  const auto time = [&](std::size_t splits) {
    const std::size_t longest = keys / splits + min_split_keys;
    return (are_uneven ? tiles * splits * longest / at_once + longest
                       : base::ceil_div(tiles * splits, at_once) * longest) +
           (splits > 1 ? join_keys + tiles * splits * record_keys / at_once : 0);
  };
  // This also bounds the partial results, whatever the problem.
  const std::size_t most = std::min({keys / min_split_keys, 4 * at_once / tiles, max_splits});
  std::size_t best = 1;
  for (std::size_t splits = 2; splits <= most; ++splits) {
    if (time(splits) < time(best)) best = splits;
  }
  return best;
}

/// Very many keys are cut into short splits for accuracy, as far as the splits' records stay small
/// beside the keys and values.
std::size_t accurate_splits(const Sizes& sizes, std::size_t keys) {
  constexpr std::size_t split_keys = 2048;
  if (keys <= dispatch::max_serial_terms) return 1;
  return keys / std::max(split_keys, 16 * sizes.queries * sizes.gqa_group());
}

/// The most keys that the rows of one tile see between them.
std::size_t keys_in_reach(const Sizes& sizes, const Tile& tile) {
  const std::size_t queries = std::min(tile.rows / tile.bundle + 1, sizes.queries);
  return std::min(keys_of_a_query(sizes) + queries - 1, sizes.keys);
}

}  // namespace

Tasks::Tasks(const dispatch::Problem& problem, const Tile& tile, std::size_t at_once,
             dispatch::Plan& plan, dispatch::Planner& planner)
    : problem_{problem},
      plan_{plan},
      sizes_{problem},
      tile_{tile},
      stacks_{sizes_.batches * sizes_.heads / tile.bundle},
      row_tiles_{base::ceil_div(sizes_.queries * tile.bundle, tile.rows)} {
  split_keys(at_once, planner);
  if (splits_ > 1)
    partials_ = plan.add_scratch(all_rows() * splits_ * (sizes_.head_dim + 2) * sizeof(float));
  if (!problem.operands[mask].is_given()) return;

  const auto along = [&](Axis axis, std::size_t tiles) {
    return stride_of(problem.operands[mask].layout, axis) == 0 ? 1 : tiles;
  };
  summary_.layout =
      Layout::packed({along(batch_axis, sizes_.batches),
                      along(head_axis, sizes_.heads / tile.bundle), along(row_axis, row_tiles_),
                      base::ceil_div(std::max<std::size_t>(sizes_.keys, 1), tile.keys)});
  summary_.memory = plan.add_scratch(summary_.layout.count());
  if (planner.device.type != DeviceType::cpu) {
    summary_items_ =
        std::min({tile.keys, planner.limits.max_group_items, planner.limits.max_group_extent[0]});
  }
}

void Tasks::split_keys(std::size_t at_once, dispatch::Planner& planner) {
  const std::size_t keys = std::max<std::size_t>(keys_in_reach(sizes_, tile_), 1);
  const bool are_uneven = stride_of(problem_.operands[key_lengths].layout, column_axis) != 0;
  const std::size_t join_keys = planner.device.type == DeviceType::cpu ? cpu_join_keys : 0;
  const std::size_t record_keys =
      tile_.keys_per_record * std::min(tile_.rows, sizes_.queries * tile_.bundle);
  const std::size_t wanted = planner.tunable(
      "key_splits", best_splits(count(), keys, at_once, are_uneven, join_keys, record_keys),
      {1, 2, 4, 8, 16, 32, 64, 128, 256});
  split_keys_ = base::round_up(
      base::ceil_div(keys, std::max(wanted, accurate_splits(sizes_, keys))), tile_.keys);
  splits_ = base::ceil_div(keys, split_keys_);
  if (sizes_.has_bounds()) split_keys_ = std::min(split_keys_, min_bounded_split_keys);
}

kernels::JobParameters Tasks::parameters() const {
  const std::size_t head_bytes =
      2 * std::max<std::size_t>(sizes_.keys, 1) * sizes_.head_dim * size_of(sizes_.key_type);
  kernels::JobParameters job = job_parameters(problem_, summary_);
  job.partials = partials_;
  job.sizes.bundle = tile_.bundle;
  job.sizes.stacks = stacks_;
  job.sizes.section_stacks = std::min(
      stacks_, base::ceil_div(section_bytes, head_bytes) * (sizes_.gqa_group() / tile_.bundle));
  job.sizes.row_tiles = row_tiles_;
  job.sizes.tile_rows = tile_.rows;
  job.sizes.tile_keys = tile_.keys;
  job.sizes.splits = splits_;
  job.sizes.split_keys = split_keys_;
  job.sizes.tasks = count();
  return job;
}

dispatch::Step Tasks::summary_step() const {
  const Shape& tiles = summary_.layout.shape;
  return {.file = "ops/attention/mask_summary.cl",
          .defines = job_defines(problem_),
          .kernel = kernels::attention_summarise_mask{.job = parameters(),
                                                      .summary = {.stacks = tiles[head_axis],
                                                                  .row_tiles = tiles[row_axis],
                                                                  .key_tiles = tiles[column_axis]}},
          .geometry = GridBlock{Grid{summary_.layout.count()}, Block{summary_items_}}};
}

void Tasks::add_steps(dispatch::Step step) const {
  if (summary_.layout.count() > 0) plan_.steps.push_back(summary_step());
  const std::vector<Define> defines = job_defines(problem_);
  step.defines.insert(step.defines.end(), defines.begin(), defines.end());
  plan_.steps.push_back(std::move(step));
  if (splits_ == 1) return;
  plan_.steps.push_back({.file = "ops/attention/join.cl",
                         .defines = defines,
                         .kernel = kernels::attention_join{parameters()},
                         .geometry = AtLeast{all_rows() * sizes_.head_dim}});
}

}  // namespace weft::ops::attention
