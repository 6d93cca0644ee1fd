// Atomic sums of floats in global memory, which OpenCL C lacks. They give nothing back, so the
// work-item does not wait for them.
#pragma once

// This takes subnormal terms as zero, and flushes a subnormal sum.
static inline void weft_ptx_atomic_add_f32(global float* sum, float term) {
  asm volatile("red.global.add.f32 [%0], %1;" ::"l"(sum), "f"(term) : "memory");
}

// Needs compute capability 6.0.
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
static inline void weft_ptx_atomic_add_f64(global double* sum, double term) {
  asm volatile("red.global.add.f64 [%0], %1;" ::"l"(sum), "d"(term) : "memory");
}
#endif
