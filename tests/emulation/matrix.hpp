// D = A * B + C, on matrices that are spread over the lanes of a warp.
#pragma once

#include "emulation/warp.hpp"

namespace weft::test::emulation {

struct Place {
  unsigned row, column;
};

/// A lane's share of one matrix. Elements count from the low bits of the first register.
struct Fragment {
  unsigned elements;
  Place (*place)(unsigned lane, unsigned element);
};

/// A is m x k and B is k x n, and none of the three is above 16. C and D are floats.
struct MatrixLayout {
  unsigned lanes, k;
  Fragment a, b, c;
};

enum class Format { f16, bf16, tf32, f32 };
enum class Subnormals { kept, flushed };

/// Sums are rounded once, where hardware may round more often. Lanes that hold the same element of
/// an operand must agree on it.
Instruction multiply_accumulate(const MatrixLayout& layout, Format format,
                                Subnormals subnormals = Subnormals::kept);

}  // namespace weft::test::emulation
