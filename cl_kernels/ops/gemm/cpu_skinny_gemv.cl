// The dot products of one row of A (cpu_skinny_dots.cl): a GEMV, which is bound by memory, or by
// unpacking the weights.
//
// The columns are cut into STREAMS runs, which advance together. A CPU's prefetchers keep up with a
// few long streams far better than with short neighbouring columns that are read side by side.
#pragma once

#include <weft/ops/common/horizontal.cl>

// How far each stream is fetched ahead, at least: what it consumes in a few of memory's latencies.
#define PREFETCH_BYTES 2048

#if defined(WEIGHTS) && BLOCK_WEIGHTS == 32

#if WEIGHTS_ARE(q4_0)
#include "cpu_nibbles.cl"
#else
#define steps_in_turn(block, turn) steps_at(block, 0, (turn)*VECTOR_WIDTH)
#endif

// Adds a block of each stream, which has one scale, and so is scaled after its products. The units
// that shuffle are the busiest. To spare them, four scales meet in an integer to be widened, and
// then pass through memory, from which a load broadcasts.
WEFT_INLINE void add_step(Vector partial[STREAMS], const local float* a, Source streams) {
  volatile union {
    float4 fours[WEFT_CEIL_DIV(STREAMS, 4)];
    float each[STREAMS];
  } scales;
#pragma unroll
  for (int first = 0; first < STREAMS; first += 4) {
    ulong bits = 0;
#pragma unroll
    for (int j = 0; j < 4; ++j) {
      if (first + j < STREAMS)
        bits |= (ulong)two_bytes_at(starting_at(streams, 0, first + j).first) << 16 * j;
    }
    scales.fours[first / 4] = WEFT_WIDEN(f16, 4, as_ushort4(bits));
  }
#pragma unroll
  for (int j = 0; j < STREAMS; ++j) {
    const Block block = starting_at(streams, 0, j).first;
    Vector sum = LOAD_VECTOR(a) * steps_in_turn(block, 0);
#pragma unroll
    for (int turn = 1; turn < STEP / VECTOR_WIDTH; ++turn)
      sum += LOAD_VECTOR(a + turn * VECTOR_WIDTH) * steps_in_turn(block, turn);
    partial[j] += sum * scales.each[j];
  }
}

#else

WEFT_INLINE void add_step(Vector partial[STREAMS], const local Accumulator* a, Source streams) {
#pragma unroll
  for (int p = 0; p < STEP; p += VECTOR_WIDTH) {
#pragma unroll
    for (int j = 0; j < STREAMS; ++j)
      partial[j] += LOAD_VECTOR(a + p) * vector_of(starting_at(streams, 0, j), p);
  }
}

#endif

// For the first column of `b`, and those that are multiples of `gap` columns beyond it.
WEFT_INLINE void sum_columns(Span span, Source b, long gap, long ahead_bytes,
                             local Accumulator* sums) {
  Source streams = b;
  streams.column_stride *= gap;
  Vector partial[STREAMS] = {0};
  const local Accumulator* const end = span.a + span.depth / STEP * STEP;
#pragma unroll 1
  for (const local Accumulator* a = span.a; a != end; a += STEP, streams.first += STEP_BYTES) {
#pragma unroll
    for (int j = 0; j < STREAMS; ++j) {
#pragma unroll
      for (int line = 0; line < STEP_BYTES; line += WEFT_LINE_BYTES)
        WEFT_FETCH_LINE(starting_at(streams, 0, j).first + ahead_bytes + line);
    }
    add_step(partial, a, streams);
  }
#pragma unroll
  for (int j = 0; j < STREAMS; ++j) sums[j * gap] = ADD_COMPONENTS(partial[j]);
}

WEFT_INLINE void sum_steps(Span span, Source b) {
#ifdef ARRANGES_FOR_NIBBLES
  arrange_for_nibbles(span.a, span.depth);
#endif
  const int column_bytes = max(span.depth / STEP * STEP_BYTES, 1);
  const long ahead_bytes = WEFT_CEIL_DIV(PREFETCH_BYTES, column_bytes) * b.column_stride;
  const int run = span.columns / STREAMS, later_runs = run * (STREAMS - 1);
  for (int turn = 0; turn < span.columns - later_runs; ++turn) {
    // Each column that is left over serves as all the streams.
    const bool is_left_over = turn >= run;
    const int column = is_left_over ? turn + later_runs : turn;
    sum_columns(span, starting_at(b, 0, column), is_left_over ? 0 : run, ahead_bytes,
                span.sums + column);
  }
}
