// out = APPLY(a, b) for `count` elements of type ELEMENT. APPLY must work on vectors too. The
// output may be one of the inputs, so nothing here is `restrict`.
#pragma once

#include <weft/common/arithmetic.cl>

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define ELEMENTWISE_PARAMETERS                                                                   \
  ulong count, global const ELEMENT *a, ulong a_offset, global const ELEMENT *b, ulong b_offset, \
      global ELEMENT *out, ulong out_offset

#ifdef WIDTH

#define VECTOR WEFT_JOIN(ELEMENT, WIDTH)

// Each work-item owns one aligned vector, so a group reads one stretch of memory in the widest
// loads. The last one takes the elements that are left over.
kernel void each_vector(ELEMENTWISE_PARAMETERS) {
  const ulong first = get_global_id(0) * WIDTH;
  if (first + WIDTH <= count) {
    *(global VECTOR*)(out + out_offset + first) =
        APPLY(*(global const VECTOR*)(a + a_offset + first),
              *(global const VECTOR*)(b + b_offset + first));
  } else {
    for (ulong i = first; i < count; ++i)
      out[out_offset + i] = APPLY(a[a_offset + i], b[b_offset + i]);
  }
}

// The same where vectors would not be aligned: each work-item owns WIDTH elements, a group's size
// apart. All loads come before the first store, so that they are in flight together.
kernel void each_strip(ELEMENTWISE_PARAMETERS) {
  const ulong step = get_local_size(0);
  const ulong first = get_group_id(0) * step * WIDTH + get_local_id(0);
  ELEMENT results[WIDTH];
#pragma unroll
  for (uint j = 0; j < WIDTH; ++j) {
    const ulong i = first + j * step;
    results[j] = i < count ? APPLY(a[a_offset + i], b[b_offset + i]) : 0;
  }
#pragma unroll
  for (uint j = 0; j < WIDTH; ++j) {
    const ulong i = first + j * step;
    if (i < count) out[out_offset + i] = results[j];
  }
}

#else

// Each work-item owns one element, under any strides. Lane 0 of the shape varies fastest.
kernel void each_element(ELEMENTWISE_PARAMETERS, uint rank, ulong8 shape, ulong8 a_strides,
                         ulong8 b_strides, ulong8 out_strides) {
  ulong number = get_global_id(0);
  if (number >= count) return;
  for (uint dimension = 1; dimension < rank; ++dimension) {
    const ulong index = number % shape.s0;
    number /= shape.s0;
    a_offset += index * a_strides.s0;
    b_offset += index * b_strides.s0;
    out_offset += index * out_strides.s0;
    shape = shape.s12345670;
    a_strides = a_strides.s12345670;
    b_strides = b_strides.s12345670;
    out_strides = out_strides.s12345670;
  }
  out[out_offset + number * out_strides.s0] =
      APPLY(a[a_offset + number * a_strides.s0], b[b_offset + number * b_strides.s0]);
}

// Each work-item owns `run` consecutive elements: on a CPU, a loop that one core streams through.
kernel void each_run(ELEMENTWISE_PARAMETERS, ulong run) {
  ulong i = get_global_id(0) * run;
  const ulong end = min(i + run, count);
  for (; i + 8 <= end; i += 8) {
    vstore8(APPLY(vload8(0, a + a_offset + i), vload8(0, b + b_offset + i)), 0,
            out + out_offset + i);
  }
  for (; i < end; ++i) out[out_offset + i] = APPLY(a[a_offset + i], b[b_offset + i]);
}

#endif
