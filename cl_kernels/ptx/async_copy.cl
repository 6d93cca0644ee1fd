// Copies from global to local memory that pass through no register and that the work-item does not
// wait for: PTX's cp.async. Needs compute capability 8.0.
//
// A work-item starts some copies and commits them as a batch. Later it waits until only its latest
// few batches are unfinished. Other work-items may read the data after a barrier that follows.
#pragma once

#include <weft/ptx/shared.cl>

#define PTX_COPY_ASYNC(caching, bytes, to, from, wanted)                       \
  asm volatile("{ .reg .pred skip; setp.eq.u32 skip, %2, 0; cp.async." caching \
               ".shared.global [%0], [%1], " #bytes ", skip; }"                \
               :                                                               \
               : "r"(ptx_shared_address(to)), "l"(from), "r"((uint)(wanted))   \
               : "memory")

// Starts `*to = wanted ? *from : 0`. Unless it is wanted, `from` is not read and may be anywhere.
static inline void ptx_copy_async_float(local float* to, const global float* from, bool wanted) {
  PTX_COPY_ASYNC("ca", 4, to, from, wanted);
}

static inline void ptx_copy_async_double(local void* to, const global void* from, bool wanted) {
  PTX_COPY_ASYNC("ca", 8, to, from, wanted);
}

// The same for four floats at once, which also leaves them out of the L1 cache.
static inline void ptx_copy_async_float4(local float4* to, const global float4* from, bool wanted) {
  PTX_COPY_ASYNC("cg", 16, to, from, wanted);
}

// Starts a copy of the first `bytes` of 16, and fills the rest with zeros. Both addresses are
// multiples of 16. With no bytes, `from` is not read.
static inline void ptx_copy_async_16(uint to, const global void* from, uint bytes) {
  asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;"
               :
               : "r"(to), "l"(from), "r"(bytes)
               : "memory");
}

// All 16 bytes, or nothing at all, with no branch.
static inline void ptx_copy_async_if(bool wanted, uint to, const global void* from) {
  asm volatile(
      "{ .reg .pred go; setp.ne.u32 go, %2, 0; @go cp.async.cg.shared.global.L2::128B [%0], [%1], "
      "16; }"
      :
      : "r"(to), "l"(from), "r"((uint)wanted)
      : "memory");
}

// Makes one batch of the copies that this work-item has started since its last batch.
static inline void ptx_commit_copies(void) {
  asm volatile("cp.async.commit_group;" ::: "memory");
}

// Waits until at most the latest `batches` are unfinished. A macro, as PTX needs a constant.
#define PTX_AWAIT_COPIES_EXCEPT(batches) \
  asm volatile("cp.async.wait_group %0;" : : "n"(batches) : "memory")
