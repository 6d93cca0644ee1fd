// Unlike kernels for the sweep of group sizes. Each takes the same arguments, has one work-item for
// each element of `out`, checks no bounds, and gives the same result in any group.

#define ARGUMENTS                                                                             \
  global const float *restrict a, global const float *restrict b, global float *restrict out, \
      int width, int height, int depth

// Streams three arrays.
kernel void add(ARGUMENTS) {
  const size_t i = get_global_id(0);
  out[i] = a[i] + b[i];
}

// Reads scattered elements.
kernel void gather(ARGUMENTS) {
  const uint i = get_global_id(0);
  out[i] = a[mul_hi(i * 2654435761u, (uint)width)];
}

// Evaluates special functions.
kernel void option_price(ARGUMENTS) {
  const size_t i = get_global_id(0);
  const float spot = 1.0f + a[i], years = 0.5f + b[i];
  const float spread = 0.3f * sqrt(years);
  const float d = (log(spot / 1.5f) + 0.065f * years) / spread;
  out[i] = spot * erfc(-d) - 1.5f * exp(-0.02f * years) * erfc(spread - d);
}

// Has few work-items, each with a long loop.
kernel void n_body(ARGUMENTS) {
  const int i = get_global_id(0);
  float force = 0;
  for (int j = 0; j < width; ++j) {
    const float distance = a[j] - a[i];
    const float inverse = rsqrt(distance * distance + 0.01f);
    force += b[j] * distance * inverse * inverse * inverse;
  }
  out[i] = force;
}

// Holds many registers.
kernel void recurrence(ARGUMENTS) {
  const size_t i = get_global_id(0);
  float state[72];
#pragma unroll
  for (int k = 0; k < 72; ++k) state[k] = a[i] * k + b[i];
  for (int step = 0; step < 8 * depth; ++step) {
#pragma unroll
    for (int k = 0; k < 72; ++k) state[k] = state[k] * 0.5f + state[(k + 7) % 72] * 0.25f;
  }
  float sum = 0;
#pragma unroll
  for (int k = 0; k < 72; ++k) sum += state[k];
  out[i] = sum;
}

// Looks values up in a table that each group first copies to local memory.
kernel void lookup(ARGUMENTS) {
  local float table[2048];
  for (int k = get_local_id(0); k < 2048; k += get_local_size(0)) table[k] = b[k];
  barrier(CLK_LOCAL_MEM_FENCE);
  const size_t i = get_global_id(0);
  out[i] = table[(int)(a[i] * 2047)];
}

// Diverges, and its groups take unequal times.
kernel void mandelbrot(ARGUMENTS) {
  const int x = get_global_id(0), y = get_global_id(1);
  const float2 c = (float2)(3.0f * x / width - 2, 2.0f * y / height - 1);
  float2 z = 0;
  int steps = 0;
  for (; steps < 200 && z.x * z.x + z.y * z.y < 4; ++steps) {
    z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
  }
  out[y * width + x] = steps;
}

// Shares its reads with its neighbours in two dimensions.
kernel void blur(ARGUMENTS) {
  const int x = get_global_id(0), y = get_global_id(1);
  float sum = 0;
#pragma unroll
  for (int dy = -2; dy <= 2; ++dy) {
#pragma unroll
    for (int dx = -2; dx <= 2; ++dx) {
      sum += a[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
    }
  }
  out[y * width + x] = sum / 25;
}

// Reads along rows and writes along columns.
kernel void transpose(ARGUMENTS) {
  const int x = get_global_id(0), y = get_global_id(1);
  out[x * height + y] = a[y * width + x];
}

// The textbook product of square matrices.
kernel void matmul(ARGUMENTS) {
  const int column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int k = 0; k < width; ++k) sum += a[row * width + k] * b[k * width + column];
  out[row * width + column] = sum;
}

// A seven-point stencil in three dimensions. `a` has a margin of one plane at either end.
kernel void laplace(ARGUMENTS) {
  const int plane = width * height;
  const int i = get_global_id(2) * plane + get_global_id(1) * width + get_global_id(0);
  global const float* centre = a + plane + i;
  out[i] = centre[-1] + centre[1] + centre[-width] + centre[width] + centre[-plane] +
           centre[plane] - 6 * centre[0];
}

// The rest could notice if their range ran in pieces.

kernel void reverse(ARGUMENTS) {
  const size_t i = get_global_id(0);
  out[i] = a[get_global_size(0) - 1 - i];
}

kernel void add_by_group(ARGUMENTS) {
  const size_t i = get_group_id(0) * get_local_size(0) + get_local_id(0);
  out[i] = a[i] + b[i];
}

kernel void fade(ARGUMENTS) {
  const size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
  out[i] = 0.25f * a[i] + 0.75f * b[i];
}
