// Products that a warpgroup has Hopper's tensor cores work out while it goes on: 64 x 16 of A times
// 16 x n of B, in f16 or bf16, added to floats in its registers. n is 16, 32, 64, 96, 128, 160, 192
// or 256. All 128 work-items must take part. In tf32 the same bytes are 8 of k, and must be
// K-major.
//
// Warp w has rows 16 * w to 16 * w + 15. Its sums[4 * j] to sums[4 * j + 3] are columns 8 * j to
// 8 * j + 7, laid out as in <weft/ptx/mma.cl>, and so is A if it comes from registers.
//
// In local memory an operand is a swizzled tile, as the copy engine writes it:
//
//   PTX_K_MAJOR   a row for each m or n. The next 16 of k start 32 bytes further on.
//   PTX_MN_MAJOR  a row for each k, so the next 16 start 16 rows further on. If m or n is longer
//                 than a row, the tile is cut into panels of that width.
//
// The order is: PTX_BEGIN_PRODUCTS, any number of products, ptx_commit_products, and later
// PTX_AWAIT_PRODUCTS_EXCEPT and PTX_PIN on the sums before anything else touches them.
#pragma once

#include <weft/ptx/hopper.cl>

#define PTX_K_MAJOR 0
#define PTX_MN_MAJOR 1

// Describes the operand that starts at an address (not swizzled) in a tile whose rows have 32, 64
// or 128 bytes. `panel_bytes` is the distance between panels, if there are several.
WEFT_INLINE ulong ptx_describe_tile(uint address, uint row_bytes, uint panel_bytes) {
  const uint swizzle = row_bytes == 128 ? 1 : row_bytes == 64 ? 2 : 3;
  return as_ulong(
      (uint2)(address / 16 + (panel_bytes / 16 << 16), 8 * row_bytes / 16 | swizzle << 30));
}

// The same tile, so many bytes further on.
WEFT_INLINE ulong ptx_move_in_tile(ulong tile, uint bytes) {
  return as_ulong(as_uint2(tile) + (uint2)(bytes / 16, 0));
}

// sums = a * b + (accumulate ? sums : 0), where a and b are descriptions.
#define PTX_WGMMA(type, n, sums, a, a_major, b, b_major, accumulate)                        \
  asm volatile(PTX_WGMMA_LINE(type, n, "%[left]", PTX_TEXT(a_major) ", " PTX_TEXT(b_major)) \
               : WEFT_JOIN(PTX_SUMS_, n)(sums)                                              \
               : [left] "l"(a), [right] "l"(b), [adds] "r"((uint)(accumulate)))

// The same where a is four uints. They must stay as they are until the product is complete.
#define PTX_WGMMA_FROM_REGISTERS(type, n, sums, a, b, b_major, accumulate)                \
  asm volatile(PTX_WGMMA_LINE(type, n, "{%[a0], %[a1], %[a2], %[a3]}", PTX_TEXT(b_major)) \
               : WEFT_JOIN(PTX_SUMS_, n)(sums)                                            \
               : [a0] "r"((a)[0]), [a1] "r"((a)[1]), [a2] "r"((a)[2]), [a3] "r"((a)[3]),  \
                 [right] "l"(b), [adds] "r"((uint)(accumulate)))

// Keeps the compiler from moving any use of an array of floats, or of uints, across this point.
#define PTX_PIN(values, count) PTX_PIN_AS("+f", values, count)
#define PTX_PIN_BITS(values, count) PTX_PIN_AS("+r", values, count)
#define PTX_PIN_AS(constraint, values, count)               \
  _Pragma("unroll") for (uint pinned = 0; pinned < (count); \
                         ++pinned) asm volatile("" : constraint((values)[pinned]) : : "memory")

// Lets products use the n columns of sums, after other code has written them.
#define PTX_BEGIN_PRODUCTS(sums, n)                                      \
  do {                                                                   \
    PTX_PIN(sums, (n) / 2);                                              \
    asm volatile(PTX_SM90A("wgmma.fence.sync.aligned;") : : : "memory"); \
  } while (0)

