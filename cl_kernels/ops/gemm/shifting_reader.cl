// As stage_reader.cl, for an operand whose rows start at multiples of fewer numbers than a pack's.
// A work-item loads the two aligned packs that its own straddles, and shifts them into one as it
// stores that. Only what lies past the end of k becomes zeros: the other edges spoil no sum that is
// stored.
#pragma once

#include "stage_reader.cl"

typedef struct {
  uint4 low, high;
  uint shift;  // In bytes.
} Straddle;

// `run` numbers divide the start of every row. Nothing is read from `end` on, where the operand's
// buffer may end too.
WEFT_INLINE void start_shifted(KTile k_tile, const Reader* reader, uint run, const global void* end,
                               Straddle* held, uint copies) {
  const uint bytes = bytes_left(reader);
  const int rows = bytes > 0 ? min(reader->rows_left, (int)k_tile.panel.rows) : 0;
  if (rows > 0 && reader->next + (rows - 1) * reader->row_stride + 32 > (const global uchar*)end) {
    WEFT_EACH(copy, copies) {
      const int row = copy * row_spacing(k_tile);
      const global uchar* from = reader->next + row * reader->row_stride;
      held[copy].low = weft_load_numbers(from, row < rows ? bytes : 0);
      held[copy].shift = 0;
    }
    return;
  }
  WEFT_EACH(copy, copies) {
    const int row = copy * row_spacing(k_tile);
    const global uchar* from = reader->next + row * reader->row_stride;
    const uint shift = (size_t)from & (16 - 2 * run);
    const global uint4* packs = (const global uint4*)(from - shift);
    if (row < rows) held[copy].low = packs[0], held[copy].high = packs[1];
    held[copy].shift = shift;
  }
}

WEFT_INLINE uint4 shifted(Straddle packs, uint run) {
  uint8 words = (uint8)(packs.low, packs.high);
  if (packs.shift & 8) words = words.s23456777;
  if (run < 4 && packs.shift & 4) words = words.s12345677;
  if (run < 2 && packs.shift & 2) return words.s0123 >> 16 | words.s1234 << 16;
  return words.s0123;
}

// Moves the reader on.
WEFT_INLINE void finish_shifted(KTile k_tile, Reader* reader, uint run, const Straddle* held,
                                uint copies, local ushort* stage) {
  const uint4 mask = as_uint4((ushort8)(0, 2, 4, 6, 8, 10, 12, 14) < (ushort)bytes_left(reader));
  WEFT_EACH(copy, copies) {
    if (!has_copy(k_tile, copy)) continue;
    uint4 pack = shifted(held[copy], run);
    if (k_tile.is_k_major) {
      pack &= mask;
    } else if ((int)(copy * row_spacing(k_tile)) >= reader->rows_left) {
      pack = 0;
    }
    *(local uint4*)copy_target(k_tile, stage, copy) = pack;
  }
  advance(k_tile, reader);
}
