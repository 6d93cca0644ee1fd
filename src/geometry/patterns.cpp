#include "geometry/patterns.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <weft/error.hpp>

#include "base/checked.hpp"
#include "geometry/group.hpp"

namespace weft::geometry {

GridBlock grid_stride(std::size_t items, const DeviceLimits& device, const KernelLimits& kernel) {
  const std::size_t block =
      kernel.required_block
          ? (*kernel.required_block)[0]
          : std::min(ideal_group_items(items, device, kernel), device.max_group_extent[0]);
  const std::size_t per_unit = device.is_cpu ? 4 : std::max<std::size_t>(1, 2048 / block);
  const std::size_t groups =
      std::min({base::ceil_div(items, block), per_unit * device.compute_units, device.max_groups[0],
                device.max_global_items / block});
  return {.grid = Grid{groups}, .block = Block{block}};
}

GridBlock cover_tiles(const Extent& problem, const Extent& tile, const Block& block) {
  if (tile.empty()) {
    throw InvalidArgument{fmt::format("a tile of {} covers nothing", to_string(tile)),
                          "give it at least one item along each dimension"};
  }
  Grid grid{problem};
  for (unsigned d = 0; d < 3; ++d) grid.sizes[d] = base::ceil_div(problem[d], tile[d]);
  return {.grid = grid, .block = block};
}

}  // namespace weft::geometry
