#include <algorithm>
#include <cmath>

#include "base/checked.hpp"
#include "ops/common/images/vectors.hpp"
#include "ops/conv2d/parts.hpp"

namespace weft::ops::conv2d {
namespace {

bool has_input_quads(const Convolution& conv) {
  return conv.input.has_channel_packs(4) && conv.channels() % 4 == 0;
}

/// The defines of portable.cl. Every size is a power of two.
struct PortableTiling {
  TileSpeed tile;
  std::size_t depth, item_pixels, item_filters;

  constexpr std::size_t group_items() const {
    return tile.pixels / item_pixels * (tile.filters / item_filters);
  }
  /// Whether every work-item has a quad of the patches to gather.
  constexpr bool is_valid() const { return group_items() <= tile.pixels * depth / 4; }

  /// A work-item holds its sums, one k's operands, and its share of the next k-tile with an origin
  /// of four registers for each quad of the patches. Numbers that it gathers alone take addresses.
  std::size_t registers(const Convolution& conv) const {
    const std::size_t sums = item_pixels * item_filters * (conv.has_long_sums() ? 2 : 1);
    const std::size_t patches = tile.pixels * depth / group_items();
    const std::size_t weights = tile.filters * depth / group_items();
    const std::size_t addresses = has_input_quads(conv) ? patches : 3 * patches;
    return (sums + item_pixels + item_filters + patches + weights) * registers_of(conv.type()) +
           addresses + bookkeeping_registers;
  }

