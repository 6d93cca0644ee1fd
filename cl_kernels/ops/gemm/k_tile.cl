// How A and B reach local memory in the GPU kernels: who copies what, from where to where.
//
// A group walks along k in k-tiles of TILE_K lines. A line holds the tile's part of one column of
// A, or of one row of B, so both operands look alike: x runs along a line, and k across the lines.
// Whatever their strides, they are read in place, and the edges need no branch:
//  - Past the edge of C, x stays at its last value. The sums that this spoils are never stored.
//  - The first k-tile is the short one, filled up with zeros. All that follow are whole.
//
// Defines: TILE_K; ON_TENSOR_CORES, for warp_tile.cl; and A_READ and B_READ, each one of the READ_
// values.
#pragma once

#include "tile.cl"

#define READ_ALONG_X 0  // Neighbouring work-items take neighbouring x. Right for any strides.
#define READ_ALONG_K 1  // They take neighbouring k, whose stride is 1, and so transpose the k-tile.
#define READ_VECTORS 2  // As along x, where the lines are aligned vectors of four.

// How many neighbours read along k. Eight floats are one sector of a GPU's cache line.
#define ITEMS_ALONG_K 8

// Entries from one line to the next. Padding spreads a transposing write over the memory banks.
#if ON_TENSOR_CORES
#define PITCH(width, read) ((width) + WEFT_PACK(OPERAND))
#else
#define PITCH(width, read) ((width) + ((read) == READ_ALONG_K ? 4 : 0))
#endif
#define A_PITCH PITCH(TILE_M, A_READ)
#define B_PITCH PITCH(TILE_N, B_READ)

// A stage is one k-tile of A followed by one of B.
#define A_K_TILE_SIZE (TILE_K * A_PITCH)
#define STAGE_SIZE (TILE_K * (A_PITCH + B_PITCH))

// A bound on any reader's `pieces` that is a constant expression, to unroll by.
#define MAX_PIECES ((TILE_M > TILE_N ? TILE_M : TILE_N) * TILE_K / GROUP_SIZE)

// A work-item's share of each k-tile of one operand: a grid of pieces, each one entry or four.
typedef struct {
  // The same for all work-items. The compiler folds these away.
  bool vectors;
  uint pitch;
  uint pieces, pieces_in_line;
  uint x_spacing, k_spacing;  // From one piece to the next.

  uint x, k;  // The first piece's place in the k-tile.

  uint tile_x, last_x;
  ulong x_stride, k_stride;    // In bytes.
  const global uchar* k_tile;  // The next k-tile's first line, at x = 0 of the matrix.
} Reader;

// For a tile that is `width` wide and starts at `tile_x`, in a matrix that is `extent` wide.
WEFT_INLINE Reader make_reader(uint read, uint width, uint tile_x, uint extent,
                               const global void* matrix, uint entry_bytes, ulong x_stride,
                               ulong k_stride) {
  const bool along_k = read == READ_ALONG_K;
  const uint piece_size = read == READ_VECTORS ? 4 : 1;
  const uint line_pieces = width / piece_size;
  const uint items_along_x = along_k                    ? GROUP_SIZE / ITEMS_ALONG_K
                             : line_pieces < GROUP_SIZE ? line_pieces
                                                        : GROUP_SIZE;
  const uint item = get_local_id(0);

  Reader reader;
  reader.vectors = read == READ_VECTORS;
  reader.pitch = PITCH(width, read);
  reader.pieces = line_pieces * TILE_K / GROUP_SIZE;
  reader.pieces_in_line = line_pieces / items_along_x;
  reader.x_spacing = items_along_x * piece_size;
  reader.k_spacing = GROUP_SIZE / items_along_x;
  reader.x = along_k ? item / ITEMS_ALONG_K : item % items_along_x * piece_size;
  reader.k = along_k ? item % ITEMS_ALONG_K : item / items_along_x;
  reader.tile_x = tile_x;
  reader.last_x = extent - piece_size;
  reader.x_stride = x_stride * entry_bytes;
  reader.k_stride = (along_k ? 1 : k_stride) * entry_bytes;
  reader.k_tile = matrix;
  return reader;
}

// A piece's distance from the work-item's first.
WEFT_INLINE uint piece_x(const Reader* reader, uint piece) {
  return piece % reader->pieces_in_line * reader->x_spacing;
}

WEFT_INLINE uint piece_k(const Reader* reader, uint piece) {
  return piece / reader->pieces_in_line * reader->k_spacing;
}

// Whether a k-tile of `depth` lines has this piece. Costs nothing where depth is TILE_K.
WEFT_INLINE bool has_piece(const Reader* reader, uint piece, uint depth) {
  return depth == TILE_K || reader->k + piece_k(reader, piece) < depth;
}

// In these two, the brackets hold what the compiler can work out once, before the main loop.
WEFT_INLINE const global void* piece_source(const Reader* reader, uint piece) {
  const uint x = min(reader->tile_x + reader->x + piece_x(reader, piece), reader->last_x);
  return reader->k_tile + (x * reader->x_stride + reader->k * reader->k_stride) +
         piece_k(reader, piece) * reader->k_stride;
}

WEFT_INLINE local Accumulator* piece_target(const Reader* reader, uint piece,
                                            local Accumulator* k_tile) {
  return k_tile + (reader->k * reader->pitch + reader->x) +
         (piece_k(reader, piece) * reader->pitch + piece_x(reader, piece));
}

WEFT_INLINE void next_k_tile(Reader* reader, uint depth) {
  reader->k_tile += depth * reader->k_stride;
}

// The lines that a group sums over. The grid's second dimension counts the splits of k.
typedef struct {
  uint index, first_line;
  uint first_depth;  // 0 to TILE_K lines.
  int later_k_tiles;
} Split;

WEFT_INLINE Split group_split(uint k, uint split_length) {
  Split split;
  split.index = get_group_id(1);
  split.first_line = split.index * split_length;
  const uint lines = min(split_length, k - split.first_line);
  split.later_k_tiles = lines == 0 ? 0 : (lines - 1) / TILE_K;
  split.first_depth = lines - split.later_k_tiles * TILE_K;
  return split;
}
