// From a number to its place in up to three arrays, under any strides and without dividing. The
// host's side is src/ops/common/movement/walk.hpp. Component 0 of each vector is the fastest
// dimension, the columns, and component 1 the rows. WEFT_PLACE_BITS is 32 if that holds every
// place, else 64.
#pragma once

#include <weft/common/arithmetic.cl>
#include <weft/common/inline.cl>
#include <weft/ops/common/folded_grid.cl>

// No typedef, since the host could not check a kernel's parameter of such a type.
#if WEFT_PLACE_BITS == 32
#define WeftSize uint
#else
#define WeftSize ulong
#endif

#define WEFT_WALK_PARAMETERS                                                           \
  uint rank, ulong8 sizes, ulong8 reciprocals, ulong8 to_strides, ulong8 from_strides, \
      ulong8 indices_strides
#define WEFT_WALK rank, sizes, reciprocals, to_strides, from_strides, indices_strides

// Where a block starts, and how much of it lies within the shape.
typedef struct {
  WeftSize to, from, indices;
  WeftSize column, row;
  WeftSize columns, rows;
} WeftBlock;

// Divides `number`, and gives the remainder. The reciprocal is rounded down, so the first estimate
// is at most 1 short.
static inline WeftSize weft_divide(WeftSize* number, WeftSize divisor, ulong reciprocal) {
  const WeftSize estimate = mul_hi(*number, (WeftSize)(reciprocal >> (64 - WEFT_PLACE_BITS)));
  const WeftSize rest = *number - estimate * divisor;
  *number = rest < divisor ? estimate : estimate + 1;
  return rest < divisor ? rest : rest - divisor;
}

// NVIDIA's code is up to three times faster if each dimension rotates the vectors. AMD's then
// spills a thousand scalar registers, so there the unrolled loop picks components.
#ifdef __AMDGCN__
#define WEFT_ROTATES false
#else
#define WEFT_ROTATES true
#endif

WEFT_INLINE ulong weft_component(ulong8 all, uint dimension) {
  if (WEFT_ROTATES) return all.s0;
  const ulong4 four = dimension < 4 ? all.lo : all.hi;
  const ulong2 two = dimension % 4 < 2 ? four.lo : four.hi;
  return dimension % 2 == 0 ? two.x : two.y;
}

// The block of this number, among those of `width` columns by `height` rows.
WEFT_INLINE WeftBlock weft_block(WeftSize number, WeftSize width, WeftSize height,
                                 WEFT_WALK_PARAMETERS) {
  WeftBlock block = {0, 0, 0, 0, 0, 1, 1};
#pragma unroll
  for (uint dimension = 0; dimension < 8; ++dimension) {
    const bool is_last = dimension + 1 >= rank;
    const WeftSize size = weft_component(sizes, dimension);
    const WeftSize step = dimension == 0 ? width : dimension == 1 ? height : 1;
    const WeftSize index = step * (is_last ? number
                                           : weft_divide(&number, WEFT_CEIL_DIV(size, step),
                                                         weft_component(reciprocals, dimension)));
    block.to += index * (WeftSize)weft_component(to_strides, dimension);
    block.from += index * (WeftSize)weft_component(from_strides, dimension);
    block.indices += index * (WeftSize)weft_component(indices_strides, dimension);
    if (dimension == 0) {
      block.column = index;
      block.columns = min(width, size - index);
    } else if (dimension == 1) {
      block.row = index;
      block.rows = min(height, size - index);
    }
    if (is_last) break;
    if (!WEFT_ROTATES) continue;
    sizes = sizes.s12345670;
    reciprocals = reciprocals.s12345670;
    to_strides = to_strides.s12345670;
    from_strides = from_strides.s12345670;
    indices_strides = indices_strides.s12345670;
  }
  return block;
}

// The number of a work-item's `k`th unit, where each owns `units` that lie a group's size apart.
static inline WeftSize weft_unit_number(uint k, uint units) {
  return ((WeftSize)weft_group_number() * units + k) * (uint)get_local_size(0) +
         (uint)get_local_id(0);
}

// For CPUs, where each work-item owns `blocks_each` consecutive blocks: a loop over their numbers.
#define WEFT_SHARE_PARAMETERS ulong width, ulong height, ulong blocks, ulong blocks_each
#define WEFT_FOR_SHARE(number)                        \
  for (ulong number = get_global_id(0) * blocks_each; \
       number < min((get_global_id(0) + 1) * blocks_each, blocks); ++number)
