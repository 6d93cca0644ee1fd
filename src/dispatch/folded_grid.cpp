#include "dispatch/folded_grid.hpp"

#include <algorithm>

#include "base/checked.hpp"

namespace weft::dispatch {

void set_folded_grid(Step& step, std::size_t groups, std::size_t group_items,
                     const geometry::DeviceLimits& limits) {
  const std::size_t longest = std::min(limits.max_groups[0], limits.max_global_items / group_items);
  step.geometry = GridBlock{Grid{groups}, Block{group_items}};
  if (groups <= longest) return;
  const std::size_t rows = base::ceil_div(groups, longest);
  step.geometry = GridBlock{Grid{base::ceil_div(groups, rows), rows}, Block{group_items}};
  step.defines.emplace_back("WEFT_FOLDED_GRID");
}

}  // namespace weft::dispatch
