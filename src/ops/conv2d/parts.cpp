#include "ops/conv2d/parts.hpp"

#include <algorithm>

#include "base/checked.hpp"
#include "ops/common/images/vectors.hpp"
#include "ops/common/operations.hpp"

namespace weft::ops::conv2d {

dispatch::ScratchAt add_packed_filters(dispatch::Plan& plan, const Convolution& conv,
                                       const Panels& panels, const geometry::DeviceLimits& limits) {
  const std::size_t groups = panels.joins_groups ? 1 : conv.groups;
  const std::size_t group_filters = conv.weights.count() / groups;
  const std::size_t group_panels = base::ceil_div(group_filters, panels.filters);
  const std::size_t count = groups * group_panels * panels.filters * panels.depth;
  const dispatch::ScratchAt packed = plan.add_scratch(base::checked_multiply(
      count, size_of(images::value_type(conv.type())), "the size of conv2d's packed weights"));
  if (count == 0) return packed;

  const std::size_t run = std::min<std::size_t>(panels.filters, 16);
  plan.steps.push_back(
      {.file = "ops/conv2d/pack_filters.cl",
       .defines = {dispatch::type_define("TYPE", conv.type())},
       .kernel = kernels::pack_filters{.conv = conv.record(),
                                       .weights = conv.weights.memory,
                                       .weights_offset = conv.weights.offset(),
                                       .from = conv.weights.record(),
                                       .group_filters = group_filters,
                                       .packed = packed,
                                       .taps = panels.taps,
                                       .runs = count / run,
                                       .run_length = run,
                                       .taps_per_channel = images::divisor(
                                           conv.weights.is_channels_last() ? 1 : conv.taps()),
                                       .padded_depth = images::divisor(panels.depth),
                                       .panel_runs = images::divisor(panels.filters / run),
                                       .group_panels = images::divisor(group_panels)},
       .geometry = images::image_groups(count / run, limits)});
  return packed;
}

images::Images add_channels_last_copy(dispatch::Plan& plan, const images::Images& images,
                                      const dispatch::Planner& planner) {
  const Scalar type = images.operand.type;
  const Layout layout = images::channels_last_layout(images.layout().shape);
  const images::Images copy{
      plan.add_scratch(base::checked_multiply(layout.count(), size_of(type), "conv2d's scratch")),
      {type, layout}};
  dispatch::add_part(plan, planner,
                     {.operation = copy_operation,
                      .problem = {{images.operand, copy.operand}},
                      .operands = {images.memory, copy.memory}});
  return copy;
}

TileGrid::TileGrid(const Convolution& conv, std::size_t tile_pixels, std::size_t tile_filters)
    : across{base::ceil_div(conv.filters(), tile_filters)},
      down{base::ceil_div(conv.pixels(), tile_pixels)},
      count{across * down * conv.groups} {}

double estimated_time(const TileSpeed& tile, const Convolution& conv,
                      const geometry::DeviceLimits& limits) {
  const std::size_t turns =
      base::ceil_div(TileGrid{conv, tile.pixels, tile.filters}.count, limits.compute_units);
  return static_cast<double>(turns * tile.pixels * tile.filters) / tile.speed;
}

dispatch::Plan plan_direct(const Convolution& conv, bool is_for_cpu,
                           const dispatch::Planner& planner) {
  const bool is_depthwise = conv.channels() == 1 && conv.filters() == 1;
  const bool suits_residual = is_for_cpu || conv.suits_channel_vectors();
  const auto vector = images::ImageVector::choose(
      conv.input, conv.output, is_depthwise && suits_residual, is_for_cpu, planner.device);
  const auto walk = image_walk(conv.output, vector.along, vector.count);
  const std::size_t pitch = base::round_up(conv.weights.count(), 16);

  dispatch::Plan plan;
  const dispatch::ScratchAt weights = add_packed_filters(
      plan, conv, {.filters = pitch, .depth = conv.depth(), .joins_groups = true}, planner.limits);
  dispatch::Step step = conv.step("direct.cl", vector.count);
  std::ranges::move(vector.defines(), std::back_inserter(step.defines));
  step.geometry = images::image_groups(walk.vectors.value, planner.limits);
  step.kernel = kernels::conv_direct{
      .convolution = conv.parameters(), .weights = weights, .pitch = pitch, .walk = walk};
  plan.steps.push_back(std::move(step));
  return plan;
}

}  // namespace weft::ops::conv2d