// Makes one batch of the products since the last batch.
WEFT_INLINE void ptx_commit_products(void) {
  asm volatile(PTX_SM90A("wgmma.commit_group.sync.aligned;") : : : "memory");
}

#define PTX_AWAIT_PRODUCTS_EXCEPT(batches) \
  asm volatile(PTX_SM90A("wgmma.wait_group.sync.aligned %0;") : : "n"(batches) : "memory")

// clang-format off
#define PTX_WGMMA_LINE(type, n, a, majors)                                                  \
  PTX_SM90A("{ .reg .pred p; setp.ne.u32 p, %[adds], 0; "                                   \
            "wgmma.mma_async.sync.aligned.m64n" PTX_TEXT(n) PTX_WGMMA_K_##type ".f32."       \
            #type "." #type " {" WEFT_JOIN(PTX_SUM_NAMES_, n) "}, " a ", %[right], p, 1, 1" \
            PTX_MAJORS_##type(majors) "; }")

#define PTX_WGMMA_K_f16 "k16"
#define PTX_WGMMA_K_bf16 "k16"
#define PTX_WGMMA_K_tf32 "k8"
#define PTX_MAJORS_f16(majors) ", " majors
#define PTX_MAJORS_bf16(majors) ", " majors
#define PTX_MAJORS_tf32(majors)

#define PTX_FOUR_SUMS(s, i) "+f"((s)[i]), "+f"((s)[i + 1]), "+f"((s)[i + 2]), "+f"((s)[i + 3])
#define PTX_EIGHT_SUMS(s, i) PTX_FOUR_SUMS(s, i), PTX_FOUR_SUMS(s, i + 4)
#define PTX_SIXTEEN_SUMS(s, i) PTX_EIGHT_SUMS(s, i), PTX_EIGHT_SUMS(s, i + 8)
#define PTX_SUMS_16(s) PTX_EIGHT_SUMS(s, 0)
#define PTX_SUMS_32(s) PTX_SIXTEEN_SUMS(s, 0)
#define PTX_SUMS_64(s) PTX_SUMS_32(s), PTX_SIXTEEN_SUMS(s, 16)
#define PTX_SUMS_96(s) PTX_SUMS_64(s), PTX_SIXTEEN_SUMS(s, 32)
#define PTX_SUMS_128(s) PTX_SUMS_96(s), PTX_SIXTEEN_SUMS(s, 48)
#define PTX_SUMS_160(s) PTX_SUMS_128(s), PTX_SIXTEEN_SUMS(s, 64)
#define PTX_SUMS_192(s) PTX_SUMS_160(s), PTX_SIXTEEN_SUMS(s, 80)
#define PTX_SUMS_256(s) PTX_SUMS_192(s), PTX_SIXTEEN_SUMS(s, 96), PTX_SIXTEEN_SUMS(s, 112)

#define PTX_SUM_NAMES_16 \
  "%0,%1,%2,%3,%4,%5,%6,%7"
#define PTX_SUM_NAMES_32 PTX_SUM_NAMES_16 \
  ",%8,%9,%10,%11,%12,%13,%14,%15"
#define PTX_SUM_NAMES_64 PTX_SUM_NAMES_32 \
  ",%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define PTX_SUM_NAMES_96 PTX_SUM_NAMES_64 \
  ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47"
#define PTX_SUM_NAMES_128 PTX_SUM_NAMES_96 \
  ",%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define PTX_SUM_NAMES_160 PTX_SUM_NAMES_128 \
  ",%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79"
#define PTX_SUM_NAMES_192 PTX_SUM_NAMES_160 \
  ",%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95"
#define PTX_SUM_NAMES_256 PTX_SUM_NAMES_192 \
  ",%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111" \
  ",%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"
// clang-format on
