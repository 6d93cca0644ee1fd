// Instructions with effects that CUDA-style kernels have and OpenCL C lacks. Other devices get the
// atomics from cuda/atomics.cl.

WEFT_FUNCTION void weft_system_fence(void) {
  asm volatile("membar.sys;" : : : "memory");
}

WEFT_FUNCTION void weft_sleep(uint nanoseconds) {
  asm volatile("nanosleep.u32 %0;" : : "r"(nanoseconds));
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

WEFT_PTX_ATOMIC(weft_atomic_add_global_float, __global, float, "atom.global.add.f32", "f")
WEFT_PTX_ATOMIC(weft_atomic_add_local_float, __local, float, "atom.shared.add.f32", "f")
WEFT_PTX_ATOMIC(weft_atomic_inc_global_uint, __global, uint, "atom.global.inc.u32", "r")
WEFT_PTX_ATOMIC(weft_atomic_inc_local_uint, __local, uint, "atom.shared.inc.u32", "r")
WEFT_PTX_ATOMIC(weft_atomic_dec_global_uint, __global, uint, "atom.global.dec.u32", "r")
WEFT_PTX_ATOMIC(weft_atomic_dec_local_uint, __local, uint, "atom.shared.dec.u32", "r")

#if WEFT_CUDA_FP64 && WEFT_CUDA_PTX >= 60
WEFT_PTX_ATOMIC(weft_atomic_add_global_double, __global, double, "atom.global.add.f64", "d")
WEFT_PTX_ATOMIC(weft_atomic_add_local_double, __local, double, "atom.shared.add.f64", "d")
#endif
