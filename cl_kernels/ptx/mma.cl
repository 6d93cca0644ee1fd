// Products of small matrices that one warp holds in its registers: PTX's mma.sync, on the tensor
// cores of compute capability 8.0 and later. All 32 lanes must take part.
//
// The unit is a block of 8 rows of 16 bytes. Lane l holds 4 bytes of it: those of row l / 4 that
// start at byte 4 * (l % 4). For 16-bit numbers:
//
//   a     16 x 16, four blocks: upper left, lower left, upper right, lower right
//   b     16 x 8, as two blocks of its transpose: k from 0 to 7, and from 8 to 15
//   sums  16 x 8 floats: row l / 4 at columns 2 * (l % 4) and the next, then the same 8 rows down
//
// For TF32 the same bytes are half as many numbers, so k is 8.
#pragma once

#include <weft/ptx/narrow.cl>
#include <weft/ptx/shared.cl>

#define PTX_DEFINE_MMA(type, shape)                                            \
  WEFT_INLINE void ptx_mma_##type(float* sums, const uint* a, const uint* b) { \
    asm("mma.sync.aligned." shape ".row.col.f32." #type "." #type              \
        ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])           \
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));   \
  }

PTX_DEFINE_MMA(f16, "m16n8k16")
PTX_DEFINE_MMA(bf16, "m16n8k16")
PTX_DEFINE_MMA(tf32, "m16n8k8")

// Half as long in k: two blocks of a, and one of b. This is the form that 7.5 has.
WEFT_INLINE void ptx_mma_f16_k8(float* sums, const uint* a, const uint* b) {
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, "
      "{%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(b[0]));
}

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// In f64, k is 4: a lane has column l % 4 of its two rows of a, and that row of its column of b.
// Compute capability 9.0 does that twice as fast in one instruction, which PTX_HAS_TALL_F64 asks
// for.
WEFT_INLINE void ptx_mma_f64(double* sums, const double* a, double b) {
#if PTX_HAS_TALL_F64
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, "
      "{%0, %1, %2, %3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(a[0]), "d"(a[1]), "d"(b));
#else
#pragma unroll
  for (uint row = 0; row < 2; ++row) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(sums[2 * row]), "+d"(sums[2 * row + 1])
        : "d"(a[row]), "d"(b));
  }
#endif
}
#endif

// sums[0..3] += a[0..3] * b[0..1], for f16, bf16 or tf32.
#define PTX_MMA(type, sums, a, b) WEFT_JOIN(ptx_mma_, type)(sums, a, b)

#define PTX_DEFINE_LOAD_BLOCKS(name, form)                                                  \
  WEFT_INLINE void name(uint* blocks, uint row_address) {                                   \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" form ".shared.b16 {%0, %1, %2, %3}, [%4];" \
                 : "=r"(blocks[0]), "=r"(blocks[1]), "=r"(blocks[2]), "=r"(blocks[3])       \
                 : "r"(row_address)                                                         \
                 : "memory");                                                               \
  }

// Loads four blocks from local memory: lane l gives the address of row l % 8 of block l / 8. The
// second form transposes each block, as 8 x 8 numbers of 16 bits.
PTX_DEFINE_LOAD_BLOCKS(ptx_load_blocks, "")
PTX_DEFINE_LOAD_BLOCKS(ptx_load_blocks_transposed, ".trans")

// The reverse of the first. Needs compute capability 9.0.
WEFT_INLINE void ptx_store_blocks(uint row_address, const uint* blocks) {
  asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};"
               :
               : "r"(row_address), "r"(blocks[0]), "r"(blocks[1]), "r"(blocks[2]), "r"(blocks[3])
               : "memory");
}

// Rounds a float's bits to the nearest TF32. The tensor cores alone would cut them off.
WEFT_INLINE uint ptx_round_to_tf32(uint bits) {
  uint rounded;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(rounded) : "f"(as_float(bits)));
  return rounded;
}
