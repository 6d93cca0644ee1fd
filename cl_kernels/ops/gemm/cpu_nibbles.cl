// One row of A times blocks of q4_0, where a CPU's time goes into unpacking them. So each lane
// masks a nibble where it lies in a block's four words, and A is rearranged to match:
//  - Its entries come in the order of the nibbles, divided by the powers of 16 that those keep.
//  - The zero level's share of each block's products is summed beforehand.
#pragma once

#define BLOCK_VECTORS (BLOCK_WEIGHTS / VECTOR_WIDTH)

typedef WEFT_JOIN(int, VECTOR_WIDTH) Words;

#if VECTOR_WIDTH == 4
#define EACH_FOUR(a, b, c, d) (Words)(a)
#elif VECTOR_WIDTH == 8
#define EACH_FOUR(a, b, c, d) (Words)((int4)(a), (int4)(b))
#else
#define EACH_FOUR(a, b, c, d) (Words)((int4)(a), (int4)(b), (int4)(c), (int4)(d))
#endif

// Of each lane's first nibble. The lanes' sums keep these powers until the end.
#define LANE_SHIFTS (EACH_FOUR(0, 1, 2, 3) * 4 * BLOCK_VECTORS)
#define LANE_POWERS WEFT_JOIN(convert_float, VECTOR_WIDTH)((Words)1 << LANE_SHIFTS)

// `a` is the row's span, and `zeros` gets a vector for each block of it.
WEFT_INLINE void arrange_for_nibbles(local float* a, local float* zeros, int depth) {
  for (int start = 0; start < depth; start += BLOCK_WEIGHTS, zeros += VECTOR_WIDTH) {
    float entries[BLOCK_WEIGHTS], sums[VECTOR_WIDTH] = {0};
#pragma unroll
    for (int p = 0; p < BLOCK_WEIGHTS; ++p) entries[p] = a[start + p];
#pragma unroll
    for (int p = 0; p < BLOCK_WEIGHTS; ++p) {
      const int turn = p / VECTOR_WIDTH, lane = p % VECTOR_WIDTH;
      const int nibble = lane / 4 * BLOCK_VECTORS + turn;
      const float entry = entries[lane % 4 * 4 + nibble / 2 + nibble % 2 * NIBBLE_DISTANCE];
      a[start + p] = entry * (1.0f / (1 << 4 * turn));
      // The last nibble holds a word's sign, and so its flipped level is its step already.
      if (nibble < 7) sums[lane] += entry;
    }
    STORE_VECTOR(-ZERO_LEVEL * LANE_POWERS * LOAD_VECTOR(sums), zeros);
  }
}

// Before the block's scale, and times LANE_POWERS.
WEFT_INLINE Vector nibble_products(Block block, const local float* a, const local float* zeros) {
  const int4 four = as_int4(vload16(0, block + LEVELS_START));
  const Words words = EACH_FOUR(four, four, four, four) ^ INT_MIN;
  Vector sum = LOAD_VECTOR(zeros);
#pragma unroll
  for (int turn = 0; turn < BLOCK_VECTORS; ++turn) {
    sum += LOAD_VECTOR(a + turn * VECTOR_WIDTH) *
           WEFT_JOIN(convert_float, VECTOR_WIDTH)(words & (Words)15 << (LANE_SHIFTS + 4 * turn));
  }
  return sum;
}
