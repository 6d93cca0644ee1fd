// A failed `assert` or a `__trap`. The thread notes where it stopped and returns from function
// after function. As it leaves the kernel, it tells the host.

struct weft_fate {
  __global uint* record;
  // The number of the trap that stopped the thread, or 0.
  uint trap;
  // These three are rendezvous.cl's.
  uint turn;
  uint was_idle;
  uint missed_lanes;
};

// `record` starts as seven zeros. The first thread to stop writes its trap, block and place there.
// It is null in a launch that the application has made itself.
WEFT_FUNCTION void weft_report_trap(__global uint* record, uint trap) {
  if (record == 0 || atomic_cmpxchg(record, 0, trap) != 0) return;
  record[1] = (uint)get_group_id(0);
  record[2] = (uint)get_group_id(1);
  record[3] = (uint)get_group_id(2);
  record[4] = (uint)get_local_id(0);
  record[5] = (uint)get_local_id(1);
  record[6] = (uint)get_local_id(2);
}
