// The experiments of <weft/costs.hpp>, written as a user would. Each work-item gives one result.
// The host defines the shapes that are named below.
#include <weft/common/arithmetic.cl>

#define EACH(index, count) _Pragma("unroll") for (uint index = 0; index < (count); ++index)

// Steps of one kind cannot be folded into fewer, nor merged with those of another kind.
#define STIR(x, kind) ((x) * (2 * (kind) + 5) + ((x) >> ((kind) + 3)))

kernel void number(global uint* words) {
  words[get_global_id(0)] = get_global_id(0);
}

// Neighbours read words that are 2^stride_bits apart. All 2^count_bits words are read once.
kernel void strided(const global uint* in, global uint* out, uint stride_bits, uint count_bits) {
  const uint id = get_global_id(0);
  out[id] = in[(id << stride_bits | id >> (count_bits - stride_bits)) & ((1u << count_bits) - 1)];
}

// Each run of 2^run_bits work-items takes the next of `paths` branches: 1, 2, 4 or 8.
kernel void branches(global uint* out, uint paths, uint run_bits, uint steps) {
  const uint id = get_global_id(0);
  uint x = id;
#define PATH(kind)                                      \
  case kind:                                            \
    for (uint i = 0; i < steps; ++i) x = STIR(x, kind); \
    break;
  switch (id >> run_bits & (paths - 1)) {
    PATH(0) PATH(1) PATH(2) PATH(3) PATH(4) PATH(5) PATH(6) PATH(7)
  }
  out[id] = x;
}

// Each round, a work-item reads BANK_READS words of local memory, `stride` from its neighbour's.
// `zero` is 0, so that the compiler cannot tell that rounds repeat each other.
#define TILE_WORDS (BANK_LANES * (BANK_LANES + 1) + BANK_READS)
kernel void banks(global uint* out, uint stride, uint zero, uint rounds) {
  local uint tile[TILE_WORDS];
  for (uint i = get_local_id(0); i < TILE_WORDS; i += get_local_size(0)) tile[i] = i;
  barrier(CLK_LOCAL_MEM_FENCE);

  const local uint* row = tile + get_global_id(0) % BANK_LANES * stride;
  uint sum = 0;
  for (uint round = 0; round < rounds; ++round, row += zero) EACH(i, BANK_READS) sum += row[i];
  out[get_global_id(0)] = sum;
}

// ROUND_STEPS multiply-adds a round, on independent chains that count up from 0, 1, 2 and so on.
#define DEFINE_COUNTER(name, chains)                                            \
  kernel void name(global uint* out, float one, uint rounds) {                  \
    float counts[chains];                                                       \
    EACH(c, chains) counts[c] = get_global_id(0) % 2 + c;                       \
    for (uint round = 0; round < rounds; ++round)                               \
      EACH(i, ROUND_STEPS) counts[i % chains] = counts[i % chains] * one + one; \
    uint sum = 0;                                                               \
    EACH(c, chains) sum += (uint)counts[c];                                     \
    out[get_global_id(0)] = sum;                                                \
  }

DEFINE_COUNTER(one_chain, 1)
DEFINE_COUNTER(four_chains, 4)

// So many elementwise steps, on a vector of STIR_WIDTH words. `out` may be `in`.
typedef WEFT_JOIN(uint, STIR_WIDTH) Words;
kernel void stir(const global Words* in, global Words* out, uint steps) {
  Words x = in[get_global_id(0)];
  for (uint i = 0; i < steps; ++i) x = STIR(x, 0);
  out[get_global_id(0)] = x;
}
