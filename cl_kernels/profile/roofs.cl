// Kernels that each do one thing as fast as a device can. The host defines the shapes that are
// named below, and FOR_CPU if each core gets one work-item.
//
// `zero` is 0, which the compiler cannot know. So it cannot tell that rounds repeat each other.
#include <weft/common/cache_lines.cl>
#include <weft/common/types.cl>

#define EACH(index, count) _Pragma("unroll") for (uint index = 0; index < (count); ++index)

// A work-item has CHAINS independent vectors, and gives each CHAIN_STEPS multiply-adds a round. Its
// `counts` come as ones, which are both factor and addend, so chain c counts up from c. They leave
// as the chains' sum. Since every component is loaded, none can stand for another.
#define DEFINE_CHAINS(type, T, components)                                              \
  kernel void chains_##type(global WEFT_JOIN(uint, components) * counts, uint rounds) { \
    typedef WEFT_JOIN(T, components) Vector;                                            \
    const Vector one = WEFT_JOIN(convert_##T, components)(counts[get_global_id(0)]);    \
    Vector chains[CHAINS];                                                              \
    EACH(c, CHAINS) chains[c] = (T)c;                                                   \
    for (uint round = 0; round < rounds; ++round)                                       \
      EACH(step, CHAIN_STEPS) EACH(c, CHAINS) chains[c] = chains[c] * one + one;        \
    WEFT_JOIN(uint, components) sum = 0;                                                \
    EACH(c, CHAINS) sum += WEFT_JOIN(convert_uint, components)(chains[c]);              \
    counts[get_global_id(0)] = sum;                                                     \
  }

DEFINE_CHAINS(f32, float, WIDTH_f32)
DEFINE_CHAINS(i32, uint, WIDTH_i32)
#ifdef WIDTH_f64
DEFINE_CHAINS(f64, double, WIDTH_f64)
#endif
#ifdef WIDTH_f16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
DEFINE_CHAINS(f16, half, WIDTH_f16)
#endif

// A team owns `count` pieces, in STREAMS equal parts that it goes through in step, and its members
// take neighbouring pieces. On a CPU each group is a team, and starts `spacing` pieces after the
// last, so that no core fetches another's lines. Elsewhere the whole launch is one.
#if GROUPS_ARE_TEAMS
#define TEAM get_group_id(0)
#define MEMBER get_local_id(0)
#define MEMBERS get_local_size(0)
#else
#define TEAM 0
#define MEMBER get_global_id(0)
#define MEMBERS get_global_size(0)
#endif

#if FOR_CPU
typedef uint16 Piece;
#define FETCH_AHEAD(address) \
  if (is_large) WEFT_FETCH_LINE((global const uchar*)(address) + 1024)
// Two whole loops, since a compiler would merge two stores into a plain one.
#define WITH_STORES(loop) \
  if (is_large) {         \
    loop(WEFT_STREAM)     \
  } else {                \
    loop(STORE)           \
  }
#else
typedef uint4 Piece;
#define FETCH_AHEAD(address)
#define WITH_STORES(loop) loop(STORE)
#endif
#define STORE(value, address) (*(address) = (value))

// `is_large` has a CPU fetch ahead, and store past its caches.
#define TRAFFIC_PARAMETERS                                                                      \
  global Piece *memory, global Piece *sums, uint count, uint spacing, uint is_large, uint zero, \
      uint rounds
#define EACH_PLACE(i, part)                                     \
  memory += TEAM * spacing;                                     \
  for (uint round = 0; round < rounds; ++round, memory += zero) \
    for (uint i = MEMBER; i < part; i += MEMBERS)
#define LOAD_PIECES(pieces)             \
  Piece pieces[STREAMS];                \
  EACH(s, STREAMS) {                    \
    FETCH_AHEAD(memory + s * part + i); \
    pieces[s] = memory[s * part + i];   \
  }

kernel void global_read(TRAFFIC_PARAMETERS) {
  const size_t part = count / STREAMS;
  Piece totals[STREAMS];
  EACH(s, STREAMS) totals[s] = 0;
  EACH_PLACE(i, part) {
    LOAD_PIECES(pieces)
    EACH(s, STREAMS) totals[s] += pieces[s];
  }
  Piece total = 0;
  EACH(s, STREAMS) total += totals[s];
  sums[get_global_id(0)] = total;
}

// Leaves each piece with its own number, plus `rounds`, in all components.
#define WRITE_LOOP(store)                                                                   \
  EACH_PLACE(i, part) {                                                                     \
    EACH(s, STREAMS) store((Piece)(s * (uint)part + i + round + 1), memory + s * part + i); \
  }
kernel void global_write(TRAFFIC_PARAMETERS) {
  const size_t part = count / STREAMS;
  WITH_STORES(WRITE_LOOP)
}

// From the first half to the second.
#define COPY_LOOP(store)                                                  \
  EACH_PLACE(i, part) {                                                   \
    LOAD_PIECES(pieces)                                                   \
    EACH(s, STREAMS) store(pieces[s], memory + (STREAMS + s) * part + i); \
  }
kernel void global_copy(TRAFFIC_PARAMETERS) {
  const size_t part = count / 2 / STREAMS;
  WITH_STORES(COPY_LOOP)
}

// The same as most would write it, with a work-item for each piece. Some GPUs prefer that.
kernel void plain_copy(global Piece* memory, uint half_count) {
  memory[half_count + get_global_id(0)] = memory[get_global_id(0)];
}

// Adds 1 to every word, each round.
kernel void global_update(TRAFFIC_PARAMETERS) {
  const size_t part = count / STREAMS;
  EACH_PLACE(i, part) {
    LOAD_PIECES(pieces)
    EACH(s, STREAMS) memory[s * part + i] = pieces[s] + 1;
  }
}

// Each round, a work-item reads its column of a tile whose rows hold 1, 2, 3 and so on.
#define TILE_COLUMNS (FOR_CPU ? 1 : 64)
kernel void local_read(global Piece* sums, uint zero, uint rounds) {
  local Piece tile[TILE_ROWS * TILE_COLUMNS];
  for (uint i = get_local_id(0); i < TILE_ROWS * TILE_COLUMNS; i += get_local_size(0))
    tile[i] = i / TILE_COLUMNS + 1;
  barrier(CLK_LOCAL_MEM_FENCE);

  const local Piece* column = tile + get_local_id(0) % TILE_COLUMNS;
  Piece totals[2] = {0, 0};
  for (uint round = 0; round < rounds; ++round, column += zero)
    EACH(row, TILE_ROWS) totals[row % 2] += column[row * TILE_COLUMNS];
  sums[get_global_id(0)] = totals[0] + totals[1];
}

kernel void count_launch(global uint* launches) {
  ++*launches;
}
