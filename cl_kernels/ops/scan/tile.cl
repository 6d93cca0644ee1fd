// A group's tile of a row, in local memory. It moves to and from global memory with neighbouring
// work-items on neighbouring packs of 16 bytes. In between, each work-item owns a run of PACKS
// consecutive packs. PACKS is odd, so the runs start in different banks with no padding.
//
// With ASYNC_COPIES defined, whole tiles are loaded by PTX's cp.async.
#pragma once

#include <weft/common/group_scan.cl>
#include <weft/common/vectors.cl>
#include <weft/ops/scan/rows.cl>

#ifdef ASYNC_COPIES
#include <weft/ptx/async_copy.cl>
#endif

#define PACK WEFT_PACK(OPERATOR_TYPE)
#define TILE_ELEMENTS ((uint)get_local_size(0) * PACKS * PACK)

// Compilers split vectors of small numbers into several accesses.
#if WEFT_BYTES(OPERATOR_TYPE) < 4
typedef uint4 Pack;
#define AS_PACK as_uint4
#else
typedef WEFT_VECTOR(OPERATOR_TYPE, PACK) Pack;
#define AS_PACK
#endif

// A kernel's first parameters: `tiles` counts a row's, and `room` is for the group's scan.
#define TILE_PARAMETERS ROWS_PARAMETERS, uint tiles, local Pack *tile, local T *room
typedef union {
  WEFT_JOIN(WEFT_STORED(OPERATOR_TYPE), PACK) whole;
  Element elements[PACK];
} OpenPack;

// NETWORK is one of the WEFT_DEFINE_ macros of group_scan.cl.
NETWORK(scan_group, T, combine)

static inline bool moves_in_packs(global const Element* start, ulong stride, ulong count) {
  return stride == 1 && count == TILE_ELEMENTS && (size_t)start % sizeof(Pack) == 0;
}

// Fills up a short tile with the identity.
static inline void load_tile(local Pack* tile, const Stretch* stretch) {
  const uint item = get_local_id(0);
  const uint items = get_local_size(0);
  if (moves_in_packs(stretch->in, stretch->in_stride, stretch->count)) {
    global const Pack* from = (global const Pack*)stretch->in;
#ifdef ASYNC_COPIES
#pragma unroll
    for (uint i = 0; i < PACKS; ++i) {
      ptx_copy_async_float4((local float4*)(tile + i * items + item),
                            (global const float4*)(from + i * items + item), true);
    }
    ptx_commit_copies();
    PTX_AWAIT_COPIES_EXCEPT(0);
#else
    Pack packs[PACKS];
#pragma unroll
    for (uint i = 0; i < PACKS; ++i) packs[i] = from[i * items + item];
#pragma unroll
    for (uint i = 0; i < PACKS; ++i) tile[i * items + item] = packs[i];
#endif
  } else {
#pragma unroll 4
    for (uint i = 0; i < PACKS * PACK; ++i) {
      const uint at = i * items + item;
      ((local Element*)tile)[at] =
          at < stretch->count ? stretch->in[at * stretch->in_stride] : NARROW(identity());
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

static inline void store_tile(local const Pack* tile, const Stretch* stretch) {
  const uint item = get_local_id(0);
  const uint items = get_local_size(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (moves_in_packs(stretch->out, stretch->out_stride, stretch->count)) {
#pragma unroll
    for (uint i = 0; i < PACKS; ++i)
      ((global Pack*)stretch->out)[i * items + item] = tile[i * items + item];
  } else {
    for (uint at = item; at < stretch->count; at += items)
      stretch->out[at * stretch->out_stride] = ((local const Element*)tile)[at];
  }
}

static inline T total_of_run(local const Pack* tile) {
  T total = identity();
#pragma unroll
  for (uint i = 0; i < PACKS; ++i) {
    const OpenPack pack = {WEFT_AS_PACK(OPERATOR_TYPE)(tile[get_local_id(0) * PACKS + i])};
#pragma unroll
    for (uint j = 0; j < PACK; ++j) total = combine(total, WIDEN(pack.elements[j]));
  }
  return total;
}

// `carry` stands for all of the row that comes before this work-item's run. It joins each result
// last, since a large one would swallow the elements one by one.
static inline void scan_run(local Pack* tile, T carry, bool is_exclusive) {
  T run = identity();
#pragma unroll
  for (uint i = 0; i < PACKS; ++i) {
    OpenPack pack = {WEFT_AS_PACK(OPERATOR_TYPE)(tile[get_local_id(0) * PACKS + i])};
#pragma unroll
    for (uint j = 0; j < PACK; ++j)
      pack.elements[j] =
          NARROW(combine(carry, advance(&run, WIDEN(pack.elements[j]), is_exclusive)));
    tile[get_local_id(0) * PACKS + i] = AS_PACK(pack.whole);
  }
}
