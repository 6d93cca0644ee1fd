// Breadth-first search. `walk` and `spread` take turns: one group goes from level to level for as
// long as the frontier is narrow, and the whole device takes each level that is wide. In both, a
// team of TEAM neighbouring work-items owns a piece.
#include <weft/common/group_scan.cl>
#include <weft/ops/bfs/frontier.cl>

static inline uint add(uint a, uint b) {
  return a + b;
}
WEFT_DEFINE_GROUP_SCAN(group_offsets, uint, add)

// Each work-item owns `share` vertices.
kernel void start(SEARCH_PARAMETERS, ulong share, ulong source) {
  const Search search = SEARCH;
  const ulong first = get_global_id(0) * share;
  for (ulong vertex = first; vertex < min(first + share, rows); ++vertex)
    search.levels[vertex * levels_stride] = vertex == source ? 0 : UNREACHED;
  if (first != 0) return;
  const Edges edges = edges_of_vertex(&search, source);
  write_pieces(&search, 0, edges);
  const Progress nothing_yet = {.tail = count_pieces(edges)};
  *progress = nothing_yet;
}

// Leaves a frontier of over `narrow` pieces, or of none, unless it stops after `most_levels`.
kernel void walk(SEARCH_PARAMETERS, uint narrow, uint most_levels) {
  local uint tail;
  const Search search = SEARCH;
  const uint item = get_local_id(0);
  uint head = progress->end;
  uint end = clamp(progress->tail, head, capacity);
  uint level = progress->level + 1;
  if (item == 0) tail = end;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  for (uint done = 0; done < most_levels && end > head && end - head <= narrow; ++done) {
    for (uint place = head + item / TEAM; place < end; place += GROUP / TEAM) {
      const Edges piece = edges_of_piece(&search, place);
      for (ulong edge = piece.first + item % TEAM; edge < piece.end; edge += TEAM) {
        const Index vertex = search.indices[edge];
        if (!claim(&search, vertex, level)) continue;
        const Edges edges = edges_of_vertex(&search, vertex);
        write_pieces(&search, atomic_add(&tail, count_pieces(edges)), edges);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    head = end;
    end = clamp(tail, head, capacity);
    ++level;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  const Progress now = {head, end, level, end};
  if (item == 0) *progress = now;
}

// Each group takes batches of BATCH pieces in turn. It lists the vertices that it claims, and then
// makes room in the queue for all of them at once.
kernel void spread(SEARCH_PARAMETERS) {
  local uint found[BATCH * PIECE];
  local uint found_count;
  local uint room[GROUP];
  local uint first_place;
  const Search search = SEARCH;
  const uint item = get_local_id(0);
  const uint end = progress->end;
  const uint level = progress->level;

  for (uint batch = progress->head + get_group_id(0) * BATCH; batch < end;
       batch += get_num_groups(0) * BATCH) {
    if (item == 0) found_count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint place = batch + item / TEAM; place < min(batch + BATCH, end); place += GROUP / TEAM) {
      const Edges piece = edges_of_piece(&search, place);
      for (ulong edge = piece.first + item % TEAM; edge < piece.end; edge += TEAM) {
        const Index vertex = search.indices[edge];
        if (claim(&search, vertex, level)) found[atomic_inc(&found_count)] = vertex;
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const uint count = found_count;
    uint pieces = 0;
    for (uint i = item; i < count; i += GROUP)
      pieces += count_pieces(edges_of_vertex(&search, found[i]));
    uint total;
    uint place = group_offsets(pieces, 0, room, &total);
    if (item == 0) first_place = total == 0 ? 0 : atomic_add(&progress->tail, total);
    barrier(CLK_LOCAL_MEM_FENCE);
    place += first_place;
    for (uint i = item; i < count; i += GROUP) {
      const Edges edges = edges_of_vertex(&search, found[i]);
      write_pieces(&search, place, edges);
      place += count_pieces(edges);
    }
  }
}
