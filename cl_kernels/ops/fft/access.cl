// One complex number at a time, for the kernels whose Complex is no vector.
#pragma once

#include <weft/ops/fft/complex.cl>

WEFT_INLINE Pair to_pair(Complex z) {
  return (Pair)(z.re, z.im);
}

// `is_paired` says that the parts lie together, and are aligned as a Pair.
WEFT_INLINE Complex load_complex(global const Number* from, ulong part_stride, bool is_paired) {
  return is_paired ? from_pair(*(global const Pair*)from) : complex_of(from[0], from[part_stride]);
}

WEFT_INLINE void store_complex(global Number* to, ulong part_stride, bool is_paired, Complex z) {
  if (is_paired) {
    *(global Pair*)to = to_pair(z);
  } else {
    to[0] = z.re;
    to[part_stride] = z.im;
  }
}
