// Results wait in a CPU's cache, and leave for y in whole lines while later ones are worked out.
// So memory stays busy, and lines can be streamed wherever in them a row starts.
#pragma once

#include <weft/common/cache_lines.cl>
#include <weft/ops/common/rows/operands.cl>

typedef WEFT_STORED(OUTPUT_TYPE) Result;

#define LINE_RESULTS ((uint)(WEFT_LINE_BYTES / sizeof(Result)))

typedef struct {
  // It has two lines more than `capacity`, and a vector: for the start's alignment and for
  // overruns.
  local Result* results;
  uint capacity;
  // The place of the first, which starts a line if the results are neighbours in y.
  Output to;
  ulong step;
  uint sent, filled;
  uint streams;
} Outbox;

#define OUTBOX_PARAMETERS local uint16 *outbox_lines, uint outbox_capacity, uint streams
// It is for no place yet, so the first results align it.
#define EMPTY_OUTBOX(step) \
  { (local Result*)outbox_lines, outbox_capacity, 0, step, 0, 0, streams }

WEFT_INLINE void send_line(Outbox* outbox) {
  if (outbox->sent + LINE_RESULTS > outbox->filled) return;
  const uint16 line = *(local const uint16*)(outbox->results + outbox->sent);
  global uint16* to = (global uint16*)(outbox->to + outbox->sent);
  if (outbox->streams) {
    WEFT_STREAM(line, to);
  } else {
    *(volatile global uint16*)to = line;  // Else the compiler makes one plain store of the two.
  }
  outbox->sent += LINE_RESULTS;
}

// As much as a vector of results adds.
WEFT_INLINE void send_some(Outbox* outbox) {
  for (uint i = 0; i < VECTOR_WIDTH; i += LINE_RESULTS) send_line(outbox);
}

WEFT_INLINE void send_lines(Outbox* outbox) {
  while (outbox->sent + LINE_RESULTS <= outbox->filled) send_line(outbox);
}

WEFT_INLINE void send_singly(Outbox* outbox, uint end) {
#pragma nounroll
  for (; outbox->sent < end; ++outbox->sent)
    outbox->to[outbox->sent * outbox->step] = outbox->results[outbox->sent];
}

WEFT_INLINE void send_all(Outbox* outbox) {
  send_lines(outbox);
  send_singly(outbox, outbox->filled);
}

// Where to put `count` results that are for `to`. A vector may overrun them.
WEFT_INLINE local Result* reserve(Outbox* outbox, Output to, uint count) {
  if (to != outbox->to + outbox->filled || outbox->step != 1) {
    send_all(outbox);
    outbox->sent = outbox->filled =
        outbox->step == 1 ? (size_t)to % WEFT_LINE_BYTES / sizeof(Result) : 0;
    outbox->to = to - outbox->filled;
  } else if (outbox->filled + count > outbox->capacity) {
    send_lines(outbox);
    const uint done = outbox->filled / LINE_RESULTS * LINE_RESULTS;
    *(local uint16*)outbox->results = *(local const uint16*)(outbox->results + done);
    outbox->to += done;
    outbox->sent -= done;
    outbox->filled -= done;
  }
  return outbox->results + outbox->filled;
}

// Those that can be part of no whole line go at once.
WEFT_INLINE void commit(Outbox* outbox, uint count) {
  outbox->filled += count;
  const uint next_line = WEFT_CEIL_DIV(outbox->sent, LINE_RESULTS) * LINE_RESULTS;
  send_singly(outbox, outbox->step == 1 ? min(next_line, outbox->filled) : outbox->filled);
}
