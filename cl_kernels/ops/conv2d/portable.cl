// Convolution as a tiled matrix product on any GPU, in OpenCL C 1.2.
//
// A group owns TILE_PIXELS x TILE_FILTERS sums, and a work-item ITEM_PIXELS x ITEM_FILTERS of them,
// as blocks of 4 x 4 that are spread over the tile. The group walks along k in k-tiles of
// TILE_DEPTH. While it multiplies one k-tile from local memory, the next is on its way to
// registers.
//
// Patches are gathered from the input in quads of four consecutive k, by the table of taps that
// pack_filters.cl made along with the panels of weights. With QUADS_ARE_VECTORS a quad is four
// aligned channels, and neighbouring work-items take neighbouring quads; otherwise they take
// neighbouring pixels. RESIDUAL_HAS_QUADS and OUTPUT_HAS_QUADS are alike. If
// K_TILE_IS_ONE_TAP, its k differ only in the channel, and so meet the padding together.
//
// With STORES_ALONG_PIXELS, as for NCHW, eight work-items in a row own neighbouring pixels.
// Otherwise they own neighbouring filters.
//
// If IS_SPLIT, the grid's second dimension counts the splits of k, and each has its own output.

#include "convolution.cl"

#define ITEMS_DOWN (TILE_PIXELS / ITEM_PIXELS)
#define ITEMS_ACROSS (TILE_FILTERS / ITEM_FILTERS)
#define GROUP_SIZE (ITEMS_DOWN * ITEMS_ACROSS)

// Who gathers what: the group is a grid of readers, which is repeated to cover a k-tile.
#define K_TILE_QUADS (TILE_DEPTH / 4)
#define READERS_ALONG_K (QUADS_ARE_VECTORS ? K_TILE_QUADS : WEFT_CEIL_DIV(GROUP_SIZE, TILE_PIXELS))
#define READERS_DOWN (GROUP_SIZE / READERS_ALONG_K)
#define READER_PIXELS (TILE_PIXELS / READERS_DOWN)
#define READER_QUADS (K_TILE_QUADS / READERS_ALONG_K)
#define WEIGHT_QUADS (TILE_DEPTH * TILE_FILTERS / 4)
#define READER_WEIGHTS WEFT_CEIL_DIV(WEIGHT_QUADS, GROUP_SIZE)

typedef WEFT_VECTOR(TYPE, 4) Quad;

// The extra quad spreads the gathering's writes over the banks.
typedef struct {
  Quad patches[TILE_DEPTH][TILE_PIXELS / 4 + 1];
  Quad weights[WEIGHT_QUADS];
} KTile;

// A work-item's share of each k-tile.
typedef struct {
  uint pixel, quad;
  Origin origins[READER_PIXELS];
  Quad patches[READER_PIXELS][READER_QUADS];
  Quad weights[READER_WEIGHTS];
} Reader;

// Where a pixel of the tile lies in a row of a k-tile, and the reverse. To be stored along the
// pixels, a quad's are eight apart.
WEFT_INLINE uint slot_of(uint pixel) {
  return STORES_ALONG_PIXELS ? pixel / 32 * 32 + pixel % 8 * 4 + pixel / 8 % 4 : pixel;
}

WEFT_INLINE uint pixel_in(uint quad, uint component) {
  return STORES_ALONG_PIXELS ? quad / 8 * 32 + quad % 8 + 8 * component : 4 * quad + component;
}

WEFT_INLINE Quad load_aligned_quad(const global Stored* from) {
#if WEFT_BYTES(TYPE) == 2
  return WEFT_WIDEN(TYPE, 4, as_ushort4(*(const global uint2*)from));
#else
  return *(const global Quad*)from;
#endif
}

WEFT_INLINE Quad gather_quad(const Convolution* conv, const global Stored* input, Origin origin,
                             const global Tap* taps, uint k) {
  const long channel_stride = QUADS_ARE_VECTORS ? 1 : conv->input.channel_stride;
  Value values[4];
#pragma unroll
  for (uint i = 0; i < 4; ++i) {
    const Tap tap = taps[K_TILE_IS_ONE_TAP ? 0 : k + i];
    const bool exists = meets_image(conv, origin, tap);
    const long index =
        origin.index + tap.index + (K_TILE_IS_ONE_TAP ? (k + i) * channel_stride : 0);
    if (QUADS_ARE_VECTORS) return exists ? load_aligned_quad(input + index) : (Quad)0;
    values[i] = exists ? WEFT_LOAD(TYPE, input + index) : 0;
  }
  return (Quad)(values[0], values[1], values[2], values[3]);
}

