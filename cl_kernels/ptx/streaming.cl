// Loads of data that is read only once, such as the weights of a GEMV. The caches evict it first,
// and so keep what the next launches need.
#pragma once

#include <weft/common/inline.cl>

// Nothing may write it while the kernel runs.
WEFT_INLINE uint4 ptx_load_streaming(const global uint4* from) {
  uint x, y, z, w;
  asm volatile("ld.global.cs.nc.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
               : "l"(from));
  return (uint4)(x, y, z, w);
}
