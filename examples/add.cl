// c = a + b. Launched with exactly one work-item for each element, it needs no bounds check.
kernel void add(global const float* a, global const float* b, global float* c) {
  const size_t i = get_global_id(0);
  c[i] = a[i] + b[i];
}
