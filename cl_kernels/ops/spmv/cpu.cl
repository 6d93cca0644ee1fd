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
typedef WEFT_JOIN(WEFT_VALUE(INDEX_TYPE), 16) Indices;
WEFT_DEFINE_UNALIGNED(UnalignedVector, WEFT_VALUE(TYPE))
WEFT_DEFINE_UNALIGNED(UnalignedIndices, WEFT_VALUE(INDEX_TYPE))

// x is volatile to keep the compiler from gather instructions, which many processors run in
// microcode that is slower than single loads. The columns are, since they are quicker to load again
// than to take out of a vector.
static inline void multiply(T* products, ulong count, global const T* values,
                            global const Index* indices, volatile global const T* x, ulong x_stride,
                            Index last_column) {
  const ulong whole = x_stride == 1 ? count / VECTOR_WIDTH * VECTOR_WIDTH : 0;
  ulong i = 0;
  for (; i < whole; i += VECTOR_WIDTH) {
    const Indices given = ((global const UnalignedIndices*)(indices + i))->vector;
    const ulong2 beyond = as_ulong2(convert_char16(given > last_column));
    if (beyond.x | beyond.y) break;
    for (uint at = 0; at < VECTOR_WIDTH; at += WEFT_LINE_BYTES / sizeof(T))
      WEFT_FETCH_LINE(values + i + at + AHEAD);
    for (uint at = 0; at < VECTOR_WIDTH; at += WEFT_LINE_BYTES / sizeof(Index))
      WEFT_FETCH_LINE(indices + i + at + AHEAD);
    volatile global const Index* columns = indices + i;
#define FOUR_FROM(at) x[columns[at]], x[columns[at + 1]], x[columns[at + 2]], x[columns[at + 3]]
    const Vector gathered = (Vector)(FOUR_FROM(0), FOUR_FROM(4), FOUR_FROM(8), FOUR_FROM(12));
    ((UnalignedVector*)(products + i))->vector =
        ((global const UnalignedVector*)(values + i))->vector * gathered;
  }
  for (; i < count; ++i) products[i] = values[i] * x[min(indices[i], last_column) * x_stride];
}

// Reads a vector past `end`, but does not count it.
static inline T sum_of(const T* products, uint first, uint end) {
  const Mask places = (Mask)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  Vector sum = 0;
  do {
    sum += places < (Mask)(end - first) ? ((const UnalignedVector*)(products + first))->vector : 0;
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

  Vector room[BLOCK / VECTOR_WIDTH + 1] = {0};
  T* products = (T*)room;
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
