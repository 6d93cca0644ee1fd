#include "ops/common/movement/walk.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include <weft/device.hpp>
#include <weft/planners.hpp>

#include "base/checked.hpp"
#include "dispatch/folded_grid.hpp"

namespace weft::ops::movement {
namespace {

/// How many blocks lie along a dimension.
std::size_t blocks_along(const Walk& walk, const Blocking& blocking, std::size_t dimension) {
  const std::size_t step = dimension == 0 ? blocking.width : dimension == 1 ? blocking.height : 1;
  return base::ceil_div(walk[dimension].size, step);
}

/// Whether all numbers and places fit 32 bits, with room for a last group to overshoot.
bool fits_32_bits(const Walk& walk) {
  PerArray reach;
  for (const auto& [size, strides] : walk.dimensions) {
    reach.to += (size - 1) * strides.to;
    reach.from += (size - 1) * strides.from;
    reach.indices += (size - 1) * strides.indices;
  }
  return std::max({walk.count(), reach.to, reach.from, reach.indices}) < std::size_t{1} << 31;
}

}  // namespace

std::size_t Walk::count() const {
  return count_blocks(*this, {});
}

void Walk::simplify(std::size_t PerArray::*leader) {
  std::erase_if(dimensions, [](const Dimension& dimension) { return dimension.size == 1; });
  std::ranges::stable_sort(dimensions, {},
                           [&](const Dimension& dimension) { return dimension.strides.*leader; });
  std::vector<Dimension> joined;
  for (const Dimension& next : dimensions) {
    const auto [size, last] = joined.empty() ? Dimension{} : joined.back();
    const PerArray beyond{size * last.to, size * last.from, size * last.indices};
    if (!joined.empty() && next.strides == beyond)
      joined.back().size *= next.size;
    else
      joined.push_back(next);
  }
  dimensions = std::move(joined);
}

void Walk::widen(std::size_t max_bytes) {
  if (!has_packed_rows()) return;
  const auto others = std::span{dimensions}.subspan(1);
  std::size_t bits =
      (max_bytes / unit_bytes) | dimensions[0].size | offsets.to | offsets.from | index_stride;
  for (const Dimension& other : others) bits |= other.strides.to | other.strides.from;
  const std::size_t factor = std::size_t{1} << std::countr_zero(bits);

  const auto divide = [factor](PerArray& lengths) {
    lengths.to /= factor;
    lengths.from /= factor;
  };
  divide(offsets);
  for (Dimension& other : others) divide(other.strides);
  index_stride /= factor;
  unit_bytes *= factor;
  unit_elements *= factor;
  dimensions[0].size /= factor;
  if (dimensions[0].size == 1) dimensions.erase(dimensions.begin());
}

void Walk::take_as_rows(std::size_t dimension) {
  const auto rows = dimensions.begin() + static_cast<std::ptrdiff_t>(dimension);
  std::rotate(dimensions.begin() + 1, rows, rows + 1);
}

Walk walk_of(const dispatch::Operand& from, const dispatch::Operand& to, std::size_t rank) {
  Walk walk{.offsets = {to.layout.offset, from.layout.offset}, .unit_bytes = size_of(to.type)};
  for (std::size_t i = 0; i < rank; ++i)
    walk.dimensions.push_back({to.layout.shape[i], {to.layout.strides[i], from.layout.strides[i]}});
  walk.simplify(&PerArray::to);
  return walk;
}

Walk walk_around(std::size_t axis, const Layout& to, const Layout& from, const Layout& indices) {
  Walk walk;
  for (std::size_t i = 0; i < to.shape.rank(); ++i) {
    if (i != axis)
      walk.dimensions.push_back(
          {to.shape[i], {to.strides[i], from.strides[i], indices.strides[i]}});
  }
  return walk;
}

Walk row_major_walk(const Layout& layout) {
  const Layout packed = Layout::packed(layout.shape);
  Walk walk = walk_around(Shape::max_rank, layout, packed, packed);
  walk.simplify(&PerArray::from);
  return walk;
}

std::size_t count_blocks(const Walk& walk, const Blocking& blocking) {
  std::size_t count = 1;
  for (std::size_t i = 0; i < walk.dimensions.size(); ++i) count *= blocks_along(walk, blocking, i);
  return count;
}

std::string_view unit_type(std::size_t bytes) {
  constexpr std::array<std::string_view, 5> names{"uchar", "ushort", "uint", "ulong", "uint4"};
  return names.at(static_cast<std::size_t>(std::countr_zero(bytes)));
}

kernels::WalkParameters walk_parameters(const Walk& walk, const Blocking& blocking) {
  dispatch::PerDimension sizes{}, reciprocals{}, to{}, from{}, indices{};
  for (std::size_t i = 0; i < Shape::max_rank; ++i) {
    sizes[i] = walk[i].size;
    reciprocals[i] = std::numeric_limits<std::uint64_t>::max() / blocks_along(walk, blocking, i);
    to[i] = walk[i].strides.to;
    from[i] = walk[i].strides.from;
    indices[i] = walk[i].strides.indices;
  }
  return {.rank = walk.dimensions.size(),
          .sizes = sizes,
          .reciprocals = reciprocals,
          .to_strides = to,
          .from_strides = from,
          .indices_strides = indices};
}

dispatch::Step walk_step(std::string file, const Walk& walk) {
  return {.file = std::move(file),
          .defines = {{"WEFT_PLACE_BITS", fits_32_bits(walk) ? "32" : "64"}}};
}

dispatch::Step unit_step(std::string file, const Walk& walk, std::size_t default_units,
                         dispatch::Planner& planner) {
  const std::size_t units = planner.tunable("units", default_units, {1, 2, 4, 8, 16});
  const std::size_t group = std::min(planner.tunable("group", 256, {64, 128, 256, 512, 1024}),
                                     planner.limits.max_group_items);
  dispatch::Step step = walk_step(std::move(file), walk);
  step.defines.insert(step.defines.end(), {{"UNIT", unit_type(walk.unit_bytes)}, {"UNITS", units}});
  dispatch::set_folded_grid(step, base::ceil_div(walk.count(), group * units), group,
                            planner.limits);
  return step;
}

std::pair<dispatch::Step, kernels::ShareParameters> share_step(std::string file, const Walk& walk,
                                                               const Blocking& blocking,
                                                               std::size_t share) {
  const std::size_t blocks = count_blocks(walk, blocking);
  const std::size_t blocks_each =
      std::max<std::size_t>(share / base::ceil_div(walk.count(), blocks), 1);
  return {{.file = std::move(file),
           .defines = {{"WEFT_PLACE_BITS", "64"}, {"UNIT", unit_type(walk.unit_bytes)}},
           .geometry = geometry::cover_tiles(Extent{blocks}, Extent{blocks_each}, Block{1})},
          {.width = blocking.width,
           .height = blocking.height,
           .blocks = blocks,
           .blocks_each = blocks_each}};
}

Blocking whole_rows(const Walk& walk, std::size_t units) {
  const std::size_t width = std::min(walk[0].size, units);
  return {width, units / width};
}

bool should_stream(const Walk& walk, dispatch::Planner& planner) {
  const bool is_large = 2 * walk.count() * walk.unit_bytes > planner.device.cache_bytes;
  return planner.tunable("stream", is_large ? 1 : 0, {0, 1}) != 0;
}

}  // namespace weft::ops::movement