WEFT_INLINE void fetch(Reader* reader, const Convolution* conv, const global Stored* input,
                       const global Tap* taps, const global Quad* weights) {
#pragma unroll
  for (uint q = 0; q < READER_QUADS; ++q) {
#pragma unroll
    for (uint p = 0; p < READER_PIXELS; ++p) {
      reader->patches[p][q] = gather_quad(conv, input, reader->origins[p], taps,
                                          4 * (reader->quad + q * READERS_ALONG_K));
    }
  }
#pragma unroll
  for (uint i = 0; i < READER_WEIGHTS; ++i)
    reader->weights[i] = weights[((uint)get_local_id(0) + i * GROUP_SIZE) % WEIGHT_QUADS];
}

WEFT_INLINE void deposit(const Reader* reader, local KTile* k_tile) {
#pragma unroll
  for (uint q = 0; q < READER_QUADS; ++q) {
#pragma unroll
    for (uint p = 0; p < READER_PIXELS; ++p) {
      const uint k = 4 * (reader->quad + q * READERS_ALONG_K);
      const uint slot = slot_of(reader->pixel + p * READERS_DOWN);
      ((local Value*)k_tile->patches[k + 0])[slot] = reader->patches[p][q].s0;
      ((local Value*)k_tile->patches[k + 1])[slot] = reader->patches[p][q].s1;
      ((local Value*)k_tile->patches[k + 2])[slot] = reader->patches[p][q].s2;
      ((local Value*)k_tile->patches[k + 3])[slot] = reader->patches[p][q].s3;
    }
  }
#pragma unroll
  for (uint i = 0; i < READER_WEIGHTS; ++i) {
    const uint quad = (uint)get_local_id(0) + i * GROUP_SIZE;
    if (quad < WEIGHT_QUADS) k_tile->weights[quad] = reader->weights[i];
  }
}

// The work-item's blocks start at quads `down` and `across` of the tile.
WEFT_INLINE void multiply(Quad sums[ITEM_PIXELS][ITEM_FILTERS / 4], const local KTile* k_tile,
                          uint down, uint across) {
#pragma unroll
  for (uint k = 0; k < TILE_DEPTH; ++k) {
#pragma unroll
    for (uint i = 0; i < ITEM_PIXELS / 4; ++i) {
      const Quad patches = k_tile->patches[k][down + i * ITEMS_DOWN];
#pragma unroll
      for (uint j = 0; j < ITEM_FILTERS / 4; ++j) {
        const Quad weights = k_tile->weights[k * (TILE_FILTERS / 4) + across + j * ITEMS_ACROSS];
        sums[4 * i + 0][j] += patches.s0 * weights;
        sums[4 * i + 1][j] += patches.s1 * weights;
        sums[4 * i + 2][j] += patches.s2 * weights;
        sums[4 * i + 3][j] += patches.s3 * weights;
      }
    }
  }
}

// With LONG_SUMS, the sums are moved to compensated totals after so many k-tiles.
#define SERIAL_K_TILES 32

WEFT_INLINE void move_to_totals(Quad sums[ITEM_PIXELS][ITEM_FILTERS / 4],
                                Quad totals[ITEM_PIXELS][ITEM_FILTERS / 4]) {
#pragma unroll
  for (uint i = 0; i < ITEM_PIXELS; ++i) {
#pragma unroll
    for (uint j = 0; j < ITEM_FILTERS / 4; ++j) WEFT_MOVE_TO_TOTAL(Quad, totals[i][j], sums[i][j]);
  }
}

// The first `count` of four filters' numbers, and zeros for the rest.
WEFT_INLINE Quad load_residual(const global Stored* from, long stride, uint count) {
  if (RESIDUAL_HAS_QUADS) return load_aligned_quad(from);
  Value values[4];
#pragma unroll
  for (uint i = 0; i < 4; ++i) values[i] = i < count ? WEFT_LOAD(TYPE, from + i * stride) : 0;
  return (Quad)(values[0], values[1], values[2], values[3]);
}

