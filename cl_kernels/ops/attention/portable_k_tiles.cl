// How k-tiles of q, k and v reach local memory in portable.cl, as float4s.
//
// A k-tile is copied in panels of PANEL_FOURS fours, with a row to each so many work-items. A
// work-item fetches all of its pieces before it deposits any, so that it waits for memory once.
//
// ALIGNED is true if all rows are aligned runs of four elements.
#pragma once

#include "task.cl"

#define GROUP_SIZE (ITEMS_DOWN * ITEMS_ACROSS)
#define TILE_ROWS (ITEMS_DOWN * ITEM_ROWS)
#define K_TILE_FOURS (K_TILE_DEPTH / 4)
#define PANEL_FOURS (GROUP_SIZE < K_TILE_FOURS ? GROUP_SIZE : K_TILE_FOURS)
#define ROWS_AT_ONCE (GROUP_SIZE / PANEL_FOURS)
#define TURNS(rows) WEFT_CEIL_DIV(rows, ROWS_AT_ONCE)
#define PIECES(rows, fours) (TURNS(rows) * (fours) / PANEL_FOURS)

WEFT_INLINE uint panel_row(uint turn) {
  return get_local_id(0) / PANEL_FOURS + turn * ROWS_AT_ONCE;
}

WEFT_INLINE uint panel_four(uint panel) {
  return get_local_id(0) % PANEL_FOURS + panel * PANEL_FOURS;
}

// Four aligned elements of so many bytes each, in a form that compilers move in one piece.
typedef uint2 AlignedFour2;
typedef float4 AlignedFour4;

// For each type: four stored elements; a read of them from a row, with zeros past its end or if it
// is not wanted; and their way to local memory.
#define DEFINE_FOURS(Four, read_four, deposit, type)                                             \
  typedef WEFT_JOIN(WEFT_STORED(type), 4) Four;                                                  \
                                                                                                 \
  WEFT_INLINE Four read_four(const Job* job, const global WEFT_STORED(type) * row, ulong stride, \
                             uint column, bool is_wanted) {                                      \
    typedef WEFT_JOIN(AlignedFour, WEFT_BYTES(type)) Words;                                      \
    if (!is_wanted || column >= job->sizes.head_dim) return 0;                                   \
    if (ALIGNED)                                                                                 \
      return WEFT_JOIN(as_,                                                                      \
                       WEFT_JOIN(WEFT_STORED(type), 4))(*(const global Words*)(row + column));   \
    WEFT_STORED(type) four[4];                                                                   \
    EACH(i, 4) four[i] = column + i < job->sizes.head_dim ? row[(column + i) * stride] : 0;      \
    return (Four)(four[0], four[1], four[2], four[3]);                                           \
  }                                                                                              \
                                                                                                 \
  WEFT_INLINE void deposit(const Four* held, uint rows, uint fours, local float4* to,            \
                           uint pitch) {                                                         \
    EACH(turn, TURNS(rows)) EACH(panel, fours / PANEL_FOURS) {                                   \
      const float4 four = WEFT_WIDEN(type, 4, *held++);                                          \
      if (rows >= ROWS_AT_ONCE || panel_row(turn) < rows)                                        \
        to[panel_row(turn) * pitch + panel_four(panel)] = four;                                  \
    }                                                                                            \
  }

DEFINE_FOURS(QueryFour, read_query_four, deposit_queries, TYPE)
DEFINE_FOURS(KeyFour, read_key_four, deposit_keys, KEY_TYPE)

// From k or v, with zeros for keys beyond the task's.
WEFT_INLINE void fetch_keys(const Job* job, const Task* task, const Tensor* from, uint first_key,
                            uint keys, uint first_column, uint fours, KeyFour* held) {
  const global StoredKey* row = key_row(from, task, first_key + panel_row(0));
  EACH(turn, TURNS(keys)) {
    const bool exists = panel_row(turn) < keys && first_key + panel_row(turn) < task->end_key;
    EACH(panel, fours / PANEL_FOURS) {
      *held++ = read_key_four(job, row, from->strides.column, first_column + 4 * panel_four(panel),
                              exists);
    }
    row += ROWS_AT_ONCE * from->strides.row;
  }
}

WEFT_INLINE void fetch_queries(const Job* job, const local ulong* offsets, uint first_column,
                               QueryFour* held) {
  EACH(turn, TURNS(TILE_ROWS)) EACH(panel, K_TILE_FOURS / PANEL_FOURS) {
    *held++ = read_query_four(
        job, (const global Stored*)job->q.first + offsets[panel_row(turn) % TILE_ROWS],
        job->q.strides.column, first_column + 4 * panel_four(panel), true);
  }
}
