// Softmax and the norms on a CPU, in groups of one work-item. It holds a piece in local memory,
// which is its cache. While it sums that, it fetches the next and writes the results of the last.
#pragma once

#include <weft/common/work_group.cl>

#if ACROSS
#include <weft/ops/common/rows/cpu_across.cl>
#else
#include <weft/ops/common/rows/cpu_along.cl>
#endif

// Results are put in the order of the rows of a bundle, or else of a row.
#define OUTBOX_STEP (ACROSS ? 1 : y_strides.s0)

// A set has `pieces`, each of up to `piece_rows` rows of `piece_length`.
#define CUT_PARAMETERS ulong pieces, uint piece_rows, uint piece_length
#define CUT_ARGUMENTS pieces, piece_rows, piece_length

WEFT_INLINE Piece piece_of(ulong set, ulong number, CUT_PARAMETERS, CPU_PARAMETERS) {
  const ulong row_pieces = pieces == 1 ? 1 : WEFT_CEIL_DIV(shape.s0, piece_length);
  const ulong layer = pieces == 1 ? 0 : number / row_pieces;
  const ulong row = layer * piece_rows * sets + set;
  const ulong column = (number - layer * row_pieces) * piece_length;
  const Piece piece = {row, rows_from(row, piece_rows, CPU_ARGUMENTS), column,
                       min(shape.s0 - column, (ulong)piece_length)};
  return piece;
}

// Each work-item owns `share` sets, and holds one at a time. A piece of the last is finished just
// before the same of the next takes its place, which is `piece_vectors` long. Only channels leave
// their summaries, and only sets of several pieces need `parts`.
kernel void normalize_sets(CPU_PARAMETERS, CUT_PARAMETERS, ulong share, uint piece_vectors,
                           local Values* held, global Summary* parts, global Summary* summaries,
                           OUTBOX_PARAMETERS, SCALE_PARAMETERS) {
  WEFT_ONE_WIDE();
  Outbox outbox = EMPTY_OUTBOX(OUTBOX_STEP);
  const ulong first = get_global_id(0) * share, end = min(first + share, sets);
  parts += get_global_id(0) * pieces;
  Transform transform = {0};
  for (ulong set = first; set <= end; ++set) {
    Summary summary = {0};
    for (uint number = 0; number < pieces; ++number) {
      local Values* place = held + number * piece_vectors;
      if (set > first) {
        const Transform own = pieces > 1 ? for_piece(transform, parts[number]) : transform;
        finish_held(place, piece_of(set - 1, number, CUT_ARGUMENTS, CPU_ARGUMENTS), own,
                    TAKE_PARAMETER(weight), TAKE_PARAMETER(bias), &outbox, y, CPU_ARGUMENTS);
      }
      if (set == end) continue;
      const Piece piece = piece_of(set, number, CUT_ARGUMENTS, CPU_ARGUMENTS);
      Upcoming upcoming = hold(place, piece, CPU_ARGUMENTS);
      if (pieces > 1) {
        const bool is_last = number + 1 == pieces;
        const Piece next =
            piece_of(set + is_last, is_last ? 0 : number + 1, CUT_ARGUMENTS, CPU_ARGUMENTS);
        upcoming.first = x + offsets_of(next.row, next.column, LAYOUT_ARGUMENTS).x;
      }
      summary = summarize(place, numbers_in(piece), epsilon, upcoming, &outbox);
      if (pieces > 1) parts[number] = summary;
    }
    if (set == end) break;
    const Team alone = {0, 1, 0, 1, set};
    if (pieces > 1)
      summary = merge(parts, 1, pieces, rows / sets * shape.s0, alone, (local Value*)held);
#ifdef AFFINE_BY_SET
    summaries[set] = summary;
#endif
    transform = transform_for(summary, epsilon, TAKE_PARAMETER(weight), TAKE_PARAMETER(bias), set,
                              rows_from(set, 1, CPU_ARGUMENTS));
    if (pieces == 1) transform.factor = 1;  // What is held has been multiplied by it.
  }
  send_all(&outbox);
}

// Each work-item owns `share` pieces. Along the rows it takes those of a row in turn, and across
// them the same piece of each bundle, which is memory's order.
kernel void summarize_shares(CPU_PARAMETERS, CUT_PARAMETERS, ulong share, local Values* held,
                             global Summary* summaries, WEFT_VALUE(TYPE) epsilon) {
  WEFT_ONE_WIDE();
  Outbox none = {0};
  const ulong in_turn = ACROSS ? 1 : WEFT_CEIL_DIV(shape.s0, piece_length);
  const ulong first = get_global_id(0) * share;
  for (ulong i = first; i < min(first + share, pieces * sets); ++i) {
    const ulong set = i / in_turn % sets, number = i / (in_turn * sets) * in_turn + i % in_turn;
    const Piece piece = piece_of(set, number, CUT_ARGUMENTS, CPU_ARGUMENTS);
    const Upcoming upcoming = hold(held, piece, CPU_ARGUMENTS);
    summaries[number * sets + set] = summarize(held, numbers_in(piece), epsilon, upcoming, &none);
  }
}

// It starts from the end, which the caches may hold from the first reading.
kernel void scale_shares(CPU_PARAMETERS, ulong share, uint piece_length,
                         global const Summary* merged, local Values* transforms, OUTBOX_PARAMETERS,
                         SCALE_PARAMETERS) {
  WEFT_ONE_WIDE();
  Outbox outbox = EMPTY_OUTBOX(OUTBOX_STEP);
  scale_share(get_global_size(0) - 1 - get_global_id(0), share, piece_length, merged, epsilon,
              TAKE_PARAMETER(weight), TAKE_PARAMETER(bias), (local Transform*)transforms, &outbox,
              y, CPU_ARGUMENTS);
  send_all(&outbox);
}
