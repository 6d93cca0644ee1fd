#include "ops/attention/tasks.hpp"

#include <algorithm>

#include "base/checked.hpp"

namespace weft::ops::attention {
namespace {

/// A shorter part would spend more on its start and its partial results than it saves.
constexpr std::size_t min_part_keys = 256;
constexpr std::size_t max_parts = 256;
/// The keys and values that tasks which run together may read: what a GPU's last cache holds.
constexpr std::size_t section_bytes = std::size_t{16} << 20;

/// The number of parts with which the last round of tasks ends first.
std::size_t best_parts(std::size_t tiles, std::size_t keys, std::size_t at_once) {
  const auto time = [&](std::size_t parts) {
    return base::ceil_div(tiles * parts, at_once) * (keys / parts + min_part_keys);
  };
  // This also bounds the partial results, whatever the problem.
  const std::size_t most = std::min({keys / min_part_keys, 4 * at_once / tiles, max_parts});
  std::size_t best = 1;
  for (std::size_t parts = 2; parts <= most; ++parts) {
    if (time(parts) < time(best)) best = parts;
  }
  return best;
}

/// Very many keys are cut into short parts for accuracy, as far as the parts' records stay small
/// beside the keys and values.
std::size_t accurate_parts(const Sizes& sizes) {
  constexpr std::size_t part_keys = 2048;
  if (sizes.keys <= dispatch::max_serial_terms) return 1;
  return sizes.keys / std::max(part_keys, 16 * sizes.queries * sizes.sharers());
}

/// The strides and the offset. A stride that leads nowhere is 0, and so suits any alignment.
dispatch::PerDimension lanes_of(const Layout& layout) {
  const auto stride = [&](Axis axis) { return layout.shape[axis] > 1 ? layout.strides[axis] : 0; };
  return {stride(batch_axis), stride(head_axis), stride(row_axis), layout.strides[depth_axis],
          layout.offset};
}

}  // namespace

Tasks::Tasks(const dispatch::Problem& problem, const Tile& tile, std::size_t at_once,
             dispatch::Planner& planner)
    : problem_{problem},
      sizes_{problem},
      bundle_{tile.bundle},
      stacks_{sizes_.batches * sizes_.heads / bundle_},
      row_tiles_{base::ceil_div(sizes_.queries * bundle_, tile.rows)} {
  const std::size_t keys = std::max<std::size_t>(sizes_.keys, 1);
  const std::size_t wanted = planner.tunable("key_parts", best_parts(count(), keys, at_once),
                                             {1, 2, 4, 8, 16, 32, 64, 128, 256});
  part_keys_ =
      base::round_up(base::ceil_div(keys, std::max(wanted, accurate_parts(sizes_))), tile.keys);
  parts_ = base::ceil_div(keys, part_keys_);
}

void Tasks::add_steps(dispatch::Plan& plan, dispatch::Step step) const {
  std::vector<dispatch::Binding> job;
  for (const Role role : {query, key, value, output})
    job.insert(job.end(), {dispatch::OperandAt{role}, lanes_of(problem_.operands[role].layout)});

  const std::size_t all_rows = sizes_.batches * sizes_.heads * sizes_.queries;
  if (parts_ == 1) {
    job.emplace_back(Argument{nullptr});
  } else {
    job.emplace_back(plan.add_scratch(all_rows * parts_ * (sizes_.depth + 2) * sizeof(float)));
  }
  const std::size_t head_bytes = 2 * part_keys_ * parts_ * sizes_.depth * size_of(sizes_.type);
  const std::size_t section_stacks =
      std::min(stacks_, base::ceil_div(section_bytes, head_bytes) * (sizes_.sharers() / bundle_));
  job.insert(job.end(),
             {dispatch::PerDimension{sizes_.heads, sizes_.sharers(), sizes_.queries, sizes_.keys,
                                     sizes_.depth, static_cast<std::uint64_t>(sizes_.lead())},
              dispatch::PerDimension{bundle_, stacks_, section_stacks, row_tiles_, parts_,
                                     part_keys_, count()},
              binary_scale});

  const Define type = dispatch::type_define("TYPE", sizes_.type);
  step.defines.push_back(type);
  step.arguments.insert(step.arguments.begin(), job.begin(), job.end());
  plan.steps.push_back(std::move(step));
  if (parts_ == 1) return;
  plan.steps.push_back({.file = "ops/attention/join.cl",
                        .defines = {type},
                        .kernel = "attention_join",
                        .geometry = AtLeast{all_rows * sizes_.depth},
                        .arguments = std::move(job)});
}

bool has_aligned_rows(const dispatch::Problem& problem, std::size_t width) {
  return std::ranges::all_of(std::array{query, key, value, output}, [&](Role role) {
    const dispatch::PerDimension lanes = lanes_of(problem.operands[role].layout);
    const std::size_t depth = problem.operands[role].layout.shape[depth_axis];
    return lanes[depth_axis] == 1 &&
           (lanes[batch_axis] | lanes[head_axis] | lanes[row_axis] | lanes[4] | depth) % width == 0;
  });
}

std::size_t padded_depth(const Sizes& sizes) {
  return base::round_up(sizes.depth, 64);
}

}  // namespace weft::ops::attention
