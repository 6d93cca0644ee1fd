#include "ops/attention/tasks.hpp"

#include <algorithm>

#include "base/checked.hpp"

namespace weft::ops::attention {
namespace {

/// A shorter split would spend more on its start and its partial results than it saves.
constexpr std::size_t min_split_keys = 256;
constexpr std::size_t max_splits = 256;
/// The keys and values that tasks which run together may read: what a GPU's last cache holds.
constexpr std::size_t section_bytes = std::size_t{16} << 20;

/// The number of splits with which the last round of tasks ends first.
std::size_t best_splits(std::size_t tiles, std::size_t keys, std::size_t at_once) {
  const auto time = [&](std::size_t splits) {
    return base::ceil_div(tiles * splits, at_once) * (keys / splits + min_split_keys);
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
std::size_t accurate_splits(const Sizes& sizes) {
  constexpr std::size_t split_keys = 2048;
  if (sizes.keys <= dispatch::max_serial_terms) return 1;
  return sizes.keys / std::max(split_keys, 16 * sizes.queries * sizes.gqa_group());
}

/// A stride that leads nowhere is 0, and so suits any alignment.
std::size_t stride_of(const Layout& layout, Axis axis) {
  return layout.shape[axis] > 1 ? layout.strides[axis] : 0;
}

}  // namespace

Tasks::Tasks(const dispatch::Problem& problem, const Tile& tile, std::size_t at_once,
             dispatch::Plan& plan, dispatch::Planner& planner)
    : problem_{problem},
      plan_{plan},
      sizes_{problem},
      bundle_{tile.bundle},
      stacks_{sizes_.batches * sizes_.heads / bundle_},
      row_tiles_{base::ceil_div(sizes_.queries * bundle_, tile.rows)} {
  const std::size_t keys = std::max<std::size_t>(sizes_.keys, 1);
  const std::size_t wanted = planner.tunable("key_splits", best_splits(count(), keys, at_once),
                                             {1, 2, 4, 8, 16, 32, 64, 128, 256});
  split_keys_ =
      base::round_up(base::ceil_div(keys, std::max(wanted, accurate_splits(sizes_))), tile.keys);
  splits_ = base::ceil_div(keys, split_keys_);
  if (splits_ > 1)
    partials_ = plan.add_scratch(all_rows() * splits_ * (sizes_.head_dim + 2) * sizeof(float));
}

kernels::JobParameters Tasks::parameters() const {
  const auto tensor = [&](Role role) -> kernels::TensorParameters {
    const Layout& layout = problem_.operands[role].layout;
    return {.data = dispatch::OperandAt{role},
            .offset = offset_of(problem_, role),
            .strides = {.batch = stride_of(layout, batch_axis),
                        .head = stride_of(layout, head_axis),
                        .row = stride_of(layout, row_axis),
                        .column = layout.strides[head_dim_axis]}};
  };
  const std::size_t head_bytes = 2 * split_keys_ * splits_ * sizes_.head_dim * size_of(sizes_.type);
  const std::size_t section_stacks =
      std::min(stacks_, base::ceil_div(section_bytes, head_bytes) * (sizes_.gqa_group() / bundle_));
  return {.q = tensor(query),
          .k = tensor(key),
          .v = tensor(value),
          .out = tensor(output),
          .partials = partials_,
          .sizes = {.causal_offset = sizes_.causal_offset(),
                    .heads = sizes_.heads,
                    .gqa_group = sizes_.gqa_group(),
                    .queries = sizes_.queries,
                    .keys = sizes_.keys,
                    .head_dim = sizes_.head_dim,
                    .bundle = bundle_,
                    .stacks = stacks_,
                    .section_stacks = section_stacks,
                    .row_tiles = row_tiles_,
                    .splits = splits_,
                    .split_keys = split_keys_,
                    .tasks = count()},
          .scale = binary_scale};
}

void Tasks::add_steps(dispatch::Step step) const {
  const Define type = dispatch::type_define("TYPE", sizes_.type);
  step.defines.push_back(type);
  plan_.steps.push_back(std::move(step));
  if (splits_ == 1) return;
  plan_.steps.push_back({.file = "ops/attention/join.cl",
                         .defines = {type},
                         .kernel = kernels::attention_join{parameters()},
                         .geometry = AtLeast{all_rows() * sizes_.head_dim}});
}

bool has_aligned_rows(const dispatch::Problem& problem, std::size_t width) {
  return std::ranges::all_of(std::array{query, key, value, output}, [&](Role role) {
    const Layout& layout = problem.operands[role].layout;
    const std::size_t starts = layout.offset | stride_of(layout, batch_axis) |
                               stride_of(layout, head_axis) | stride_of(layout, row_axis);
    return layout.strides[head_dim_axis] == 1 &&
           (starts | layout.shape[head_dim_axis]) % width == 0;
  });
}

std::size_t padded_head_dim(const Sizes& sizes) {
  return base::round_up(sizes.head_dim, 64);
}

}  // namespace weft::ops::attention
