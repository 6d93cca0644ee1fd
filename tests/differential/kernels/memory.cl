// Address spaces, aggregates, aliasing, constant data, calls and control flow.
#include "harness.h"

typedef struct {
  char tag;
  float3 position;
  short grid[2][3];
  long total;
} Particle;

typedef struct __attribute__((packed)) {
  char first;
  int middle;
  short2 last;
} Packed;

typedef struct {
  int key;
  char wide __attribute__((aligned(32)));
} Spaced;

typedef union {
  uint word[2];
  float real;
  uchar byte[8];
} Pun;

typedef struct Node {
  struct Node* next;
  global const uint* value;
} Node;

constant Particle prototypes[2] = {{'a', (float3)(1, 2, 3), {{1, 2, 3}, {4, 5, -6}}, -1}, {0}};
constant float specials[] = {1.0f / 0.0f, -0.0f, 1e-40f, 0.1f};
constant char greeting[] = "he said \"hi\"??/\n";
constant int squares[4] = {0, 1, 4, 9}, cubes[4] = {0, 1, 8, 27};
constant int* constant tables[2] = {squares, cubes + 1};

__attribute__((noinline)) Particle advance(Particle particle, int steps) {
  particle.grid[steps & 1][2] += 5;
  particle.total -= steps;
  return particle;
}

// With C's rules of aliasing, a compiler would return 1.
__attribute__((noinline)) uint overwrite(uint* word, uchar* same, uint bits) {
  *word = 1;
  same[0] = bits;
  return *word;
}

kernel void aggregates(BUFFERS, Particle given, Packed packed, Spaced spaced, float4 four, char one,
                       constant uint* table) {
  BEGIN;
  const uint index = ANY(uint, 0);
  Particle own = prototypes[index & 1];
  Particle moved = advance(own, index & 255);
  PUT(int, own.grid[1][2]), PUT(int, moved.grid[index >> 1 & 1][index % 3]), PUT(long, moved.total);
  PUT(float, moved.position.z), PUT(char, given.tag), PUT(long, advance(given, 3).total);
  PUT(int, packed.middle), PUT(short2, packed.last), PUT(char, spaced.wide), PUT(float4, four);
  PUT(int, one), PUT(uint, table[index & 15]), PUT(float, specials[index & 3]);
  PUT(char, greeting[index % sizeof greeting]), PUT(int, tables[index & 1][index % 3]);

  global const Packed* unaligned = (global const Packed*)in + index % 4;
  PUT(int, unaligned->middle), PUT(short2, unaligned->last), PUT(Packed, *unaligned);

  Pun pun = {{ANY(uint, 1), ANY(uint, 2)}};
  pun.real = TAME(float, 0);
  pun.byte[index % 8] ^= 0x5a;
  PUT(uint, pun.word[0]), PUT(uint, pun.word[1]);
  PUT(uint, overwrite(pun.word, pun.byte, index));

  int counts[20] = {0}, primes[6] = {2, 3, 5, 7, 11, 13};
  for (int i = 0; i < 16; ++i) counts[ANY(uint, i) % 20] += primes[i % 6];
  PUT(int, counts[index % 20]), PUT(int, counts[0]);
  uchar copied[16] = {0};
  for (uint i = 0; i < (index & 15); ++i) copied[i] = ANY(uchar, i);
  PUT(uchar16, vload16(0, copied));

  global const uint *begin = in + index % 7, *end = in + 9;
  uint sum = 0;
  for (global const uint* at = begin; at < end; ++at) sum += *at;
  PUT(uint, sum), PUT(int, end - begin), PUT(int, begin == in), PUT(int, begin != 0);
  volatile uint cell = sum;
  PUT(uint, cell + cell);
}

#if !defined(__SPIR32__)
kernel void linked(BUFFERS) {
  BEGIN;
  Node nodes[4];
  for (int i = 0; i < 4; ++i) nodes[i] = (Node){i < 3 ? &nodes[i + 1] : 0, in + i};
  uint sum = 0;
  for (Node* node = &nodes[ANY(uint, 5) & 3]; node; node = node->next) sum = sum * 3 + *node->value;
  PUT(uint, sum), PUT(uint, *(global uint*)(((ulong)in + 8) & ~3ul));
}
#endif

// Names that mean something else in the lowered code.
uint u32(uint v12, uint spv_at) {
  uint block_1 = v12 * 3, f32 = spv_at ^ block_1;
  return f32;
}

kernel void control(BUFFERS) {
  BEGIN;
  uint a = ANY(uint, 0), b = ANY(uint, 1), c = ANY(uint, 2);
  // Phis that read each other.
  for (uint i = 0; i < (ANY(uint, 3) & 7); ++i) {
    const uint first = a;
    a = b, b = c, c = first;
  }
  PUT(uint, a), PUT(uint, b), PUT(uint, u32(c, a));

  switch (ANY(int, 4)) {
    case 0: a += 1;
    case 1:
    case -1: a *= 3; break;
    case INT_MIN: b = a; break;
    default: c ^= a;
  }
  switch (ANY(long, 3)) {
    case 0: b += 7; break;
    case -1: b -= c; break;
    case 0x100000001: b = 0;
  }
  PUT(uint, a + b + c);

  // A loop with two entrances.
  uint steps = 0;
  if (a & 1) goto second;
first:
  b = b * 5 + 1;
second:
  c += b >> 3;
  if (++steps < (a >> 29)) goto first;
  PUT(uint, c);

  for (uint i = 0; i < 6; ++i) {
#pragma unroll 2
    for (uint j = 0; j < (b & 7); ++j) {
      if (ANY(uint, j) % 5 == i) goto next;
      if (ANY(uint, j) % 11 == i) goto done;
      if (ANY(uint, i) & 1) continue;
      a = a * 7 + j;
    }
    c += a;
  next:;
  }
done:
  PUT(uint, a), PUT(uint, c);
  if (c & 1) return;
  do c >>= 3;
  while (c > 100);
  PUT(uint, c);
}

float4 sample(read_only image2d_t image, sampler_t sampler, float2 place) {
  return read_imagef(image, sampler, place);
}

// Unoptimised, the image and the sampler are held in variables.
kernel void held_images(BUFFERS, read_only image2d_t floats) {
  BEGIN;
  const sampler_t mirrored =
      CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_NEAREST;
  PUT(float4, sample(floats, mirrored, TAME(float2, 0)));
}
