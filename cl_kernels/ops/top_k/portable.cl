// The least k entries of each row, in order. Chunks are sorted in local memory by a bitonic
// network, and their runs are then merged, with all beyond k dropped at each step. With k the row's
// length that is a merge sort.
//
// A group owns a chunk, and has room for CAPACITY entries. With BOUND the chunk may be longer: that
// function finds a bound that k entries and few more keep within, and only those are sorted.
#include <weft/common/work_group.cl>

#include "entries.cl"

#define DIGITS 256
// The digits are searched in so many sections of as many.
#define SECTIONS 16

// `count` is a power of two. The entries may be read on return.
WEFT_INLINE void sort_entries(local Entry* entries, uint count) {
  for (uint size = 2; size <= count; size *= 2) {
    for (uint reach = size / 2; reach > 0; reach /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      for (uint pair = get_local_id(0); pair < count / 2; pair += GROUP_SIZE) {
        const uint i = 2 * pair - (pair & (reach - 1)), j = i + reach;
        const Entry first = entries[i], second = entries[j];
        if (precedes(second, first) == ((i & size) == 0)) {
          entries[i] = second;
          entries[j] = first;
        }
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

WEFT_INLINE uint power_of_two_from(uint count) {
  return 1u << (32 - clz(max(count, 2u) - 1));
}

// For a small k: the kth least of the work-items' own minima. Only k work-items have entries up to
// that, and the host makes sure that all of theirs would fit.
WEFT_INLINE Entry bound_by_minima(const Row* row, uint count, uint k, uint most,
                                  local Entry* entries) {
  Entry least = NO_ENTRY;
#pragma unroll 8
  for (uint i = get_local_id(0); i < count; i += GROUP_SIZE) {
    const Entry entry = entry_at(row, i);
    if (precedes(entry, least)) least = entry;
  }
  entries[get_local_id(0)] = least;
  sort_entries(entries, GROUP_SIZE);
  const Entry bound = WEFT_LOAD_NOW(Entry, entries + k - 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  return bound;
}

// Moves `before` past the counts that end below `k`, and gives the place of the next.
WEFT_INLINE uint find_count(local const uint* counts, uint k, uint* before) {
  uint place = 0, through = *before;
#pragma unroll
  for (uint i = 0; i + 1 < SECTIONS; ++i) {
    through += counts[i];
    if (through < k) place = i + 1, *before = through;
  }
  return place;
}

// A radix select, for a bound that at most `most` entries keep within. Each round counts the
// next byte of those that lie between `floor` and `bound`, and so narrows them to the kth's byte.
// Indices count from the chunk's first, and have at most two bytes.
WEFT_INLINE Entry bound_by_digits(const Row* row, uint count, uint k, uint most,
                                  local Entry* entries) {
  local uint* counts = (local uint*)entries;
  const uint item = get_local_id(0);
  Entry floor = ENTRY(0, 0), bound = ENTRY((Key) ~(Key)0, 0xffff);
  uint before = 0, within = count;
  for (uint byte = INDEX_BYTES + sizeof(Key); before + within > most;) {
    byte = byte == INDEX_BYTES ? 1 : byte - 1;
    for (uint i = item; i < DIGITS; i += GROUP_SIZE) counts[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 8
    for (uint i = item; i < count; i += GROUP_SIZE) {
      const Entry entry = entry_at(row, i);
      if (!precedes(entry, floor) && !precedes(bound, entry))
        atomic_inc(counts + byte_of(entry, byte));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint section = item; section < SECTIONS; section += GROUP_SIZE) {
      uint sum = 0;
      for (uint i = 0; i < SECTIONS; ++i)
        sum += counts[section * SECTIONS + (i + section) % SECTIONS];
      counts[DIGITS + section] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    uint digit = SECTIONS * find_count(counts + DIGITS, k, &before);
    digit += find_count(counts + digit, k, &before);
    within = WEFT_LOAD_NOW(uint, counts + digit);
    floor += entry_with_byte(digit, byte);
    bound -= entry_with_byte(DIGITS - 1 - digit, byte);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  return bound;
}

// `runs` has room for `kept` entries of each chunk. It is null if a row is one chunk.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void sort_chunks(
    ROW_PARAMETERS, uint chunk, uint chunks, uint kept, uint most_selected, global ulong* runs) {
  local Entry entries[CAPACITY];
  // From the work-item's number, since the group's would crowd AMD's scalar registers. A folded
  // grid's spare groups go through the motions with no entries.
  const ulong group = weft_item_number() / GROUP_SIZE, number = min(group / chunks, rows - 1);
  const bool is_spare = group >= rows * chunks;
  const WeftBlock place = weft_block(number, 1, 1, WEFT_WALK);
  Row row = ROW_AT(place);
  const uint item = get_local_id(0), first = is_spare ? 0 : (group - number * chunks) * chunk;
  const uint count = is_spare ? 0 : min(length - first, chunk);
  row.x += first * x_stride;

#ifdef BOUND
  local uint found;
  const Entry bound = BOUND(&row, count, k, most_selected, entries);
  if (item == 0) found = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 8
  for (uint i = item; i < count; i += GROUP_SIZE) {
    const Entry entry = entry_at(&row, i);
    if (!precedes(bound, entry)) entries[atomic_inc(&found)] = entry;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const uint filled = found;
#else
  for (uint i = item; i < count; i += GROUP_SIZE) entries[i] = entry_at(&row, i);
  const uint filled = count;
#endif
  const uint padded = power_of_two_from(filled);
  for (uint i = filled + item; i < padded; i += GROUP_SIZE) entries[i] = NO_ENTRY;
  sort_entries(entries, padded);

  for (uint i = item; i < min(kept, filled); i += GROUP_SIZE) {
    if (runs) {
      ((global Entry*)runs)[group * kept + i] = entries[i] + ENTRY(0, first);
    } else {
      store_entry(&row, i, entries[i]);
    }
  }
}

// How many of a run's entries precede this one.
WEFT_INLINE uint count_before(global const Entry* run, uint size, Entry entry) {
  uint low = 0;
  while (size > 0) {
    const uint step = size / 2;
    const bool is_before = precedes(run[low + step], entry);
    low += is_before ? step + 1 : 0;
    size = is_before ? size - step - 1 : step;
  }
  return low;
}

// Merges each `ways` runs of `size` into one of `kept`, or into the outputs if `merged` is null. A
// work-item owns an entry, and finds its rank by a binary search of the other runs. Each run of
// `from` stands for `span` of the row, which tells how many of its entries are real.
kernel void merge_runs(ROW_PARAMETERS, global const ulong* from, uint runs, uint size, ulong span,
                       uint ways, uint kept, global ulong* merged) {
  const ulong row_size = (ulong)runs * size, number = weft_item_number() / row_size;
  if (number >= rows) return;
  const uint own = (weft_item_number() - number * row_size) / size;
  uint own_rank = weft_item_number() - (number * runs + own) * size;
  if (own * span + own_rank >= length) return;

  global const Entry* row_runs = (global const Entry*)from + number * row_size;
  const Entry entry = row_runs[(ulong)own * size + own_rank];
  const uint first = own / ways * ways;
  for (uint other = first; other < min(first + ways, runs) && own_rank < kept; ++other) {
    const uint real = min((ulong)size, length - other * span);
    if (other != own) own_rank += count_before(row_runs + (ulong)other * size, real, entry);
  }
  if (own_rank >= kept) return;
  if (merged) {
    ((global Entry*)merged)[(number * WEFT_CEIL_DIV(runs, ways) + own / ways) * kept + own_rank] =
        entry;
  } else {
    const WeftBlock place = weft_block(number, 1, 1, WEFT_WALK);
    const Row row = ROW_AT(place);
    store_entry(&row, own_rank, entry);
  }
}
