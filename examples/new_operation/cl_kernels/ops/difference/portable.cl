// Each work-item owns one element of y.

#define VECTOR_PARAMETERS(name) global float *name, ulong name##_offset, ulong name##_stride

kernel void subtract_neighbours(VECTOR_PARAMETERS(x), VECTOR_PARAMETERS(y), ulong count) {
  const ulong i = get_global_id(0);
  if (i >= count) return;
  x += x_offset + i * x_stride;
  y[y_offset + i * y_stride] = x[x_stride] - x[0];
}
