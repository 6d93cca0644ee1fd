// Copies of packs, which are 16 aligned bytes, from global to local memory while a kernel
// multiplies. From Ampere on they are asynchronous. Elsewhere a pack waits in registers between its
// two calls.
//
// A work-item starts some copies and commits them as a batch. Later it finishes each, and awaits
// the batch. Others may read the packs after a barrier that follows.
#pragma once

#include <weft/common/matrix.cl>

#define WEFT_PACK_NUMBERS 8

#if WEFT_UNIT_IS(ampere)

#include <weft/ptx/async_copy.cl>

// Takes the first `bytes`, an even number, and zeros for the rest.
WEFT_INLINE void weft_start_copy(uint4* held, local ushort* to, const global void* from,
                                 uint bytes) {
  ptx_copy_async_16(ptx_shared_address(to), from, bytes);
}

WEFT_INLINE void weft_finish_copy(const uint4* held, local ushort* to) {}

#define WEFT_COMMIT_COPIES() ptx_commit_copies()
#define WEFT_AWAIT_COPIES_EXCEPT(batches) PTX_AWAIT_COPIES_EXCEPT(batches)

#else

WEFT_INLINE void weft_start_copy(uint4* held, local ushort* to, const global void* from,
                                 uint bytes) {
  *held = 0;
  if (bytes == 16) {
    *held = *(const global uint4*)from;
  } else if (bytes != 0) {
    ushort8 numbers = 0;
#pragma unroll 1
    for (uint i = bytes / 2; i-- > 0;) {
      numbers = numbers.s00123456;
      numbers.s0 = ((const global ushort*)from)[i];
    }
    *held = as_uint4(numbers);
  }
}

WEFT_INLINE void weft_finish_copy(const uint4* held, local ushort* to) {
  *(local uint4*)to = *held;
}

#define WEFT_COMMIT_COPIES()
#define WEFT_AWAIT_COPIES_EXCEPT(batches)

#endif
