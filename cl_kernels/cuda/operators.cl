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

// A number that is out of range saturates. A NaN becomes 0 from 32 bits to 32, and else the
// highest bit alone.
#define WEFT_DEFINE_TRUNCATION(Real, Integer, for_nan)                 \
  WEFT_FUNCTION Integer weft_##Real##_to_##Integer(Real x) {           \
    return isnan(x) ? (Integer)(for_nan) : convert_##Integer##_sat(x); \
  }

// Any NaN counts as missing, and -0 is below +0. OpenCL promises that only of quiet NaNs.
#define WEFT_DEFINE_EXTREMA(Real)                                \
  WEFT_FUNCTION Real weft_fmin_##Real(Real a, Real b) {          \
    return (a < b) | (b != b) | ((a == b) & signbit(a)) ? a : b; \
  }                                                              \
  WEFT_FUNCTION Real weft_fmax_##Real(Real a, Real b) {          \
    return (a > b) | (b != b) | ((a == b) & signbit(b)) ? a : b; \
  }

WEFT_DEFINE_TRUNCATION(float, int, 0)
WEFT_DEFINE_TRUNCATION(float, uint, 0)
WEFT_DEFINE_TRUNCATION(float, long, LONG_MIN)
WEFT_DEFINE_TRUNCATION(float, ulong, LONG_MIN)
WEFT_DEFINE_EXTREMA(float)
#if WEFT_CUDA_FP64
WEFT_DEFINE_TRUNCATION(double, int, INT_MIN)
WEFT_DEFINE_TRUNCATION(double, uint, INT_MIN)
WEFT_DEFINE_TRUNCATION(double, long, LONG_MIN)
WEFT_DEFINE_TRUNCATION(double, ulong, LONG_MIN)
WEFT_DEFINE_EXTREMA(double)
#endif
