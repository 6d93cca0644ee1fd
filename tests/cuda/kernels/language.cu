// C++ as CUDA programmers write it. Every kernel reads `in` and writes up to 16 results a thread.
#ifdef __CUDACC__
#include <cuda_runtime.h>
#include <stdint.h>
#endif

#define RESULTS(out) ((out) + 16 * (blockIdx.x * blockDim.x + threadIdx.x))

__host__ __device__ constexpr int ceil_div(int a, int b) {
  return (a + b - 1) / b;
}
const int WIDTH = 10;
constexpr float SCALE = 1.0f / 8;
static const int PRIMES[] = {2, 3, 5, 7, 11};
__constant__ int STENCIL[2][3] = {{1, -2, 1}, {4}};
__device__ int ODD[4] = {1, 3, 5, 7};
enum Mode { PLAIN, DOUBLED = 4, NEGATED };
enum class Side : uint8_t { left, right };
using Index = unsigned long long;

__global__ void integers(const int* in, int* out) {
  int* r = RESULTS(out);
  const int x = in[threadIdx.x];
  r[0] = threadIdx.x - 1 < 5;  // unsigned, and of 32 bits
  r[1] = (int)((threadIdx.x - 7) / 3);
  r[2] = sizeof(threadIdx.x) + 10 * sizeof(long long) + 100 * sizeof(bool) + 1000 * sizeof('a');
  unsigned char byte = x;
  byte += 200;
  byte <<= threadIdx.x % 9;
  r[3] = byte;
  long long wide = 1LL << (32 + threadIdx.x % 20);
  r[4] = (wide * x) >> 30;
  bool flag = x & 256;
  flag |= x & 2;
  r[5] = flag + flag;
  r[6] = -7 / 2 * x % 5 + (x >> 3) + (~x & 0xF0u) + 017 + 0b101 + 1'000;
  r[7] = (Index(x) * 0x9E3779B97F4A7C15ull) >> 40;
  r[8] = (x < 0u) + 2 * (-1 < 0u) + 4 * (x > -2147483648) + 8 * (0xFFFFFFFF > 0);
  short sum = 0;
  int i = 0;
  short parts[3] = {1, 2};
  parts[i++] *= 1.5f;
  parts[i++] <<= x & 3;
  for (int j = 0; j < 3; ++j) sum += parts[j];
  r[9] = sum + 100 * i;
  r[10] = (x > 0 && x % 2) || (not(x < -500) and x % 3 == 0);
  r[11] = 'a' + '\n' + '\x7f' + "weft"[threadIdx.x % 5];
}

__global__ void constants(const int* in, int* out) {
  int* r = RESULTS(out);
  constexpr int ROWS = ceil_div(WIDTH, 4);
  static_assert(ROWS == 3, "rounds up");
  int grid[ROWS][WIDTH / 5] = {1, 2, 3, 4, 5};
  static const int squares[] = {0, 1, 4, 9};
  const Mode mode = threadIdx.x % 2 ? NEGATED : DOUBLED;
  const Side side = static_cast<Side>(threadIdx.x % 2);
  r[0] = sizeof grid / sizeof(int) + grid[threadIdx.x % ROWS][1];
  r[1] = STENCIL[threadIdx.x % 2][threadIdx.x % 3] * ODD[threadIdx.x % 4];
  r[2] = squares[threadIdx.x % 4] + sizeof(PRIMES);
  r[3] = in[threadIdx.x] * SCALE;
  r[4] = mode * 10 + (side == Side::right);
  switch (threadIdx.x % 7) {
    case PLAIN: r[5] = 1;
    case 1: r[5] += 2; break;
    case DOUBLED: {
      int twice = 2 * in[0];
      r[5] = twice;
      break;
    }
    default: r[5] = -1;
  }
  int n = 0;
again:
  if (++n < (int)threadIdx.x % 4) goto again;
  do n *= 2;
  while (n < 9);
  r[6] = n;
}

struct Body {
  float3 position;
  char tag;
  double mass;
  int links[2];
};
typedef struct {
  int low, high;
} Range;
struct __align__(16) Padded {
  char c;
};
struct Tally {
  int count = 4;
  Range range{-1, 1};
  int rest{};
};
union Bits {
  float real;
  unsigned word;
};

