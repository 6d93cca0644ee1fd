// Both variants run the same two kernels, with vectors that suit a CPU or a GPU.
#include <algorithm>
#include <bit>

#include "base/checked.hpp"
#include "ops/common/images/lanes.hpp"
#include "ops/pool2d/pool2d.hpp"

namespace weft::ops::pool2d {
namespace {

using images::Along;

/// The arguments and defines that both kernels have.
dispatch::Step pool_step(const Pool& pool, const images::ImageLanes& lanes,
                         const images::ImageWalk& walk) {
  dispatch::Step step{.defines = lanes.defines(),
                      .arguments = {pool.input.memory, pool.input.argument(), pool.output.memory,
                                    pool.output.argument(), pool.window.argument(),
                                    pool.counts_padding ? 1 : 0, walk.vectors, walk.digits}};
  step.defines.push_back(dispatch::type_define("TYPE", pool.input.operand.type));
  step.defines.emplace_back("IS_MAX", pool.is_max);
  return step;
}

dispatch::Step small_windows_step(const Pool& pool, const images::ImageLanes& lanes,
                                  const geometry::DeviceLimits& limits) {
  const images::ImageWalk walk{pool.output, lanes.along, lanes.count};
  dispatch::Step step = pool_step(pool, lanes, walk);
  step.file = "ops/pool2d/small_windows.cl";
  step.kernel = "pool_small_windows";
  step.geometry = images::image_groups(walk.vectors, limits);
  return step;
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

dispatch::Step large_windows_step(const Pool& pool, images::ImageLanes lanes,
                                  dispatch::Planner& planner) {
  const bool along_channels = lanes.along == Along::channels;
  if (!along_channels) lanes.along = Along::columns;
  const images::ImageWalk walk{pool.output, Along::channels, along_channels ? lanes.count : 1};
  const std::size_t row_pieces =
      base::ceil_div(pool.window.size.width, along_channels ? 1 : lanes.count);

  const std::size_t item_bytes = lanes.count * size_of(images::value_type(pool.input.operand.type));
  const std::size_t group_items =
      lanes.is_for_cpu ? 1
                       : std::min(images::image_group_items(planner.limits),
                                  std::bit_floor(planner.limits.local_memory_bytes / item_bytes));
  const bool neighbours = !pool.input.is_channels_last();
  const std::size_t team = lanes.is_for_cpu
                               ? 1
                               : choose_team(walk.vectors, row_pieces * pool.window.size.height,
                                             neighbours, group_items, planner);
  const std::size_t teams = group_items / team;

  dispatch::Step step = pool_step(pool, lanes, walk);
  step.file = "ops/pool2d/large_windows.cl";
  step.kernel = "pool_large_windows";
  step.defines.emplace_back("GROUP_SIZE", group_items);
  step.geometry = GridBlock{Grid{base::ceil_div(walk.vectors, teams)}, Block{group_items}};
  step.arguments.insert(step.arguments.end(),
                        {images::divisors({row_pieces}), std::countr_zero(team),
                         neighbours ? 0 : std::countr_zero(teams)});
  return step;
}

dispatch::Plan plan_pool(const Pool& pool, bool is_for_cpu, dispatch::Planner& planner) {
  const auto lanes =
      images::ImageLanes::choose(pool.input, pool.output, true, is_for_cpu, planner.device);
  // Up to this, a window is too little work to share, unless there is no neighbour to go with it.
  const std::size_t few_pixels = pool.output.height() * pool.output.width() == 1 ? 4 : 256;
  if (pool.window.size.height * pool.window.size.width <= few_pixels)
    return {{small_windows_step(pool, lanes, planner.limits)}};
  return {{large_windows_step(with_rows_joined(pool), lanes, planner)}};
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
