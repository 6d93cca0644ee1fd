// The hardware's warps, for CUDA-style kernels. The functions are those of cuda/emulated_warp.cl,
// and have no use for `lanes` and `idle`.

WEFT_FUNCTION uint weft_present(void) {
  uint mask;
  asm volatile("activemask.b32 %0;" : "=r"(mask));
  return mask;
}

WEFT_FUNCTION void weft_sync_warp(uint mask) {
  asm volatile("bar.warp.sync %0;" : : "r"(mask) : "memory");
}

// The instruction's third operand holds the mask of a segment's number, above the lane in the
// segment that no source may pass.
#define WEFT_DEFINE_SHUFFLE(mode, limit)                                                  \
  WEFT_FUNCTION uint weft_shuffle_##mode##_uint(__local uint* lanes, int idle, uint mask, \
                                                uint value, uint operand, uint width) {   \
    uint result;                                                                          \
    asm volatile("shfl.sync." #mode ".b32 %0, %1, %2, %3, %4;"                            \
                 : "=r"(result)                                                           \
                 : "r"(value), "r"(operand), "r"((32 - width) << 8 | limit), "r"(mask));  \
    return result;                                                                        \
  }

WEFT_DEFINE_SHUFFLE(idx, 31)
WEFT_DEFINE_SHUFFLE(up, 0)
WEFT_DEFINE_SHUFFLE(down, 31)
WEFT_DEFINE_SHUFFLE(bfly, 31)

WEFT_FUNCTION uint weft_ballot(__local uint* lanes, int idle, uint mask, int predicate) {
  uint votes;
  asm volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }"
               : "=r"(votes)
               : "r"(predicate), "r"(mask));
  return votes;
}

WEFT_FUNCTION uint weft_match_word(__local uint* lanes, int idle, uint mask, uint value) {
#if WEFT_CUDA_PTX >= 70
  uint peers;
  asm volatile("match.any.sync.b32 %0, %1, %2;" : "=r"(peers) : "r"(value), "r"(mask));
#else
  // A vote on each bit leaves the lanes that agree in all of them.
  uint peers = weft_ballot(lanes, idle, mask, 1);
  for (uint bit = 0; bit < 32; ++bit) {
    const uint own = value >> bit & 1;
    const uint ones = weft_ballot(lanes, idle, mask, own);
    peers &= own ? ones : ~ones;
  }
#endif
  return peers;
}

WEFT_FUNCTION int weft_block_count(__local uint* lanes, int idle, int predicate) {
  int count;
  asm volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; bar.red.popc.u32 %0, 0, p; }"
               : "=r"(count)
               : "r"(predicate)
               : "memory");
  return count;
}
