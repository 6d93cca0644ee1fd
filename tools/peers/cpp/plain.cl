// The kernels of templates.clcpp, as one would write them in OpenCL C.
#include "sizes.h"

// Each group adds up its own span of `x`: a strided sum for each work-item, then a tree.
kernel __attribute__((reqd_work_group_size(REDUCE_GROUP, 1, 1))) void reduce(global const float* x,
                                                                             global float* sums) {
  local float partial[REDUCE_GROUP];
  const int item = get_local_id(0);
  x += get_group_id(0) * REDUCE_SPAN;
  float sum = 0;
  for (int i = 0; i < REDUCE_SPAN / REDUCE_GROUP; ++i) sum += x[i * REDUCE_GROUP + item];
  partial[item] = sum;
  for (int stride = REDUCE_GROUP / 2; stride > 0; stride /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < stride) partial[item] += partial[item + stride];
  }
  if (item == 0) sums[get_group_id(0)] = partial[0];
}

// A group computes a TILE x TILE block of C through k-tiles in local memory. Each work-item owns
// PATCH x PATCH accumulators, GEMM_GROUP apart.
kernel __attribute__((reqd_work_group_size(GEMM_GROUP, GEMM_GROUP, 1))) void gemm(
    global const float* a, global const float* b, global float* c, int n) {
  local float a_tile[TILE][GEMM_GROUP], b_tile[GEMM_GROUP][TILE];
  const int x = get_local_id(0), y = get_local_id(1);
  const int row = get_group_id(1) * TILE, column = get_group_id(0) * TILE;
  float sums[PATCH][PATCH] = {{0}};
  for (int first = 0; first < n; first += GEMM_GROUP) {
    for (int i = 0; i < PATCH; ++i) {
      a_tile[y + i * GEMM_GROUP][x] = a[(row + y + i * GEMM_GROUP) * n + first + x];
      b_tile[y][x + i * GEMM_GROUP] = b[(first + y) * n + column + x + i * GEMM_GROUP];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < GEMM_GROUP; ++k) {
      for (int i = 0; i < PATCH; ++i) {
        for (int j = 0; j < PATCH; ++j) {
          sums[i][j] += a_tile[y + i * GEMM_GROUP][k] * b_tile[k][x + j * GEMM_GROUP];
        }
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int i = 0; i < PATCH; ++i) {
    for (int j = 0; j < PATCH; ++j) {
      c[(row + y + i * GEMM_GROUP) * n + column + x + j * GEMM_GROUP] = sums[i][j];
    }
  }
}
