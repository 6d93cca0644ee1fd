// How a GPU's kernels share out the rows, and reach memory.
//
// A row is cut into pieces, each of which a team holds in its registers: HELD vectors for each
// item, a team's size apart. Single numbers may have any stride. Otherwise rows are whole, aligned
// vectors, of at most 16 bytes in x and in y, or with ACROSS the columns of bundles are.
#pragma once

#include <weft/ops/common/rows/teams.cl>

#if defined(WEFT_USE_PTX) && WEFT_BYTES(OUTPUT_TYPE) == 2
#include <weft/ptx/narrow.cl>
#define NARROW_PAIR WEFT_JOIN(ptx_pair_, OUTPUT_TYPE)
#endif

typedef struct {
  Team team;
  ulong row;
  // Its number within the row, and its first column.
  ulong number, column;
  // 0 for a team beyond the last row.
  uint length;
  // Of its first element.
  ulong x_offset, y_offset;
} Piece;

#define PIECE_PARAMETERS \
  uint team_size, uint interleaved, ulong row_groups, uint piece_length, LAYOUT_PARAMETERS
#define PIECE_ARGUMENTS team_size, interleaved, row_groups, piece_length, LAYOUT_ARGUMENTS

static inline Piece find_piece(ulong group, PIECE_PARAMETERS) {
  Piece piece;
  piece.number = group < row_groups ? 0 : group / row_groups;
  piece.team = find_team(team_size, interleaved, group - piece.number * row_groups);
  piece.row = piece.team.number;
  piece.column = piece.number * piece_length;
  piece.length = piece.row < rows ? min(shape.s0 - piece.column, (ulong)piece_length) : 0;
  const ulong2 offsets = offsets_of(piece.row, piece.column, LAYOUT_ARGUMENTS);
  piece.x_offset = offsets.x;
  piece.y_offset = offsets.y;
  return piece;
}

// Loops over the item's vectors: `held` counts them, and `at` is each one's place in the piece. The
// loop is unrolled, so it may pass the piece's end.
#define FOR_EACH_HELD(piece)                                                                \
  _Pragma("unroll") for (uint held = 0, at = (piece).team.member * (VECTOR_WIDTH / BUNDLE); \
                         held < HELD; ++held, at += (piece).team.size * (VECTOR_WIDTH / BUNDLE))

// The offset of the vector at `at`, in a row whose numbers lie `step` apart.
#define PLACE_OF(at, step) (VECTOR_WIDTH > BUNDLE ? (at) : (at) * (step))

// DEFINE_LOAD defines `Values name(pointer)`, and store_values is its like.
#if WIDTH + 0 > 0

// Vectors move as words, since compilers split those of small numbers into several accesses.
#define IN_WORDS(type)                         \
  union {                                      \
    WEFT_JOIN(WEFT_STORED(type), WIDTH) whole; \
    uint words[4];                             \
    uint2 half_pack;                           \
    uint4 packs[2];                            \
  }

#define DEFINE_LOAD(name, type)                                                  \
  static inline Values name(global const WEFT_STORED(type) * from) {             \
    IN_WORDS(type) loaded;                                                       \
    if (sizeof loaded.whole == 4) loaded.words[0] = *(global const uint*)from;   \
    if (sizeof loaded.whole == 8) loaded.half_pack = *(global const uint2*)from; \
    for (int i = 0; i < WIDTH / WEFT_PACK(type); ++i)                            \
      loaded.packs[i] = ((global const uint4*)from)[i];                          \
    return WEFT_WIDEN(type, WIDTH, loaded.whole);                                \
  }

static inline void store_values(Output to, Values values) {
  IN_WORDS(OUTPUT_TYPE) stored;
#ifdef NARROW_PAIR
  const union {
    Values whole;
    float2 pairs[WIDTH / 2];
  } open = {values};
#pragma unroll
  for (int i = 0; i < WIDTH / 2; ++i)
    stored.words[i] = NARROW_PAIR(open.pairs[i].x, open.pairs[i].y);
#else
  stored.whole = WEFT_NARROW(OUTPUT_TYPE, WIDTH, values);
#endif
  if (sizeof stored.whole == 4) *(global uint*)to = stored.words[0];
  if (sizeof stored.whole == 8) *(global uint2*)to = stored.half_pack;
  if (sizeof stored.whole == 16) *(global uint4*)to = stored.packs[0];
}

#else

#define DEFINE_LOAD(name, type)                                      \
  static inline Values name(global const WEFT_STORED(type) * from) { \
    return WEFT_LOAD(type, from);                                    \
  }

static inline void store_values(Output to, Values values) {
#ifdef NARROW_PAIR
  *to = NARROW_PAIR(values, 0);
#else
  WEFT_STORE(OUTPUT_TYPE, to, values);
#endif
}

#endif
