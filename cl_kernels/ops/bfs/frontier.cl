// The state of a breadth-first search. Whoever gives a vertex its level appends the vertex's edges
// to one queue, in pieces of at most PIECE, so that a hub's work spreads like anyone's. A level's
// frontier is a stretch of that queue.
#pragma once

#include <weft/ops/common/csr.cl>

#define UNREACHED UINT_MAX

// The host reads this too.
typedef struct {
  // The frontier, whose edges lead to `level`.
  uint head;
  uint end;
  uint level;
  // Where the next frontier ends so far.
  uint tail;
} Progress;

#define SEARCH_PARAMETERS                                                       \
  CSR_PARAMETERS, global uint *levels, ulong levels_start, ulong levels_stride, \
      global ulong *queue, uint capacity, global Progress *progress

typedef struct {
  global const Offset* offsets;
  global const Index* indices;
  ulong vertices;
  ulong entries;
  global uint* levels;
  ulong levels_stride;
  global ulong* queue;
  uint capacity;
} Search;

#define SEARCH                                                                              \
  {                                                                                         \
    offsets + offsets_start, indices + indices_start, rows, entries, levels + levels_start, \
        levels_stride, queue, capacity                                                      \
  }

typedef struct {
  ulong first;
  ulong end;
} Edges;

static inline Edges edges_of_vertex(const Search* search, ulong vertex) {
  const ulong end = min((ulong)search->offsets[vertex + 1], search->entries);
  const Edges edges = {min((ulong)search->offsets[vertex], end), end};
  return edges;
}

static inline uint count_pieces(Edges edges) {
  return WEFT_CEIL_DIV(edges.end - edges.first, PIECE);
}

// Writes the pieces from `place` on, each as its first edge and its length in one number.
static inline void write_pieces(const Search* search, uint place, Edges edges) {
  for (ulong first = edges.first; first < edges.end && place < search->capacity; first += PIECE)
    search->queue[place++] = first * PIECE + min(edges.end - first, (ulong)PIECE) - 1;
}

static inline Edges edges_of_piece(const Search* search, uint place) {
  const ulong piece = search->queue[place];
  const Edges edges = {piece / PIECE, min(piece / PIECE + piece % PIECE + 1, search->entries)};
  return edges;
}

// Whether this work-item is the first to reach the vertex, which then has its level.
static inline bool claim(const Search* search, Index vertex, uint level) {
  if (vertex >= search->vertices) return false;
  volatile global uint* own = search->levels + vertex * search->levels_stride;
#ifdef PEEKS
  // OpenCL leaves this race undefined, but the hardware gives the old word or the new one.
  if (*own != UNREACHED) return false;
#endif
  return atomic_cmpxchg(own, UNREACHED, level) == UNREACHED;
}
