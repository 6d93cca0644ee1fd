// C = alpha * A * B + beta * C on a CPU, in one launch and without scratch buffers.
//
// A group is one work-item, and so one core. The groups divide C into a grid of rectangles, columns
// along dimension 0 and rows along dimension 1. Each blocks its own for the memory hierarchy:
//
//   block  BLOCK_DEPTH x BLOCK_COLUMNS of B, packed once into panels one tile wide; stays in L2
//   strip  STRIP_ROWS x BLOCK_DEPTH of A, packed and then swept across the block; stays in L1
//   tile   TILE_ROWS x TILE_VECTORS vectors of C; stays in registers for the depth of a block
//
// Local memory is ordinary memory here, and holds the block and the strip.

#include <weft/ops/gemm/cpu_pack.cl>

#define TILE_COLUMNS (TILE_VECTORS * LANES)

// The extra line keeps a strip's rows out of each other's cache sets.
#define STRIP_PITCH (BLOCK_DEPTH + LINE)

// How many rows of a row-major B are packed across the whole block before the next: few enough
// for the hardware's prefetcher to follow them all.
#define ROWS_AT_ONCE 8

#if STRIP_ROWS % TILE_ROWS != 0 || BLOCK_COLUMNS % TILE_COLUMNS != 0 || BLOCK_DEPTH % LINE != 0
#error "a strip and a block must hold whole tiles, and a block's depth whole cache lines"
#endif

typedef struct {
  global float* first;
  long row_stride;
  long column_stride;
  float alpha;
  float beta;
} Target;

INLINE Target target_at(Target c, long row, long column) {
  c.first += row * c.row_stride + column * c.column_stride;
  return c;
}

// Panel after panel, each `depth` rows of TILE_COLUMNS, the last one padded with zeros.
INLINE void pack_block(Source b, int depth, int columns, local float* block) {
  const int whole = columns / TILE_COLUMNS * TILE_COLUMNS;
  const int step = b.column_stride == 1 ? ROWS_AT_ONCE : depth;
  for (int p = 0; p < depth; p += step) {
    for (int j = 0; j < whole; j += TILE_COLUMNS) {
      pack(starting_at(b, p, j), min(step, depth - p), TILE_COLUMNS,
           block + j * depth + p * TILE_COLUMNS, TILE_COLUMNS);
    }
  }
  if (whole < columns) {
    clear(block + whole * depth, depth * TILE_COLUMNS);
    pack(starting_at(b, 0, whole), depth, columns - whole, block + whole * depth, TILE_COLUMNS);
  }
}

INLINE void store_whole_tile(Vector sums[TILE_ROWS][TILE_VECTORS], Target c) {
#pragma unroll
  for (int i = 0; i < TILE_ROWS; ++i) {
#pragma unroll
    for (int v = 0; v < TILE_VECTORS; ++v) {
      global float* to = c.first + i * c.row_stride + v * LANES;
      Vector result = c.alpha * sums[i][v];
      if (c.beta != 0.0f) result += c.beta * LOAD_VECTOR(to);
      STORE_VECTOR(result, to);
    }
  }
}

INLINE void store_elements(Vector sums[TILE_ROWS][TILE_VECTORS], int rows, int columns, Target c) {
  // Indexing the sums by a variable would move them to memory for the whole product.
  float tile[TILE_ROWS][TILE_COLUMNS];
#pragma unroll
  for (int i = 0; i < TILE_ROWS; ++i) {
#pragma unroll
    for (int v = 0; v < TILE_VECTORS; ++v) STORE_VECTOR(c.alpha * sums[i][v], tile[i] + v * LANES);
  }
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) {
      global float* to = target_at(c, i, j).first;
      *to = c.beta != 0.0f ? tile[i][j] + c.beta * *to : tile[i][j];
    }
  }
}

// Computes a whole tile from padded operands, and stores the rows x columns that exist.
INLINE void multiply_tile(local const float* a, local const Vector* panel, int depth, int rows,
                          int columns, Target c) {
  const bool whole = rows == TILE_ROWS && columns == TILE_COLUMNS && c.column_stride == 1;
  Vector sums[TILE_ROWS][TILE_VECTORS];
#pragma unroll
  for (int i = 0; i < TILE_ROWS; ++i) {
#pragma unroll
    for (int v = 0; v < TILE_VECTORS; ++v) sums[i][v] = 0.0f;
#pragma unroll
    for (int j = TILE_COLUMNS - 1; j >= 0; j -= LINE) {
      if (whole) PREFETCH((global const float*)c.first + i * c.row_stride + j);
    }
  }

#pragma unroll 4
  for (long p = 0; p < depth; ++p) {
#pragma unroll
    for (int i = 0; i < TILE_ROWS; ++i) {
#pragma unroll
      for (int v = 0; v < TILE_VECTORS; ++v) {
        sums[i][v] += a[i * STRIP_PITCH + p] * panel[p * TILE_VECTORS + v];
      }
    }
  }

  if (whole) {
    store_whole_tile(sums, c);
  } else {
    store_elements(sums, rows, columns, c);
  }
}

