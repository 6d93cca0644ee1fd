// A copy for which `to` runs along the rows and `from` down the columns. Each group of GROUP
// work-items owns a tile of WIDTH columns by HEIGHT rows, all powers of two. It reads the tile into
// local memory column by column and writes it out row by row, so both sides are coalesced.
//
// Small units move in words of READ_PACK or WRITE_PACK at a time. In local memory, PAD units after
// every WRITE_PACK columns put the neighbours in a row into different banks.
#include <weft/ops/common/walk.cl>

#if READ_PACK > 1
typedef uint ReadWord;
#else
typedef UNIT ReadWord;
#endif
#if WRITE_PACK > 1
typedef uint WriteWord;
#else
typedef UNIT WriteWord;
#endif

#define READS (WIDTH * HEIGHT / READ_PACK / GROUP)
#define WRITES (WIDTH * HEIGHT / WRITE_PACK / GROUP)
#define COLUMN_START(column) ((column)*HEIGHT + (column) / WRITE_PACK * PAD)

// A work-item's `k`th access in lines of `length` units: how far along which line. Written so, the
// part that depends on `k` is a constant.
static inline uint2 position(uint k, uint length, uint pack) {
  const uint item = get_local_id(0);
  const uint words = length / pack;
  return (uint2)((item % words + k * GROUP % words) * pack, item / words + k * GROUP / words);
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void copy_tiles(
    WEFT_WALK_PARAMETERS, global const UNIT* restrict from, ulong from_offset,
    global UNIT* restrict to, ulong to_offset) {
  local ReadWord words[COLUMN_START(WIDTH) / READ_PACK];
  const WeftBlock tile = weft_block(get_group_id(0), WIDTH, HEIGHT, WEFT_WALK);
  from += from_offset + tile.from;
  to += to_offset + tile.to;

  ReadWord read[READS];
#pragma unroll
  for (uint k = 0; k < READS; ++k) {
    const uint row = position(k, HEIGHT, READ_PACK).x, column = position(k, HEIGHT, READ_PACK).y;
    const WeftSize place = column * (WeftSize)from_strides.s0 + row * (WeftSize)from_strides.s1;
    read[k] = column < tile.columns && row < tile.rows ? *(global const ReadWord*)(from + place)
                                                       : (ReadWord)0;
  }
#pragma unroll
  for (uint k = 0; k < READS; ++k) {
    const uint row = position(k, HEIGHT, READ_PACK).x, column = position(k, HEIGHT, READ_PACK).y;
    words[COLUMN_START(column) / READ_PACK + row / READ_PACK] = read[k];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  local const UNIT* units = (local const UNIT*)words;
#pragma unroll
  for (uint k = 0; k < WRITES; ++k) {
    const uint column = position(k, WIDTH, WRITE_PACK).x, row = position(k, WIDTH, WRITE_PACK).y;
    union {
      WriteWord word;
      UNIT units[WRITE_PACK];
    } pack;
#pragma unroll
    for (uint i = 0; i < WRITE_PACK; ++i)
      pack.units[i] = units[COLUMN_START(column) + i * HEIGHT + row];
    const WeftSize place = column * (WeftSize)to_strides.s0 + row * (WeftSize)to_strides.s1;
    if (column < tile.columns && row < tile.rows) *(global WriteWord*)(to + place) = pack.word;
  }
}
