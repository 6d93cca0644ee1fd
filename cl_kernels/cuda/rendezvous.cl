// Finds the lanes of an emulated warp that have missed each other. A thread that a mask names while
// it is idle remembers that. If it brings the mask to a later call, its partners have gone on.
//
// Each warp gathers a call's masks in one of three words, which follow the block's own in `lanes`.
// They take turns to be gathered, read and cleared, so one barrier a call is enough.

WEFT_FUNCTION __local uint* weft_gathered_masks(__local uint* lanes, uint turn) {
  return lanes + weft_threads() + weft_thread() / 32 * 3 + turn % 3;
}

WEFT_FUNCTION void weft_begin_rendezvous(__local uint* lanes) {
  *weft_gathered_masks(lanes, 0) = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
}

// Every work-item calls this just before a warp function that takes a mask.
WEFT_FUNCTION void weft_check_rendezvous(__local uint* lanes, int idle, struct weft_fate* fate,
                                         uint mask, uint trap) {
  const uint turn = fate->turn;
  if (fate->was_idle) {
    const uint named = *weft_gathered_masks(lanes, turn + 2);
    if (named >> weft_lane() & 1) fate->missed_lanes = named;
  }
  if (weft_lane() == 0) *weft_gathered_masks(lanes, turn + 1) = 0;
  if (!idle) {
    __local uint* const gathered = weft_gathered_masks(lanes, turn);
    if (mask & ~*gathered) atomic_or(gathered, mask);
    if (mask != 0 && (mask & ~fate->missed_lanes) == 0) weft_report_trap(fate->record, trap);
  }
  fate->was_idle = idle;
  fate->turn = (turn + 1) % 3;
  // Through local memory, the call itself has one.
  if (WEFT_WARPS_ARE_SUB_GROUPS) weft_sub_group_barrier();
}

// No lanes can meet across a __syncthreads.
WEFT_FUNCTION void weft_end_rendezvous(struct weft_fate* fate) {
  fate->was_idle = 0;
  fate->missed_lanes = 0;
}
