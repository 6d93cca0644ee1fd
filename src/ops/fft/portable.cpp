#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "base/checked.hpp"
#include "dispatch/folded_grid.hpp"
#include "ops/common/nvidia/nvidia.hpp"
#include "ops/fft/butterflies.hpp"
#include "ops/fft/fft.hpp"
#include "ops/fft/tables.hpp"
#include "ops/fft/tiling.hpp"

namespace weft::ops::fft {
namespace {

Header stages_header(const Tiling& tiling) {
  std::string text = "#define STAGES(each)";
  for (const Stage& stage : tiling.stages) {
    text += fmt::format(" each({}, {}, {}, {}, {}", stage.radix, stage.span, stage.deals_across,
                        stage.turns, stage.returns);
    for (const Exchange& exchange : {stage.from, stage.to})
      text += fmt::format(", {}, {}, {}", exchange.pitch, exchange.run, exchange.padding);
    text += ')';
  }
  return {"stages.cl", text + '\n'};
}

std::vector<Define> line_defines(const Pass& pass) {
  const kernels::Lines lines = pass.lines_record();
  return {dispatch::type_define("TYPE", pass.type),
          {"LINE_NUMBER", std::in_range<std::uint32_t>(pass.lines()) ? "uint" : "ulong"},
          {"RANK", lines.rank.value},
          {"COLUMN_DIMENSION", lines.column_dimension.value},
          {"TO_PAIRED", pass.writes_pairs()}};
}

std::vector<Define> defines_of(const Pass& pass, const Tiling& tiling) {
  std::vector<Define> defines = line_defines(pass);
  const std::size_t points = pass.length * pass.columns;
  defines.insert(defines.end(), {{"LENGTH", pass.length},
                                 {"COLUMNS", pass.columns},
                                 {"LINES", tiling.lines},
                                 {"GROUP", tiling.group_items},
                                 {"ITEM_POINTS", tiling.item_points(pass.length)},
                                 {"LOCAL_POINTS", tiling.local_points()},
                                 {"FROM_PAIRED", pass.reads_pairs()},
                                 {"FROM_PADS", pass.from.count < points},
                                 {"TO_TRUNCATES", pass.to.count < points},
                                 {"TO_ACROSS", pass.writes_across()}});
  const auto add_end = [&](const std::string& name, const End& end) {
    defines.insert(defines.end(), {{name + "_FORM", static_cast<int>(end.form)},
                                   {name + "_CHIRPS", end.chirps},
                                   {name + "_SPAN", end.span},
                                   {name + "_STRIDE", end.stride <= 2 ? end.stride : 0}});
  };
  add_end("FROM", pass.from);
  add_end("TO", pass.to);
  return defines;
}

void add_portable_pass(dispatch::Plan& plan, const Pass& pass, const TilingChoices& choices,
                       const geometry::DeviceLimits& limits) {
  const Tiling tiling{pass, choices, limits};
  const Factors backwards{tiling.radices.rbegin(), tiling.radices.rend()};
  dispatch::Memory return_twiddles;
  if (pass.convolves()) return_twiddles = plan.add_table(twiddle_table(pass.type, backwards));
  dispatch::Step step{
      .file = "ops/fft/portable.cl",
      .defines = defines_of(pass, tiling),
      .kernel =
          kernels::transform_tiles{
              .pass = pass.parameters(plan.add_table(twiddle_table(pass.type, tiling.radices))),
              .return_twiddles = return_twiddles,
              .sizes = pass.sizes(),
              .lines = pass.lines_record()},
      .headers = {butterflies_header(tiling.radices), stages_header(tiling)}};
  if (tiling.local_points() * 2 * size_of(pass.type) > limits.local_memory_bytes)
    step.feature = &nvidia::extra_local_memory;
  dispatch::set_folded_grid(step, base::ceil_div(pass.lines(), tiling.lines), tiling.group_items,
                            limits);
  plan.steps.push_back(std::move(step));
}

void add_portable_untangling(dispatch::Plan& plan, const Pass& pass,
                             const geometry::DeviceLimits& limits) {
  dispatch::Step step{.file = "ops/fft/untangle.cl",
                      .defines = line_defines(pass),
                      .kernel = kernels::untangle_spectra{pass.untangle_parameters()}};
  const std::size_t group = std::min<std::size_t>(256, limits.max_group_items);
  dispatch::set_folded_grid(step, base::ceil_div(pass.lines(), group), group, limits);
  plan.steps.push_back(std::move(step));
}

}  // namespace

dispatch::Plan plan_portable(const dispatch::Problem& problem, dispatch::Planner& planner) {
  const std::size_t point_bytes = 2 * size_of(problem.operands[0].type);
  const auto points_in = [&](std::size_t kib) { return (kib << 10) / point_bytes; };
  // A work-item's points may fill a quarter of its registers.
  const std::size_t register_points =
      std::min<std::size_t>(planner.max_registers, 256) / point_bytes;
  // Padding adds at most an eighth to a line.
  const std::size_t local_bytes = nvidia::most_local_bytes(planner);
  const std::size_t most_tile_points = std::min(
      {points_in(planner.tunable("largest_tile_kib", 128, {8, 32, 64, 128})),
       local_bytes / point_bytes * 8 / 9, planner.limits.max_group_items * register_points});

  const TilingChoices choices{
      .tile_points = points_in(planner.tunable("tile_kib", 16, {8, 16, 32, 64})),
      .row_bytes = planner.tunable("row_bytes", 128, {64, 128, 256}),
      .item_points = std::min(planner.tunable("item_points", 16, {8, 16, 32}), register_points),
      .most_item_points = register_points,
      .most_tile_points = most_tile_points,
      .local_bytes = local_bytes};

  // Whatever the limits, a pass takes the largest butterfly.
  const auto longest_with_rows_of = [&](std::size_t bytes) {
    return std::max<std::size_t>(most_tile_points * point_bytes / bytes, 32);
  };
  const auto add_pass = [&](dispatch::Plan& plan, const Pass& pass) {
    add_portable_pass(plan, pass, choices, planner.limits);
  };
  const auto add_untangling = [&](dispatch::Plan& plan, const Pass& pass) {
    add_portable_untangling(plan, pass, planner.limits);
  };
  return plan_passes(problem, planner,
                     {.largest_prime = planner.max_registers >= 256 ? 31U : 13U,
                      .longest_along = longest_with_rows_of(point_bytes),
                      .longest_across = longest_with_rows_of(sector_bytes),
                      .longest_of_several = longest_with_rows_of(2 * sector_bytes),
                      .scratch_bytes = std::size_t{512} << 20,
                      .add_pass = add_pass,
                      .add_untangling = add_untangling});
}

}  // namespace weft::ops::fft
