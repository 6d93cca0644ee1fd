// Shuffles, votes and barriers, wherever textbooks put them.
#define FULL 0xffffffff
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

__device__ int warp_sum(int value) {
#pragma unroll
  for (int offset = warpSize / 2; offset > 0; offset /= 2) {
    value += __shfl_down_sync(FULL, value, offset);
  }
  return value;
}

__global__ void shuffles(const int* in, int* out) {
  int* r = out + 16 * THREAD;
  const int x = in[THREAD];
  r[0] = __shfl_sync(FULL, x, 37);
  r[1] = __shfl_sync(FULL, x, threadIdx.x + 3, 8);
  r[2] = __shfl_up_sync(FULL, x, 3, 16);
  r[3] = __shfl_down_sync(FULL, x * 0.5f, 5, 8) * 2;
  r[4] = __shfl_xor_sync(FULL, x * (1LL << 33) + 7, 9) >> 31;
  r[5] = __shfl_xor_sync(FULL, x * 0.25, 4, 4) * 4;
  r[6] = __ballot_sync(FULL, x & 4);
  r[7] = __any_sync(FULL, x > 950) + 2 * __all_sync(FULL, x > -950);
  r[8] = __match_any_sync(FULL, x & 3);
  r[9] = __syncthreads_count(x > 0) + 100 * !!__syncthreads_or(x > 990);
}

__device__ int block_sum(int value) {
  __shared__ int partial[32];
  const int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
  value = warp_sum(value);
  if (lane == 0) partial[warp] = value;
  __syncthreads();
  value = threadIdx.x < blockDim.x / warpSize ? partial[lane] : 0;
  if (warp == 0) value = warp_sum(value);
  return value;
}

__global__ void two_level_sum(const int* in, int* out) {
  const int sum = block_sum(in[THREAD]);
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

__global__ void tree_then_warp(const int* in, int* out) {
  __shared__ int data[128];
  const unsigned tid = threadIdx.x;
  data[tid] = in[THREAD];
  if (tid < 32) data[96 + tid] = 0;
  __syncthreads();
  for (unsigned s = 64; s > 32; s >>= 1) {
    if (tid < s) data[tid] += data[tid + s];
    __syncthreads();
  }
  if (tid < 32) {
    int pair[2] = {data[tid], data[tid + 32]};
    int sum = warp_sum(pair[0] + pair[1]);
    if (tid == 0) out[blockIdx.x] = sum;
  }
}

// A warp for each row, with rows of different lengths and fewer rows than warps.
__global__ void ragged_rows(const int* in, int* out) {
  const int row = THREAD / 32, lane = threadIdx.x & 31;
  if (row >= 5) return;
  for (int pass = 0; pass <= row; ++pass) {
    if (pass == 1) continue;
    int sum = 0;
    for (int i = lane; i < 20 * row + pass; i += 32) sum += in[i];
    sum = warp_sum(sum);
    if (__shfl_sync(FULL, sum, 0) % 5 == 0) break;
    if (lane == 0) out[8 * row + pass] = sum;
  }
  out[64 + THREAD] = 1;
}

__global__ void return_before_barrier(const int* in, int* out) {
  __shared__ int data[96];
  if (threadIdx.x >= 70) return;
  data[threadIdx.x] = in[THREAD];
  for (int round = 0; round < 3; round++) {
    __syncthreads();
    const int neighbour = data[(threadIdx.x + 1) % 70];
    __syncthreads();
    data[threadIdx.x] += neighbour;
  }
  out[THREAD] = data[threadIdx.x];
}

__device__ int first_above(int value, int bound) {
  if (bound < 0) return -1;
  while (!__any_sync(FULL, value > bound)) bound -= 40;
  return __ffs(__ballot_sync(FULL, value > bound)) - 1;
}

__global__ void operators_that_branch(const int* in, int* out) {
  int* r = out + 16 * THREAD;
  const int x = in[THREAD], warp = THREAD / 32;
  r[0] = warp % 2 ? __shfl_xor_sync(FULL, x, 1) : -x;
  r[1] = warp > 1 && __any_sync(FULL, x > 900);
  r[2] = first_above(x, 1100 - 300 * warp);
  switch (warp) {
    case 0: r[3] = __shfl_sync(FULL, x, 4);
    case 3: r[3] += 1; break;
    default: r[3] = __ballot_sync(FULL, x < 0);
  }
  int rounds = 0;
  do {
    r[4] += __shfl_up_sync(FULL, x, rounds);
  } while (++rounds < warp);
}

// Only the lanes with something to write take part.
__global__ void compaction(const int* in, int* out) {
  const int x = in[THREAD], lane = threadIdx.x % 32;
  const unsigned keep = __ballot_sync(FULL, x > 0);
  if (x > 0) {
    const int leader = __ffs(keep) - 1;
    const int first = __shfl_sync(keep, x, leader);
    out[THREAD / 32 * 32 + __popc(keep & ((1u << lane) - 1))] = x - first;
  }
}

__global__ void scan_with_syncwarp(const int* in, int* out) {
  __shared__ int data[32];
  const int lane = threadIdx.x - 32;
  if (threadIdx.x / 32 != 1) return;
  data[lane] = in[THREAD];
  for (int reach = 1; reach < 32; reach *= 2) {
    __syncwarp();
    const int before = lane >= reach ? data[lane - reach] : 0;
    __syncwarp();
    data[lane] += before;
  }
  out[THREAD] = data[lane];
}

// Large and called twice, so that an optimiser would rather not inline it.
__device__ int stir(int* data, int value) {
  for (int i = 0; i < 96; ++i) value = value * 3 % 1001 + data[i] % 7 + data[(i * value) & 63] / 5;
  return value + __ballot_sync(FULL, value & 1) % 1000 + __any_sync(FULL, value % 29 == 0);
}

__global__ void uneven_loops(const int* in, int* out) {
  __shared__ int data[96];
  data[threadIdx.x] = in[THREAD];
  __syncthreads();
  unsigned x = stir(data, 1) + stir(data, threadIdx.x), round = 0;
  do {
    unsigned step = 0;
    do {
      out[THREAD] = x = x * 3 + 1;
    } while (++step < (unsigned)in[blockIdx.x] % 3 + 1);
  } while (++round < threadIdx.x % 3);
}
