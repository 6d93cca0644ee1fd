#include <algorithm>

#include "base/checked.hpp"
#include "ops/conv2d/parts.hpp"

namespace weft::ops::conv2d {
namespace {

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
  /// of four registers for each quad of the patches.
  std::size_t registers(const Convolution& conv) const {
    const std::size_t sums = item_pixels * item_filters * (conv.has_long_sums() ? 2 : 1);
    const std::size_t patches = tile.pixels * depth / group_items();
    const std::size_t weights = tile.filters * depth / group_items();
    return (sums + item_pixels + item_filters + patches + weights) * registers_of(conv.type()) +
           patches + bookkeeping_registers;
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

dispatch::Plan plan_portable(const dispatch::Problem& problem, dispatch::Planner& planner) {
  const Convolution conv{problem};
  if (!conv.can_be_tiled() || conv.filters() < least_portable_filters)
    return plan_direct(conv, false, planner);
  std::vector<TilingOption> options;
  for (std::size_t row = 0; row < portable_tilings.size(); ++row) {
    const PortableTiling& option = portable_tilings.at(row);
    if (!option.fits(conv.type(), planner.limits)) continue;
    options.push_back({row,
                       {option.tile.pixels, option.tile.filters, option.depth},
                       estimated_time(option.tile, conv, planner.limits),
                       option.registers(conv)});
  }
  if (options.empty()) return plan_direct(conv, false, planner);
  const PortableTiling& tiling = portable_tilings.at(
      choose_tiling({"tile_pixels", "tile_filters", "tile_depth"}, options, planner));

  constexpr std::size_t tap_bytes = 16;
  dispatch::Plan plan;
  const std::size_t depth = base::round_up(conv.depth(), tiling.depth);
  const dispatch::ScratchAt taps = plan.add_scratch(depth * tap_bytes);
  const dispatch::ScratchAt weights = add_packed_filters(
      plan, conv, {.filters = tiling.tile.filters, .depth = depth, .taps = taps}, planner.limits);

  const TileGrid grid{conv, tiling.tile.pixels, tiling.tile.filters};
  const bool input_has_quads = conv.input.has_channel_packs(4) && conv.channels() % 4 == 0;
  dispatch::Step step = conv.step("portable.cl", 4);
  step.defines.insert(step.defines.end(),
                      {{"TILE_PIXELS", tiling.tile.pixels},
                       {"TILE_FILTERS", tiling.tile.filters},
                       {"TILE_DEPTH", tiling.depth},
                       {"ITEM_PIXELS", tiling.item_pixels},
                       {"ITEM_FILTERS", tiling.item_filters},
                       {"QUADS_ARE_VECTORS", input_has_quads},
                       {"RESIDUAL_HAS_QUADS", conv.has_filter_packs(conv.residual, 4)}});
  step.geometry = GridBlock{Grid{grid.count}, Block{tiling.group_items()}};
  step.kernel = kernels::conv_portable{.convolution = conv.parameters(),
                                       .weights = weights,
                                       .taps = taps,
                                       .grid = grid.record(),
                                       .output_has_quads = conv.has_filter_packs(conv.output, 4)};
  plan.steps.push_back(std::move(step));
  return plan;
}

}  // namespace

constinit const dispatch::Variant portable_variant{"portable", dispatch::runs_anywhere,
                                                   plan_portable};

}  // namespace weft::ops::conv2d
