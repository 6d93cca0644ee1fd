// A tiled stencil. A group of GROUP_COLUMNS by GROUP_ROWS work-items owns a tile of the output, and
// each of them 4 neighbouring columns in ITEM_ROWS consecutive rows, which it sums in registers.
//
// The group puts the tile of the input, with its halo, in local memory; borders are settled on the
// way. A small filter is PATCH_ROWS by PATCH_COLUMNS. A LARGE one goes by in patches of that size,
// and the last are cut short, since padding them with zero weights would spread NaN.
#include <weft/common/intel_gpu.cl>
#include <weft/ops/stencil/stencil.cl>

typedef WEFT_JOIN(WEFT_VALUE(TYPE), 4) Quad;

#define GROUP (GROUP_COLUMNS * GROUP_ROWS)
#define TILE_COLUMNS (4 * GROUP_COLUMNS)
#define TILE_ROWS (ITEM_ROWS * GROUP_ROWS)
#define WINDOW_QUADS WEFT_CEIL_DIV(PATCH_COLUMNS + 3, 4)
#define HALO_QUADS (GROUP_COLUMNS + WINDOW_QUADS - 1)
#define HALO_COLUMNS (4 * HALO_QUADS)
#define HALO_ROWS (TILE_ROWS + PATCH_ROWS - 1)
#define LOADS_ACROSS WEFT_CEIL_DIV(HALO_COLUMNS, GROUP_COLUMNS)
#define LOADS_DOWN WEFT_CEIL_DIV(HALO_ROWS, GROUP_ROWS)

#define ITEM_X ((uint)get_local_id(0) % GROUP_COLUMNS)
#define ITEM_Y ((uint)get_local_id(0) / GROUP_COLUMNS)
#define OUTSIDE ((WeftSize)-1)

// How far into the plane each of the halo's columns lies, and then each of its rows. The pairs are
// for (columns, rows).
WEFT_INLINE void map_halo(local WeftSize* map, long2 corner, ulong2 size, ulong2 strides,
                          uint border) {
#pragma unroll 1
  for (uint k = get_local_id(0); k < HALO_COLUMNS + HALO_ROWS; k += GROUP) {
    const bool is_row = k >= HALO_COLUMNS;
    const long source = source_of(is_row ? corner.y + k - HALO_COLUMNS : corner.x + k,
                                  is_row ? size.y : size.x, border);
    map[k] = source < 0 ? OUTSIDE : (WeftSize)source * (WeftSize)(is_row ? strides.y : strides.x);
  }
}

// All loads come before the first store, so that they are in flight together.
WEFT_INLINE void load_halo(local Real* halo, global const Real* plane, local const WeftSize* map) {
  Real values[LOADS_DOWN][LOADS_ACROSS];
#pragma unroll
  for (uint i = 0; i < LOADS_DOWN; ++i) {
#pragma unroll
    for (uint j = 0; j < LOADS_ACROSS; ++j) {
      const uint x = ITEM_X + j * GROUP_COLUMNS, y = ITEM_Y + i * GROUP_ROWS;
      const WeftSize column = x < HALO_COLUMNS ? map[x] : OUTSIDE;
      const WeftSize row = y < HALO_ROWS ? map[HALO_COLUMNS + y] : OUTSIDE;
      values[i][j] = row != OUTSIDE && column != OUTSIDE ? plane[row + column] : 0;
    }
  }
#pragma unroll
  for (uint i = 0; i < LOADS_DOWN; ++i) {
#pragma unroll
    for (uint j = 0; j < LOADS_ACROSS; ++j) {
      const uint x = ITEM_X + j * GROUP_COLUMNS, y = ITEM_Y + i * GROUP_ROWS;
      if (x < HALO_COLUMNS && y < HALO_ROWS) halo[y * HALO_COLUMNS + x] = values[i][j];
    }
  }
}

// With vstore4 and vload4, Intel's compiler would keep a private array in memory.
WEFT_INLINE void spread(Real* to, Quad quad) {
  to[0] = quad.x;
  to[1] = quad.y;
  to[2] = quad.z;
  to[3] = quad.w;
}

WEFT_INLINE Quad quad_at(const Real* from) {
  return (Quad)(from[0], from[1], from[2], from[3]);
}

