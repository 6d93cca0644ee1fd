// GEMM on a CPU, in one launch.
//
// Dimension 2 counts the batch. The groups divide each C into a grid of rectangles, columns
// along dimension 0 and rows along dimension 1. Each blocks its own for the memory hierarchy:
//
//   block  BLOCK_DEPTH x BLOCK_COLUMNS of B, packed once into panels one tile wide; stays in L2
//   strip  STRIP_ROWS x BLOCK_DEPTH of A, packed and then swept across the block; stays in L1
//   tile   TILE_ROWS x TILE_VECTORS vectors of C; stays in registers for the depth of a block
//
// Local memory is ordinary memory here, and holds the block and the strip. Between blocks the sums
// lie in C, or in scratch if HAS_SCRATCH.

#include <weft/common/work_group.cl>

#include "cpu_pack.cl"

#define TILE_COLUMNS (TILE_VECTORS * VECTOR_WIDTH)

// The extra line keeps a strip's rows out of each other's cache sets.
#define STRIP_PITCH (BLOCK_DEPTH + LINE)

// How many rows of a row-major B are packed across the whole block before the next: few enough
// for the hardware's prefetcher to follow them all.
#define ROWS_AT_ONCE 8

#ifdef WEIGHTS
#define DEPTH_UNIT 32
#else
#define DEPTH_UNIT LINE
#endif

#if STRIP_ROWS % TILE_ROWS != 0 || BLOCK_COLUMNS % TILE_COLUMNS != 0 || \
    BLOCK_DEPTH % DEPTH_UNIT != 0
#error "a strip and a block must hold whole tiles, and a block's depth whole units"
#endif

// Where the sums lie between blocks.
typedef struct {
  global Accumulator* first;
  long row_stride;
  long column_stride;
  Accumulator alpha;
  Accumulator beta;
} Target;

WEFT_INLINE Target target_at(Target c, long row, long column) {
  c.first += row * c.row_stride + column * c.column_stride;
  return c;
}

// Panel after panel, each `depth` rows of TILE_COLUMNS, the last one padded with zeros.
WEFT_INLINE void pack_block(Source b, int depth, int columns, local Accumulator* block) {
  const int whole = columns / TILE_COLUMNS * TILE_COLUMNS;
  const int step = b.column_stride == entry_bytes(b) ? ROWS_AT_ONCE : depth;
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

WEFT_INLINE void store_whole_tile(Vector accumulators[TILE_ROWS][TILE_VECTORS], Target c) {
#pragma unroll
  for (int i = 0; i < TILE_ROWS; ++i) {
#pragma unroll
    for (int v = 0; v < TILE_VECTORS; ++v) {
      global Accumulator* to = c.first + i * c.row_stride + v * VECTOR_WIDTH;
      Vector result = c.alpha * accumulators[i][v];
      if (c.beta != 0) result += c.beta * LOAD_VECTOR(to);
      STORE_VECTOR(result, to);
    }
  }
}

WEFT_INLINE void store_elements(Vector accumulators[TILE_ROWS][TILE_VECTORS], int rows, int columns,
                                Target c) {
  // Indexing the sums by a variable would move them to memory for the whole product.
  Accumulator tile[TILE_ROWS][TILE_COLUMNS];
#pragma unroll
  for (int i = 0; i < TILE_ROWS; ++i) {
#pragma unroll
    for (int v = 0; v < TILE_VECTORS; ++v)
      STORE_VECTOR(c.alpha * accumulators[i][v], tile[i] + v * VECTOR_WIDTH);
  }
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < columns; ++j) {
      global Accumulator* to = target_at(c, i, j).first;
      *to = c.beta != 0 ? tile[i][j] + c.beta * *to : tile[i][j];
    }
  }
}

// Computes a whole tile from padded operands, and stores the rows x columns that exist.
WEFT_INLINE void multiply_tile(local const Accumulator* a, local const Vector* panel, int depth,
                               int rows, int columns, Target c) {
  const bool whole = rows == TILE_ROWS && columns == TILE_COLUMNS && c.column_stride == 1;
  Vector accumulators[TILE_ROWS][TILE_VECTORS];
#pragma unroll
  for (int i = 0; i < TILE_ROWS; ++i) {
#pragma unroll
    for (int v = 0; v < TILE_VECTORS; ++v) accumulators[i][v] = 0;
#pragma unroll
    for (int j = TILE_COLUMNS - 1; j >= 0; j -= LINE) {
      if (whole) WEFT_FETCH_LINE((global const Accumulator*)c.first + i * c.row_stride + j);
    }
  }

#pragma unroll 4
  for (long p = 0; p < depth; ++p) {
#pragma unroll
    for (int i = 0; i < TILE_ROWS; ++i) {
#pragma unroll
      for (int v = 0; v < TILE_VECTORS; ++v) {
        accumulators[i][v] += a[i * STRIP_PITCH + p] * panel[p * TILE_VECTORS + v];
      }
    }
  }

  if (whole) {
    store_whole_tile(accumulators, c);
  } else {
    store_elements(accumulators, rows, columns, c);
  }
}

