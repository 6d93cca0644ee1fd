// Plans halo.cl: which layers it takes, and how they share out its local memory.
#include <algorithm>
#include <numeric>

#include "base/checked.hpp"
#include "ops/conv2d/tensor_cores.hpp"

namespace weft::ops::conv2d {
namespace {

constexpr std::size_t halo_channels = 64;
constexpr std::size_t halo_row_bytes = 2 * halo_channels;
constexpr std::size_t halo_local_bytes = std::size_t{226} * 1024;
/// The copy engine's limit on each side of a box.
constexpr std::size_t max_box_side = 256;

// The speeds are an H100's.
constexpr std::array halo_tilings{TileSpeed{192, 128, 1.00}, TileSpeed{128, 128, 0.88},
                                  TileSpeed{192, 64, 0.72}, TileSpeed{64, 64, 0.40}};

/// In local memory, after the first KiB and each warp's half strip.
std::size_t rings_start(const TileSpeed& tile) {
  return base::round_up(1024 + tile.pixels / 2 * (2 * tile.filters + 16), 1024);
}

/// The rows of a halo, and the stages of the two rings.
struct HaloRings {
  std::size_t rows, halos, weights;
};

/// Nothing if they do not fit.
std::optional<HaloRings> plan_rings(const TileSpeed& tile, const Convolution& conv) {
  const images::Window& window = conv.window;
  const std::size_t width = conv.output.width();
  const std::size_t latest_start = width - std::gcd(width, tile.pixels);
  const std::size_t rows =
      base::ceil_div(latest_start + tile.pixels, width) +
      (base::ceil_div(window.size.height, window.stride.height) - 1) * window.dilation.height;
  if (rows * window.stride.height > max_box_side) return std::nullopt;

  const std::size_t room = halo_local_bytes - rings_start(tile);
  const std::size_t halo_bytes = base::round_up(rows * width * halo_row_bytes, 1024);
  const std::size_t weights_bytes = tile.filters * halo_row_bytes;
  constexpr std::size_t least_weights = 4, most_weights = 12;
  // With fewer taps to a halo, more must be on their way.
  const bool has_long_parts = window.stride == Size2d{1} && window.size != Size2d{1};
  const std::size_t most_halos = has_long_parts ? 3 : 4;
  const std::size_t halos =
      std::min<std::size_t>((room - least_weights * weights_bytes) / halo_bytes, most_halos);
  if (halos < 2) return std::nullopt;
  return HaloRings{rows, halos,
                   std::min((room - halos * halo_bytes) / weights_bytes, most_weights)};
}

bool has_halo_shape(const Convolution& conv) {
  const auto& [height, width] = conv.window.stride;
  const images::Images& input = conv.input;
  const Shape& strides = input.layout().strides;
  const auto is_map_stride = [](std::size_t stride) { return stride > 0 && stride % 8 == 0; };
  return std::max(height, width) <= 2 && input.height() == height * conv.output.height() &&
         input.width() == width * conv.output.width() && input.width() <= max_box_side &&
         (input.count() == 1 || strides[0] == input.height() * strides[2]) &&
         is_map_stride(strides[2]) && is_map_stride(strides[3]) &&
         is_map_stride(conv.weights.layout().strides[0]);
}

}  // namespace

bool add_halo_step(dispatch::Plan& plan, const Convolution& conv, dispatch::Planner& planner) {
  if (!has_halo_shape(conv)) return false;
  std::vector<TilingOption> options;
  for (std::size_t row = 0; row < halo_tilings.size(); ++row) {
    const TileSpeed& tile = halo_tilings.at(row);
    if (!plan_rings(tile, conv)) continue;
    options.push_back(
        {row, {tile.pixels, tile.filters}, estimated_time(tile, conv, planner.limits)});
  }
  if (options.empty()) return false;
  const bool wastes_little =
      4 * conv.channels() >= 3 * base::round_up(conv.channels(), halo_channels);
  // Its long start is repaid only where the device is busy.
  const bool fills_device = TileGrid{conv, 64, 64}.count > 2 * planner.limits.compute_units;
  if (planner.tunable("halo", wastes_little && fills_device ? 1 : 0, {0, 1}) == 0) return false;

  const TileSpeed& tile =
      halo_tilings.at(choose_tiling({"halo_pixels", "halo_filters"}, options, planner));
  const HaloRings rings = plan_rings(tile, conv).value();
  const TileGrid grid{conv, tile.pixels, tile.filters};
  dispatch::Step step = tensor_step("halo.cl", conv, tile);
  step.defines.insert(step.defines.end(),
                      {{"RINGS_START", rings_start(tile)}, {"LOCAL_BYTES", halo_local_bytes}});
  step.geometry = GridBlock{Grid{std::min(grid.count, planner.limits.compute_units)},
                            Block{(tile.pixels / 16 + 2) * 32}};
  constexpr std::size_t map_bytes = 128;
  step.kernel = kernels::conv_halo{.tensor = tensor_parameters(conv, grid),
                                   .tiles = grid.count,
                                   .images = conv.input.count(),
                                   .halo_rows = rings.rows,
                                   .halo_stages = rings.halos,
                                   .weights_stages = rings.weights,
                                   .maps = plan.add_scratch(2 * map_bytes)};
  plan.steps.push_back(std::move(step));
  return true;
}

}  // namespace weft::ops::conv2d
