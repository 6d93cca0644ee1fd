// As stage_reader.cl, for an operand whose rows start anywhere. A work-item loads the two aligned
// packs that its own straddles, and shifts them into one as it stores that.
#pragma once

#include "stage_reader.cl"

typedef struct {
  uint4 low, high;
  uint shift;  // In bytes.
} Straddle;

// Nothing is read from `end` on, where the operand's buffer may end too.
WEFT_INLINE uint4 load_if(bool is_wanted, const global uchar* from, const global uchar* end) {
  return is_wanted ? weft_load_pack(from, from + 16 <= end ? 16 : (uint)(end - from)) : (uint4)0;
}

// Gives the bytes of each pack that count.
WEFT_INLINE uint start_shifted(KTile k_tile, Reader* reader, const global void* end, Straddle* held,
                               uint copies) {
  const uint bytes = bytes_left(reader);
  WEFT_EACH(copy, copies) {
    if (!has_copy(k_tile, copy)) continue;
    const int row = copy * row_spacing(k_tile);
    const global uchar* from = reader->next + row * reader->row_stride;
    const uint shift = (size_t)from % 16;
    const bool exists = row < reader->rows_left && bytes > 0;
    held[copy].low = load_if(exists, from - shift, end);
    held[copy].high = load_if(exists && shift + bytes > 16, from - shift + 16, end);
    held[copy].shift = shift;
  }
  advance(k_tile, reader);
  return bytes;
}

WEFT_INLINE uint4 shifted(Straddle packs) {
  uint8 words = (uint8)(packs.low, packs.high);
  if (packs.shift & 8) words = words.s23456777;
  if (packs.shift & 4) words = words.s12345677;
  return packs.shift & 2 ? words.s0123 >> 16 | words.s1234 << 16 : words.s0123;
}

WEFT_INLINE void finish_shifted(KTile k_tile, const Straddle* held, uint copies, uint bytes,
                                local ushort* stage) {
  const uint4 mask = as_uint4((ushort8)(0, 2, 4, 6, 8, 10, 12, 14) < (ushort)bytes);
  WEFT_EACH(copy, copies) {
    if (has_copy(k_tile, copy))
      *(local uint4*)copy_target(k_tile, stage, copy) = shifted(held[copy]) & mask;
  }
}
