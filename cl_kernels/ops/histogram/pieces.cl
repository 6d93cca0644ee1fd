// The values, as pieces of rows. The groups take the pieces in turn.
#pragma once

#include "bins.cl"

typedef struct {
  global const Stored* values;
  // The sizes and strides of the dimensions that number the rows.
  ulong8 sizes, strides;
  ulong row_length, stride, pieces_a_row, count;
  uint length;
} Pieces;

#define PIECES_PARAMETERS                                                                    \
  global const Stored *values, ulong offset, ulong8 sizes, ulong8 strides, ulong row_length, \
      ulong stride, ulong pieces_a_row, ulong piece_count, uint piece_length
#define PIECES \
  { values + offset, sizes, strides, row_length, stride, pieces_a_row, piece_count, piece_length }

#define FOR_OWN_PIECES(number, pieces) \
  for (ulong number = get_group_id(0); number < (pieces).count; number += get_num_groups(0))

typedef struct {
  global const Stored* values;
  uint length;
} Piece;

WEFT_INLINE Piece piece_at(Pieces pieces, ulong number) {
  ulong place = 0;
  if (number >= pieces.pieces_a_row) {
    ulong row = number / pieces.pieces_a_row;
    number %= pieces.pieces_a_row;
    for (; row >= pieces.sizes.s0; pieces.sizes = pieces.sizes.s12345670) {
      place += row % pieces.sizes.s0 * pieces.strides.s0;
      row /= pieces.sizes.s0;
      pieces.strides = pieces.strides.s12345670;
    }
    place += row * pieces.strides.s0;
  }
  const ulong first = number * pieces.length;
  const Piece piece = {pieces.values + place + first * pieces.stride,
                       min(pieces.row_length - first, (ulong)pieces.length)};
  return piece;
}
