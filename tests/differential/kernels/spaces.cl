// OpenCL C 2.0, for the module. The source is built without it, and is told the answers.
#include "harness.h"

#if __OPENCL_C_VERSION__ == 200
__attribute__((noinline)) uint* larger(uint* a, uint* b) {
  return *a > *b ? a : b;
}
#define IS(space, pointer, answer) (to_##space(larger(pointer, pointer + 1)) != 0)
#else
#define IS(space, pointer, answer) answer
#endif

kernel void spaces(BUFFERS, local uint* cells) {
  BEGIN;
  uint own[2] = {ANY(uint, 0), ANY(uint, 1)};
  local uint* shared = cells + 2 * get_local_id(0);
  shared[0] = ANY(uint, 2), shared[1] = ANY(uint, 3);
  global uint* written = out;
  PUT(uint2, ANY(uint2, 2));
  PUT(int, IS(global, own, 0)), PUT(int, IS(global, written, 1)), PUT(int, IS(local, shared, 1));
  PUT(int, IS(private, own, 1));
}
