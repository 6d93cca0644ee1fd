// An entry is a key's code with its index. No two of a row are equal, so the least k are one set
// whatever finds them, and equal keys keep their order.
//
// Defines: those of key_codes.cl, and INDEX, the indices' type.
#pragma once

#include <weft/ops/common/key_codes.cl>
#include <weft/ops/common/walk.cl>

#if WEFT_BYTES(KEY) == 8
typedef ulong2 Entry;
#define ENTRY(code, index) ((Entry)((ulong)(code), (ulong)(index)))
#define CODE_OF(entry) ((entry).x)
#define INDEX_OF(entry) ((entry).y)

WEFT_INLINE bool precedes(Entry a, Entry b) {
  return a.x != b.x ? a.x < b.x : a.y < b.y;
}

// An entry's bytes count from the index's lowest, and the code's follow those.
#define INDEX_BYTES 8
WEFT_INLINE uint byte_of(Entry entry, uint byte) {
  return (uchar)((byte < 8 ? entry.y : entry.x) >> 8 * (byte % 8));
}
WEFT_INLINE Entry entry_with_byte(ulong value, uint byte) {
  return byte < 8 ? ENTRY(0, value << 8 * byte) : ENTRY(value << 8 * (byte - 8), 0);
}
#else
typedef ulong Entry;
#define ENTRY(code, index) ((ulong)(code) << 32 | (index))
#define CODE_OF(entry) ((Key)((entry) >> 32))
#define INDEX_OF(entry) ((uint)(entry))

WEFT_INLINE bool precedes(Entry a, Entry b) {
  return a < b;
}

#define INDEX_BYTES 4
WEFT_INLINE uint byte_of(Entry entry, uint byte) {
  return (uchar)(entry >> 8 * byte);
}
WEFT_INLINE Entry entry_with_byte(ulong value, uint byte) {
  return value << 8 * byte;
}
#endif

// It follows every real one.
#define NO_ENTRY ((Entry)ULONG_MAX)

// The walk is over the rows: `from` is x, and `to` the values. Either output may be null.
#define ROW_PARAMETERS                                                          \
  WEFT_WALK_PARAMETERS, ulong rows, uint length, uint k, uint order,            \
      global const WEFT_BITS(KEY) * x, ulong x_offset, ulong x_stride,          \
      global WEFT_BITS(KEY) * values, ulong values_offset, ulong values_stride, \
      global INDEX *indices, ulong indices_offset, ulong indices_stride

typedef struct {
  Coding coding;
  global const Key* x;
  global Key* values;
  global INDEX* indices;
  ulong x_stride, values_stride, indices_stride;
  bool has_values, has_indices;
} Row;

#define ROW_AT(place)                                                                        \
  {                                                                                          \
    coding_of(order), x + x_offset + (place).from, values + values_offset + (place).to,      \
        indices + indices_offset + (place).indices, x_stride, values_stride, indices_stride, \
        values != 0, indices != 0                                                            \
  }

WEFT_INLINE Entry entry_at(const Row* row, uint index) {
  return ENTRY(encode(row->x[index * row->x_stride], row->coding), index);
}

WEFT_INLINE void store_entry(const Row* row, uint rank, Entry entry) {
  if (row->has_values) row->values[rank * row->values_stride] = decode(CODE_OF(entry), row->coding);
  if (row->has_indices) row->indices[rank * row->indices_stride] = INDEX_OF(entry);
}
