// A CPU's pieces where each component of a vector belongs to another row, so that nothing is ever
// reduced within a vector. A bundle's rows are neighbours in x and in y, as the channels of NHWC
// are. Or they are short, have no gaps and follow each other in y: then they are transposed.
#pragma once

#include <weft/ops/common/rows/cpu_access.cl>

// From one row of a bundle to the next.
#define X_PITCH (x_strides.s1 / BUNDLE)
#define Y_PITCH (y_strides.s1 / BUNDLE)

WEFT_INLINE uint rows_from(ulong bundle, uint most, CPU_PARAMETERS) {
  return min(neighbours - set_of(bundle, shape.s1) * BUNDLE, (ulong)BUNDLE);
}

WEFT_INLINE uint numbers_in(Piece piece) {
  return piece.length;
}

// The components of two vectors in turn, from their `first` on. Clang would make more
// instructions of any other spelling.
#define EIGHT_PAIRS(i)                                                                         \
  i, i + 16, i + 1, i + 17, i + 2, i + 18, i + 3, i + 19, i + 4, i + 20, i + 5, i + 21, i + 6, \
      i + 22, i + 7, i + 23
#ifdef __clang__
#define ZIP(a, b, first) __builtin_shufflevector(a, b, EIGHT_PAIRS(first))
#elif WEFT_BYTES(TYPE) == 8
#define ZIP(a, b, first) shuffle2(a, b, (ulong16)(EIGHT_PAIRS(first)))
#else
#define ZIP(a, b, first) shuffle2(a, b, (uint16)(EIGHT_PAIRS(first)))
#endif

// Four perfect shuffles.
WEFT_INLINE void transpose(Values square[BUNDLE]) {
#pragma unroll
  for (uint round = 0; round < 4; ++round) {
    Values zipped[BUNDLE];
#pragma unroll
    for (uint i = 0; i < BUNDLE / 2; ++i) {
      zipped[2 * i] = ZIP(square[i], square[i + BUNDLE / 2], 0);
      zipped[2 * i + 1] = ZIP(square[i], square[i + BUNDLE / 2], 8);
    }
#pragma unroll
    for (uint i = 0; i < BUNDLE; ++i) square[i] = zipped[i];
  }
}

WEFT_INLINE Upcoming hold(local Values* held, Piece piece, CPU_PARAMETERS) {
  const Input from = x + offsets_of(piece.row, piece.column, LAYOUT_ARGUMENTS).x;
  Upcoming upcoming = {from + ahead, X_PITCH == 1 ? x_strides.s0 : VECTOR_WIDTH};
  // The next pieces of a few bundles are one block, which they share out to fetch it in order.
  if (piece.length < shape.s0 && x_strides.s0 <= 4096) {
    upcoming.first += set_of(piece.row, shape.s1) * BUNDLE * (piece.length - 1);
    upcoming.step = VECTOR_WIDTH;
  }
#ifndef AFFINE_BY_SET
  // A square reaches past its rows' ends, so another bundle's worth of rows must follow.
  if (X_PITCH > 1 && (set_of(piece.row, shape.s1) + 2) * BUNDLE <= neighbours) {
    for (uint at = 0; at < piece.length; at += BUNDLE) {
      Values square[BUNDLE];
#pragma unroll
      for (uint i = 0; i < BUNDLE; ++i) square[i] = load_values(from + i * X_PITCH + at, 1, BUNDLE);
      transpose(square);
#pragma unroll
      for (uint i = 0; i < BUNDLE; ++i) held[at + i] = square[i];
    }
    return upcoming;
  }
#endif
  for (uint at = 0; at < piece.length; ++at)
    held[at] = load_values(from + at * x_strides.s0, X_PITCH, piece.rows);
  return upcoming;
}

