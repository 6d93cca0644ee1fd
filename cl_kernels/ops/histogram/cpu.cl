// A histogram for CPUs, in groups of one work-item. Each core counts its pieces in a table of its
// own, and adds that to the output at its end. A table has several sets of counters, which the
// values go to in turn, so that equal values make no chain of dependent additions.
#include <weft/common/work_group.cl>

#include "pieces.cl"

#if COUNTS_BYTES

#define SETS 8
// Sets that lay 4 KiB apart would seem to the processor to overlap.
#define PITCH (256 + 16)

kernel void count_bytes(COUNTING_PARAMETERS) {
  WEFT_ONE_WIDE();
  const Pieces pieces = PIECES;
  uint table[SETS][PITCH] = {{0}};
  FOR_OWN_PIECES(number, pieces) {
    const Piece piece = piece_at(pieces, number);
    global const uchar* bytes = (global const uchar*)piece.values;
    ulong i = 0;
    for (; stride == 1 && i + 2 * SETS <= piece.length; i += 2 * SETS) {
#pragma unroll
      for (uint k = 0; k < 2 * SETS; ++k) ++table[k % SETS][bytes[i + k]];
    }
    for (; i < piece.length; ++i) ++table[i % SETS][bytes[i * stride]];
  }

  const Bins bins = BINS;
  const Counts counts = COUNTS;
  for (uint byte = 0; byte < 256; ++byte) {
    uint sum = 0;
    for (uint set = 0; set < SETS; ++set) sum += table[set][byte];
    add_to_bin(counts, bin_of(byte, bins), sum);
  }
}

#else

// Bins are found for so many values at once, in a loop that compilers vectorise.
#define BATCH 256

// A table starts every `pitch` words. In it each bin has `sets` counters side by side, a power of
// two, and so has one more bin for the values outside the range.
kernel void count_numbers(COUNTING_PARAMETERS, global uint* tables, ulong pitch, uint sets) {
  WEFT_ONE_WIDE();
  const Pieces pieces = PIECES;
  const Bins bins = BINS;
  global uint* table = tables + get_group_id(0) * pitch;
  for (ulong i = 0; i < pitch; ++i) table[i] = 0;
  FOR_OWN_PIECES(number, pieces) {
    const Piece piece = piece_at(pieces, number);
    for (uint first = 0; first < piece.length; first += BATCH) {
      const uint length = min(piece.length - first, (uint)BATCH);
      global const Stored* batch = piece.values + first * stride;
      uint slots[BATCH];
      for (uint i = 0; i < length; ++i)
        slots[i] = min(bin_of(batch[i * stride], bins), bins.count) * sets + (i & (sets - 1));
#pragma unroll 4
      for (uint i = 0; i < length; ++i) ++table[slots[i]];
    }
  }

  const Counts counts = COUNTS;
  for (uint bin = 0; bin < bins.count; ++bin) {
    uint sum = 0;
    for (uint set = 0; set < sets; ++set) sum += table[bin * sets + set];
    add_to_bin(counts, bin, sum);
  }
}

#endif
