// CUDA's atomic functions, as weft_atomic_OPERATION_SPACE_TYPE. Each gives the value that it found.
// A driver may define `global` or `min` as a macro, so names are pasted before they are passed on.

// One that OpenCL has, as `function`.
#define WEFT_NATIVE_ATOMIC(name, Space, T, function)         \
  WEFT_FUNCTION T name(volatile Space T* address, T value) { \
    return function(address, value);                         \
  }

// One that it lacks: `update` is the new value, in terms of `old` and `value`. The first try is a
// guess, since a plain read would race with the other threads.
#define WEFT_RETRIED_ATOMIC(name, Space, T, Bits, swap, update)                            \
  WEFT_FUNCTION T name(volatile Space T* address, T value) {                               \
    for (Bits expected = 0;;) {                                                            \
      const T old = as_##T(expected);                                                      \
      const Bits found = swap((volatile Space Bits*)address, expected, as_##Bits(update)); \
      if (found == expected) return old;                                                   \
      expected = found;                                                                    \
    }                                                                                      \
  }

#define WEFT_BASE_ATOMICS(suffix, Space, T, prefix)                                              \
  WEFT_FUNCTION T weft_atomic_cmpxchg_##suffix(volatile Space T* address, T expected, T value) { \
    return prefix##_cmpxchg(address, expected, value);                                           \
  }                                                                                              \
  WEFT_NATIVE_ATOMIC(weft_atomic_add_##suffix, Space, T, prefix##_add)                           \
  WEFT_NATIVE_ATOMIC(weft_atomic_xchg_##suffix, Space, T, prefix##_xchg)

#define WEFT_EXTENDED_ATOMICS(suffix, Space, T, prefix)                \
  WEFT_NATIVE_ATOMIC(weft_atomic_min_##suffix, Space, T, prefix##_min) \
  WEFT_NATIVE_ATOMIC(weft_atomic_max_##suffix, Space, T, prefix##_max) \
  WEFT_NATIVE_ATOMIC(weft_atomic_and_##suffix, Space, T, prefix##_and) \
  WEFT_NATIVE_ATOMIC(weft_atomic_or_##suffix, Space, T, prefix##_or)   \
  WEFT_NATIVE_ATOMIC(weft_atomic_xor_##suffix, Space, T, prefix##_xor)

#define WEFT_RETRIED_ADD(suffix, Space, T, Bits, swap) \
  WEFT_RETRIED_ATOMIC(weft_atomic_add_##suffix, Space, T, Bits, swap, old + value)

#define WEFT_FLOATING_ATOMICS(suffix, Space, T, Bits, swap)                             \
  WEFT_RETRIED_ATOMIC(weft_atomic_xchg_##suffix, Space, T, Bits, swap, value)           \
  WEFT_RETRIED_ATOMIC(weft_atomic_min_##suffix, Space, T, Bits, swap, fmin(old, value)) \
  WEFT_RETRIED_ATOMIC(weft_atomic_max_##suffix, Space, T, Bits, swap, fmax(old, value))

// Counters that wrap round at `value`.
#if WEFT_CUDA_PTX
#define WEFT_COUNTING_ATOMICS(suffix, Space, T, swap)
#else
#define WEFT_COUNTING_ATOMICS(suffix, Space, T, swap)                                            \
  WEFT_RETRIED_ATOMIC(weft_atomic_inc_##suffix, Space, T, T, swap, (old >= value ? 0 : old + 1)) \
  WEFT_RETRIED_ATOMIC(weft_atomic_dec_##suffix, Space, T, T, swap,                               \
                      (old == 0 || old > value ? value : old - 1))
#endif

#define WEFT_IN_BOTH_SPACES(define, T, argument) \
  define(global_##T, __global, T, argument) define(local_##T, __local, T, argument)

WEFT_IN_BOTH_SPACES(WEFT_BASE_ATOMICS, int, atomic)
WEFT_IN_BOTH_SPACES(WEFT_BASE_ATOMICS, uint, atomic)
WEFT_IN_BOTH_SPACES(WEFT_EXTENDED_ATOMICS, int, atomic)
WEFT_IN_BOTH_SPACES(WEFT_EXTENDED_ATOMICS, uint, atomic)
WEFT_IN_BOTH_SPACES(WEFT_COUNTING_ATOMICS, uint, atomic_cmpxchg)
WEFT_FLOATING_ATOMICS(global_float, __global, float, uint, atomic_cmpxchg)
WEFT_FLOATING_ATOMICS(local_float, __local, float, uint, atomic_cmpxchg)
#if !WEFT_CUDA_PTX
WEFT_RETRIED_ADD(global_float, __global, float, uint, atomic_cmpxchg)
WEFT_RETRIED_ADD(local_float, __local, float, uint, atomic_cmpxchg)
#endif

#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
WEFT_IN_BOTH_SPACES(WEFT_BASE_ATOMICS, long, atom)
WEFT_IN_BOTH_SPACES(WEFT_BASE_ATOMICS, ulong, atom)
#if WEFT_CUDA_FP64
WEFT_FLOATING_ATOMICS(global_double, __global, double, ulong, atom_cmpxchg)
WEFT_FLOATING_ATOMICS(local_double, __local, double, ulong, atom_cmpxchg)
#if WEFT_CUDA_PTX < 60
WEFT_RETRIED_ADD(global_double, __global, double, ulong, atom_cmpxchg)
WEFT_RETRIED_ADD(local_double, __local, double, ulong, atom_cmpxchg)
#endif
#endif
#endif

#ifdef cl_khr_int64_extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
WEFT_IN_BOTH_SPACES(WEFT_EXTENDED_ATOMICS, long, atom)
WEFT_IN_BOTH_SPACES(WEFT_EXTENDED_ATOMICS, ulong, atom)
#endif