  bool fits(Scalar type, const geometry::DeviceLimits& limits) const {
    const std::size_t k_tile_values = depth * (tile.pixels + 4 + tile.filters);
    return 2 * k_tile_values * size_of(images::value_type(type)) <= limits.local_memory_bytes &&
           group_items() <= std::min(limits.max_group_items, limits.max_group_extent[0]);
  }
};

// clang-format off
// The speeds are an H100's, but for the last two, which only need to keep their rank.
constexpr std::array portable_tilings{
    PortableTiling{{64, 128, 1.00}, 16, 8, 8},
    PortableTiling{{128, 64, 0.95}, 16, 8, 8},
    PortableTiling{{128, 64, 0.88}, 8, 8, 8},  // For 16 KiB of local memory.
    PortableTiling{{64, 64, 0.80}, 16, 4, 4},
    PortableTiling{{128, 32, 0.72}, 8, 8, 4},
    PortableTiling{{128, 16, 0.45}, 8, 4, 4},
    PortableTiling{{128, 128, 0.87}, 16, 8, 4},  // For 128 registers.
    PortableTiling{{32, 32, 0.30}, 8, 8, 4},  // For groups of 32.
};
// clang-format on
static_assert(std::ranges::all_of(portable_tilings, &PortableTiling::is_valid));

/// With fewer filters in a group, even the narrowest tile is mostly waste.
constexpr std::size_t least_portable_filters = 4;

/// What things cost on an H100, in the multiply-adds that a compute unit could do meanwhile: the
/// least that a step along k takes, and for split-K the launch and each partial sum.
constexpr double least_step_cost = 1e4, launch_cost = 5e5, partial_sum_cost = 60;
/// To start and to end a tile, in steps along k.
constexpr double steps_to_start = 32;

constexpr std::initializer_list<std::int64_t> k_split_counts{1, 2,  3,  4,  5,  6,
                                                             8, 12, 16, 24, 32, 64};

/// The time of the compute unit with the most work.
double split_time(const TileSpeed& tile, std::size_t splits, const Convolution& conv,
                  std::size_t units) {
  const auto real = [](std::size_t count) { return static_cast<double>(count); };
  const std::size_t turns =
      base::ceil_div(TileGrid{conv, tile.pixels, tile.filters}.count * splits, units);
  const double step = real(turns * tile.pixels * tile.filters) / tile.speed;
  const double time =
      std::hypot(step, least_step_cost) * (real(conv.depth()) / real(splits) + steps_to_start);
  if (splits == 1) return time;
  return time + launch_cost +
         partial_sum_cost * real(splits) * real(conv.output.layout().count()) / real(units);
}

/// The partial sums are stored as the output is, so short floats are not split.
bool can_split(const Convolution& conv) {
  constexpr std::size_t most_outputs = std::size_t{1} << 23;
  return images::value_type(conv.type()) == conv.type() &&
         conv.output.layout().count() <= most_outputs;
}

std::size_t best_k_splits(const TileSpeed& tile, const Convolution& conv, std::size_t units) {
  if (!can_split(conv)) return 1;
  return static_cast<std::size_t>(
      *std::ranges::min_element(k_split_counts, {}, [&](std::int64_t splits) {
        return split_time(tile, static_cast<std::size_t>(splits), conv, units);
      }));
}

/// The product alone, whose splits each write bare sums to scratch memory.
Convolution with_partial_sums(dispatch::Plan& plan, Convolution conv, std::size_t splits) {
  const Shape& shape = conv.output.layout().shape;
  const Layout layout =
      conv.output.is_channels_last() ? images::channels_last_layout(shape) : Layout::packed(shape);
  conv.output = {plan.add_scratch(splits * layout.count() * size_of(conv.type())),
                 {conv.type(), layout}};
  conv.bias = conv.residual.operand = {};
  conv.activation = Activation::none;
  conv.epilogue.reset();
  return conv;
}

dispatch::Step combining_step(const Convolution& conv, const images::Images& partial,
                              std::size_t splits, const dispatch::Planner& planner) {
  const auto vector = images::ImageVector::choose(
      partial, conv.output, conv.suits_channel_vectors(), false, planner.device);
  const auto walk = image_walk(conv.output, vector.along, vector.count);
  dispatch::Step step = conv.step("combine.cl", vector.count);
  std::ranges::move(vector.defines(), std::back_inserter(step.defines));
  step.geometry = images::image_groups(walk.vectors.value, planner.limits);
  step.kernel = kernels::conv_combine{.convolution = conv.parameters(),
                                      .partial_sums = partial.memory,
                                      .partial = partial.record(),
                                      .split_stride = partial.layout().count(),
                                      .splits = splits,
                                      .walk = walk};
  return step;
}

dispatch::Plan plan_tiles(const Convolution& given, const PortableTiling& tiling,
                          dispatch::Planner& planner) {
  const std::size_t k_tiles = base::ceil_div(given.depth(), tiling.depth);
  const std::size_t best = best_k_splits(tiling.tile, given, planner.limits.compute_units);
  const std::size_t wanted =
      can_split(given) ? planner.tunable("k_splits", best, k_split_counts) : 1;
  const std::size_t room =
      planner.device.max_allocation_bytes / (given.output.layout().count() * size_of(given.type()));
  const std::size_t split_k_tiles =
      base::ceil_div(k_tiles, std::clamp<std::size_t>(room, 1, wanted));
  const std::size_t splits = base::ceil_div(k_tiles, split_k_tiles);

  constexpr std::size_t tap_bytes = 16;
  dispatch::Plan plan;
  const Convolution conv = splits == 1 ? given : with_partial_sums(plan, given, splits);
  const std::size_t depth = k_tiles * tiling.depth;
  const dispatch::ScratchAt taps = plan.add_scratch(depth * tap_bytes);
  const dispatch::ScratchAt weights = add_packed_filters(
      plan, conv, {.filters = tiling.tile.filters, .depth = depth, .taps = taps}, planner.limits);

  const TileGrid grid{conv, tiling.tile.pixels, tiling.tile.filters};
  dispatch::Step step = conv.step("portable.cl", 4);
  step.defines.insert(step.defines.end(),
                      {{"TILE_PIXELS", tiling.tile.pixels},
                       {"TILE_FILTERS", tiling.tile.filters},
                       {"TILE_DEPTH", tiling.depth},
                       {"ITEM_PIXELS", tiling.item_pixels},
                       {"ITEM_FILTERS", tiling.item_filters},
                       {"QUADS_ARE_VECTORS", has_input_quads(conv)},
                       {"RESIDUAL_HAS_QUADS", conv.has_filter_packs(conv.residual, 4)},
                       {"OUTPUT_HAS_QUADS", conv.has_filter_packs(conv.output, 4)},
                       {"STORES_ALONG_PIXELS", !conv.output.is_channels_last()},
                       {"K_TILE_IS_ONE_TAP", conv.channels() % tiling.depth == 0},
                       {"IS_SPLIT", splits > 1}});
  step.geometry = GridBlock{Grid{grid.count, splits}, Block{tiling.group_items(), 1}};
  step.kernel = kernels::conv_portable{.convolution = conv.parameters(),
                                       .weights = weights,
                                       .taps = taps,
                                       .grid = grid.record(),
                                       .split_k_tiles = split_k_tiles,
                                       .split_stride = conv.output.layout().count()};
  plan.steps.push_back(std::move(step));
  if (splits > 1) plan.steps.push_back(combining_step(given, conv.output, splits, planner));
  return plan;
}

/// Tiles are faster where each input meets many filters, and only they can split long sums. But
/// they gather NCHW a number at a time, and their packing of the weights is one more launch.
bool should_slide(const Convolution& conv, std::size_t units) {
  const bool is_short = conv.depth() <= 300;
  if (conv.filters() < 16) return is_short || conv.pixels() * conv.groups >= 1024 * units;
  const bool is_small = conv.output.layout().count() * conv.depth() <= 500'000 * units;
  return is_short &&
         (is_small || (conv.groups > 1 && conv.taps() > 1 && !conv.input.is_channels_last()));
}

dispatch::Plan plan_portable(const dispatch::Problem& problem, dispatch::Planner& planner) {
  const Convolution conv{problem};
  const std::size_t units = planner.limits.compute_units;
  if (can_slide(conv, planner.limits) &&
      planner.tunable("sliding", should_slide(conv, units), {0, 1}) != 0)
    return plan_sliding(conv, planner);
  if (!conv.can_be_tiled() || (conv.filters() < least_portable_filters && conv.groups > 1))
    return plan_direct(conv, false, planner);
  std::vector<TilingOption> options;
  for (std::size_t row = 0; row < portable_tilings.size(); ++row) {
    const PortableTiling& option = portable_tilings.at(row);
    if (!option.fits(conv.type(), planner.limits)) continue;
    options.push_back(
        {row,
         {option.tile.pixels, option.tile.filters, option.depth},
         split_time(option.tile, best_k_splits(option.tile, conv, units), conv, units),
         option.registers(conv)});
  }
  if (options.empty()) return plan_direct(conv, false, planner);
  const std::size_t row =
      choose_tiling({"tile_pixels", "tile_filters", "tile_depth"}, options, planner);
  return plan_tiles(conv, portable_tilings.at(row), planner);
}

}  // namespace

constinit const dispatch::Variant portable_variant{"portable", dispatch::runs_anywhere,
                                                   plan_portable};

}  // namespace weft::ops::conv2d
