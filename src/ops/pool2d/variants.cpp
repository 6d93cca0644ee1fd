// Both variants run the same two kernels, with vectors that suit a CPU or a GPU.
#include <algorithm>
#include <bit>

#include "base/checked.hpp"
#include "kernels/pool2d.hpp"
#include "ops/common/images/vectors.hpp"
#include "ops/pool2d/pool2d.hpp"

namespace weft::ops::pool2d {
namespace {

using images::Along;

kernels::PoolParameters parameters_of(const Pool& pool, const kernels::WeftImageWalk& walk) {
  return {.input = pool.input.memory,
          .input_offset = pool.input.offset(),
          .from = pool.input.record(),
          .output = pool.output.memory,
          .output_offset = pool.output.offset(),
          .to = pool.output.record(),
          .window = pool.window.record(),
          .counts_padding = pool.counts_padding,
          .walk = walk};
}

std::vector<Define> defines_of(const Pool& pool, const images::ImageVector& vector) {
  std::vector<Define> defines = vector.defines();
  defines.push_back(dispatch::type_define("TYPE", pool.input.operand.type));
  defines.emplace_back("IS_MAX", pool.is_max);
  return defines;
}

dispatch::Step small_windows_step(const Pool& pool, const images::ImageVector& vector,
                                  const geometry::DeviceLimits& limits) {
  const auto walk = image_walk(pool.output, vector.along, vector.count);
  return {.file = "ops/pool2d/small_windows.cl",
          .defines = defines_of(pool, vector),
          .kernel = kernels::pool_small_windows{parameters_of(pool, walk)},
          .geometry = images::image_groups(walk.vectors.value, limits)};
}

/// Global pooling sees an image whose rows follow on from each other as one long row.
Pool with_rows_joined(Pool pool) {
  const images::Images& input = pool.input;
  const std::size_t pixels = input.height() * input.width();
  if (pool.window.size != Size2d{input.height(), input.width()} ||
      pool.window.padding != Size2d{0} || pixels > images::max_image_extent)
    return pool;
  if (const auto joined = input.layout().reshaped({input.count(), input.channels(), 1, pixels})) {
    pool.input.operand.layout = *joined;
    pool.window.size = {1, pixels};
  }
  return pool;
}

/// Teams grow until the device is full and a warp reads whole sectors, while there are pieces.
std::size_t choose_team(std::size_t windows, std::size_t pieces, bool members_are_neighbours,
                        std::size_t group_items, dispatch::Planner& planner) {
  constexpr std::size_t items_to_fill_a_unit = 1024;
  const std::size_t to_fill =
      base::ceil_div(planner.limits.compute_units * items_to_fill_a_unit, windows);
  const std::size_t to_merge = members_are_neighbours ? std::min<std::size_t>(pieces / 6, 32) : 1;
  const std::size_t default_value = std::bit_floor(std::min(std::max(to_fill, to_merge), pieces));
  return std::min(group_items, planner.tunable("team", std::min(default_value, group_items),
                                               {1, 2, 4, 8, 16, 32, 64, 128, 256}));
}

dispatch::Step large_windows_step(const Pool& pool, images::ImageVector vector,
                                  dispatch::Planner& planner) {
  const bool along_channels = vector.along == Along::channels;
  if (!along_channels) vector.along = Along::columns;
  const auto walk = image_walk(pool.output, Along::channels, along_channels ? vector.count : 1);
  const std::size_t vectors = walk.vectors.value;
  const std::size_t row_pieces =
      base::ceil_div(pool.window.size.width, along_channels ? 1 : vector.count);

  const std::size_t item_bytes =
      vector.count * size_of(images::value_type(pool.input.operand.type));
  const std::size_t group_items =
      vector.is_for_cpu ? 1
                        : std::min(images::image_group_items(planner.limits),
                                   std::bit_floor(planner.limits.local_memory_bytes / item_bytes));
  const bool neighbours = !pool.input.is_channels_last();
  const std::size_t team = vector.is_for_cpu
                               ? 1
                               : choose_team(vectors, row_pieces * pool.window.size.height,
                                             neighbours, group_items, planner);
  const std::size_t teams = group_items / team;

  dispatch::Step step{
      .file = "ops/pool2d/large_windows.cl",
      .defines = defines_of(pool, vector),
      .kernel =
          kernels::pool_large_windows{.pool = parameters_of(pool, walk),
                                      .row_pieces = images::divisor(row_pieces),
                                      .team_bits = std::countr_zero(team),
                                      .spacing_bits = neighbours ? 0 : std::countr_zero(teams)},
      .geometry = GridBlock{Grid{base::ceil_div(vectors, teams)}, Block{group_items}}};
  step.defines.emplace_back("GROUP_SIZE", group_items);
  return step;
}

dispatch::Plan plan_pool(const Pool& pool, bool is_for_cpu, dispatch::Planner& planner) {
  const auto vector =
      images::ImageVector::choose(pool.input, pool.output, true, is_for_cpu, planner.device);
  // Up to this, a window is too little work to share, unless there is no neighbour to go with it.
  const std::size_t few_pixels = pool.output.height() * pool.output.width() == 1 ? 4 : 256;
  if (pool.window.size.height * pool.window.size.width <= few_pixels)
    return {{small_windows_step(pool, vector, planner.limits)}};
  return {{large_windows_step(with_rows_joined(pool), vector, planner)}};
}

}  // namespace

constinit const dispatch::Variant cpu_variant{
    "cpu", dispatch::needs_cpu, [](const dispatch::Problem& problem, dispatch::Planner& planner) {
      return plan_pool(Pool{problem}, true, planner);
    }};

constinit const dispatch::Variant portable_variant{
    "portable", dispatch::runs_anywhere,
    [](const dispatch::Problem& problem, dispatch::Planner& planner) {
      return plan_pool(Pool{problem}, false, planner);
    }};

}  // namespace weft::ops::pool2d
