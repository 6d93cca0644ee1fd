// How the row kernels share out their work, and reach memory.
//
// A row is cut into pieces, each of which a team of work-items holds in its registers: HELD vectors
// of WIDTH numbers for each item, a team's size apart. A group has one or more teams. Their items
// are neighbours, unless it is the rows that are neighbours in memory: then the teams interleave.
//
// x is of TYPE, and y of OUTPUT_TYPE. WIDTH is empty for single numbers under any stride. On a GPU
// it is otherwise a 16-byte pack of the wider of the two, and rows are whole, aligned vectors. With
// ON_CPU, a team and a group are one item, and rows are any.
#pragma once

#include <weft/common/vectors.cl>

typedef WEFT_VALUE(TYPE) Value;
typedef WEFT_VECTOR(TYPE, 2) Value2;
typedef WEFT_VECTOR(TYPE, WIDTH) Values;
#define VECTOR_WIDTH ((uint)(sizeof(Values) / sizeof(Value)))

typedef struct {
  uint member, size;
  // The group's item that is its first, and the distance to its next.
  uint first, step;
  // Among all teams of the launch.
  ulong number;
} Team;

static inline Team find_team(uint size, uint interleaved, ulong group) {
  const uint item = get_local_id(0);
  const uint teams = get_local_size(0) / size;
  const uint own = interleaved ? item % teams : item / size;
  const Team team = {interleaved ? item / teams : item % size, size, interleaved ? own : own * size,
                     interleaved ? teams : 1, group * teams + own};
  return team;
}

// Defines `T name(T value, Team team, local Value2* room)`, which the whole group must call.
// After it an item may overwrite what others have read of x.
#if ON_CPU
#define DEFINE_TEAM_REDUCE(name, T, combine)                     \
  static inline T name(T value, Team team, local Value2* room) { \
    return value;                                                \
  }
#else
#define DEFINE_TEAM_REDUCE(name, T, combine)                                                      \
  static inline T name(T value, Team team, local Value2* room) {                                  \
    local T* slots = (local T*)room + team.first;                                                 \
    slots[team.member * team.step] = value;                                                       \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                 \
    uint left = team.size;                                                                        \
    while (left > 8) {                                                                            \
      const uint kept = (left + 7) / 8;                                                           \
      if (team.member < kept) {                                                                   \
        for (uint other = team.member + kept; other < left; other += kept)                        \
          value = combine(value, slots[other * team.step]);                                       \
        slots[team.member * team.step] = value;                                                   \
      }                                                                                           \
      left = kept;                                                                                \
      barrier(CLK_LOCAL_MEM_FENCE);                                                               \
    }                                                                                             \
    value = slots[0];                                                                             \
    for (uint other = 1; other < left; ++other) value = combine(value, slots[other * team.step]); \
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);                                          \
    return value;                                                                                 \
  }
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

// Component 0 of `shape` and of the strides is along a row. The `rank` components after it count
// the rows.
#define PIECE_PARAMETERS                                                                        \
  uint team_size, uint interleaved, ulong row_groups, uint piece_length, ulong rows, uint rank, \
      ulong8 shape, ulong x_offset, ulong8 x_strides, ulong y_offset, ulong8 y_strides,         \
      global const WEFT_STORED(TYPE) * x
#define PIECE_ARGUMENTS                                                                     \
  team_size, interleaved, row_groups, piece_length, rows, rank, shape, x_offset, x_strides, \
      y_offset, y_strides, x

static inline Piece find_piece(PIECE_PARAMETERS) {
  const ulong group = get_group_id(0);
  Piece piece;
  piece.number = group < row_groups ? 0 : group / row_groups;
  piece.team = find_team(team_size, interleaved, group - piece.number * row_groups);
  piece.row = piece.team.number;
  piece.column = piece.number * piece_length;
  piece.length = piece.row < rows ? min(shape.s0 - piece.column, (ulong)piece_length) : 0;
  piece.x_offset = x_offset + piece.column * x_strides.s0;
  piece.y_offset = y_offset + piece.column * y_strides.s0;
  ulong rest = piece.row;
  for (uint dimension = 1; dimension < rank; ++dimension) {
    piece.x_offset += rest % shape.s1 * x_strides.s1;
    piece.y_offset += rest % shape.s1 * y_strides.s1;
    rest /= shape.s1;
    shape = shape.s12345670;
    x_strides = x_strides.s12345670;
    y_strides = y_strides.s12345670;
  }
  piece.x_offset += rest * x_strides.s1;
  piece.y_offset += rest * y_strides.s1;
  return piece;
}

