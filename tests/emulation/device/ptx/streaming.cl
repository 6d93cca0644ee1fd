// Stands in for <weft/ptx/streaming.cl>.
#pragma once

#include <weft/common/inline.cl>

WEFT_INLINE uint4 ptx_load_streaming(const global uint4* from) {
  return *from;
}
