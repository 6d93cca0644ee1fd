// As much of OpenCL C's library as matrix kernels need. The convert_ macros come from compiler.cpp.

// clang-format off
#define FOR_VECTORS(f, ...) \
  f(2, __VA_ARGS__) f(3, __VA_ARGS__) f(4, __VA_ARGS__) f(8, __VA_ARGS__) f(16, __VA_ARGS__)
#define FOR_WIDTHS(f, ...) f(, __VA_ARGS__) FOR_VECTORS(f, __VA_ARGS__)

// A function of vectors, from the same function of their components.
#define EACH(n, T, component) \
  { T##n r; for (int i = 0; i < n; ++i) r[i] = component; return r; }
#define MAP_1(n, R, f, T) OVERLOAD R##n f(T##n x) EACH(n, R, f(x[i]))
#define MAP_2(n, R, f, T) OVERLOAD R##n f(T##n x, T##n y) EACH(n, R, f(x[i], y[i]))
#define MAP_3(n, R, f, T) OVERLOAD R##n f(T##n x, T##n y, T##n z) EACH(n, R, f(x[i], y[i], z[i]))
#define UNARY(R, f, T, value)   OVERLOAD R f(T x) { return value; }           FOR_VECTORS(MAP_1, R, f, T)
#define BINARY(R, f, T, value)  OVERLOAD R f(T x, T y) { return value; }      FOR_VECTORS(MAP_2, R, f, T)
#define TERNARY(R, f, T, value) OVERLOAD R f(T x, T y, T z) { return value; } FOR_VECTORS(MAP_3, R, f, T)

#define LOAD(n, T, space) \
  OVERLOAD T##n vload##n(size_t at, const space T* from) EACH(n, T, from[n * at + i])
#define STORE(n, T, space) \
  OVERLOAD void vstore##n(T##n x, size_t at, space T* to) { for (int i = 0; i < n; ++i) to[n * at + i] = x[i]; }
#define SELECT(n, T, Mask) \
  OVERLOAD T##n select(T##n no, T##n yes, Mask##n mask) { return mask ? yes : no; }

#define NUMBER(T, Mask)                                                                \
  BINARY(T, min, T, y < x ? y : x)                                                     \
  BINARY(T, max, T, x < y ? y : x)                                                     \
  TERNARY(T, clamp, T, min(max(x, y), z))                                              \
  FOR_WIDTHS(SELECT, T, Mask) FOR_WIDTHS(SELECT, T, u##Mask)                           \
  FOR_VECTORS(LOAD, T, private) FOR_VECTORS(LOAD, T, local) FOR_VECTORS(LOAD, T, global) \
  FOR_VECTORS(STORE, T, private) FOR_VECTORS(STORE, T, local) FOR_VECTORS(STORE, T, global)

NUMBER(uchar, char) NUMBER(short, short) NUMBER(ushort, short) NUMBER(int, int) NUMBER(uint, int)
NUMBER(long, long)  NUMBER(ulong, long)  NUMBER(half, short)   NUMBER(float, int)
FOR_VECTORS(STORE, double, private)

#define INTEGER(T, Unsigned, Wide)                                    \
  UNARY(Unsigned, abs, T, x < 0 ? -(Unsigned)x : x)                   \
  UNARY(T, popcount, T, __builtin_popcountl((Unsigned)x))             \
  BINARY(T, add_sat, T, __builtin_elementwise_add_sat(x, y))          \
  BINARY(T, sub_sat, T, __builtin_elementwise_sub_sat(x, y))          \
  BINARY(T, mul_hi, T, (Wide)x * y >> 8 * sizeof(T))

INTEGER(int, uint, long) INTEGER(uint, uint, ulong)
INTEGER(long, ulong, __int128) INTEGER(ulong, ulong, unsigned __int128)

BINARY(uint, upsample, ushort, (uint)x << 16 | y)
BINARY(ulong, upsample, uint, (ulong)x << 32 | y)
BINARY(int, mul24, int, x * y)       BINARY(uint, mul24, uint, x * y)
TERNARY(int, mad24, int, x * y + z)  TERNARY(uint, mad24, uint, x * y + z)
TERNARY(uint, bitselect, uint, x & ~z | y & z)
UNARY(uint, clz, uint, x == 0 ? 32 : __builtin_clz(x))
UNARY(ulong, clz, ulong, x == 0 ? 64 : __builtin_clzl(x))

#define LIBM_1(name) UNARY(float, name, float, __builtin_##name##f(x))
#define LIBM_2(name) BINARY(float, name, float, __builtin_##name##f(x, y))

LIBM_1(fabs) LIBM_1(floor) LIBM_1(ceil) LIBM_1(rint) LIBM_1(sqrt) LIBM_1(exp)  LIBM_1(exp2)
LIBM_1(log)  LIBM_1(log2)  LIBM_1(erf)  LIBM_1(erfc) LIBM_1(tanh) LIBM_1(expm1)
LIBM_1(sin)  LIBM_1(cos)   LIBM_1(tan)  LIBM_1(trunc)
LIBM_2(fmin) LIBM_2(fmax)  LIBM_2(pow)  LIBM_2(copysign)
TERNARY(float, fma, float, __builtin_fmaf(x, y, z))
TERNARY(float, mad, float, x * y + z)
UNARY(float, rsqrt, float, 1 / sqrt(x))
UNARY(int, ilogb, float, __builtin_ilogbf(x))
OVERLOAD float ldexp(float x, int exponent) { return __builtin_ldexpf(x, exponent); }
UNARY(float, native_exp, float, exp(x))
UNARY(float, native_exp2, float, exp2(x))
UNARY(float, native_recip, float, 1 / x)
BINARY(float, native_divide, float, x / y)

#define CLASSIFY(n, T)                                          \
  OVERLOAD int##n isnan(T##n x) { return x != x; }              \
  OVERLOAD int##n isinf(T##n x) { return fabs(x) == INFINITY; } \
  OVERLOAD int##n isfinite(T##n x) { return fabs(x) < INFINITY; }
#define REDUCE(n, T)                                                                              \
  OVERLOAD int any(T##n x) { for (int i = 0; i < n; ++i) if (x[i] < 0) return 1; return 0; }      \
  OVERLOAD int all(T##n x) { return !any(~x); }

FOR_WIDTHS(CLASSIFY, float)
FOR_VECTORS(REDUCE, int) FOR_VECTORS(REDUCE, short)

#define HALF_VECTORS(n, space)                                                                    \
  OVERLOAD float##n vload_half##n(size_t at, const space half* from) EACH(n, float, from[n * at + i]) \
  OVERLOAD void vstore_half##n(float##n x, size_t at, space half* to) { vstore##n(convert_half##n(x), at, to); } \
  OVERLOAD void vstore_half##n##_rte(float##n x, size_t at, space half* to) { vstore_half##n(x, at, to); }
#define HALVES(space)                                                                \
  OVERLOAD float vload_half(size_t at, const space half* from) { return from[at]; }  \
  OVERLOAD void vstore_half(float x, size_t at, space half* to) { to[at] = x; }      \
  OVERLOAD void vstore_half_rte(float x, size_t at, space half* to) { to[at] = x; }  \
  FOR_VECTORS(HALF_VECTORS, space)

HALVES(private) HALVES(local) HALVES(global)

OVERLOAD void prefetch(const global void* from, size_t count) {}
OVERLOAD int atomic_inc(volatile global int* counter) { return (*counter)++; }
OVERLOAD uint atomic_inc(volatile global uint* counter) { return (*counter)++; }
// clang-format on

// These names are the kernel's to use.
#undef FOR_VECTORS
#undef FOR_WIDTHS
#undef EACH
#undef MAP_1
#undef MAP_2
#undef MAP_3
#undef UNARY
#undef BINARY
#undef TERNARY
#undef LOAD
#undef STORE
#undef SELECT
#undef NUMBER
#undef INTEGER
#undef LIBM_1
#undef LIBM_2
#undef CLASSIFY
#undef REDUCE
#undef HALF_VECTORS
#undef HALVES

// It has no library for double.
#undef cl_khr_fp64