// Loops over the item's vectors: `held` counts them, and `at` is each one's place in the piece. A
// GPU's loop is unrolled, so it may pass the piece's end.
#if ON_CPU
#define FOR_EACH_HELD(piece) \
  for (uint held = 0, at = 0; at < (piece).length; ++held, at += VECTOR_WIDTH)
#else
#define FOR_EACH_HELD(piece)                                                                  \
  _Pragma("unroll") for (uint held = 0, at = (piece).team.member * VECTOR_WIDTH; held < HELD; \
                         ++held, at += (piece).team.size * VECTOR_WIDTH)
#endif

// DEFINE_LOAD defines `Values name(pointer, step, at, length)`, and store_values is its like. They
// move the vector at `at` of `length` numbers that lie `step` apart, which must start within them.
#if ON_CPU

#define DEFINE_LOAD(name, type)                                                                    \
  static inline Values name(global const WEFT_STORED(type) * from, ulong step, uint at,            \
                            uint length) {                                                         \
    if (step == 1 && at + VECTOR_WIDTH <= length) return WEFT_LOAD_VECTOR(type, WIDTH, from + at); \
    WEFT_STORED(type) components[WIDTH];                                                           \
    for (uint i = 0; i < WIDTH; ++i) components[i] = at + i < length ? from[(at + i) * step] : 0;  \
    return WEFT_LOAD_VECTOR(type, WIDTH, components);                                              \
  }

static inline void store_values(global WEFT_STORED(OUTPUT_TYPE) * to, ulong step, uint at,
                                uint length, Values values) {
  if (step == 1 && at + VECTOR_WIDTH <= length) {
    WEFT_STORE_VECTOR(OUTPUT_TYPE, WIDTH, to + at, values);
    return;
  }
  WEFT_STORED(OUTPUT_TYPE) components[WIDTH];
  WEFT_STORE_VECTOR(OUTPUT_TYPE, WIDTH, components, values);
  for (uint i = 0; i < min(length - at, VECTOR_WIDTH); ++i) to[(at + i) * step] = components[i];
}

constant Value component_numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
#define IS_WITHIN(at, length) \
  (WEFT_JOIN(vload, WIDTH)(0, component_numbers) < (Value)((length) - (at)))

#elif WIDTH + 0 > 0

// A vector is half a pack, one or two, by its type.
#define DEFINE_LOAD(name, type)                                                         \
  static inline Values name(global const WEFT_STORED(type) * from, ulong step, uint at, \
                            uint length) {                                              \
    union {                                                                             \
      uint2 half_pack;                                                                  \
      uint4 packs[2];                                                                   \
      WEFT_JOIN(WEFT_STORED(type), WIDTH) whole;                                        \
    } loaded;                                                                           \
    if (WIDTH < WEFT_PACK(type)) loaded.half_pack = *(global const uint2*)(from + at);  \
    for (int i = 0; i < WIDTH / WEFT_PACK(type); ++i)                                   \
      loaded.packs[i] = ((global const uint4*)(from + at))[i];                          \
    return WEFT_WIDEN(type, WIDTH, loaded.whole);                                       \
  }
#if WIDTH < WEFT_PACK(OUTPUT_TYPE)
#define store_values(to, step, at, length, values) \
  (*(global uint2*)((to) + (at)) = as_uint2(WEFT_NARROW(OUTPUT_TYPE, WIDTH, values)))
#else
#define store_values(to, step, at, length, values) WEFT_STORE_PACK(OUTPUT_TYPE, (to) + (at), values)
#endif
#define IS_WITHIN(at, length) ((at) < (length))

#else

#define DEFINE_LOAD(name, type)                                                         \
  static inline Values name(global const WEFT_STORED(type) * from, ulong step, uint at, \
                            uint length) {                                              \
    return WEFT_LOAD(type, from + at * step);                                           \
  }
#define store_values(to, step, at, length, values) \
  WEFT_STORE(OUTPUT_TYPE, (to) + (at) * (step), values)
#define IS_WITHIN(at, length) ((at) < (length))

#endif

// Defines `Value name(Values values)`, which combines a vector's components in a tree.
#define DEFINE_FOLD(name, combine)                                              \
  static inline Value name(Values values) {                                     \
    union {                                                                     \
      Values whole;                                                             \
      Value components[VECTOR_WIDTH];                                           \
    } tree = {values};                                                          \
    _Pragma("unroll") for (uint kept = VECTOR_WIDTH / 2; kept > 0; kept /= 2) { \
      _Pragma("unroll") for (uint i = 0; i < kept; ++i) tree.components[i] =    \
          combine(tree.components[i], tree.components[i + kept]);               \
    }                                                                           \
    return tree.components[0];                                                  \
  }
