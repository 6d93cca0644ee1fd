// A pass reads many lines of points, transforms each on chip and writes it. A short transform is
// one pass, and each of its sequences a line. A long one takes several, which are the stages of
// Stockham's algorithm with a line for a butterfly: line c of a sequence, its *column*, has the
// positions c, c + columns, c + 2 columns and so on. See also src/ops/fft/pass.hpp.
#pragma once

#include <weft/ops/fft/complex.cl>

// What lies in memory at one end of a pass.
#define FORM_COMPLEX 0
#define FORM_REAL 1
// Half a real signal's spectrum. It is read with zeros for the other half, and entry 0 halved.
#define FORM_HALF_SPECTRUM 2
// The same, at the end of a transform of half the length: see `untangle`.
#define FORM_UNTANGLED 3

// Strides count in Numbers, and positions in a sequence's points.
typedef struct {
  ulong stride, part_stride;
  // Positions from here on are read as zeros, or not written.
  uint count;
  uint form;
  // Whether each point is multiplied by Bluestein's chirp.
  uint chirps;
  // The product of the lengths of the transform's earlier passes.
  uint span;
} End;

typedef struct {
  uint length, columns;
  End from, to;
} Pass;

// The dimensions along which lines lie, the fastest first. One of them may be the columns.
typedef struct {
  ulong count;
  ulong sizes[8], from_strides[8], to_strides[8];
  uint rank, column_dimension;
} Lines;

// An inverse transform is a forward one between two conjugations, so `sign` and `im_scale` may be
// negative. A pass that is given a `spectrum` multiplies by it, conjugates and transforms again.
#define PASS_PARAMETERS                                                                   \
  global const Number *from, ulong from_offset, global Number *to, ulong to_offset,       \
      global const Pair *twiddles, global const Pair *chirp, global const Pair *spectrum, \
      WEFT_VALUE(TYPE) sign, WEFT_VALUE(TYPE) re_scale, WEFT_VALUE(TYPE) im_scale

#define UNTANGLE_PARAMETERS \
  global Number *to, ulong to_offset, Lines lines, End end, WEFT_VALUE(TYPE) scale

typedef struct {
  ulong from, to;
  uint column;
} Line;

// LINE_NUMBER is `uint` where that is enough, since a GPU divides it much faster.
WEFT_INLINE Line line_at(const Lines* lines, uint rank, uint column_dimension, LINE_NUMBER number) {
  Line line = {0, 0, 0};
  for (uint i = 0; i < rank; ++i) {
    const LINE_NUMBER size = (LINE_NUMBER)lines->sizes[i];
    const LINE_NUMBER rest = i + 1 < rank ? number / size : 0;
    const LINE_NUMBER index = number - rest * size;
    if (i == column_dimension) {
      line.column = (uint)index;
    } else {
      line.from += index * lines->from_strides[i];
      line.to += index * lines->to_strides[i];
    }
    number = rest;
  }
  return line;
}

// Where the first result of a butterfly goes in Stockham's algorithm. The rest follow `span` apart.
// A span of butterflies fills `pitch` places, which is the span times the radix but for padding.
WEFT_INLINE uint first_result(uint butterfly, uint span, uint pitch) {
  return butterfly + butterfly / span * (pitch - span);
}

WEFT_INLINE uint modulo(uint number, uint divisor) {
  return number - number / divisor * divisor;
}