// One row of the patch, which has `count` weights.
WEFT_INLINE void apply_row(Quad sums[ITEM_ROWS], local const Quad* window,
                           local const Real* weights, uint count) {
  Real lines[ITEM_ROWS][4 * WINDOW_QUADS];
#pragma unroll
  for (uint r = 0; r < ITEM_ROWS; ++r) {
#pragma unroll
    for (uint q = 0; q < WINDOW_QUADS; ++q) spread(lines[r] + 4 * q, window[r * HALO_QUADS + q]);
  }
#pragma unroll
  for (uint j = 0; j < PATCH_COLUMNS; ++j) {
    if (j >= count) continue;
#pragma unroll
    for (uint r = 0; r < ITEM_ROWS; ++r) sums[r] += weights[j] * quad_at(lines[r] + j);
  }
}

// The first `count` numbers, at least one.
WEFT_INLINE void store_quad(global Real* to, WeftSize stride, Quad sum, WeftSize count) {
  if (count >= 4 && stride == 1 && (size_t)to % sizeof(Quad) == 0) {
    *(global Quad*)to = sum;
    return;
  }
  to[0] = sum.x;
  if (count > 1) to[stride] = sum.y;
  if (count > 2) to[2 * stride] = sum.z;
  if (count > 3) to[3 * stride] = sum.w;
}

kernel WEFT_MANY_REGISTERS __attribute__((reqd_work_group_size(GROUP, 1, 1))) void stencil_tiles(
    WEFT_WALK_PARAMETERS, STENCIL_PARAMETERS) {
  local Quad halo[HALO_ROWS * HALO_QUADS];
  local Real weights[PATCH_ROWS * PATCH_COLUMNS] __attribute__((aligned(16)));
  local WeftSize map[HALO_COLUMNS + HALO_ROWS];
  const WeftBlock tile = weft_block(get_group_id(0), TILE_COLUMNS, TILE_ROWS, WEFT_WALK);
  local const Quad* window = halo + ITEM_Y * ITEM_ROWS * HALO_QUADS + ITEM_X;
#if !LARGE
  filter_columns = PATCH_COLUMNS;
  filter_rows = PATCH_ROWS;
#endif

  Quad sums[ITEM_ROWS], totals[ITEM_ROWS];
#pragma unroll
  for (uint r = 0; r < ITEM_ROWS; ++r) sums[r] = totals[r] = 0;
  for (long i = 0; i < filter_rows; i += PATCH_ROWS) {
    for (long j = 0; j < filter_columns; j += PATCH_COLUMNS) {
      const uint rows = min(filter_rows - i, (long)PATCH_ROWS);
      const uint columns = min(filter_columns - j, (long)PATCH_COLUMNS);
      map_halo(map, (long2)(tile.column + j - left, tile.row + i - top), sizes.s01,
               from_strides.s01, border);
      barrier(CLK_LOCAL_MEM_FENCE);
      for (uint k = get_local_id(0); k < PATCH_ROWS * PATCH_COLUMNS; k += GROUP) {
        const uint y = k / PATCH_COLUMNS, x = k % PATCH_COLUMNS;
        if (y < rows && x < columns) weights[k] = WEIGHT(i + y, j + x);
      }
      load_halo((local Real*)halo, from + PLANE_START(tile), map);
      barrier(CLK_LOCAL_MEM_FENCE);
#if LARGE
      for (uint y = 0; y < rows; ++y)
        apply_row(sums, window + y * HALO_QUADS, weights + y * PATCH_COLUMNS, columns);
#pragma unroll
      for (uint r = 0; r < ITEM_ROWS; ++r) WEFT_MOVE_TO_TOTAL(Quad, totals[r], sums[r]);
#else
      // Unrolled, successive rows share all but one of their lines.
#pragma unroll
      for (uint y = 0; y < PATCH_ROWS; ++y)
        apply_row(sums, window + y * HALO_QUADS, weights + y * PATCH_COLUMNS, PATCH_COLUMNS);
#endif
    }
  }

#pragma unroll
  for (uint r = 0; r < ITEM_ROWS; ++r) {
    const uint x = 4 * ITEM_X, y = ITEM_Y * ITEM_ROWS + r;
    const WeftSize place = tile.to + y * (WeftSize)to_strides.s1 + x * (WeftSize)to_strides.s0;
    if (x < tile.columns && y < tile.rows)
      store_quad(to + to_offset + place, to_strides.s0, LARGE ? totals[r] : sums[r],
                 tile.columns - x);
  }
}
