#pragma once

#include <weft/ptx/shared.cl>

// The source is read here, where a fault is the kernel's.
static inline void emulated_copy_async(uint to, const global void* from, uint size, uint bytes) {
  // As AsyncCopy in warp.hpp.
  struct {
    uint to, size;
    uchar data[16];
  } copy = {to, size, {0}};
  if (bytes > size) weft_emulate("cp.async of more than its size", 0, 0, 0);
  if (bytes > 0 && (size_t)from % size != 0) weft_trap_misaligned();
  for (uint i = 0; i < bytes; ++i) copy.data[i] = ((const global uchar*)from)[i];
  weft_emulate("cp.async", 0, &copy, 0);
}

static inline void ptx_copy_async_float(local float* to, const global float* from, bool wanted) {
  emulated_copy_async(ptx_shared_address(to), from, 4, wanted ? 4 : 0);
}

static inline void ptx_copy_async_double(local void* to, const global void* from, bool wanted) {
  emulated_copy_async(ptx_shared_address(to), from, 8, wanted ? 8 : 0);
}

static inline void ptx_copy_async_float4(local float4* to, const global float4* from, bool wanted) {
  emulated_copy_async(ptx_shared_address(to), from, 16, wanted ? 16 : 0);
}

static inline void ptx_copy_async_16(uint to, const global void* from, uint bytes) {
  emulated_copy_async(to, from, 16, bytes);
}

static inline void ptx_commit_copies(void) {
  weft_emulate("cp.async.commit_group", 0, 0, 0);
}

#define PTX_AWAIT_COPIES_EXCEPT(batches) weft_exchange("cp.async.wait_group", batches, 0)

WEFT_INLINE void ptx_copy_async_if(bool wanted, uint to, const global void* from) {
  if (wanted) ptx_copy_async_16(to, from, 16);
}
