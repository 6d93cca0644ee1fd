// OpenCL C 2.0, for the module: pointers whose address space depends on the data. The source is
// built without it, and does the same to three parts of one private array.
#include "harness.h"

#if __OPENCL_C_VERSION__ == 200
#define REGIONS            \
  uint own[4];             \
  local uint group[16][4]; \
  uint* regions[3] = {own, group[get_local_id(0)], out + 32 * (SLOTS - 1)}
#define IS_LOCAL(pointer) (to_local(pointer) != 0)
#define ADD(counter, x) atomic_fetch_add((atomic_uint*)(counter), x)
#define MAX(counter, x) atomic_fetch_max((atomic_uint*)(counter), x)
#else
#define REGIONS \
  uint own[12]; \
  uint* regions[3] = {own, own + 4, own + 8}
#define IS_LOCAL(pointer) ((pointer) == own + 4)
#define ADD(counter, x) ((*(counter) += (x)) - (x))
#define MAX(counter, x) (*(counter) = max(*(counter), x))
#endif

#define START \
  BEGIN;      \
  REGIONS;    \
  for (int i = 0; i < 12; ++i) regions[i / 4][i % 4] = ANY(uint, i)
#define PICK(i) regions[as_uint(TAME(float, i)) % 3]
#define FINISH \
  for (int i = 0; i < 12; ++i) PUT(uint, regions[i / 4][i % 4]), regions[i / 4][i % 4] = 0

typedef struct {
  uint count;
  uint* data;
} Span;

typedef struct {
  uint words[3];
} Triple;

typedef struct Link {
  struct Link* next;
  uint* value;
} Link;

__attribute__((noinline)) uint* smaller(uint* a, uint* b) {
  return *a < *b ? a : b;
}

__attribute__((noinline)) Span tail(Span span) {
  return (Span){span.count - 1, span.data + 1};
}

kernel void chosen(BUFFERS) {
  START;
  uint *a = PICK(0), *b = PICK(1);
  PUT(uint, ++*smaller(a, b + 1)), PUT(int, a == b), PUT(int, IS_LOCAL(a));
  PUT(uint2, vload2(1, a)), vstore2((uint2)(7, 8), 0, b);
  *(Triple*)PICK(2) = *(Triple*)PICK(3);
  PUT(float, fract(TAME(float, 4), (float*)PICK(5)));
  uint* perhaps = ANY(uint, 12) & 1 ? PICK(6) : 0;
  PUT(uint, perhaps ? perhaps[3] : 5);
  uint* shared = regions[1 + (ANY(uint, 13) & 1)];
  PUT(uint, ADD(shared, 3u)), MAX(shared + 1, 0x80000000u);
  FINISH;
}

kernel void in_structs(BUFFERS) {
  START;
  Span spans[2] = {{4, PICK(0)}, {4, PICK(1)}};
  for (Span span = spans[ANY(uint, 12) & 1]; span.count != 0; span = tail(span)) {
    PUT(uint, *span.data ^= span.count);
  }
  Link last = {0, PICK(2)}, middle = {&last, PICK(3)}, first = {&middle, PICK(4)};
  for (Link* link = &first; link; link = link->next) PUT(uint, link->value[1] += 9);
  FINISH;
}

kernel void through_integers(BUFFERS) {
  START;
  const uintptr_t a = (uintptr_t)PICK(0), b = (uintptr_t)PICK(1), both = a ^ b;
  PUT(uint, *(uint*)(a + 4 * (ANY(uint, 12) & 3))), PUT(uint, --*(uint*)((b + 5) & ~3ul));
  PUT(uint, *(uint*)(both ^ (ANY(uint, 13) & 1 ? a : b)));
  Span from = {1, PICK(2)}, to = {0, regions[0]};
  for (uint i = 0; i < sizeof from; ++i) ((volatile uchar*)&to)[i] = ((uchar*)&from)[i];
  PUT(uint, to.data[to.count] *= 3);
  FINISH;
}
