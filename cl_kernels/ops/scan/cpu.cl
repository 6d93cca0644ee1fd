// Scan on a CPU, in groups of one work-item. The built-in operators take 16 elements at a time.
#include <weft/common/cache_lines.cl>
#include <weft/common/fence.cl>
#include <weft/common/vectors.cl>
#include <weft/common/work_group.cl>
#include <weft/ops/scan/rows.cl>

#ifdef COMBINE

typedef WEFT_VECTOR(OPERATOR_TYPE, 16) VectorOfT;
typedef WEFT_JOIN(WEFT_STORED(OPERATOR_TYPE), 16) Elements;
#define LOAD_VECTOR(from) WEFT_LOAD_VECTOR(OPERATOR_TYPE, 16, from)

// Each component's neighbour on the left, and `first` for the first.
static inline VectorOfT shifted(T first, VectorOfT vector) {
  return (VectorOfT)(first, vector.s01234567, vector.s89ab, vector.scd, vector.se);
}

// Kogge and Stone's network, within a vector.
static inline VectorOfT scan_vector(VectorOfT vector) {
  const VectorOfT none = identity();
  vector = COMBINE(16, shifted(identity(), vector), vector);
  vector = COMBINE(16, ((VectorOfT)(none.s01, vector.s01234567, vector.s89ab, vector.scd)), vector);
  vector = COMBINE(16, ((VectorOfT)(none.s0123, vector.s01234567, vector.s89ab)), vector);
  return COMBINE(16, ((VectorOfT)(none.lo, vector.lo)), vector);
}

#endif

static inline T total_of(const Stretch* stretch) {
  Cascade cascade;
  T total = identity();
  begin_cascade(&cascade, total);
  ulong i = 0;
#ifdef COMBINE
  const ulong whole = stretch->in_stride == 1 ? stretch->count / 32 * 32 : 0;
  while (i < whole) {
    VectorOfT even = identity();
    VectorOfT odd = identity();
    for (const ulong end = min(i + 32 * SERIAL_RUN, whole); i < end; i += 32) {
      even = COMBINE(16, even, LOAD_VECTOR(stretch->in + i));
      odd = COMBINE(16, odd, LOAD_VECTOR(stretch->in + i + 16));
    }
    total = extend_cascade(&cascade, scan_vector(COMBINE(16, even, odd)).sf);
  }
#endif
  while (i < stretch->count) {
    T run = identity();
    for (const ulong end = min(i + SERIAL_RUN, stretch->count); i < end; ++i)
      run = combine(run, WIDEN(stretch->in[i * stretch->in_stride]));
    total = extend_cascade(&cascade, run);
  }
  return total;
}

// Meanwhile it fetches the input that comes next, so that reading and writing memory overlap.
static inline void scan_stretch(const Stretch* stretch, T carry, bool is_exclusive, bool streams,
                                global const Element* next) {
  ulong i = 0;
#ifdef COMBINE
  if (stretch->in_stride == 1 && stretch->out_stride == 1) {
    global const Element* in = stretch->in;
    global Element* out = stretch->out;
    const ulong whole = stretch->count / 16 * 16;
    streams = streams && (size_t)out % sizeof(Elements) == 0;
    Cascade cascade;
    begin_cascade(&cascade, carry);
    while (i < whole) {
      T run = identity();
      for (const ulong end = min(i + 16 * SERIAL_RUN, whole); i < end; i += 16) {
        for (uint component = 0; component < 16; component += WEFT_LINE_BYTES / sizeof(Element))
          WEFT_FETCH_LINE(next + i + component);
        const VectorOfT own = scan_vector(LOAD_VECTOR(in + i));
        const T before = combine(carry, run);
        const VectorOfT through = COMBINE(16, (VectorOfT)before, own);
        const Elements results =
            WEFT_NARROW(OPERATOR_TYPE, 16, is_exclusive ? shifted(before, through) : through);
        if (streams) {
          WEFT_STREAM(results, (global Elements*)(out + i));
        } else {
          vstore16(results, 0, out + i);
        }
        run = combine(run, own.sf);
      }
      carry = extend_cascade(&cascade, run);
    }
  }
#endif
  scan_serially(stretch, i, carry, is_exclusive);
}

// Each work-item owns `share` whole rows.
kernel void scan_whole_rows(ROWS_PARAMETERS, uint streams, ulong share) {
  WEFT_ONE_WIDE();
  const ulong first = get_global_id(0) * share;
  for (ulong number = first; number < min(first + share, rows); ++number) {
    const Stretch row = STRETCH_OF(number, 0, length);
    scan_stretch(&row, identity(), is_exclusive, streams, row.in + 4096 / sizeof(Element));
  }
}

// A chunk's total, for the chunks after it. The host zeroes these.
typedef struct {
  T total;
  uint is_ready;
} Notice;

static inline void post(volatile global Notice* notice, T total) {
  notice->total = total;
  weft_device_fence();
  atomic_xchg(&notice->is_ready, 1);
  weft_device_fence();
}

static inline bool is_posted(volatile global Notice* notice) {
  weft_device_fence();
  const bool is_ready = atomic_or(&notice->is_ready, 0);
  weft_device_fence();
  return is_ready;
}

// The total of another work-item's chunk. That one's thread may have lost its core, so after a few
// tens of microseconds this adds the chunk up itself. If there is still no notice then, the owner
// had not begun to overwrite it.
static inline T await_total(volatile global Notice* notice, const Stretch* chunk) {
  for (uint look = 0; look < 1 << 16 && !notice->is_ready; ++look) continue;
  if (is_posted(notice)) return notice->total;
  const T total = total_of(chunk);
  return is_posted(notice) ? notice->total : total;
}

#define CHUNK(ticket) STRETCH_OF((ticket) / chunks, (ticket) % chunks * chunk_length, chunk_length)

// Each work-item takes tickets, each for one of a row's `chunks`. A chunk is in the core's cache
// from when its total is taken until it is scanned, so memory is read once. Every work-item folds
// all the totals in their order, so timing never changes the rounding.
kernel void scan_chunks(ROWS_PARAMETERS, uint streams, uint chunks, ulong chunk_length,
                        volatile global uint* tickets, volatile global Notice* notices) {
  WEFT_ONE_WIDE();
  // Of this row's chunks before `folded`.
  T carry = identity();
  Cascade cascade;
  begin_cascade(&cascade, carry);
  uint folded = 0;
  for (uint ticket = atomic_inc(tickets); ticket < rows * chunks;) {
    const Stretch chunk = CHUNK(ticket);
    post(notices + ticket, total_of(&chunk));
    const uint row_start = ticket - ticket % chunks;
    if (folded < row_start) {
      carry = identity();
      begin_cascade(&cascade, carry);
      folded = row_start;
    }
    for (; folded < ticket; ++folded) {
      const Stretch earlier = CHUNK(folded);
      carry = extend_cascade(&cascade, await_total(notices + folded, &earlier));
    }
    ticket = atomic_inc(tickets);
    const Stretch next = CHUNK(ticket);
    scan_stretch(&chunk, carry, is_exclusive, streams, next.in);
  }
}
