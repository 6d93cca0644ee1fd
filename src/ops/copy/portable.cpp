#include <algorithm>
#include <bit>

#include "ops/copy/copy.hpp"

namespace weft::ops::copy {
namespace {

using movement::PerArray;

constexpr std::size_t vector_bytes = 16;
constexpr std::size_t word_bytes = 4;
constexpr std::size_t sector_bytes = 32;
constexpr std::size_t banks = 32;
/// Of one work-item, on each side of a tile.
constexpr std::size_t max_accesses = 16;
/// Leaves a whole word along each side of a tile, in any aspect.
constexpr std::size_t min_area = 256;
/// Smaller planes stay in the cache for as long as a plain copy needs them.
constexpr std::size_t min_tiled_plane = 256;
/// From this many elements on, vectors repay a second launch for those that are left over.
constexpr std::size_t min_split_count = 1 << 20;

bool is_stretch(const Walk& walk) {
  return walk.dimensions.size() == 1 && walk.has_packed_rows();
}

dispatch::Step units_step(const Walk& walk, dispatch::Planner& planner) {
  const kernels::CopyParameters copy{.walk = walk_parameters(walk),
                                     .count = walk.count(),
                                     .from = dispatch::OperandAt{0},
                                     .from_offset = walk.from_offset(0),
                                     .to = dispatch::OperandAt{1},
                                     .to_offset = walk.to_offset(1)};
  dispatch::Step step =
      unit_step("ops/copy/units.cl", walk, vector_bytes / walk.unit_bytes, planner);
  if (is_stretch(walk)) {
    step.kernel = kernels::copy_stretch{copy};
  } else {
    step.kernel = kernels::copy_units{copy};
  }
  return step;
}

/// How many units one array can move at once along a dimension: a word's worth if all is aligned.
std::size_t pack_along(const Walk& walk, std::size_t dimension, std::size_t PerArray::*array) {
  const std::size_t pack = word_bytes / walk.unit_bytes;
  if (pack < 2 || walk[dimension].strides.*array != 1) return 1;
  std::size_t bits = walk[dimension].size | walk.offsets.*array;
  for (std::size_t i = 0; i < walk.dimensions.size(); ++i)
    bits |= i == dimension ? 0 : walk[i].strides.*array;
  return bits % pack == 0 ? pack : 1;
}

/// The defines of tiles.cl.
struct Tile {
  std::size_t read_pack, write_pack, width = 0, height = 0, pad = 0;

  /// To at most `area` units, and as near to `aspect` times as wide as high as the plane allows.
  void fit(const Walk& walk, std::size_t area, std::size_t aspect) {
    const std::size_t columns = std::bit_ceil(walk[0].size), rows = std::bit_ceil(walk[1].size);
    const std::size_t side = std::size_t{1} << std::countr_zero(area / aspect) / 2;
    width = std::min(columns, area / std::min(rows, side));
    height = std::min(rows, area / width);
    pad = std::max<std::size_t>(word_bytes / walk.unit_bytes, 1) *
          std::max<std::size_t>(banks * write_pack / width, 1);
  }

  std::size_t local_units() const { return width * height + width / write_pack * pad; }
};

dispatch::Step tiles_step(const Walk& walk, dispatch::Planner& planner) {
  const geometry::DeviceLimits& limits = planner.limits;
  // Rows that start within a sector of memory share it with another tile, so they had best be long.
  const bool is_ragged =
      (walk.offsets.to | walk[1].strides.to) * walk.unit_bytes % sector_bytes != 0;
  const std::size_t aspect = planner.tunable("aspect", is_ragged ? 4 : 1, {1, 4, 16});
  const std::size_t item_bytes =
      planner.tunable("item_bytes", is_ragged ? 32 : 64, {16, 32, 64, 128});
  std::size_t group = std::min(planner.tunable("group", 256, {64, 128, 256, 512, 1024}),
                               std::bit_floor(limits.max_group_items));

  Tile tile{pack_along(walk, 1, &PerArray::from), pack_along(walk, 0, &PerArray::to)};
  const std::size_t item_units = std::min(item_bytes / walk.unit_bytes,
                                          max_accesses * std::min(tile.read_pack, tile.write_pack));
  for (std::size_t area = std::max(group * item_units, min_area);; area /= 2) {
    tile.fit(walk, area, aspect);
    if (tile.local_units() * walk.unit_bytes <= limits.local_memory_bytes) break;
  }
  group = std::min(group, std::max<std::size_t>(tile.width * tile.height / 4, 1));

  dispatch::Step step = walk_step("ops/copy/tiles.cl", walk);
  step.kernel = kernels::copy_tiles{.walk = walk_parameters(walk, {tile.width, tile.height}),
                                    .from = dispatch::OperandAt{0},
                                    .from_offset = walk.from_offset(0),
                                    .to = dispatch::OperandAt{1},
                                    .to_offset = walk.to_offset(1)};
  step.defines.insert(step.defines.end(), {{"UNIT", movement::unit_type(walk.unit_bytes)},
                                           {"GROUP", group},
                                           {"WIDTH", tile.width},
                                           {"HEIGHT", tile.height},
                                           {"READ_PACK", tile.read_pack},
                                           {"WRITE_PACK", tile.write_pack},
                                           {"PAD", tile.pad}});
  step.geometry = GridBlock{Grid{count_blocks(walk, {tile.width, tile.height})}, Block{group}};
  return step;
}

/// One long stretch, as vectors and then the elements that make no whole vector.
dispatch::Plan plan_stretch(Walk body, dispatch::Planner& planner) {
  Walk rest = body;
  rest.dimensions[0].size %= vector_bytes / body.unit_bytes;
  body.dimensions[0].size -= rest.count();
  rest.offsets.to += body.count();
  rest.offsets.from += body.count();
  body.widen(vector_bytes);
  dispatch::Plan plan{{units_step(body, planner)}};
  if (rest.count() > 0) {
    const Settings none;
    dispatch::Planner untuned{planner.device, planner.limits, none};
    plan.steps.push_back(units_step(rest, untuned));
  }
  return plan;
}

}  // namespace

dispatch::Plan plan_portable(const dispatch::Problem& problem, dispatch::Planner& planner) {
  const Walk walk = arranged_walk(problem, vector_bytes);
  if (is_stretch(walk) && walk.count() >= min_split_count) return plan_stretch(walk, planner);
  if (is_crosswise(walk) && walk[0].size * walk[1].size >= min_tiled_plane)
    return {{tiles_step(walk, planner)}};
  return {{units_step(walk, planner)}};
}

}  // namespace weft::ops::copy
