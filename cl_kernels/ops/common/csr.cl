// A matrix in compressed sparse rows, as the suite's kernels take it. OFFSET_TYPE and INDEX_TYPE
// are u32 or u64, so a negative number shows as one that is too large.
//
// The arrays were checked once, but may have changed since: bound every address made from them.
#pragma once

#include <weft/common/types.cl>

typedef WEFT_VALUE(OFFSET_TYPE) Offset;
typedef WEFT_VALUE(INDEX_TYPE) Index;

#define CSR_PARAMETERS                                                            \
  global const Offset *offsets, ulong offsets_start, global const Index *indices, \
      ulong indices_start, ulong rows, ulong entries
