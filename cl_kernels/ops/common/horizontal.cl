// Horizontal sums on a CPU, of several vectors at once. That shares the shuffles among them.
//
// Include it after the type Vector.
#pragma once

#include <weft/common/inline.cl>

// The sums of neighbours: those in `first`, and then those in `second`.
WEFT_INLINE Vector add_neighbours(Vector first, Vector second) {
  return (Vector)(first.even, second.even) + (Vector)(first.odd, second.odd);
}

// Each quarter of the result adds up to what one of the four does.
WEFT_INLINE Vector add_to_quarters(const Vector four[4]) {
  return add_neighbours(add_neighbours(four[0], four[1]), add_neighbours(four[2], four[3]));
}
