// Horizontal sums on a CPU. Those of several vectors at once share their shuffles.
//
// Include it after the type Vector, which has VECTOR_WIDTH components.
#pragma once

#include <weft/common/inline.cl>

// The sum of a vector's components, by halves.
#define ADD_COMPONENTS(vector) WEFT_JOIN(ADD_COMPONENTS_, VECTOR_WIDTH)((vector))
#define ADD_COMPONENTS_2(vector) (vector.lo + vector.hi)
#define ADD_COMPONENTS_4(vector) ADD_COMPONENTS_2((vector.lo + vector.hi))
#define ADD_COMPONENTS_8(vector) ADD_COMPONENTS_4((vector.lo + vector.hi))
#define ADD_COMPONENTS_16(vector) ADD_COMPONENTS_8((vector.lo + vector.hi))

// The sums of neighbours: those in `first`, and then those in `second`.
WEFT_INLINE Vector add_neighbours(Vector first, Vector second) {
  return (Vector)(first.even, second.even) + (Vector)(first.odd, second.odd);
}

// Each quarter of the result adds up to what one of the four does.
WEFT_INLINE Vector add_to_quarters(const Vector four[4]) {
  return add_neighbours(add_neighbours(four[0], four[1]), add_neighbours(four[2], four[3]));
}
