// The trial run of a back end of <weft/common/matrix.cl>, which uses all that the suite relies on.
// Each warp gives (A * B) * B + the sums of A * B's rows, for its own A and a shared B that is read
// from local memory in both orders. The first warp works in f16, and the second in bf16.

#include <weft/common/matrix/copies.cl>

#define TWO_PRODUCTS(type)                                             \
  WEFT_MMA(type, first, a, WEFT_LOAD_B(local, b, 16, WEFT_ROW_MAJOR)); \
  WEFT_MMA(type, second, WEFT_C_TO_A(type, first),                     \
           WEFT_LOAD_B(local, b + 256, 16, WEFT_COLUMN_MAJOR))

// `operands` has A, B and B's transpose in f16, and then the same in bf16.
kernel WEFT_MATRIX_KERNEL(2) void matrix_proof(const global ushort* operands,
                                               global float* results) {
  local ushort tiles[6 * 256] __attribute__((aligned(16)));
  for (uint i = 8 * get_local_id(0); i < 6 * 256; i += 16 * WEFT_MATRIX_LANES) {
    uint4 held;
    weft_start_copy(&held, tiles + i, operands + i, 16);
    weft_finish_copy(&held, tiles + i);
  }
  WEFT_COMMIT_COPIES();
  WEFT_AWAIT_COPIES_EXCEPT(0);
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint warp = weft_matrix_warp();
  const WeftMatrixA a = WEFT_LOAD_A(local, tiles + 768 * warp, 16, WEFT_ROW_MAJOR);
  const local ushort* b = tiles + 768 * warp + 256;
  WeftMatrixC first = {0}, second = {0};
  if (weft_matrix_any(warp == 0)) {
    TWO_PRODUCTS(f16);
  } else {
    TWO_PRODUCTS(bf16);
  }

  float sums[WEFT_LANE_ROWS] = {0};
  WEFT_EACH(i, WEFT_C_SIZE) sums[weft_c_slot(i)] += first[i];
  WEFT_EACH(slot, WEFT_LANE_ROWS) sums[slot] = weft_row_sum(sums[slot]);
  WEFT_EACH(i, WEFT_C_SIZE) second[i] += sums[weft_c_slot(i)];
  WEFT_STORE_C(global, f32, second, results + 256 * warp, 16, WEFT_ROW_MAJOR);
}
