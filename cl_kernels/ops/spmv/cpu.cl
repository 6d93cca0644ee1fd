// SpMV on a CPU. Each group is one work-item, which owns one tile of the path.
//
// It multiplies a block of entries in one long loop, which keeps many loads of x in flight whatever
// the rows' lengths, and then sums the block's products row by row, a vector at a time.
#include <weft/common/cache_lines.cl>
#include <weft/common/work_group.cl>
#include <weft/ops/spmv/path.cl>

#define VECTOR_WIDTH 16
// How many entries ahead it fetches, so that memory is busy while the rows are summed.
#define AHEAD (2 * BLOCK)

typedef WEFT_JOIN(WEFT_VALUE(TYPE), 16) Vector;
typedef WEFT_JOIN(WEFT_BITS(TYPE), 16) Mask;

// x is volatile to keep the compiler from gather instructions, which many processors run in
// microcode that is slower than single loads.
static inline void multiply(T* products, ulong count, global const T* values,
                            global const Index* indices, volatile global const T* x, ulong x_stride,
                            Index last_column) {
  ulong i = 0;
  for (; x_stride == 1 && i + VECTOR_WIDTH <= count; i += VECTOR_WIDTH) {
    if (any(vload16(0, indices + i) > last_column)) break;
#pragma unroll
    for (uint component = 0; component < VECTOR_WIDTH; ++component) {
      if (component * sizeof(T) % WEFT_LINE_BYTES == 0)
        WEFT_FETCH_LINE(values + i + component + AHEAD);
      if (component * sizeof(Index) % WEFT_LINE_BYTES == 0)
        WEFT_FETCH_LINE(indices + i + component + AHEAD);
      products[i + component] = values[i + component] * x[indices[i + component]];
    }
  }
  for (; i < count; ++i) products[i] = values[i] * x[min(indices[i], last_column) * x_stride];
}

// Reads a vector past `end`, but does not count it.
static inline T sum_of(const T* products, uint first, uint end) {
  const Mask places = (Mask)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  Vector sum = 0;
  do {
    sum += places < (Mask)(end - first) ? vload16(0, products + first) : 0;
    first += VECTOR_WIDTH;
  } while (first < end);
  sum.lo += sum.hi;
  sum.s0123 += sum.s4567;
  return (sum.s0 + sum.s2) + (sum.s1 + sum.s3);
}

kernel void multiply_tiles(PRODUCT_PARAMETERS) {
  WEFT_ONE_WIDE();
  Tile tile;
  find_own_tile(&tile, first_rows, tile_steps, entries);
  offsets += offsets_start + tile.first_row;
  indices += indices_start + tile.first_entry;
  values += values_start + tile.first_entry;
  x += x_start;
  y += y_start + tile.first_row * y_stride;

  T products[BLOCK + VECTOR_WIDTH] = {0};
  T carry = 0;
  uint row = 0;
  uint block = 0;
  do {
    const uint size = min((uint)BLOCK, tile.entries - block);
    multiply(products, size, values + block, indices + block, x, x_stride, last_column);
    uint first = 0;
    for (; row < tile.rows; ++row) {
      const uint end = max(within(&tile, offsets[row + 1]), block + first) - block;
      if (end > size) break;
      const T sum = carry + sum_of(products, first, end);
      finish_row(y + row * y_stride, sum, alpha, beta);
      carry = 0;
      first = end;
    }
    carry += sum_of(products, first, size);
    block += BLOCK;
  } while (block < tile.entries);
  carries[get_group_id(0)] = carry;
}