__host__ __device__ inline Range widen(Range range, int by = 2) {
  return {range.low - by, range.high + by};
}
__device__ float3 operator+(const float3& a, const float3& b) {
  return make_float3(a.x + b.x, a.y + b.y, a.z + b.z);
}
__device__ float3& operator*=(float3& a, float by) {
  a = {a.x * by, a.y * by, a.z * by};
  return a;
}
__device__ void bump(int* counter) {
  ++*counter;
}

__global__ void records(const int* in, int* out) {
  int* r = RESULTS(out);
  r[0] = sizeof(float3) + 100 * sizeof(Body) + 10000 * sizeof(Padded);
  r[1] = alignof(uint3) + 100 * alignof(char4) + 10000 * alignof(longlong2);
  const int3 packed = reinterpret_cast<const int3*>(in)[threadIdx.x];
  r[2] = packed.x + 2 * packed.y + 3 * packed.z;
  const uchar4 bytes = ((const uchar4*)in)[threadIdx.x];
  r[3] = bytes.x + bytes.y - bytes.w;
  int4 four = reinterpret_cast<const int4*>(in)[threadIdx.x];
  bump(&four.z);
  reinterpret_cast<int4*>(r)[1] = make_int4(four.w, four.z, four.y, 1.9f);
  Body body = {{1, 2, 3}, 'x', 0.5, {in[1]}};
  Body* pointer = &body;
  pointer->position = body.position + make_float3(packed.x, 0, 1);
  (body.position *= 2).y += 1;
  r[8] = body.position.x + body.position.y * body.position.z + body.links[0] + body.links[1];
  r[9] = widen(widen(Range{1, in[2]}), 5).high;
  Bits bits = {float(packed.y)};
  r[10] = bits.word;
  dim3 shape(3, 4), unit;
  const uint3 thread = threadIdx;
  r[11] = shape.x * shape.y * shape.z + unit.y + thread.x + gridDim.x + warpSize;
  float2 pair = {};
  pair.y += 2;
  r[12] = pair.x + pair.y;
  memcpy(&body.position, in + threadIdx.x, sizeof(float2));
  memcpy(r + 13, &body.position.y, 4);
  memset(r + 14, threadIdx.x, 3);
  Tally tallies[3] = {{7}}, fresh;
  r[15] = tallies[threadIdx.x % 3].count + 10 * tallies[0].range.high + 100 * fresh.range.low;
}

namespace tools {
__device__ int kind(int) {
  return 1;
}
__device__ int kind(float) {
  return 2;
}
__device__ int kind(double) {
  return 3;
}
__device__ int kind(unsigned) {
  return 4;
}
__device__ int kind(const int*) {
  return 5;
}
}  // namespace tools
using tools::kind;

__device__ __forceinline__ void exchange(int& a, int& b) {
  const auto kept = a;
  a = b;
  b = kept;
}
__device__ int later(const int& x);
__device__ int dot(int step, int length) {
  return step * length;
}

extern "C" __global__ void __launch_bounds__(128)
    kernel(const int* __restrict__ global, int* local) {
  int* constant = RESULTS(local);
  int half = global[threadIdx.x] / 2, read_only = 3, uchar = 4, barrier = 5, image2d_t = 6;
  exchange(half, read_only);
  exchange(constant[0], half);
  constant[1] = read_only + uchar * barrier + dot(image2d_t, 2);
  constant[2] = kind('a') + 10 * kind(1.f) + 100 * kind(half * 0.5) + 1000 * kind(threadIdx.x) +
                10000 * tools::kind(global);
  auto& alias = constant[3];
  alias = later(uchar + 1) + later(global[1]);
  {
    int barrier = 7;
    constant[4] = barrier;
  }
  constant[5] = barrier + (int)(float(uchar) / 8 * 10);
}

__device__ int later(const int& x) {
  return x * x;
}

struct View {
  const int* data;
  int stride;
};

__device__ int total(const int* values, int count) {
  int sum = 0;
  for (const int* p = values; p != values + count; p++) sum += *p;
  return sum;
}
__device__ const int* skip(const int* values, int count) {
  return values + count;
}
__device__ int corner(int rows[][4]) {
  return rows[1][3];
}
__device__ void point(const int** target, const int* at) {
  *target = at;
}
__device__ const int& larger(const int& a, const int& b) {
  return a > b ? a : b;
}
__device__ int* scratch() {
  __shared__ int pool[96];
  return pool;
}

