// Instructions on single numbers that CUDA-style kernels have and OpenCL C lacks. Other devices
// get the same functions from cuda/intrinsics.cl and cuda/atomics.cl.

WEFT_FUNCTION uint weft_reverse_bits_uint(uint x) {
  uint result;
  asm("brev.b32 %0, %1;" : "=r"(result) : "r"(x));
  return result;
}

WEFT_FUNCTION void weft_device_fence(void) {
  asm volatile("membar.gl;" : : : "memory");
}

// With a rounding mode written out, the assembler does not fuse the operation with a neighbour.
#define WEFT_PTX_ROUNDED(name, T, instruction, place)                         \
  WEFT_FUNCTION T name(T a, T b) {                                            \
    T result;                                                                 \
    asm(instruction " %0, %1, %2;" : "=" place(result) : place(a), place(b)); \
    return result;                                                            \
  }

#define WEFT_PTX_ATOMIC(name, Space, T, instruction, place)  \
  WEFT_FUNCTION T name(volatile Space T* address, T value) { \
    T old;                                                   \
    asm volatile(instruction " %0, [%1], %2;"                \
                 : "=" place(old)                            \
                 : "l"((ulong)address), place(value)         \
                 : "memory");                                \
    return old;                                              \
  }

WEFT_PTX_ROUNDED(weft_add_float, float, "add.rn.f32", "f")
WEFT_PTX_ROUNDED(weft_multiply_float, float, "mul.rn.f32", "f")
WEFT_PTX_ATOMIC(weft_atomic_add_global_float, __global, float, "atom.global.add.f32", "f")
WEFT_PTX_ATOMIC(weft_atomic_add_local_float, __local, float, "atom.shared.add.f32", "f")
WEFT_PTX_ATOMIC(weft_atomic_inc_global_uint, __global, uint, "atom.global.inc.u32", "r")
WEFT_PTX_ATOMIC(weft_atomic_inc_local_uint, __local, uint, "atom.shared.inc.u32", "r")
WEFT_PTX_ATOMIC(weft_atomic_dec_global_uint, __global, uint, "atom.global.dec.u32", "r")
WEFT_PTX_ATOMIC(weft_atomic_dec_local_uint, __local, uint, "atom.shared.dec.u32", "r")

#if WEFT_CUDA_FP64
WEFT_PTX_ROUNDED(weft_add_double, double, "add.rn.f64", "d")
WEFT_PTX_ROUNDED(weft_multiply_double, double, "mul.rn.f64", "d")
WEFT_PTX_ATOMIC(weft_atomic_add_global_double, __global, double, "atom.global.add.f64", "d")
WEFT_PTX_ATOMIC(weft_atomic_add_local_double, __local, double, "atom.shared.add.f64", "d")
#endif