// Multiplies rows x depth of A by the packed block.
INLINE void multiply_block(Source a, local float* strip, local const Vector* block, long rows,
                           int depth, int columns, Target c) {
  // The next strip is fetched a slice at a time, while this one meets each panel.
  const int slice = WEFT_CEIL_DIV(depth, WEFT_CEIL_DIV(columns, TILE_COLUMNS) * LINE) * LINE;
  for (long top = 0; top < rows; top += STRIP_ROWS) {
    const int height = (int)min(rows - top, (long)STRIP_ROWS);
    const int next_height = (int)min(rows - top - height, (long)STRIP_ROWS);
    pack(starting_at(a, top, 0), height, depth, strip, STRIP_PITCH);
    const int padding = WEFT_CEIL_DIV(height, TILE_ROWS) * TILE_ROWS - height;
    clear(strip + height * STRIP_PITCH, padding * STRIP_PITCH);

    for (int j = 0, p = 0; j < columns; j += TILE_COLUMNS, p += slice) {
      prefetch_lines(starting_at(a, top + height, p), next_height, min(slice, depth - p));
      for (int i = 0; i < height; i += TILE_ROWS) {
        multiply_tile(strip + i * STRIP_PITCH, block + j / LANES * depth, depth,
                      min(height - i, TILE_ROWS), min(columns - j, TILE_COLUMNS),
                      target_at(c, top + i, j));
      }
    }
  }
}

// Where the share of group `index` starts, when the groups along `dimension` divide `size` evenly
// in whole tiles.
INLINE long share_start(long size, int tile, uint dimension, size_t index) {
  const long tiles = WEFT_CEIL_DIV(size, tile);
  return min(size, tiles * (long)index / (long)get_num_groups(dimension) * tile);
}

// A step of whole units, at most `limit`, that crosses `size` without leaving a sliver at the end.
INLINE int even_step(long size, int limit, int unit) {
  const long steps = max(WEFT_CEIL_DIV(size, limit), 1L);
  return (int)max(WEFT_CEIL_DIV(size, steps * unit), 1L) * unit;
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void gemm_cpu(
    long m, long n, long k, float alpha, float beta,                                //
    global const float* a, long a_offset, long a_row_stride, long a_column_stride,  //
    global const float* b, long b_offset, long b_row_stride, long b_column_stride,  //
    global float* c, long c_offset, long c_row_stride, long c_column_stride) {
  local Vector block[BLOCK_DEPTH * BLOCK_COLUMNS / LANES];
  local Vector strip[STRIP_ROWS * STRIP_PITCH / LANES];

  const Source whole_a = {a + a_offset, a_row_stride, a_column_stride};
  const Source whole_b = {b + b_offset, b_row_stride, b_column_stride};
  const long left = share_start(n, TILE_COLUMNS, 0, get_group_id(0));
  const long right = share_start(n, TILE_COLUMNS, 0, get_group_id(0) + 1);
  const long top = share_start(m, TILE_ROWS, 1, get_group_id(1));
  const long bottom = share_start(m, TILE_ROWS, 1, get_group_id(1) + 1);
  const int column_step = even_step(right - left, BLOCK_COLUMNS, TILE_COLUMNS);
  const int depth_step = even_step(k, BLOCK_DEPTH, LINE);

  for (long j = left; j < right; j += column_step) {
    const int columns = (int)min(right - j, (long)column_step);
    // The first pass applies beta, so it is made even if k is 0. Later ones add to it.
    for (long p = 0; p == 0 || p < k; p += depth_step) {
      const int depth = (int)min(k - p, (long)depth_step);
      const Target whole_c = {c + c_offset, c_row_stride, c_column_stride, alpha,
                              p == 0 ? beta : 1.0f};
      pack_block(starting_at(whole_b, p, j), depth, columns, (local float*)block);
      multiply_block(starting_at(whole_a, top, p), (local float*)strip, block, bottom - top, depth,
                     columns, target_at(whole_c, top, j));
    }
  }
}
