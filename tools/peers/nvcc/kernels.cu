// Kernels as textbooks write them. Each reads `a` and `b` and writes `c`, which are n x n floats.

__global__ void vector_add(const float* a, const float* b, float* c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n * n) c[i] = a[i] + b[i];
}

__global__ void tree_reduction(const float* a, const float* b, float* c, int n) {
  extern __shared__ float partial[];
  const unsigned tid = threadIdx.x;
  const unsigned i = blockIdx.x * blockDim.x + tid;
  partial[tid] = i < n * n ? a[i] : 0;
  __syncthreads();
  for (unsigned stride = blockDim.x / 2; stride > 0; stride >>= 1) {
    if (tid < stride) partial[tid] += partial[tid + stride];
    __syncthreads();
  }
  if (tid == 0) c[blockIdx.x] = partial[0];
}

__device__ float sum_of_warp(float value) {
  for (int offset = 16; offset > 0; offset /= 2) value += __shfl_down_sync(~0u, value, offset);
  return value;
}

__global__ void shuffle_reduction(const float* a, const float* b, float* c, int n) {
  __shared__ float partial[32];
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n * n; i += gridDim.x * blockDim.x) {
    sum += a[i];
  }
  sum = sum_of_warp(sum);
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x < 32) {
    sum = sum_of_warp(threadIdx.x < blockDim.x / 32 ? partial[threadIdx.x] : 0);
    if (threadIdx.x == 0) atomicAdd(c, sum);
  }
}

#define TILED_GEMM(name, TILE)                                                    \
  __global__ void name(const float* a, const float* b, float* c, int n) {         \
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];                      \
    const int tx = threadIdx.x, ty = threadIdx.y;                                 \
    const int row = blockIdx.y * TILE + ty, column = blockIdx.x * TILE + tx;      \
    float sum = 0;                                                                \
    for (int k0 = 0; k0 < n; k0 += TILE) {                                        \
      a_tile[ty][tx] = row < n && k0 + tx < n ? a[row * n + k0 + tx] : 0;         \
      b_tile[ty][tx] = column < n && k0 + ty < n ? b[(k0 + ty) * n + column] : 0; \
      __syncthreads();                                                            \
      for (int k = 0; k < TILE; ++k) sum += a_tile[ty][k] * b_tile[k][tx];        \
      __syncthreads();                                                            \
    }                                                                             \
    if (row < n && column < n) c[row * n + column] = sum;                         \
  }

TILED_GEMM(tiled_gemm_16, 16)
TILED_GEMM(tiled_gemm_32, 32)

// A block of 16 x 16 threads computes 64 x 64 results. n is a multiple of 64.
__global__ void register_gemm(const float* __restrict__ a, const float* __restrict__ b,
                              float* __restrict__ c, int n) {
  __shared__ float a_tile[16][64], b_tile[16][64];
  const int tx = threadIdx.x, ty = threadIdx.y, tid = ty * 16 + tx;
  a += blockIdx.y * 64 * n;
  b += blockIdx.x * 64;
  float sums[4][4] = {};
  for (int k0 = 0; k0 < n; k0 += 16) {
    const float4 four = *reinterpret_cast<const float4*>(&a[tid / 4 * n + k0 + tid % 4 * 4]);
    a_tile[tid % 4 * 4][tid / 4] = four.x;
    a_tile[tid % 4 * 4 + 1][tid / 4] = four.y;
    a_tile[tid % 4 * 4 + 2][tid / 4] = four.z;
    a_tile[tid % 4 * 4 + 3][tid / 4] = four.w;
    for (int j = 0; j < 4; ++j) b_tile[ty][tx * 4 + j] = b[(k0 + ty) * n + tx * 4 + j];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 16; ++k) {
      for (int i = 0; i < 4; ++i) {
        for (int j = 0; j < 4; ++j) sums[i][j] += a_tile[k][ty * 4 + i] * b_tile[k][tx * 4 + j];
      }
    }
    __syncthreads();
  }
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < 4; ++j) {
      c[(blockIdx.y * 64 + ty * 4 + i) * n + blockIdx.x * 64 + tx * 4 + j] = sums[i][j];
    }
  }
}

__global__ void transpose(const float* a, const float* b, float* c, int n) {
  __shared__ float tile[32][33];
  for (int y = threadIdx.y; y < 32; y += 8) {
    tile[y][threadIdx.x] = a[(blockIdx.y * 32 + y) * n + blockIdx.x * 32 + threadIdx.x];
  }
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += 8) {
    c[(blockIdx.x * 32 + y) * n + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][y];
  }
}

__global__ void softmax_rows(const float* a, const float* b, float* c, int n) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  if (row >= n) return;
  float sum = 0;
  for (int i = lane; i < n; i += 32) sum += expf(a[row * n + i]);
  sum = __shfl_sync(~0u, sum_of_warp(sum), 0);
  for (int i = lane; i < n; i += 32) c[row * n + i] = expf(a[row * n + i]) / sum;
}
