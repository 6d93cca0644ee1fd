// The last step of a product that was split along k: C = alpha * (sum of the parts) + beta * C.
// A work-item owns one entry, and adds its parts in order, so that every run gives the same bits.
kernel void gemm_combine(ulong m, ulong n, uint parts, const global float* restrict partial,
                         float alpha, float beta, global float* c, ulong c_offset,
                         ulong c_row_stride, ulong c_column_stride) {
  const ulong column = get_global_id(0);
  const ulong row = get_global_id(1);
  if (row >= m || column >= n) return;

  float sum = 0;
#pragma unroll 8
  for (uint part = 0; part < parts; ++part) sum += partial[(part * m + row) * n + column];

  global float* to = c + c_offset + row * c_row_stride + column * c_column_stride;
  *to = beta == 0 ? alpha * sum : alpha * sum + beta * *to;
}