// Turns one row of complete sums into results, while it is still in the cache.
WEFT_INLINE void row_epilogue(const Output* out, Target accumulators, int columns, long row,
                              long left) {
  const bool is_dense = out->column_stride == 1 && out->bias_column_stride <= 1;
  int j = 0;
  for (; is_dense && j + VECTOR_WIDTH <= columns; j += VECTOR_WIDTH) {
    global Result* to = entry_of(out, row, left + j);
    Vector values = LOAD_VECTOR(accumulators.first + j);
    if (HAS_SCRATCH && out->beta != 0)
      values += out->beta * WEFT_LOAD_VECTOR(RESULT, VECTOR_WIDTH, to);
    if (HAS_BIAS) {
      const global Bias* bias = bias_of(out, row, left + j);
      values += out->bias_column_stride == 0 ? (Vector)(WEFT_LOAD(BIAS, bias))
                                             : WEFT_LOAD_VECTOR(BIAS, VECTOR_WIDTH, bias);
    }
    values = ACTIVATE(values);
#if HAS_EPILOGUE
    values = apply_epilogue(&out->epilogue, values, 0, INDEX_OF(row, left + j), INDEX_OF(0, 1),
                            VECTOR_WIDTH);
#endif
    WEFT_STORE_VECTOR(RESULT, VECTOR_WIDTH, to, values);
  }
  for (; j < columns; ++j) {
    global Result* to = entry_of(out, row, left + j);
    Accumulator value = *target_at(accumulators, 0, j).first;
    if (HAS_SCRATCH && out->beta != 0) value += out->beta * WEFT_LOAD(RESULT, to);
    WEFT_STORE(RESULT, to, epilogue(out, value, row, left + j));
  }
}

// Multiplies `height` rows of A by the packed block. The next strip, of `next_height` rows, is
// fetched a slice at a time, while this one meets each panel.
WEFT_INLINE void multiply_strip(Source a, local Accumulator* strip, local const Vector* block,
                                int height, int next_height, int depth, int columns, Target c) {
  pack(a, height, depth, strip, STRIP_PITCH);
  const int padding = WEFT_CEIL_DIV(height, TILE_ROWS) * TILE_ROWS - height;
  clear(strip + height * STRIP_PITCH, padding * STRIP_PITCH);

  const int slice = WEFT_CEIL_DIV(depth, WEFT_CEIL_DIV(columns, TILE_COLUMNS) * LINE) * LINE;
  for (int j = 0, p = 0; j < columns; j += TILE_COLUMNS, p += slice) {
    prefetch_lines(starting_at(a, height, p), next_height, min(slice, depth - p));
    for (int i = 0; i < height; i += TILE_ROWS) {
      multiply_tile(strip + i * STRIP_PITCH, block + j / VECTOR_WIDTH * depth, depth,
                    min(height - i, TILE_ROWS), min(columns - j, TILE_COLUMNS), target_at(c, i, j));
    }
  }
}

// A step of whole units, at most `limit`, that crosses `size` without leaving a sliver at the end.
WEFT_INLINE int even_step(long size, int limit, int unit) {
  const long steps = max(WEFT_CEIL_DIV(size, limit), 1L);
  return (int)max(WEFT_CEIL_DIV(size, steps * unit), 1L) * unit;
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void gemm_cpu(
    PRODUCT_PARAMETERS, MATRIX_PARAMETERS(WEFT_VALUE(OPERAND), scratch)) {
  WEFT_ONE_WIDE();
  local Vector block[BLOCK_DEPTH * BLOCK_COLUMNS / VECTOR_WIDTH];
  local Vector strip[STRIP_ROWS * STRIP_PITCH / VECTOR_WIDTH];

  const ulong split = get_group_id(2) / batch_count(sizes);
  const ulong batch = get_group_id(2) - split * batch_count(sizes);
  const ulong skipped = split * split_length;
  k = min(k - skipped, split_length);
  const Source a_start = SOURCE_AT(a, batch), b_start = SOURCE_AT(b, batch);
  const Source whole_a = starting_at(a_start, 0, skipped);
  const Source whole_b = starting_at(b_start, skipped, 0);
  const Output out = OUTPUT_AT(split);
#if HAS_SCRATCH
  const Target whole_c = {MATRIX_AT(scratch, batch), scratch_strides.row, 1, alpha, 0};
#else
  const Target whole_c = {out.c, out.row_stride, out.column_stride, alpha, beta};
#endif
  const long left = share_start(sizes.n, TILE_COLUMNS, 0, get_group_id(0));
  const long right = share_start(sizes.n, TILE_COLUMNS, 0, get_group_id(0) + 1);
  const long top = share_start(sizes.m, TILE_ROWS, 1, get_group_id(1));
  const long bottom = share_start(sizes.m, TILE_ROWS, 1, get_group_id(1) + 1);
  const int column_step = even_step(right - left, BLOCK_COLUMNS, TILE_COLUMNS);
  const int depth_step = even_step(k, BLOCK_DEPTH, DEPTH_UNIT);

  for (long j = left; j < right; j += column_step) {
    const int columns = (int)min(right - j, (long)column_step);
    // The first pass applies beta, so it is made even if k is 0. Later ones add to it.
    for (long p = 0; p == 0 || p < k; p += depth_step) {
      const int depth = (int)min((long)k - p, (long)depth_step);
      const bool runs_epilogue = (HAS_SCRATCH || HAS_BIAS || ACTIVATION != 0) && p + depth == k;
      pack_block(starting_at(whole_b, p, j), depth, columns, (local Accumulator*)block);
      for (long i = top; i < bottom; i += STRIP_ROWS) {
        const int height = (int)min(bottom - i, (long)STRIP_ROWS);
        Target accumulators = target_at(whole_c, i, j);
        if (p > 0) accumulators.beta = 1;
        multiply_strip(starting_at(whole_a, i, p), (local Accumulator*)strip, block, height,
                       (int)min(bottom - i - height, (long)STRIP_ROWS), depth, columns,
                       accumulators);
        for (int row = 0; runs_epilogue && row < height; ++row) {
          row_epilogue(&out, target_at(accumulators, row, 0), columns, i + row, j);
        }
      }
    }
  }
}