// The first `count` of a vector.
WEFT_INLINE void store_results(Output to, uint count, Values values, bool streams) {
  typedef WEFT_JOIN(WEFT_STORED(OUTPUT_TYPE), 16) Stored;
  Stored rest = WEFT_NARROW(OUTPUT_TYPE, 16, values);
  if (count < BUNDLE) {
    if (count & 8) vstore8(rest.lo, 0, to), rest.lo = rest.hi;
    if (count & 4) vstore4(rest.s0123, 0, to + (count & 8)), rest.s0123 = rest.s4567;
    if (count & 2) vstore2(rest.s01, 0, to + (count & 12)), rest.s0 = rest.s2;
    if (count & 1) to[count - 1] = rest.s0;
  } else if (streams && sizeof(Stored) >= WEFT_LINE_BYTES && (size_t)to % sizeof(Stored) == 0) {
    WEFT_STREAM(rest, (global Stored*)to);
  } else {
    ((global UnalignedResults*)to)->vector = rest;
  }
}

WEFT_INLINE void finish_held(local Values* held, Piece piece, Transform transform, Parameter weight,
                             Parameter bias, Outbox* outbox, Output y, CPU_PARAMETERS) {
  y += offsets_of(piece.row, 0, LAYOUT_ARGUMENTS).y;
  for (uint at = 0; at < piece.length; ++at) {
    const Values results =
        results_of(held_terms(held[at], transform), transform, weight, bias, at, 1);
    if (Y_PITCH == 1) {
      store_results(y + at * y_strides.s0, piece.rows, results, outbox->streams);
    } else {
      held[at] = results;
    }
  }
#ifndef AFFINE_BY_SET
  if (Y_PITCH == 1) return;
  // The last square comes first, since it overruns into the next rows.
  local Result* to = reserve(outbox, y, BUNDLE * piece.length);
  for (int at = (piece.length - 1) / BUNDLE * BUNDLE; at >= 0; at -= BUNDLE) {
    Values square[BUNDLE];
#pragma unroll
    for (uint i = 0; i < BUNDLE; ++i) square[i] = held[at + i];
    transpose(square);
#pragma unroll
    for (uint i = 0; i < BUNDLE; ++i) PUT_RESULTS(to + i * piece.length + at, square[i]);
  }
  commit(outbox, piece.rows * piece.length);
#endif
}

// Each work-item owns a piece of each of `share` neighbouring bundles, and takes them together in
// memory's order.
WEFT_INLINE void scale_share(ulong number, ulong share, uint piece_length,
                             global const Summary* merged, Number epsilon, Parameter weight,
                             Parameter bias, local Transform* transforms, Outbox* outbox, Output y,
                             CPU_PARAMETERS) {
  const ulong tiles = WEFT_CEIL_DIV(shape.s1, share),
              pieces = WEFT_CEIL_DIV(shape.s0, piece_length);
  const ulong skipped = number % tiles * share, first = number / tiles % pieces * piece_length;
  const ulong bundle = number / tiles / pieces * shape.s1 + skipped;
  const uint breadth = min(neighbours - skipped * BUNDLE, share * BUNDLE);
  for (uint i = 0; i * BUNDLE < breadth; ++i) {
    const ulong set = set_of(bundle + i, sets);
    transforms[i] = transform_for(merged[set], epsilon, weight, bias, set, breadth - i * BUNDLE);
  }
  const ulong2 offsets = offsets_of(bundle, 0, LAYOUT_ARGUMENTS);
  for (ulong column = first; column < min(first + piece_length, shape.s0); ++column) {
    const Input from = x + offsets.x + column * x_strides.s0;
    local Result* to = reserve(outbox, y + offsets.y + column * y_strides.s0, breadth);
    for (uint at = 0; at < breadth; at += BUNDLE) {
      fetch(from + at + ahead);
      send_some(outbox);
      const Transform transform = transforms[at / BUNDLE];
      const Values terms = terms_of(load_values(from + at, 1, breadth - at), transform);
      PUT_RESULTS(to + at, results_of(terms, transform, weight, bias, column, 1));
    }
    commit(outbox, breadth);
  }
}
