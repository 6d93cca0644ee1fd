// Plans shallow.cl: which layers it takes, and in what tiles.
#include <algorithm>

#include "base/checked.hpp"
#include "ops/common/matrix_tiling.hpp"
#include "ops/conv2d/tensor_cores.hpp"

namespace weft::ops::conv2d {
namespace {

constexpr std::size_t shallow_warps = 4;
/// A mask's bits for a window's rows, and for its columns.
constexpr std::size_t max_shallow_side = 15;

// A warp has one strip or two. The speeds are an H100's.
constexpr std::array shallow_tilings{TileSpeed{128, 64, 1.00}, TileSpeed{64, 128, 1.05},
                                     TileSpeed{64, 96, 1.00},  TileSpeed{64, 64, 0.85},
                                     TileSpeed{128, 32, 0.70}, TileSpeed{64, 32, 0.60}};

/// The weights, the biases, the taps, and each warp's half strip.
std::size_t shallow_local_bytes(const TileSpeed& tile, std::size_t depth) {
  return tile.filters * (2 * (depth + 8) + 4) + 8 * depth +
         shallow_warps * 8 * (2 * tile.filters + 16) + alignment_slack_bytes;
}

/// The sums and the biases, and the operands of two steps with their addresses.
std::size_t shallow_register_bytes(const TileSpeed& tile, const program::MatrixUnit& unit) {
  const std::size_t strips = tile.pixels / shallow_warps / 16;
  return sizeof(float) * 16 * (strips + 1) * tile.filters + (8 * strips + 2) * unit.operand_bytes;
}

bool can_gather_numbers(const Convolution& conv) {
  const auto& [size, stride, padding, dilation] = conv.window;
  const Layout patch{{1, conv.channels(), size.height, size.width}, conv.input.layout().strides};
  return dilation == Size2d{1} && std::max(size.height, size.width) <= max_shallow_side &&
         patch.end() <= images::max_image_extent;
}

}  // namespace

std::optional<dispatch::Plan> plan_shallow(const Convolution& conv, dispatch::Planner& planner) {
  const program::MatrixUnit* unit = program::find_matrix_unit(planner.device);
  const Layout& weights = conv.weights.layout();
  const Layout filter{weights.shape.without(0), weights.strides.without(0)};
  const bool has_channels_last = conv.has_filter_runs();
  if (unit == nullptr || !planner.has(program::matrix_unit) || !can_gather_numbers(conv) ||
      !(has_channels_last || filter.is_packed()) ||
      shallow_warps * unit->lanes > most_group_items(*unit, planner.limits))
    return std::nullopt;

  const std::size_t depth = base::round_up(conv.depth(), 16);
  std::vector<TilingOption> options;
  for (std::size_t row = 0; row < shallow_tilings.size(); ++row) {
    const TileSpeed& tile = shallow_tilings.at(row);
    if (shallow_local_bytes(tile, depth) > planner.limits.local_memory_bytes ||
        !fits_registers(shallow_register_bytes(tile, *unit), planner))
      continue;
    options.push_back(
        {row, {tile.pixels, tile.filters}, estimated_time(tile, conv, planner.limits)});
  }
  // The other kernels would mostly multiply padding, or would take longer to copy a small input.
  const bool is_small = TileGrid{conv, 128, 64}.count <= 4 * planner.limits.compute_units;
  const bool pays = conv.input.channels() < 8 || (is_small && !conv.input.is_channels_last());
  if (options.empty() || planner.tunable("shallow", pays, {0, 1}) == 0) return std::nullopt;

  const TileSpeed& tile =
      shallow_tilings.at(choose_tiling({"shallow_pixels", "shallow_filters"}, options, planner));
  note_registers(shallow_register_bytes(tile, *unit), planner);
  TileGrid grid{conv, tile.pixels, tile.filters};
  const std::size_t columns = grid.across * conv.groups;
  const std::size_t resident =
      planner.limits.compute_units *
      planner.tunable("groups_per_unit", depth > 64 ? 3 : 4, {2, 3, 4, 6, 8});
  grid.down = std::clamp<std::size_t>(resident / columns, 1, grid.down);

  dispatch::Step step = tensor_step("shallow.cl", conv, tile);
  step.defines.insert(step.defines.end(),
                      {unit->define(), {"WARPS", shallow_warps}, {"DEPTH", depth}});
  step.geometry = GridBlock{Grid{grid.down * columns}, Block{shallow_warps * unit->lanes}};
  step.kernel = kernels::conv_shallow{.tensor = tensor_parameters(conv, grid),
                                      .filter_height = images::divisor(conv.window.size.height),
                                      .has_channels_last = has_channels_last};
  step.feature = &program::matrix_unit;
  return dispatch::Plan{{std::move(step)}};
}

}  // namespace weft::ops::conv2d
