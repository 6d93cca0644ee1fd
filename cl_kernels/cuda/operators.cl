// The operators that C leaves undefined for some operands, as a CUDA device computes them.

// A count of the width or more shifts everything out. OpenCL would take it modulo the width.
#define WEFT_DEFINE_SHIFTS(Signed, Unsigned, bits)                         \
  WEFT_FUNCTION Unsigned weft_shift_left_##Unsigned(Unsigned x, uint n) {  \
    return n < bits ? x << n : 0;                                          \
  }                                                                        \
  WEFT_FUNCTION Unsigned weft_shift_right_##Unsigned(Unsigned x, uint n) { \
    return n < bits ? x >> n : 0;                                          \
  }                                                                        \
  WEFT_FUNCTION Signed weft_shift_left_##Signed(Signed x, uint n) {        \
    return weft_shift_left_##Unsigned(x, n);                               \
  }                                                                        \
  WEFT_FUNCTION Signed weft_shift_right_##Signed(Signed x, uint n) {       \
    return x >> (n < bits ? n : bits - 1);                                 \
  }

WEFT_DEFINE_SHIFTS(int, uint, 32)
WEFT_DEFINE_SHIFTS(long, ulong, 64)

// A number that is out of range saturates, and a NaN becomes 0.
#if WEFT_CUDA_PTX
#define WEFT_TRUNCATE(Integer, x) (Integer)(x)
#else
#define WEFT_TRUNCATE(Integer, x) (isnan(x) ? 0 : convert_##Integer##_sat(x))
#endif

#define WEFT_DEFINE_TRUNCATION(Real, Integer)                \
  WEFT_FUNCTION Integer weft_##Real##_to_##Integer(Real x) { \
    return WEFT_TRUNCATE(Integer, x);                        \
  }

WEFT_DEFINE_TRUNCATION(float, int)
WEFT_DEFINE_TRUNCATION(float, uint)
WEFT_DEFINE_TRUNCATION(float, long)
WEFT_DEFINE_TRUNCATION(float, ulong)
#if WEFT_CUDA_FP64
WEFT_DEFINE_TRUNCATION(double, int)
WEFT_DEFINE_TRUNCATION(double, uint)
WEFT_DEFINE_TRUNCATION(double, long)
WEFT_DEFINE_TRUNCATION(double, ulong)
#endif
