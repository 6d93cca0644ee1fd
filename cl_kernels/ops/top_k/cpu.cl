// The least k entries of each row, in order. A work-item owns `share` rows, and has room for 2 *
// `room` entries.
//
// It collects the entries that precede the kth least so far. Whenever its room is full it sorts
// them and keeps k. After the first time, few get in, so it passes over whole runs of
// RUN_KEYS by their least code, which the compiler finds with vectors.
#include <weft/common/work_group.cl>

#include "entries.cl"

#define RUN_KEYS 32

static inline Key least_code(global const Key* run, Coding coding) {
  Key least = ~(Key)0;
  for (int i = 0; i < RUN_KEYS; ++i) {
    const Key code = encode(run[i], coding);
    least = code < least ? code : least;
  }
  return least;
}

// A bottom-up merge sort. Gives whichever of the two arrays has the result.
static inline global Entry* sorted(global Entry* from, global Entry* to, uint count) {
  for (ulong size = 1; size < count; size *= 2) {
    for (ulong first = 0; first < count; first += 2 * size) {
      const ulong middle = min(first + size, (ulong)count), end = min(middle + size, (ulong)count);
      ulong left = first, right = middle, next = first;
      while (left < middle && right < end) {
        const Entry a = from[left], b = from[right];
        const bool takes_right = precedes(b, a);
        to[next++] = takes_right ? b : a;
        right += takes_right;
        left += !takes_right;
      }
      while (left < middle) to[next++] = from[left++];
      while (right < end) to[next++] = from[right++];
    }
    global Entry* const spare = from;
    from = to;
    to = spare;
  }
  return from;
}

kernel void select_rows(ROW_PARAMETERS, ulong share, uint room, global ulong* scratch) {
  WEFT_ONE_WIDE();
  global Entry* const own = (global Entry*)scratch + get_global_id(0) * 2 * room;
  const ulong end = min((get_global_id(0) + 1) * share, rows);
  for (ulong number = get_global_id(0) * share; number < end; ++number) {
    const WeftBlock place = weft_block(number, 1, 1, WEFT_WALK);
    const Row row = ROW_AT(place);
    global Entry* held = own;
    Entry bound = NO_ENTRY;
    for (uint i = 0, count = 0; i < length; count = k) {
      while (i < length && count < room) {
        const uint run_end = i + min(length - i, (uint)RUN_KEYS);
        const bool is_whole = x_stride == 1 && run_end - i == RUN_KEYS;
        if (is_whole && least_code(row.x + i, row.coding) > CODE_OF(bound)) i = run_end;
        for (; i < run_end && count < room; ++i) {
          const Entry entry = entry_at(&row, i);
          if (precedes(entry, bound)) held[count++] = entry;
        }
      }
      held = sorted(held, held == own ? own + room : own, count);
      bound = held[k - 1];
    }
    for (uint i = 0; i < k; ++i) store_entry(&row, i, held[i]);
  }
}