__global__ void pointers(const int* in, int* out) {
  __shared__ int cells[96];
  auto tile = reinterpret_cast<int(*)[4]>(&cells);
  int* r = RESULTS(out);
  int own[2][4] = {{1, 2, 3, 4}, {5, 6, 7, in[threadIdx.x]}};
  int* flat = nullptr;
  flat = cells;
  flat[threadIdx.x] = in[threadIdx.x];
  scratch()[threadIdx.x] = threadIdx.x;
  __syncthreads();
  r[0] = total(skip(in, threadIdx.x), 3);
  r[1] = total(skip(flat, threadIdx.x / 2), 3);
  r[2] = total(own[1], 4) + total(STENCIL[0], 2);
  r[3] = corner(tile) + corner(own);
  const int* found = NULL;
  if (threadIdx.x % 2) point(&found, tile[threadIdx.x % 24]);
  r[4] = found ? *found + (found - flat) : -1;
  int(*rows)[4] = tile + 2;
  int* halves[2] = {flat, flat + 48};
  r[5] = rows[1][2] + halves[threadIdx.x % 2][5];
  const View view = {in, 3};
  r[6] = view.data[view.stride * threadIdx.x];
  r[7] = scratch()[95 - threadIdx.x];
  r[10] = &larger(in[threadIdx.x], in[100]) - in + total(ODD, 3) + max(2, 3);
  (threadIdx.x % 2 ? r[11] : r[12]) += 5;
  r[8] = *(const int*)(((uintptr_t)(in + threadIdx.x) + 7) & ~(uintptr_t)7);
  if (blockIdx.x == 1) {
    __shared__ int nested;
    if (threadIdx.x == 5) nested = in[9];
    __syncthreads();
    r[9] = nested;
  }
}

__global__ void mathematics(const int* in, int* out) {
  int* r = RESULTS(out);
  const int n = in[threadIdx.x];
  const float x = n / 256.0f;
  r[0] = __float_as_int(sqrtf(fabsf(x)) / 3);
  r[1] = floorf(x) + 10 * ceil(x) + 100 * roundf(x) + 1000 * rintf(x);
  r[2] = min(n, 5) + (int)max(threadIdx.x, 40) + abs(n) + min(x, 0.25) * 256;
  r[3] = lrintf(8 * fmaxf(x, -1) + fmodf(x, 0.5f) * 256);
  r[4] = sizeof(sqrt(x)) + 10 * sizeof(sqrt(n)) + 100 * sizeof(x * 0.1) + 1000 * sizeof(fmax(x, x));
  float s, c;
  sincosf(x, &s, &c);
  r[5] = roundf(100 * (s * s + c * c) + logf(expf(x)) * 256 + powf(2, n & 3));
  r[6] = __float_as_int(fmaf(x, 0.1f, 3));
  r[7] = __float_as_int(x * 0.1);
  r[8] = isnan(sqrtf(x)) + 2 * isinf(1 / (x - x)) + 4 * signbit(x);
  r[9] = __popc(n) + 100 * __clz(n) + 10000 * __ffs(n);
  r[10] = __brev(n);
  r[11] = __umulhi(n, 0x9E3779B9u);
}

__global__ void atomics(const int* in, int* out) {
  __shared__ int bins[8];
  __shared__ float sum;
  __shared__ unsigned ticket;
  if (threadIdx.x < 8) bins[threadIdx.x] = 0;
  if (threadIdx.x == 0) sum = ticket = 0;
  __syncthreads();
  const int x = in[blockIdx.x * blockDim.x + threadIdx.x];
  atomicAdd(&bins[x & 7], 1);
  atomicAdd(&sum, x * 0.25f);
  atomicInc(&ticket, 9);
  atomicMin(out, x);
  atomicMax(out + 1, x);
  atomicOr(out + 2, 1 << (x & 15));
  atomicXor(out + 3, x);
  atomicSub(out + 4, x);
  atomicAdd((float*)out + 5, 0.5f);
  atomicAdd((unsigned long long*)(out + 6), 1ull << 28);
  atomicAdd((double*)(out + 8), x * 0.125);
  int seen = 0, assumed;
  do {
    assumed = seen;
    seen = atomicCAS(out + 10, assumed, assumed + 3);
  } while (seen != assumed);
  __threadfence();
  __syncthreads();
  if (threadIdx.x < 8) atomicAdd(out + 16 + threadIdx.x, bins[threadIdx.x]);
  if (threadIdx.x == 0) atomicExch(out + 32 + blockIdx.x, int(sum * 4) * 16 + ticket);
}
