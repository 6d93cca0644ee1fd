// OpenCL C 2.0, for the module. The source is built without it, with an overload for each space.
#include "harness.h"

#if __OPENCL_C_VERSION__ == 200
#define FOR_EACH_SPACE(define) define()
#define COUNTER atomic_uint
#define ADD(counter, x) atomic_fetch_add_explicit(counter, x, memory_order_acq_rel)
#define READ(counter) atomic_load(counter)
#else
#define FOR_EACH_SPACE(define) define(private) define(global) define(local)
#define COUNTER uint
#define ADD(counter, x) atomic_add(counter, x)
#define READ(counter) atomic_or(counter, 0)
#define ctz(x) ((x) == 0 ? 32 : 31 - clz((x) & -(x)))
#define get_global_linear_id() get_global_id(0)
#define get_local_linear_id() get_local_id(0)
#endif

#define FUNCTIONS(space)                                                                     \
  __attribute__((overloadable, noinline)) space uint* larger(space uint* a, space uint* b) { \
    return *a > *b ? a : b;                                                                  \
  }                                                                                          \
  __attribute__((overloadable, noinline)) uint bump(space uint* pair, space uint* unless) {  \
    space uint* chosen = larger(pair, pair + 1);                                             \
    return chosen == unless ? 0 : ++*chosen;                                                 \
  }
FOR_EACH_SPACE(FUNCTIONS)

typedef struct {
  uint* cursor;
} Stream;

__attribute__((noinline)) uint take(Stream* stream) {
  return *stream->cursor++;
}

kernel void generic_pointers(BUFFERS, local uint* cells) {
  BEGIN;
  uint own[2] = {ANY(uint, 0), ANY(uint, 1)};
  local uint* shared = cells + 2 * get_local_id(0);
  shared[0] = ANY(uint, 2), shared[1] = ANY(uint, 3);
  global uint* written = out;
  PUT(uint2, ANY(uint2, 2));
  PUT(uint, bump(own, own)), PUT(uint, bump(shared, shared + 1)),
      PUT(uint, bump(written, written + 2));
  PUT(uint, *larger(own, own + 1)), PUT(uint, shared[0]);

  Stream stream = {own};
  PUT(uint, take(&stream)), PUT(uint, take(&stream));
  float whole;
  PUT(float, fract(TAME(float, 0), &whole)), PUT(float, whole), PUT(uint2, vload2(0, shared));
  PUT(uint, ADD((global COUNTER*)written, 5u)), PUT(uint, READ((global COUNTER*)written));
  PUT(uint, ctz(ANY(uint, 6))), PUT(uint, get_global_linear_id()), PUT(uint, get_local_linear_id());
}
