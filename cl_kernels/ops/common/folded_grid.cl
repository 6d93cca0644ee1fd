// A row of groups that may be too long for one dimension. The host then folds it into several rows
// and defines WEFT_FOLDED_GRID: see src/dispatch/folded_grid.hpp. That can add groups at the end.
#pragma once

static inline size_t weft_group_number(void) {
#ifdef WEFT_FOLDED_GRID
  return get_group_id(1) * get_num_groups(0) + get_group_id(0);
#else
  return get_group_id(0);
#endif
}

static inline size_t weft_item_number(void) {
#ifdef WEFT_FOLDED_GRID
  return weft_group_number() * get_local_size(0) + get_local_id(0);
#else
  return get_global_id(0);
#endif
}
