// Chooses the blocking of cpu.cl from the device, and the blocks' sizes from the problem.
#include <algorithm>

#include "base/checked.hpp"
#include "ops/conv2d/parts.hpp"

namespace weft::ops::conv2d {
namespace {

/// The kernel's defines. Of the problem's sizes, only a small number of filters changes them.
struct CpuBlocking {
  std::size_t vector_width = 0, tile_pixels = 0, tile_vectors = 0;
  std::size_t pixels = 0, panels = 0, depth = 0;
  /// 2 where a compensation goes with each sum.
  std::size_t values_a_sum = 1;

  std::size_t panel_filters() const { return tile_vectors * vector_width; }

  std::size_t local_bytes(std::size_t value_bytes) const {
    constexpr std::size_t table_bytes = 24;
    return pixels *
           ((values_a_sum * panels * panel_filters() + depth + 16) * value_bytes + table_bytes);
  }
};

CpuBlocking choose_cpu_blocking(const Convolution& conv, dispatch::Planner& planner) {
  const std::size_t value_bytes = size_of(images::value_type(conv.type()));
  const std::size_t float_width = images::cpu_vector_width(planner.device);
  CpuBlocking blocking{.vector_width = float_width * sizeof(float) / value_bytes,
                       .values_a_sum = conv.has_long_sums() ? 2U : 1U};

  // The sums take three quarters of the registers, which are 32 if a vector has 16 floats, else 16.
  const bool is_wide = float_width == 16 && conv.filters() > 2 * blocking.vector_width;
  blocking.tile_vectors = is_wide ? 4 : conv.filters() > blocking.vector_width ? 2 : 1;
  blocking.tile_pixels = is_wide || (float_width < 16 && blocking.tile_vectors == 2) ? 6 : 12;
  blocking.depth = planner.tunable("depth", 96, {64, 96, 128, 192, 256});
  blocking.pixels = planner.tunable("pixels", 192, {48, 96, 192, 384});
  blocking.panels = planner.tunable("filters", 256, {64, 128, 256, 512}) / blocking.panel_filters();

  // OpenCL does not tell the size of L2, but CPU drivers size local memory after it.
  const auto is_too_large = [&] {
    return blocking.local_bytes(value_bytes) > planner.limits.local_memory_bytes * 3 / 4;
  };
  while (is_too_large() && blocking.pixels > 48) blocking.pixels /= 2;
  while (is_too_large() && blocking.panels > 1) blocking.panels /= 2;
  while (is_too_large() && blocking.pixels > 12) blocking.pixels /= 2;
  return blocking;
}

/// A step of at most `limit` that crosses `size` without leaving a sliver at the end.
std::size_t even_step(std::size_t size, std::size_t limit) {
  return base::ceil_div(size, base::ceil_div(size, limit));
}

dispatch::Plan plan_cpu(const dispatch::Problem& problem, dispatch::Planner& planner) {
  Convolution conv{problem};
  if (!conv.can_be_tiled() || conv.filters() < 3) return plan_direct(conv, true, planner);
  const CpuBlocking blocking = choose_cpu_blocking(conv, planner);

  // Each element is gathered once for each tap, and that takes vectors only along the channels.
  dispatch::Plan plan;
  const bool copy_pays = conv.channels() >= 4 && conv.depth() > conv.channels();
  if (!conv.input.has_channel_packs(1) && planner.tunable("copy_input", copy_pays, {0, 1}) != 0)
    conv.input = add_channels_last_copy(plan, conv.input, planner);
  const dispatch::ScratchAt weights = add_packed_filters(
      plan, conv, {.filters = blocking.panel_filters(), .depth = conv.depth()}, planner.limits);

  // Few pixels are shared out by their filters, and the blocks are a multiple of the cores.
  const std::size_t cores = planner.limits.compute_units;
  const std::size_t group_panels = base::ceil_div(conv.filters(), blocking.panel_filters());
  const std::size_t least_down = base::ceil_div(conv.pixels(), blocking.pixels);
  const std::size_t panels = even_step(
      group_panels,
      std::clamp<std::size_t>(group_panels * least_down * conv.groups / cores, 1, blocking.panels));
  const std::size_t columns = base::ceil_div(group_panels, panels) * conv.groups;
  const std::size_t down = base::round_up(least_down * columns, cores) / columns;
  const std::size_t pixels =
      base::round_up(base::ceil_div(conv.pixels(), down), blocking.tile_pixels);
  const std::size_t depth = base::round_up(even_step(conv.depth(), blocking.depth), 16);
  const TileGrid grid{conv, pixels, panels * blocking.panel_filters()};

  dispatch::Step step = conv.step("cpu.cl", blocking.vector_width);
  step.defines.insert(step.defines.end(), {{"VECTOR_WIDTH", blocking.vector_width},
                                           {"TILE_PIXELS", blocking.tile_pixels},
                                           {"TILE_VECTORS", blocking.tile_vectors},
                                           {"BLOCK_PIXELS", blocking.pixels},
                                           {"BLOCK_PANELS", blocking.panels},
                                           {"BLOCK_DEPTH", blocking.depth}});
  step.geometry = GridBlock{Grid{grid.count}, Block{1}};
  step.kernel = kernels::conv_cpu{.convolution = conv.parameters(),
                                  .weights = weights,
                                  .grid = grid.record(),
                                  .block_pixels = pixels,
                                  .block_panels = panels,
                                  .block_depth = depth,
                                  .group_panels = group_panels};
  plan.steps.push_back(std::move(step));
  return plan;
}

}  // namespace

constinit const dispatch::Variant cpu_variant{"cpu", dispatch::needs_cpu, plan_cpu};

}  // namespace weft::ops::conv2d
