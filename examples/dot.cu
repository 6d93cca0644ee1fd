// A dot product as a CUDA textbook has it. nvcc builds the whole file; Weft takes the kernel:
//
//   weft run examples/dot.cu dot --grid 8 --block 256 a=iota:1000 b=iota:1000 result=zeros:1 n=1000
#include <cuda_runtime.h>

#include <iostream>
#include <numeric>

__device__ float warp_sum(float value) {
  for (int offset = warpSize / 2; offset > 0; offset /= 2) {
    value += __shfl_down_sync(0xffffffff, value, offset);
  }
  return value;
}

__global__ void dot(const float* a, const float* b, float* result, int n) {
  __shared__ float partial[32];
  const int lane = threadIdx.x % warpSize;
  const int warp = threadIdx.x / warpSize;

  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    sum += a[i] * b[i];
  }
  sum = warp_sum(sum);
  if (lane == 0) partial[warp] = sum;
  __syncthreads();

  if (warp == 0) {
    sum = warp_sum(lane < blockDim.x / warpSize ? partial[lane] : 0);
    if (lane == 0) atomicAdd(result, sum);
  }
}

int main() {
  constexpr int n = 1000;
  float* values = nullptr;
  cudaMallocManaged(&values, (n + 1) * sizeof(float));
  std::iota(values, values + n, 0.0f);
  values[n] = 0;
  dot<<<8, 256>>>(values, values, values + n, n);
  cudaDeviceSynchronize();
  std::cout << values[n] << '\n';
  cudaFree(values);
}
