// Copies of packs, which are 16 aligned bytes, from global to local memory while a kernel
// multiplies. From Ampere on they are asynchronous. Elsewhere a pack waits in registers between its
// two calls.
//
// A work-item starts some copies and commits them as a batch. Later it finishes each, and awaits
// the batch. Others may read the packs after a barrier that follows.
#pragma once

#include <weft/common/matrix.cl>

#define WEFT_PACK_NUMBERS 8

// The first `bytes`, an even number, one number at a time, and zeros for the rest.
WEFT_INLINE uint4 weft_load_numbers(const global void* from, uint bytes) {
  ushort8 numbers = 0;
#pragma unroll 1
  for (uint i = bytes / 2; i-- > 0;) {
    numbers = numbers.s00123456;
    numbers.s0 = ((const global ushort*)from)[i];
  }
  return as_uint4(numbers);
}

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
  *held = bytes == 16 ? *(const global uint4*)from : weft_load_numbers(from, bytes);
}

WEFT_INLINE void weft_finish_copy(const uint4* held, local ushort* to) {
  *(local uint4*)to = *held;
}

#define WEFT_COMMIT_COPIES()
#define WEFT_AWAIT_COPIES_EXCEPT(batches)

#endif
