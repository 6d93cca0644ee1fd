// The variants `hopper` and `mma`.
#include <algorithm>

#include "base/checked.hpp"
#include "ops/common/images/vectors.hpp"
#include "ops/common/matrix_tiling.hpp"
#include "ops/common/nvidia/nvidia.hpp"
#include "ops/conv2d/tensor_cores.hpp"

namespace weft::ops::conv2d {
namespace {

/// The channels that gather.cl copies at once.
constexpr std::size_t pack = 8;

struct HopperTiling {
  TileSpeed tile;
  std::size_t stages, groups_per_unit;
};

struct MmaTiling {
  TileSpeed tile;
  std::size_t warp_pixels, warp_filters;
};

constexpr std::size_t hopper_depth = 64;
constexpr std::size_t mma_depth = 32;

// clang-format off
// The speeds are an H100's.
constexpr std::array hopper_tilings{
    HopperTiling{{128, 128, 1.00}, 3, 2},
    HopperTiling{{128, 256, 1.25}, 4, 1},
    HopperTiling{{192, 128, 0.99}, 5, 1},
    HopperTiling{{192, 64, 0.65}, 3, 2},
    HopperTiling{{64, 64, 0.45}, 4, 3},
    HopperTiling{{128, 32, 0.36}, 3, 3},
    HopperTiling{{64, 32, 0.26}, 4, 3},
};
constexpr std::array mma_tilings{
    MmaTiling{{128, 128, 1.00}, 64, 64},
    MmaTiling{{96, 128, 0.92}, 48, 64},
    MmaTiling{{160, 64, 0.74}, 80, 32},
    MmaTiling{{64, 64, 0.51}, 32, 32},
    MmaTiling{{128, 32, 0.41}, 32, 32},
    MmaTiling{{64, 32, 0.25}, 16, 32},
};
// clang-format on

/// Images in `groups` groups of channels, once each group is padded to whole packs.
Shape padded_shape(const images::Images& images, std::size_t groups) {
  return {images.count(), groups * base::round_up(images.channels() / groups, pack),
          images.height(), images.width()};
}

std::string needs_tensor_problem(const dispatch::Problem& problem) {
  const Convolution conv{problem};
  if (size_of(conv.type()) != 2) return "it takes f16 and bf16";
  if (conv.channels() * conv.filters() < 16) return "the groups are too small for a matrix unit";
  if (conv.has_long_sums()) return "the filters are too long for a matrix unit to sum accurately";
  const Shape input = padded_shape(conv.input, conv.groups);
  const Shape weights = padded_shape(conv.weights, 1);
  const std::size_t most_elements =
      std::max({conv.input.layout().end(), conv.weights.layout().end(),
                Layout::packed(input).count(), Layout::packed(weights).count()});
  if (!conv.can_be_tiled() || most_elements >= pack << 32 ||
      std::max(input[1], weights[1] * weights[2] * weights[3]) > images::max_image_extent)
    return "the input is empty, or too large for its indices";
  return {};
}

/// Copies images into the shape, with each group's channels padded. The weights of a `bundle` of
/// groups, each with `own_filters`, become block-diagonal.
images::Images add_padded_copy(dispatch::Plan& plan, const images::Images& images,
                               const Shape& shape, std::size_t groups,
                               const dispatch::Planner& planner, std::size_t own_filters = 1,
                               std::size_t bundle = 1) {
  if (shape == images.layout().shape) return add_channels_last_copy(plan, images, planner);

  const Layout layout = images::channels_last_layout(shape);
  const dispatch::ScratchAt padded = plan.add_scratch(2 * layout.count());
  const std::size_t packs = layout.count() / pack;
  plan.steps.push_back(
      {.file = "ops/conv2d/pad_channels.cl",
       .kernel = kernels::pad_channels{.from = images.memory,
                                       .from_offset = images.offset(),
                                       .images = images.record(),
                                       .channels = images.channels() / groups,
                                       .to = padded,
                                       .packs = packs,
                                       .group_packs = images::divisor(shape[1] / groups / pack),
                                       .groups = images::divisor(groups),
                                       .width = images::divisor(shape[3]),
                                       .height = images::divisor(shape[2]),
                                       .own_filters = images::divisor(own_filters),
                                       .bundle = images::divisor(bundle)},
       .geometry = images::image_groups(packs, planner.limits)});
  return {padded, {images.operand.type, layout}};
}

/// How many groups to take as one, for a kernel that costs about the same for any group with up to
/// `side` channels and filters.
std::size_t choose_bundle(const Convolution& conv, std::size_t side, dispatch::Planner& planner) {
  if (conv.groups == 1 || 2 * conv.channels() >= side || 2 * conv.filters() > side) return 1;
  const auto cost = [&](std::size_t bundle) {
    const std::size_t channels = bundle * conv.channels(), filters = bundle * conv.filters();
    const std::size_t passes = 1 + (channels % pack != 0 ? 1 : 0) + (filters % pack != 0 ? 1 : 0);
    return passes * conv.groups / bundle * base::ceil_div(channels, side) *
           base::ceil_div(filters, side);
  };
  // While the device has room for all the groups' tiles, packing the weights is a launch too many.
  const bool is_small = TileGrid{conv, 128, side}.count <= 6 * planner.limits.compute_units;
  const bool is_ready = conv.channels() % pack == 0 && conv.has_filter_runs();
  constexpr std::size_t most_sides = 4;
  const std::size_t width = planner.tunable(
      "bundle_width", is_small && is_ready ? 0 : most_sides * side, {0, 16, 32, 64, 128, 256});
  std::size_t best = 1;
  for (std::size_t bundle = 2; bundle * conv.channels() <= width; ++bundle) {
    const std::size_t bytes =
        2 * conv.weights.count() * conv.taps() * base::round_up(bundle * conv.channels(), pack);
    if (bytes > planner.device.max_allocation_bytes) break;
    if (conv.groups % bundle == 0 && cost(bundle) < cost(best)) best = bundle;
  }
  return best;
}

/// Adds whatever copies it takes to give gather.cl its operands, and gives the problem with those.
Convolution with_packs(dispatch::Plan& plan, Convolution conv, std::size_t bundle,
                       const dispatch::Planner& planner) {
  const std::size_t channels = bundle * conv.channels(), own_filters = conv.filters();
  if (bundle > 1) conv.bundled = {conv.channels(), own_filters};
  conv.groups /= bundle;
  if (!conv.input.has_channel_packs(pack) || channels % pack != 0) {
    conv.input = add_padded_copy(plan, conv.input, padded_shape(conv.input, conv.groups),
                                 conv.groups, planner);
  }
  if (bundle > 1 || !conv.weights.has_channel_packs(pack) || !conv.has_filter_runs()) {
    Shape shape = conv.weights.layout().shape;
    shape[1] = base::round_up(channels, pack);
    conv.weights = add_padded_copy(plan, conv.weights, shape, 1, planner, own_filters, bundle);
  }
  // A lone row or column may have any stride, but the padding beside it must be whole packs away.
  for (const std::size_t dimension : {2U, 3U}) {
    std::size_t& stride = conv.input.operand.layout.strides[dimension];
    if (stride % pack != 0) stride = 0;
  }
  return conv;
}

/// The best of the rows that `fits` accepts; null if there is none.
template <class Tiling, std::size_t rows, class Fits>
const Tiling* best_tiling(const std::array<Tiling, rows>& tilings, const Fits& fits,
                          const Convolution& conv, dispatch::Planner& planner) {
  std::vector<TilingOption> options;
  for (std::size_t row = 0; row < rows; ++row) {
    const TileSpeed& tile = tilings[row].tile;
    if (!fits(tilings[row])) continue;
    options.push_back(
        {row, {tile.pixels, tile.filters}, estimated_time(tile, conv, planner.limits)});
  }
  if (options.empty()) return nullptr;
  return &tilings[choose_tiling({"tile_pixels", "tile_filters"}, options, planner)];
}

/// For hopper.cl or mma.cl.
template <class Kernel>
dispatch::Step gathering_step(std::string_view file, const TileSpeed& tile,
                              const MatrixTile& shares, std::size_t group_items,
                              const Convolution& conv) {
  const TileGrid grid{conv, tile.pixels, tile.filters};
  dispatch::Step step = tensor_step(file, conv, tile);
  step.kernel = Kernel{tensor_parameters(conv, grid)};
  step.defines.insert(
      step.defines.end(),
      {{"TILE_DEPTH", shares.k}, {"WARP_PIXELS", shares.warp_m}, {"WARP_FILTERS", shares.warp_n}});
  step.geometry = GridBlock{Grid{grid.count}, Block{group_items}};
  return step;
}

/// Each warp has a strip of 16 pixels.
dispatch::Step hopper_step(const Convolution& conv, dispatch::Planner& planner) {
  const auto [tile, stages, groups_per_unit] = *best_tiling(
      hopper_tilings, [](const HopperTiling&) { return true; }, conv, planner);
  dispatch::Step step = gathering_step<kernels::conv_hopper>(
      "hopper.cl", tile, {tile.pixels, tile.filters, hopper_depth, 16, tile.filters},
      tile.pixels / 16 * 32, conv);
  // A small tile with a compute unit to itself has only its own stages to cover the latency.
  const bool is_alone_and_long =
      tile.pixels + tile.filters <= 128 && conv.depth() >= 32 * hopper_depth &&
      TileGrid{conv, tile.pixels, tile.filters}.count <= planner.limits.compute_units;
  step.defines.insert(step.defines.end(), {{"STAGES", is_alone_and_long ? 8 : stages},
                                           {"GROUPS_PER_UNIT", groups_per_unit}});
  return step;
}

std::string why_not_hopper(const dispatch::Problem& problem, const DeviceInfo& device) {
  const std::string why = nvidia::needs_hopper(problem, device);
  return why.empty() ? needs_tensor_problem(problem) : why;
}

dispatch::Plan plan_hopper(const dispatch::Problem& problem, dispatch::Planner& planner) {
  const Convolution given{problem};
  if (auto shallow = plan_shallow(given, planner)) return std::move(*shallow);
  dispatch::Plan plan;
  const Convolution conv =
      with_packs(plan, given, choose_bundle(given, hopper_depth, planner), planner);
  if (!add_halo_step(plan, conv, planner)) plan.steps.push_back(hopper_step(conv, planner));
  plan.steps.back().feature = &nvidia::hopper;
  return plan;
}

std::string why_not_mma(const dispatch::Problem& problem, const DeviceInfo& device) {
  const std::string why = needs_matrix_unit(device, Convolution{problem}.type());
  return why.empty() ? needs_tensor_problem(problem) : why;
}

dispatch::Plan plan_mma(const dispatch::Problem& problem, dispatch::Planner& planner) {
  const Convolution given{problem};
  if (auto shallow = plan_shallow(given, planner)) return std::move(*shallow);
  dispatch::Plan plan;
  const Convolution conv =
      with_packs(plan, given, choose_bundle(given, mma_depth, planner), planner);
  const auto on_device = [&](const MmaTiling& row) {
    return MatrixTiling{
        {row.tile.pixels, row.tile.filters, mma_depth, row.warp_pixels, row.warp_filters}, planner};
  };
  // Mending a bundle's leaks takes registers and code for each of a lane's sums.
  const std::size_t most_sums =
      32 * std::max<std::size_t>(program::find_matrix_unit(planner.device)->lanes, 16);
  const auto fits = [&](const MmaTiling& row) {
    return on_device(row).fits() &&
           (!conv.bundled || row.warp_pixels * row.warp_filters <= most_sums);
  };
  const MmaTiling* tiling = best_tiling(mma_tilings, fits, conv, planner);
  if (tiling == nullptr) return portable_variant.plan(problem, planner);

  const MatrixTiling fitted = on_device(*tiling);
  plan.steps.push_back(gathering_step<kernels::conv_mma>("mma.cl", tiling->tile, fitted.tile(),
                                                         fitted.group_items(), conv));
  fitted.complete(plan.steps.back(), planner);
  return plan;
}

}  // namespace

dispatch::Step tensor_step(std::string_view file, const Convolution& conv, const TileSpeed& tile) {
  dispatch::Step step = conv.step(file);
  step.defines.insert(step.defines.end(),
                      {{"TILE_PIXELS", tile.pixels},
                       {"TILE_FILTERS", tile.filters},
                       {"RESIDUAL_HAS_PACKS", conv.has_filter_packs(conv.residual, pack)},
                       {"OUTPUT_HAS_PACKS", conv.has_filter_packs(conv.output, pack)},
                       {"OUTPUT_HAS_PIXEL_PAIRS", conv.has_pixel_pairs()}});
  if (conv.bundled) {
    step.defines.insert(step.defines.end(), {{"OWN_CHANNELS", conv.bundled->channels},
                                             {"OWN_FILTERS", conv.bundled->filters}});
  }
  return step;
}

kernels::TensorParameters tensor_parameters(const Convolution& conv, const TileGrid& grid) {
  return {.convolution = conv.parameters(),
          .weights = conv.weights.memory,
          .weights_offset = conv.weights.offset(),
          .filter_stride = conv.weights.layout().strides[0],
          .grid = grid.record()};
}

constinit const dispatch::Variant hopper_variant{
    .name = "hopper", .why_not = why_not_hopper, .plan = plan_hopper, .feature = &nvidia::hopper};
constinit const dispatch::Variant mma_variant{
    .name = "mma", .why_not = why_not_mma, .plan = plan_mma, .feature = &program::matrix_unit};

}  // namespace weft::ops::conv2d
