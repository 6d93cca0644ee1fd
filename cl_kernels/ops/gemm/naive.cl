// The textbook GEMM, as a baseline: each work-item owns one element of c, and reads a row of a and
// a column of b from global memory.
kernel void gemm_naive(ulong m, ulong n, ulong k, float alpha, float beta, global const float* a,
                       ulong a_offset, ulong a_row_stride, ulong a_column_stride,
                       global const float* b, ulong b_offset, ulong b_row_stride,
                       ulong b_column_stride, global float* c, ulong c_offset, ulong c_row_stride,
                       ulong c_column_stride) {
  const ulong column = get_global_id(0);
  const ulong row = get_global_id(1);
  if (row >= m || column >= n) return;

  float sum = 0;
  for (ulong i = 0; i < k; ++i) {
    sum += a[a_offset + row * a_row_stride + i * a_column_stride] *
           b[b_offset + i * b_row_stride + column * b_column_stride];
  }
  global float* result = c + c_offset + row * c_row_stride + column * c_column_stride;
  *result = beta == 0 ? alpha * sum : alpha * sum + beta * *result;
}
