// Warps that are sub-groups, or halves of them. Where WEFT_WARPS_ARE_SUB_GROUPS holds, which is the
// same throughout a launch, emulated_warp.cl passes values by these in place of local memory.

#if WEFT_HAS_SUB_GROUPS
#define WEFT_SUB_GROUPS_OF_32 __attribute__((intel_reqd_sub_group_size(32)))
#else
#define WEFT_SUB_GROUPS_OF_32
#endif

// Whether the sub-groups take the block's threads in CUDA's order. Intel's GPUs fill them so, in a
// kernel without images. Its CPUs begin one with each row, which is the same if all are full.
WEFT_FUNCTION bool weft_sub_groups_follow_threads(void) {
#if defined(WEFT_SUB_GROUPS_AMD)
  return true;
#elif defined(WEFT_SUB_GROUPS_INTEL)
  return weft_threads() == get_local_size(0) ||
         weft_threads() == get_num_sub_groups() * weft_sub_group_width();
#else
  return weft_threads() == get_local_size(0);
#endif
}

#define WEFT_WARPS_ARE_SUB_GROUPS                                                           \
  (WEFT_HAS_SUB_GROUPS && (weft_sub_group_width() == 32 || weft_sub_group_width() == 64) && \
   weft_sub_groups_follow_threads())

// The sub-group's lane that is the warp's first.
WEFT_FUNCTION uint weft_warp_start(void) {
  return weft_thread() % weft_sub_group_width() & 32;
}

// The last warp of a block may be short.
WEFT_FUNCTION uint weft_sub_group_read_lane(uint value, uint lane) {
  const uint read = weft_sub_group_shuffle(value, weft_warp_start() + lane);
  return weft_thread() - weft_lane() + lane < weft_threads() ? read : 0;
}

WEFT_FUNCTION uint weft_sub_group_vote(bool vote) {
  return (uint)(weft_sub_group_ballot(vote) >> weft_warp_start());
}

WEFT_FUNCTION uint weft_sub_group_match(uint value) {
  uint peers = 0;
  for (uint lane = 0; lane < 32; ++lane) {
    peers |= (uint)(weft_sub_group_read_lane(value, lane) == value) << lane;
  }
  return peers;
}
