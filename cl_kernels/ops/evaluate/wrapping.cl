// The formula at neighbouring elements of an output that has no gaps, wherever its rows end. The
// space has up to three dimensions and fewer than 2^32 elements. An input that lies as the output
// does is read in one access; any other an element at a time.
#pragma once

#include <weft/ops/common/fusion.cl>

WEFT_INLINE ulong distance_of(uint3 index, ulong8 strides) {
  return index.x * strides.s0 + index.y * strides.s1 + index.z * strides.s2;
}

WEFT_INLINE bool lies_alike(ulong8 strides, ulong8 others) {
  return strides.s0 == others.s0 && strides.s1 == others.s1 && strides.s2 == others.s2;
}

WEFT_INLINE VECTOR_OF(long) wrapped_iota(const uint3* indices, ulong8 strides) {
  long each[FUSION_WIDTH];
  EACH_COMPONENT(component) each[component] = distance_of(indices[component], strides);
  return VECTOR_OF(vload)(0, each);
}

// From element number `first` on. Components from `components` on repeat the last one before.
WEFT_INLINE Values wrapped_formula_at(const Inputs* inputs, ulong8 shape, ulong8 output_strides,
                                      uint first, uint components) {
  const uint columns = shape.s0, rows = shape.s1;
  const uint row = first / columns, plane = inputs->rank > 2 ? row / rows : 0;
  uint3 index = (uint3)(first - row * columns, row - plane * rows, plane);
  uint3 indices[FUSION_WIDTH];
  EACH_COMPONENT(component) {
    indices[component] = index;
    if (component + 1 < components) ++index.x;
    if (index.x == columns) index.x = 0, ++index.y;
    if (index.y == rows) index.y = 0, ++index.z;
  }

#define READ_WRAPPED(n, type, Carrier)                                                \
  Carrier bits_##n;                                                                   \
  if (lies_alike(inputs->strides_##n, output_strides) &&                              \
      IS_WHOLE(inputs->offset_##n, 1, components)) {                                  \
    bits_##n = READ_WHOLE(Carrier, inputs->data_##n + inputs->offset_##n + first);    \
  } else {                                                                            \
    WEFT_STORED(type) each[FUSION_WIDTH];                                             \
    EACH_COMPONENT(component) {                                                       \
      each[component] =                                                               \
          (inputs->data_##n +                                                         \
           inputs->offset_##n)[distance_of(indices[component], inputs->strides_##n)]; \
    }                                                                                 \
    bits_##n = AS(Carrier)(VECTOR_OF(vload)(0, each));                                \
  }
#define COUNTED_WRAPPED(n) wrapped_iota(indices, inputs->iota_strides_##n)
  EACH_INPUT(READ_WRAPPED)
  return APPLY_FORMULA(WIDENED, COUNTED_WRAPPED, REPEATED);
}
