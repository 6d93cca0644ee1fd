// Kernels as people write them, to time against their lowered forms. All take the same arguments:
// two inputs and an output of n * n floats, and n.
#define ARGUMENTS \
  global const float* restrict a, global const float* restrict b, global float* restrict c, int n
#define TILE 16

kernel void axpy(ARGUMENTS) {
  const int i = get_global_id(1) * n + get_global_id(0);
  c[i] = 2.5f * a[i] + b[i];
}

kernel void stencil(ARGUMENTS) {
  const int x = get_global_id(0), y = get_global_id(1);
  float sum = 0;
  for (int dy = -2; dy <= 2; ++dy) {
    for (int dx = -2; dx <= 2; ++dx) {
      sum += a[clamp(y + dy, 0, n - 1) * n + clamp(x + dx, 0, n - 1)] * b[dy * 5 + dx + 12];
    }
  }
  c[y * n + x] = sum;
}

kernel void transpose(ARGUMENTS) {
  local float tile[TILE][TILE + 1];
  const int x = get_local_id(0), y = get_local_id(1);
  tile[y][x] = a[get_global_id(1) * n + get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  c[(get_group_id(0) * TILE + y) * n + get_group_id(1) * TILE + x] = tile[x][y];
}

kernel void tiled_product(ARGUMENTS) {
  local float left[TILE][TILE], right[TILE][TILE];
  const int x = get_local_id(0), y = get_local_id(1);
  const int column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int first = 0; first < n / 16; first += TILE) {
    left[y][x] = a[row * n + first + x];
    right[y][x] = b[(first + y) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; ++k) sum += left[y][k] * right[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
}

kernel void group_sum(ARGUMENTS) {
  local float cells[TILE * TILE];
  const int item = get_local_id(1) * TILE + get_local_id(0);
  const int i = get_global_id(1) * n + get_global_id(0);
  cells[item] = a[i] * b[i];
  for (int span = TILE * TILE / 2; span > 0; span /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < span) cells[item] += cells[item + span];
  }
  if (item == 0) c[i] = cells[0];
}

kernel void attraction(ARGUMENTS) {
  const int i = get_global_id(1) * n + get_global_id(0);
  const float4 own = (float4)(a[i], b[i], 0, 0);
  float4 force = 0;
  for (int j = 0; j < n / 64; ++j) {
    const float4 apart = ((global const float4*)b)[j] - own;
    const float inverse = rsqrt(dot(apart, apart) + 0.01f);
    force += apart * (inverse * inverse * inverse);
  }
  c[i] = force.x + force.y + force.z;
}

kernel void escape_time(ARGUMENTS) {
  const float re = get_global_id(0) * 3.0f / n - 2, im = get_global_id(1) * 2.0f / n - 1;
  float x = 0, y = 0;
  int steps = 0;
  for (; steps < 32 && x * x + y * y < 4; ++steps) {
    const float next = x * x - y * y + re;
    y = 2 * x * y + im;
    x = next;
  }
  c[get_global_id(1) * n + get_global_id(0)] = steps;
}

kernel void median(ARGUMENTS) {
  const int x = get_global_id(0), y = get_global_id(1);
  float window[9];
  for (int i = 0; i < 9; ++i) window[i] = a[min(y + i / 3, n - 1) * n + min(x + i % 3, n - 1)];
#pragma unroll
  for (int i = 0; i < 5; ++i) {
#pragma unroll
    for (int j = i + 1; j < 9; ++j) {
      const float low = fmin(window[i], window[j]);
      window[j] = fmax(window[i], window[j]);
      window[i] = low;
    }
  }
  c[y * n + x] = window[4];
}

kernel void hash(ARGUMENTS) {
  const int i = get_global_id(1) * n + get_global_id(0);
  uint4 state = (uint4)(i, as_uint(a[i]), 0x9e3779b9, n);
  for (int round = 0; round < 12; ++round) {
    state.xz += state.yw;
    state.yw = rotate(state.wy, (uint2)(13, 7)) ^ state.xz;
    state = state.x > state.z ? state : state.zwxy;
  }
  c[i] = state.x >> 8;
}
