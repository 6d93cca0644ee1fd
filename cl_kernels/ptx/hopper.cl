// The kernels' side of the Hopper step (src/program/hopper_frontend.hpp), and the resources that it
// unlocks. A file that includes this must be built with the step: without it, whatever is marked
// here stays a comment.
#pragma once

#include <weft/ptx/shared.cl>
#include <weft/ptx/shuffle.cl>

// One line of PTX that only sm_90a has.
#define PTX_SM90A(line) "//SM90A " line "\n"

// Four consecutive warps, from a multiple of four on.
#define PTX_WARPGROUP 128

// The work-item's warp in a one-dimensional group, in a form that the compiler knows to be the same
// for all lanes. What follows from it can stay in the registers that a warp shares.
WEFT_INLINE uint ptx_warp_index(void) {
  return ptx_shuffle_from((uint)get_local_id(0) / PTX_WARP, 0);
}

// True for one lane of the warp, always the same. All lanes must ask.
WEFT_INLINE bool ptx_elect(void) {
  uint chosen;
  asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 %0, 1, 0, p; }"
               : "=r"(chosen));
  return chosen;
}

// Declares `name` as the address of local memory, a multiple of 1024, that may be as large as
// 226 KiB. Once for each kernel, which then has no `local` variable.
#define PTX_LARGE_LOCAL_MEMORY(name, bytes)                                           \
  uint name = 0;                                                                      \
  asm volatile(PTX_SM90A("{ .shared .align 1024 .b8 large[%1]; mov.u32 %0, large; }") \
               : "+r"(name)                                                           \
               : "n"(bytes))

// Has the kernel start with as many registers as let so many groups share a compute unit. Once, in
// any kernel whose warpgroups trade registers.
#define PTX_GROUPS_PER_UNIT(groups) asm volatile("//SM90A_ENTRY .minnctapersm %0\n" : : "n"(groups))

// A warpgroup gives up registers, or waits to get those that others gave up, until each work-item
// has `count`: a multiple of 8 from 24 to 256. Each goes first in one branch of a single if-else.
#define PTX_LOWER_REGISTERS(count) \
  asm volatile(PTX_SM90A("setmaxnreg.dec.sync.aligned.u32 %0;") : : "n"(count))
#define PTX_RAISE_REGISTERS(count) \
  asm volatile(PTX_SM90A("setmaxnreg.inc.sync.aligned.u32 %0;") : : "n"(count))

// Lets the copy engine and wgmma see what this work-item has written to local memory. It goes
// between the writes and the barrier that hands them over.
WEFT_INLINE void ptx_fence_for_async(void) {
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}
