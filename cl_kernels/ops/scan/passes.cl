// Scan in passes, so that no group waits for another: the tiles' totals, an exclusive scan of those
// by the same kernels, and the scan of each tile from its carry. Rows of one tile need the last
// alone.
#include <weft/ops/scan/tile.cl>

// Each group owns one tile. A row has `tiles` of them.
kernel void total_tiles(TILE_PARAMETERS, global T* totals) {
  const uint number = get_group_id(0);
  const Stretch stretch =
      STRETCH_OF(number / tiles, (ulong)(number % tiles) * TILE_ELEMENTS, TILE_ELEMENTS);
  load_tile(tile, &stretch);
  T total;
  scan_group(total_of_run(tile), identity(), room, &total);
  if (get_local_id(0) == 0) totals[number] = total;
}

// Each group owns one tile. They go from the last, which the cache may hold from the first launch.
kernel void scan_tiles(TILE_PARAMETERS, global const T* carries) {
  const uint number = get_num_groups(0) - 1 - get_group_id(0);
  const Stretch stretch =
      STRETCH_OF(number / tiles, (ulong)(number % tiles) * TILE_ELEMENTS, TILE_ELEMENTS);
  // `carries` may be null, and llvmpipe loads from an address that all work-items share even if
  // none takes the branch. It cannot know that they share this id, which is 0.
  const T carry = tiles > 1 ? carries[number + get_local_id(1)] : identity();
  load_tile(tile, &stretch);
  T total;
  const T before = scan_group(total_of_run(tile), identity(), room, &total);
  scan_run(tile, combine(carry, before), is_exclusive);
  store_tile(tile, &stretch);
}

// Each work-item owns one row: for short rows, and for many that lie side by side.
kernel void scan_rows(ROWS_PARAMETERS) {
  if (get_global_id(0) >= rows) return;
  const Stretch row = STRETCH_OF(get_global_id(0), 0, length);
  scan_serially(&row, 0, identity(), is_exclusive);
}
