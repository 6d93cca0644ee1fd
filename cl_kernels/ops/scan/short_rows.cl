// Scans rows that would leave most of a tile empty. A team of lanes within a warp owns a row, and
// takes it in steps of one element a lane, by Kogge and Stone's network of shuffles.
//
// TEAM  its lanes, a power of two
#include <weft/common/sub_group.cl>
#include <weft/ops/scan/rows.cl>

// The steps whose loads are in flight at once.
#define STEPS 8

kernel void scan_in_teams(ROWS_PARAMETERS) {
  const uint member = get_local_id(0) % TEAM;
  const ulong number = get_global_id(0) / TEAM;
  const Stretch row = STRETCH_OF(min(number, rows - 1), 0, length);
  const uint own_length = number < rows ? length : 0;
  T carry = identity();
  for (uint first = 0; first < length; first += STEPS * TEAM) {
    Element elements[STEPS];
#pragma unroll
    for (uint step = 0, at = first + member; step < STEPS; ++step, at += TEAM)
      elements[step] = at < own_length ? row.in[at * in_stride] : NARROW(identity());

    T run = identity();
#pragma unroll
    for (uint step = 0, at = first + member; step < STEPS; ++step, at += TEAM) {
      if (at - member >= length) break;
      T value = WIDEN(elements[step]), other;
#pragma unroll
      for (uint reach = 1; reach < TEAM; reach *= 2) {
        WEFT_SHUFFLE(T, other, ptx_shuffle_up, value, reach);
        if (member >= reach) value = combine(other, value);
      }
      T total;
      WEFT_SHUFFLE(T, total, ptx_shuffle_from, value, get_local_id(0) | (TEAM - 1));
      if (is_exclusive) {
        WEFT_SHUFFLE(T, other, ptx_shuffle_up, value, 1);
        value = member > 0 ? other : identity();
      }
      if (at < own_length) row.out[at * out_stride] = NARROW(combine(carry, combine(run, value)));
      run = combine(run, total);
    }
    carry = combine(carry, run);
  }
}