// Stores the first `count` of four filters' results.
WEFT_INLINE void store_quad(global Stored* to, long stride, Quad values, uint count) {
  const WEFT_JOIN(WEFT_STORED(TYPE), 4) stored = WEFT_NARROW(TYPE, 4, values);
  if (OUTPUT_HAS_QUADS) {
    *(global WEFT_JOIN(WEFT_STORED(TYPE), 4)*)to = stored;
    return;
  }
  to[0] = stored.s0;
  if (count > 1) to[stride] = stored.s1;
  if (count > 2) to[2 * stride] = stored.s2;
  if (count > 3) to[3 * stride] = stored.s3;
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void conv_portable(
    CONVOLUTION_PARAMETERS, const global Quad* restrict weights, const global Tap* restrict taps,
    TileGrid grid, uint split_k_tiles, ulong split_stride) {
  local KTile k_tiles[2];
  START_CONVOLUTION();
  const Tile tile = tile_at(grid, get_group_id(0), TILE_PIXELS, TILE_FILTERS);
  const uint item = get_local_id(0);
  const uint all_k_tiles = WEFT_CEIL_DIV(conv.depth, TILE_DEPTH);
  const uint split = IS_SPLIT ? get_group_id(1) : 0, first_k_tile = split * split_k_tiles;
  const uint k_tile_count = IS_SPLIT ? min(split_k_tiles, all_k_tiles - first_k_tile) : all_k_tiles;
  const ulong panel = tile.group * grid.across.value + tile.filter / TILE_FILTERS;
  weights += (panel * all_k_tiles + first_k_tile) * WEIGHT_QUADS;
  taps += first_k_tile * TILE_DEPTH;
  output += split * split_stride;

  Reader reader;
  reader.pixel = QUADS_ARE_VECTORS ? item / READERS_ALONG_K : item % READERS_DOWN;
  reader.quad = QUADS_ARE_VECTORS ? item % READERS_ALONG_K : item / READERS_DOWN;
#pragma unroll
  for (uint p = 0; p < READER_PIXELS; ++p)
    reader.origins[p] = origin_of(&conv, tile.group, tile.pixel + reader.pixel + p * READERS_DOWN);
  fetch(&reader, &conv, input, taps, weights);

  // Four consecutive work-items form a square, so that each read of local memory is shared.
  const uint square = item / 4;
  const uint squares_down =
      STORES_ALONG_PIXELS ? square % (ITEMS_DOWN / 2) : square / (ITEMS_ACROSS / 2);
  const uint squares_across =
      STORES_ALONG_PIXELS ? square / (ITEMS_DOWN / 2) : square % (ITEMS_ACROSS / 2);
  const uint down = 2 * squares_down + item / 2 % 2, across = 2 * squares_across + item % 2;
  Quad sums[ITEM_PIXELS][ITEM_FILTERS / 4] = {{0}}, totals[ITEM_PIXELS][ITEM_FILTERS / 4] = {{0}};
  for (uint next = 1; next <= k_tile_count; ++next) {
    deposit(&reader, &k_tiles[next % 2]);
    barrier(CLK_LOCAL_MEM_FENCE);
    taps += TILE_DEPTH;
    weights += WEIGHT_QUADS;
    if (next < k_tile_count) fetch(&reader, &conv, input, taps, weights);
    multiply(sums, &k_tiles[next % 2], down, across);
    if (LONG_SUMS && next % SERIAL_K_TILES == 0) move_to_totals(sums, totals);
  }

#pragma unroll
  for (uint j = 0; j < ITEM_FILTERS / 4; ++j) {
    const uint filter = tile.filter + 4 * (across + j * ITEMS_ACROSS);
    const Quad biases = {
        bias_of(&conv, bias, tile.group, filter), bias_of(&conv, bias, tile.group, filter + 1),
        bias_of(&conv, bias, tile.group, filter + 2), bias_of(&conv, bias, tile.group, filter + 3)};
#pragma unroll
    for (uint i = 0; i < ITEM_PIXELS; ++i) {
      const uint pixel = tile.pixel + pixel_in(down + i / 4 * ITEMS_DOWN, i % 4);
      Quad values = (LONG_SUMS ? totals[i][j] + sums[i][j] : sums[i][j]) + biases;
      if (pixel < conv.pixels && filter < conv.filters.value) {
        const uint number = tile.group * conv.filters.value + filter;
        const uint count = conv.filters.value - filter;
        if (HAS_RESIDUAL) {
          values += load_residual(residual + index_in(conv.residual, &conv, pixel, number),
                                  conv.residual.channel_stride, count);
        }
        values = ACTIVATE(values);
#if HAS_EPILOGUE
        values = apply_epilogue(&epilogue, values, 0, coordinates_of(&conv, pixel, number),
                                NEXT_FILTER, min(count, 4u));
#endif
        store_quad(output + index_in(conv.output, &conv, pixel, number), conv.output.channel_stride,
                   values, count);
      }
    }
  }
}
