// Balances SpMV by the merge path: the entries in order, with each row's end as one more step after
// its last entry. A tile is `tile_steps` of those, however long or empty the rows are.
//
// find_tiles says at which row each tile starts. A variant's kernel then finishes the rows that end
// in each tile, and leaves the sum of the entries after them as the tile's carry. add_carries adds
// those to their rows, in a fixed order and with no atomics.
#pragma once

#include <weft/common/compensated.cl>
#include <weft/common/group_scan.cl>
#include <weft/ops/common/csr.cl>

typedef WEFT_VALUE(TYPE) T;

#define PATH_PARAMETERS CSR_PARAMETERS, ulong tile_steps, ulong tiles, global ulong *first_rows
#define RESULT_PARAMETERS                                                         \
  PATH_PARAMETERS, global T *carries, global T *y, ulong y_start, ulong y_stride, \
      WEFT_VALUE(TYPE) alpha
#define PRODUCT_PARAMETERS                                                              \
  RESULT_PARAMETERS, WEFT_VALUE(TYPE) beta, global const T *values, ulong values_start, \
      global const T *x, ulong x_start, ulong x_stride, WEFT_VALUE(INDEX_TYPE) last_column

// A sum since the last end of a row, and whether there was one.
typedef struct {
  T sum;
  uint has_end;
} Tail;

static inline Tail join_tails(Tail a, Tail b) {
  const Tail joint = {b.has_end ? b.sum : a.sum + b.sum, a.has_end | b.has_end};
  return joint;
}
WEFT_DEFINE_GROUP_SCAN(scan_tails, Tail, join_tails)

typedef struct {
  ulong first_row;
  ulong first_entry;
  uint rows;  // Those that end in it.
  uint entries;
} Tile;

// Oclgrind could not run it if it returned the tile.
static inline void find_own_tile(Tile* tile, global const ulong* first_rows, uint steps,
                                 ulong entries) {
  const ulong number = get_group_id(0);
  tile->first_row = first_rows[number];
  tile->first_entry = number * steps - tile->first_row;
  tile->rows = min(sub_sat(first_rows[number + 1], tile->first_row), (ulong)steps);
  tile->entries = min((ulong)(steps - tile->rows), entries - tile->first_entry);
}

// An offset as a count of the tile's entries.
static inline uint within(const Tile* tile, Offset offset) {
  const Offset first = tile->first_entry;
  return min(max(offset, first) - first, (Offset)tile->entries);
}

static inline void finish_row(global T* result, T sum, T alpha, T beta) {
  *result = beta == 0 ? alpha * sum : alpha * sum + beta * *result;
}

// Each work-item owns the start of one tile, or the end of the last.
kernel void find_tiles(PATH_PARAMETERS) {
  if (get_global_id(0) > tiles) return;
  const ulong step = min(get_global_id(0) * tile_steps, rows + entries);
  ulong low = sub_sat(step, entries);
  ulong high = min(step, rows);
  while (low < high) {
    const ulong row = (low + high) / 2;
    if (offsets[offsets_start + row + 1] + row < step) {
      low = row + 1;
    } else {
      high = row;
    }
  }
  first_rows[get_global_id(0)] = low;
}

// Each work-item owns one tile's carry. The last that belongs to a row adds them all.
kernel void add_carries(RESULT_PARAMETERS) {
  local Tail room[GROUP];
  const ulong first = get_group_id(0) * GROUP;
  const ulong tile = first + get_local_id(0);
  const Tail none = {0, false};

  // If a row comes from earlier groups' tiles and ends here, all share the work of its carries.
  const ulong open_row = first_rows[first];
  Tail share = none;
  if (open_row < rows && first_rows[min(first + GROUP + 1, tiles)] != open_row) {
    const ulong from = min((offsets[offsets_start + open_row] + open_row) / tile_steps, first);
    T excess = 0;
    for (ulong i = from + get_local_id(0); i < first; i += GROUP)
      WEFT_ADD_COMPENSATED(T, share.sum, excess, carries[i]);
  }
  Tail earlier;
  scan_tails(share, none, room, &earlier);

  const ulong row = tile < tiles ? first_rows[tile + 1] : rows;
  Tail own = none;
  if (row < rows) {
    own.sum = carries[tile];
    own.has_end = first_rows[tile] != row;
  }
  Tail total;
  const Tail before = join_tails(earlier, scan_tails(own, none, room, &total));
  if (row < rows && first_rows[tile + 2] != row)
    y[y_start + row * y_stride] += alpha * join_tails(before, own).sum;
}
