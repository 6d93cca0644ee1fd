#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/core.h>

#include "base/checked.hpp"
#include "device/quirks.hpp"
#include "ops/stencil/stencil.hpp"

namespace weft::ops::stencil {
namespace {

using movement::Dimension;

/// A filter with more weights, or with more than `patch_taps` along a side, goes by in patches.
constexpr std::size_t max_small_weights = 49;
constexpr std::size_t patch_taps = 16;
/// On a CPU, the sums of a larger filter are compensated.
constexpr std::size_t max_serial_weights = 1024;

/// The defines of portable.cl.
struct Tiling {
  std::size_t group_columns, group_rows, item_rows, patch_columns, patch_rows;
  bool is_large;

  movement::Blocking tile() const { return {4 * group_columns, item_rows * group_rows}; }

  /// For the halo, the weights and the map.
  std::size_t local_bytes(std::size_t element_bytes) const {
    const std::size_t columns = tile().width + base::round_up(patch_columns - 1, 4);
    const std::size_t rows = tile().height + patch_rows - 1;
    return (columns * rows + base::round_up(patch_columns * patch_rows, 4)) * element_bytes +
           base::round_up(columns + rows, 4) * sizeof(std::uint64_t);
  }
};

Tiling choose_tiling(const Planes& planes, dispatch::Planner& planner) {
  const std::size_t element_bytes = size_of(planes.type);
  const std::size_t across = planes.across.taps, down = planes.down.taps;
  const bool is_large = across * down == 0 || across * down > max_small_weights ||
                        std::max(across, down) > patch_taps;
  const auto patch = [&](std::size_t taps) { return is_large && taps != 1 ? patch_taps : taps; };
  const std::size_t group =
      std::min(planner.tunable("group", is_large ? 256 : 128, {64, 128, 256, 512}),
               std::bit_floor(planner.limits.max_group_items));
  Tiling tiling{.group_columns = std::min<std::size_t>(group, 32),
                .group_rows = 1,
                .item_rows = planner.tunable("item_rows", 16 / element_bytes, {1, 2, 4, 8}),
                .patch_columns = patch(across),
                .patch_rows = patch(down),
                .is_large = is_large};
  if (planes.walk[0].size <= 32) {
    tiling.group_columns = std::min<std::size_t>(group, 8);
    tiling.group_rows = std::min(group / tiling.group_columns, 32 / tiling.item_rows);
  } else if (planes.walk[1].size < 8) {
    tiling.group_columns = std::min<std::size_t>(group, 128);
    tiling.item_rows = 1;
  } else {
    tiling.group_rows = group / tiling.group_columns;
  }
  for (std::size_t* size : {&tiling.group_rows, &tiling.group_columns, &tiling.item_rows}) {
    while (*size > 1 && tiling.local_bytes(element_bytes) > planner.limits.local_memory_bytes)
      *size /= 2;
  }
  return tiling;
}

}  // namespace

Planes::Planes(const dispatch::Problem& problem)
    : filter_offset{problem.operands[1].layout.offset},
      type{problem.operands[0].type},
      border{problem.options.as<Options>().border} {
  const Layout& in = problem.operands[0].layout;
  const Layout& filter = problem.operands[1].layout;
  const Layout& out = problem.operands[2].layout;
  const std::size_t leading = in.shape.rank() - filter.shape.rank();
  walk = movement::walk_of(problem.operands[0], problem.operands[2], leading);

  // Under a filter of one dimension, the fastest of the leading ones serves as the rows.
  for (std::size_t i = 0; i < filter.shape.rank(); ++i) {
    const std::size_t axis = leading + i;
    walk.dimensions.insert(walk.dimensions.begin(),
                           Dimension{in.shape[axis], {out.strides[axis], in.strides[axis]}});
    const std::size_t taps = filter.shape[i];
    Reach reach{taps, taps > 1 ? static_cast<std::int64_t>(filter.strides[i]) : 0, taps / 2};
    if (problem.options.as<Options>().flip && taps > 0) {
      filter_offset += (taps - 1) * filter.strides[i];
      reach = {taps, -reach.stride, taps - 1 - reach.before};
    }
    down = std::exchange(across, reach);
  }
  if (walk[1].size > 1 && (walk[0].size == 1 || walk[1].strides.to < walk[0].strides.to)) {
    std::swap(walk.dimensions[0], walk.dimensions[1]);
    std::swap(across, down);
  }
}

kernels::StencilParameters Planes::parameters() const {
  return {.from = dispatch::OperandAt{0},
          .from_offset = walk.from_offset(0),
          .to = dispatch::OperandAt{2},
          .to_offset = walk.to_offset(2),
          .filter = dispatch::OperandAt{1},
          .filter_offset = dispatch::OffsetAt{1, filter_offset},
          .filter_columns = across.taps,
          .filter_column_stride = across.stride,
          .left = across.before,
          .filter_rows = down.taps,
          .filter_row_stride = down.stride,
          .top = down.before,
          .border = static_cast<int>(border)};
}

dispatch::Plan Planes::plan_of(dispatch::Step step) const {
  step.defines.push_back(dispatch::type_define("TYPE", type));
  return {{std::move(step)}};
}

// llvmpipe breaks off a kernel's loops after 65535 rounds. A square patch takes over 300 of them,
// and a single row or column of one up to 60.
std::string why_not_portable(const dispatch::Problem& problem, const DeviceInfo& device) {
  if (weft::device::find_quirks(device.platform).breaks_long_loops_on != device.type) return "";
  const Planes planes{problem};
  const std::size_t across = planes.across.taps, down = planes.down.taps;
  const std::size_t most = across == 1 || down == 1 ? 1024 : 144;
  if (base::ceil_div(across, patch_taps) * base::ceil_div(down, patch_taps) <= most) return "";
  return fmt::format("its driver breaks off long loops, and a filter of {} needs them",
                     to_string(problem.operands[1].layout.shape));
}

dispatch::Plan plan_portable(const dispatch::Problem& problem, dispatch::Planner& planner) {
  const Planes planes{problem};
  const Tiling tiling = choose_tiling(planes, planner);
  dispatch::Step step = walk_step("ops/stencil/portable.cl", planes.walk);
  step.kernel = kernels::stencil_tiles{.walk = walk_parameters(planes.walk, tiling.tile()),
                                       .stencil = planes.parameters()};
  step.defines.insert(step.defines.end(), {{"GROUP_COLUMNS", tiling.group_columns},
                                           {"GROUP_ROWS", tiling.group_rows},
                                           {"ITEM_ROWS", tiling.item_rows},
                                           {"PATCH_COLUMNS", tiling.patch_columns},
                                           {"PATCH_ROWS", tiling.patch_rows},
                                           {"LARGE", tiling.is_large}});
  step.geometry = GridBlock{Grid{count_blocks(planes.walk, tiling.tile())},
                            Block{tiling.group_columns * tiling.group_rows}};
  return planes.plan_of(std::move(step));
}

dispatch::Plan plan_cpu(const dispatch::Problem& problem, dispatch::Planner& planner) {
  const Planes planes{problem};
  const movement::Blocking blocking{planner.tunable("block_columns", 2048, {512, 1024, 2048, 4096}),
                                    planner.tunable("block_rows", 64, {16, 64, 256})};
  constexpr std::size_t share = 1 << 14;
  auto [step, shares] = share_step("ops/stencil/cpu.cl", planes.walk, blocking, share);
  step.defines.emplace_back("LONG_SUMS",
                            planes.across.taps * planes.down.taps > max_serial_weights);
  step.kernel = kernels::stencil_blocks{.walk = walk_parameters(planes.walk, blocking),
                                        .share = shares,
                                        .streams = should_stream(planes.walk, planner),
                                        .stencil = planes.parameters()};
  return planes.plan_of(std::move(step));
}

}  // namespace weft::ops::stencil
