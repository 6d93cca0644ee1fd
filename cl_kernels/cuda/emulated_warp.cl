// Warps of 32 threads for any device: through its sub-groups if they serve, and else through local
// memory. Every work-item of the group must call each of these, or with sub-groups every one of its
// own. `lanes` has a word for each work-item and is free again on return. One that is `idle` takes
// no part: it does not vote, and gives 0 to whoever reads from it.

// The mask of the functions that take none. Idle threads are left out in any case.
WEFT_FUNCTION uint weft_present(void) {
  return ~0U;
}

WEFT_FUNCTION void weft_sync_warp(uint mask) {
  if (WEFT_WARPS_ARE_SUB_GROUPS) {
    weft_sub_group_barrier();
  } else {
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  }
}

WEFT_FUNCTION void weft_publish(__local uint* lanes, int idle, uint value) {
  lanes[weft_thread()] = idle ? 0 : value;
  barrier(CLK_LOCAL_MEM_FENCE);
}

// The last warp of a block may be short. Without `volatile`, one compiler loads after the barrier.
WEFT_FUNCTION uint weft_published(volatile __local uint* lanes, uint lane) {
  const uint thread = weft_thread() - weft_lane() + lane;
  return thread < weft_threads() ? lanes[thread] : 0;
}

WEFT_FUNCTION uint weft_read_lane(__local uint* lanes, int idle, uint value, uint lane) {
  if (WEFT_WARPS_ARE_SUB_GROUPS) return weft_sub_group_read_lane(idle ? 0 : value, lane % 32);
  weft_publish(lanes, idle, value);
  const uint result = weft_published(lanes, lane % 32);
  barrier(CLK_LOCAL_MEM_FENCE);
  return result;
}

// A shuffle works within segments of `width` lanes. A thread whose source lies beyond the end of
// its segment, or for `up` before its start, keeps its own value. As in the hardware, a width only
// chooses the bits of a lane's number that name its segment, so it need not be a power of two.
#define WEFT_DEFINE_SHUFFLE(mode, source)                                                 \
  WEFT_FUNCTION uint weft_shuffle_##mode##_uint(__local uint* lanes, int idle, uint mask, \
                                                uint value, uint operand, uint width) {   \
    const uint lane = weft_lane();                                                        \
    const uint within = (width - 1) % 32;                                                 \
    const uint first = lane & ~within;                                                    \
    const uint last = lane | within;                                                      \
    const uint offset = operand % 32;                                                     \
    return weft_read_lane(lanes, idle, value, source);                                    \
  }

WEFT_DEFINE_SHUFFLE(idx, first | (offset & within))
WEFT_DEFINE_SHUFFLE(up, lane >= first + offset ? lane - offset : lane)
WEFT_DEFINE_SHUFFLE(down, lane + offset <= last ? lane + offset : lane)
WEFT_DEFINE_SHUFFLE(bfly, (lane ^ offset) <= last ? lane ^ offset : lane)

// The lanes of this warp that published `wanted`.
WEFT_FUNCTION uint weft_lanes_with(__local uint* lanes, int idle, uint value, uint wanted) {
  weft_publish(lanes, idle, value);
  uint found = 0;
  for (uint lane = 0; lane < 32; ++lane) {
    found |= (uint)(weft_published(lanes, lane) == wanted) << lane;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return found;
}

WEFT_FUNCTION uint weft_ballot(__local uint* lanes, int idle, uint mask, int predicate) {
  if (WEFT_WARPS_ARE_SUB_GROUPS) return mask & weft_sub_group_vote(!idle && predicate);
  return mask & weft_lanes_with(lanes, idle, predicate != 0, 1);
}

WEFT_FUNCTION uint weft_match_word(__local uint* lanes, int idle, uint mask, uint value) {
  const uint active = weft_ballot(lanes, idle, mask, 1);
  if (WEFT_WARPS_ARE_SUB_GROUPS) return active & weft_sub_group_match(value);
  return active & weft_lanes_with(lanes, idle, value, value);
}

// How many of the block's threads hold the predicate. It is also a __syncthreads.
WEFT_FUNCTION int weft_block_count(__local uint* lanes, int idle, int predicate) {
  if (weft_thread() == 0) lanes[0] = 0;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (!idle && predicate) atomic_inc(lanes);
  barrier(CLK_LOCAL_MEM_FENCE);
  const int count = *(volatile __local uint*)lanes;
  barrier(CLK_LOCAL_MEM_FENCE);
  return count;
}

// Whether any is active of the work-items that must call the warp functions together.
WEFT_FUNCTION bool weft_warps_go_on(__local uint* lanes, int idle) {
  if (WEFT_WARPS_ARE_SUB_GROUPS) return weft_sub_group_ballot(!idle) != 0;
  return weft_block_count(lanes, idle, 1) != 0;
}
