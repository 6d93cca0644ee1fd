// A CPU's pieces where vectors run along the rows.
#pragma once

#include <weft/ops/common/rows/cpu_access.cl>

// For the piece of at most `most` rows that starts with `row`.
WEFT_INLINE uint rows_from(ulong row, uint most, CPU_PARAMETERS) {
#ifdef AFFINE_BY_SET
  return row + (most - 1) * sets < rows ? most : WEFT_CEIL_DIV(rows - row, sets);
#else
  return 1;
#endif
}

WEFT_INLINE uint numbers_in(Piece piece) {
  return piece.rows * piece.length;
}

// Joins its rows. If there are several, the same of the next set are fetched here.
WEFT_INLINE Upcoming hold(local Values* held, Piece piece, CPU_PARAMETERS) {
  Input from = x;
  for (uint i = 0; i < piece.rows; ++i) {
    from = x + offsets_of(piece.row + i * sets, piece.column, LAYOUT_ARGUMENTS).x;
    local Number* to = (local Number*)held + i * piece.length;
    uint at = 0;
    for (; x_strides.s0 == 1 && at + VECTOR_WIDTH <= piece.length; at += VECTOR_WIDTH) {
      if (piece.rows > 1) fetch(from + at + ahead);
      HELD_AT(to + at) = load_values(from + at, 1, VECTOR_WIDTH);
    }
    for (; at < piece.length; at += VECTOR_WIDTH) {
      if (piece.rows > 1) fetch(from + at + ahead);
      HELD_AT(to + at) = load_values(from + at * x_strides.s0, x_strides.s0, piece.length - at);
    }
  }
  const Upcoming upcoming = {from + ahead, piece.rows > 1 ? 0 : VECTOR_WIDTH * x_strides.s0};
  return upcoming;
}

// Where the numbers of a stretch of a row come from: `summarize` has left them, or they are in x.
typedef struct {
  bool is_held;
  local const Number* held;
  Input x;
  ulong step, ahead;
} Source;

WEFT_INLINE Values terms_at(Source source, uint at, uint left, Transform transform) {
  if (source.is_held) return held_terms(HELD_AT(source.held + at), transform);
  fetch(source.x + at * source.step + source.ahead);
  return terms_of(load_values(source.x + at * source.step, source.step, left), transform);
}

// Makes the results for `length` numbers from `column` on. If they come from x, earlier ones
// leave meanwhile. The first loop is for whole vectors of operands without gaps.
WEFT_INLINE void finish_stretch(Source source, ulong column, uint length, Transform transform,
                                Parameter weight, Parameter bias, Outbox* outbox, Output y) {
  local Result* to = reserve(outbox, y, length);
  uint at = 0;
  if (source.step == 1 && is_dense(weight) && is_dense(bias)) {
#pragma nounroll
    for (; at < length / VECTOR_WIDTH * VECTOR_WIDTH; at += VECTOR_WIDTH) {
      if (!source.is_held) send_some(outbox);
      PUT_RESULTS(to + at, results_of(terms_at(source, at, VECTOR_WIDTH, transform), transform,
                                      AS_DENSE(weight), AS_DENSE(bias), column + at, VECTOR_WIDTH));
    }
  }
  for (; at < length; at += VECTOR_WIDTH) {
    PUT_RESULTS(to + at, results_of(terms_at(source, at, length - at, transform), transform, weight,
                                    bias, column + at, length - at));
  }
  commit(outbox, length);
}

// The results are left for the next `summarize` to send.
WEFT_INLINE void finish_held(local Values* held, Piece piece, Transform transform, Parameter weight,
                             Parameter bias, Outbox* outbox, Output y, CPU_PARAMETERS) {
  for (uint i = 0; i < piece.rows; ++i) {
    const Source source = {true, (local Number*)held + i * piece.length, x, 1, 0};
    finish_stretch(source, piece.column, piece.length, transform, weight, bias, outbox,
                   y + offsets_of(piece.row + i * sets, piece.column, LAYOUT_ARGUMENTS).y);
  }
}

// Each work-item owns `share` pieces of one row each, in memory's order.
WEFT_INLINE void scale_share(ulong number, ulong share, uint piece_length,
                             global const Summary* merged, Number epsilon, Parameter weight,
                             Parameter bias, local Transform* unused, Outbox* outbox, Output y,
                             CPU_PARAMETERS) {
  const ulong row_pieces = WEFT_CEIL_DIV(shape.s0, piece_length);
  ulong row = number * share / row_pieces, column = number * share % row_pieces * piece_length;
  for (ulong i = 0; i < share && row < rows; ++i) {
    const uint length = min(shape.s0 - column, (ulong)piece_length);
    const ulong set = set_of(row, sets);
    const Transform transform = transform_for(merged[set], epsilon, weight, bias, set, 1);
    const ulong2 offsets = offsets_of(row, column, LAYOUT_ARGUMENTS);
    const Source source = {false, (local Number*)unused, x + offsets.x, x_strides.s0, ahead};
    finish_stretch(source, column, length, transform, weight, bias, outbox, y + offsets.y);
    column += length;
    if (column == shape.s0) column = 0, ++row;
  }
}
