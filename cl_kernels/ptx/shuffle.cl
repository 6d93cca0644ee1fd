// Values that pass between the 32 lanes of a warp, without memory. All 32 must take part.
#pragma once

#define PTX_WARP 32

#define PTX_DEFINE_SHUFFLE(name, mode, limit)                                \
  static inline uint name(uint bits, uint operand) {                         \
    uint result;                                                             \
    asm volatile("shfl.sync." mode ".b32 %0, %1, %2, " limit ", 0xffffffff;" \
                 : "=r"(result)                                              \
                 : "r"(bits), "r"(operand));                                 \
    return result;                                                           \
  }

// The bits of lane `operand`; of the lane so many below or above, or else the caller's own; and of
// the lane whose number differs in the operand's bits.
PTX_DEFINE_SHUFFLE(ptx_shuffle_from, "idx", "31")
PTX_DEFINE_SHUFFLE(ptx_shuffle_up, "up", "0")
PTX_DEFINE_SHUFFLE(ptx_shuffle_down, "down", "31")
PTX_DEFINE_SHUFFLE(ptx_shuffle_xor, "bfly", "31")

// A bit for each lane, set if it votes yes.
static inline uint ptx_ballot(bool vote) {
  uint votes;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
               : "=r"(votes)
               : "r"((uint)vote));
  return votes;
}

// Also orders the lanes' accesses to memory.
static inline void ptx_sync_warp(void) {
  asm volatile("bar.warp.sync 0xffffffff;" ::: "memory");
}
