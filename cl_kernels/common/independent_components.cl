// Compiled before any program, for a driver whose vector functions let one unusual component spoil
// the others. A vector of ordinary components goes to the driver's function, and any other
// component by component.
//
// Clang prefers an overload that has `enable_if` to the same one without, so these stand in for the
// driver's under their own names, and leave all other types alone.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Weverything"

// OpenCL C 1.1 has no `static`.
#define WEFT_OWN inline __attribute__((overloadable, internal_linkage))
#define WEFT_PREFERRED __attribute__((enable_if(1, "")))

// `call` may use the parameters `a` and `b`, and `call_one` takes their component `i`.
#define WEFT_REPLACE(n, T, name, parameters, call, call_one, is_ordinary) \
  WEFT_OWN T##n weft_guarded_##name parameters {                          \
    if (is_ordinary) return name call;                                    \
    T##n result;                                                          \
    for (int i = 0; i < n; ++i) result[i] = name call_one;                \
    return result;                                                        \
  }                                                                       \
  WEFT_OWN T##n name parameters WEFT_PREFERRED {                          \
    return weft_guarded_##name call;                                      \
  }

#define WEFT_REPLACE_ANGULAR(n, name) \
  WEFT_REPLACE(n, float, name, (float##n a), (a), (a[i]), all(fabs(a) < 0x1p23f))

#define WEFT_REPLACE_SINCOS(n, space)                                      \
  WEFT_OWN float##n sincos(float##n a, space float##n* b) WEFT_PREFERRED { \
    *b = cos(a);                                                           \
    return sin(a);                                                         \
  }

#define WEFT_REPLACE_BINARY(n, name, B, is_ordinary) \
  WEFT_REPLACE(n, double, name, (double##n a, B##n b), (a, b), (a[i], b[i]), is_ordinary)

#define WEFT_IN_EVERY_WIDTH(replace) replace(2) replace(3) replace(4) replace(8) replace(16)

#define WEFT_REPLACE_FLOATS(n)      \
  WEFT_REPLACE_ANGULAR(n, sin)      \
  WEFT_REPLACE_ANGULAR(n, cos)      \
  WEFT_REPLACE_ANGULAR(n, tan)      \
  WEFT_REPLACE_ANGULAR(n, half_sin) \
  WEFT_REPLACE_ANGULAR(n, half_cos) \
  WEFT_REPLACE_ANGULAR(n, half_tan) \
  WEFT_REPLACE_SINCOS(n, __private) WEFT_REPLACE_SINCOS(n, __local) WEFT_REPLACE_SINCOS(n, __global)
WEFT_IN_EVERY_WIDTH(WEFT_REPLACE_FLOATS)

// For OpenCL C 2.0, PoCL 3.1 defines this macro and yet refuses the qualifier.
#if defined(__opencl_c_generic_address_space) && __OPENCL_C_VERSION__ >= 300
#define WEFT_REPLACE_GENERIC(n) WEFT_REPLACE_SINCOS(n, __generic)
WEFT_IN_EVERY_WIDTH(WEFT_REPLACE_GENERIC)
#endif

// The vector fmod can run for minutes on any operands.
#define WEFT_REPLACE_DOUBLES(n)                                               \
  WEFT_REPLACE_BINARY(n, pow, double, all(isnormal(a) & (fabs(b) < 0x1p50)))  \
  WEFT_REPLACE_BINARY(n, powr, double, all(isnormal(a) & (fabs(b) < 0x1p50))) \
  WEFT_REPLACE_BINARY(n, pown, int, all(isnormal(a)))                         \
  WEFT_REPLACE_BINARY(n, rootn, int, all(isnormal(a)))                        \
  WEFT_REPLACE_BINARY(n, fmod, double, 0)
#ifdef cl_khr_fp64
WEFT_IN_EVERY_WIDTH(WEFT_REPLACE_DOUBLES)
#endif

#pragma clang diagnostic pop
