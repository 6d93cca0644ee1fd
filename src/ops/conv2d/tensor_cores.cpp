// The variants `hopper` and `mma`.
#include <algorithm>

#include "base/checked.hpp"
#include "ops/common/images/vectors.hpp"
#include "ops/common/nvidia/nvidia.hpp"
#include "ops/conv2d/tensor_cores.hpp"

namespace weft::ops::conv2d {
namespace {

/// The channels that gather.cl copies at once.
constexpr std::size_t pack = 8;

/// The defines of hopper.cl and mma.cl.
struct TensorTiling {
  TileSpeed tile;
  std::size_t depth, stages, warp_pixels, warp_filters;
  /// For hopper.cl alone.
  std::size_t groups_per_unit = 0;

  constexpr std::size_t group_items() const {
    return tile.pixels / warp_pixels * (tile.filters / warp_filters) * 32;
  }
};

// clang-format off
// The speeds are an H100's.
constexpr std::array hopper_tilings{
    TensorTiling{{128, 128, 1.00}, 64, 3, 16, 128, 2},
    TensorTiling{{128, 256, 1.25}, 64, 4, 16, 256, 1},
    TensorTiling{{192, 128, 0.99}, 64, 5, 16, 128, 1},
    TensorTiling{{192, 64, 0.65}, 64, 3, 16, 64, 2},
    TensorTiling{{64, 64, 0.45}, 64, 4, 16, 64, 3},
    TensorTiling{{128, 32, 0.36}, 64, 3, 16, 32, 3},
};
// These stay below 48 KiB, since the driver adds a few bytes of its own.
constexpr std::array mma_tilings{
    TensorTiling{{96, 128, 1.00}, 32, 3, 48, 64},
    TensorTiling{{160, 64, 0.80}, 32, 3, 80, 32},
    TensorTiling{{64, 64, 0.55}, 32, 5, 32, 32},
    TensorTiling{{128, 32, 0.45}, 32, 4, 32, 32},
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
  if (conv.channels() * conv.filters() < 16) return "the groups are too small for the tensor cores";
  if (conv.has_long_sums())
    return "the filters are too long for the tensor cores to sum accurately";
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

images::Images add_packed_copy(dispatch::Plan& plan, const images::Images& images,
                               std::size_t groups, const dispatch::Planner& planner) {
  const Shape shape = padded_shape(images, groups);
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
                                       .height = images::divisor(shape[2])},
       .geometry = images::image_groups(packs, planner.limits)});
  return {padded, {images.operand.type, layout}};
}

/// Adds whatever copies it takes to give gather.cl its operands, and gives the problem with those.
Convolution with_packs(dispatch::Plan& plan, Convolution conv, const dispatch::Planner& planner) {
  const images::Images& weights = conv.weights;
  const bool filters_are_runs =
      (weights.width() == 1 || weights.layout().strides[3] == conv.channels()) &&
      (weights.height() == 1 || weights.layout().strides[2] == weights.width() * conv.channels());
  if (!conv.input.has_channel_packs(pack) || conv.channels() % pack != 0)
    conv.input = add_packed_copy(plan, conv.input, conv.groups, planner);
  if (!weights.has_channel_packs(pack) || !filters_are_runs)
    conv.weights = add_packed_copy(plan, weights, 1, planner);
  // A lone row or column may have any stride, but the padding beside it must be whole packs away.
  for (const std::size_t dimension : {2U, 3U}) {
    std::size_t& stride = conv.input.operand.layout.strides[dimension];
    if (stride % pack != 0) stride = 0;
  }
  return conv;
}

/// For hopper.cl or mma.cl.
template <class Kernel>
dispatch::Step gathering_step(std::string_view file, std::span<const TensorTiling> tilings,
                              const Convolution& conv, dispatch::Planner& planner) {
  std::vector<TilingOption> options;
  for (std::size_t row = 0; row < tilings.size(); ++row) {
    const TileSpeed& tile = tilings[row].tile;
    options.push_back(
        {row, {tile.pixels, tile.filters}, estimated_time(tile, conv, planner.limits)});
  }
  const TensorTiling& tiling =
      tilings[choose_tiling({"tile_pixels", "tile_filters"}, options, planner)];
  const TileGrid grid{conv, tiling.tile.pixels, tiling.tile.filters};
  dispatch::Step step = tensor_step(file, conv, tiling.tile);
  step.kernel = Kernel{tensor_parameters(conv, grid)};
  step.defines.insert(step.defines.end(), {{"TILE_DEPTH", tiling.depth},
                                           {"STAGES", tiling.stages},
                                           {"WARP_PIXELS", tiling.warp_pixels},
                                           {"WARP_FILTERS", tiling.warp_filters},
                                           {"GROUPS_PER_UNIT", tiling.groups_per_unit}});
  step.geometry = GridBlock{Grid{grid.count}, Block{tiling.group_items()}};
  return step;
}

std::string why_not_hopper(const dispatch::Problem& problem, const DeviceInfo& device) {
  const std::string why = nvidia::needs_hopper(problem, device);
  return why.empty() ? needs_tensor_problem(problem) : why;
}

dispatch::Plan plan_hopper(const dispatch::Problem& problem, dispatch::Planner& planner) {
  dispatch::Plan plan;
  const Convolution conv = with_packs(plan, Convolution{problem}, planner);
  if (!add_halo_step(plan, conv, planner))
    plan.steps.push_back(
        gathering_step<kernels::conv_hopper>("hopper.cl", hopper_tilings, conv, planner));
  plan.steps.back().feature = &nvidia::hopper;
  return plan;
}

std::string why_not_mma(const dispatch::Problem& problem, const DeviceInfo& device) {
  const std::string why = nvidia::needs_ptx(problem, device);
  return why.empty() ? needs_tensor_problem(problem) : why;
}

dispatch::Plan plan_mma(const dispatch::Problem& problem, dispatch::Planner& planner) {
  dispatch::Plan plan;
  const Convolution conv = with_packs(plan, Convolution{problem}, planner);
  plan.steps.push_back(gathering_step<kernels::conv_mma>("mma.cl", mma_tilings, conv, planner));
  return plan;
}

}  // namespace

dispatch::Step tensor_step(std::string_view file, const Convolution& conv, const TileSpeed& tile) {
  const bool output_has_packs = conv.output.has_channel_packs(pack) && conv.filters() % pack == 0;
  dispatch::Step step = conv.step(file);
  step.defines.insert(step.defines.end(), {{"TILE_PIXELS", tile.pixels},
                                           {"TILE_FILTERS", tile.filters},
                                           {"OUTPUT_HAS_PACKS", output_has_packs}});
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
constinit const dispatch::Variant mma_variant{"mma", why_not_mma, plan_mma};

}  // namespace weft::ops::conv2d
