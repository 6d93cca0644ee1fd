// What C++ leaves undefined and a CUDA device does not, so no host compiler can be the reference.
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void wide_shifts(const int* in, int* out) {
  int* r = out + 16 * THREAD;
  const unsigned count = threadIdx.x;
  r[0] = (1u << count) - 1;
  r[1] = 0xffffffffu >> count;
  r[2] = in[count] >> count;
}

__global__ void saturation(const int* in, int* out) {
  int* r = out + 16 * THREAD;
  const float x = in[threadIdx.x] * 1e7f;
  r[0] = x;
  r[1] = (unsigned)x;
  r[2] = sqrtf(-1.0f - threadIdx.x);
  r[3] = __float2int_rd(in[threadIdx.x] / 8.0f);
  r[4] = __mul24(in[threadIdx.x] + 0x7000000, 3);
  r[5] = __byte_perm(0x33221100, 0x77665544, 0x1230 + threadIdx.x % 8);
}

__device__ void finish(volatile int* data, unsigned tid) {
  data[tid] += data[tid + 32];
  data[tid] += data[tid + 16];
  data[tid] += data[tid + 8];
  data[tid] += data[tid + 4];
  data[tid] += data[tid + 2];
  data[tid] += data[tid + 1];
}

__global__ void warp_synchronous_sum(const int* in, int* out) {
  extern __shared__ int data[];
  const unsigned tid = threadIdx.x;
  data[tid] = in[THREAD];
  __syncthreads();
  if (tid < 32) data[tid] += data[tid + 64];
  __syncthreads();
  if (tid < 32) finish(data, tid);
  if (tid == 0) out[blockIdx.x] = data[0];
}

__global__ void carved_shared_memory(const int* in, int* out) {
  extern __shared__ unsigned char pool[];
  float* reals = reinterpret_cast<float*>(pool);
  short* shorts = (short*)&reals[blockDim.x];
  reals[threadIdx.x] = in[THREAD];
  shorts[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[THREAD] = reals[shorts[blockDim.x - 1 - threadIdx.x]];
}
