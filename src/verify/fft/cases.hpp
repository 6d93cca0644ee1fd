#pragma once

#include "ops/fft/fft.hpp"
#include "verify/contract.hpp"

namespace weft::verify::fft {

/// A transform between packed arrays. `signal` is the shape of the real one, or of either without
/// its pairs.
Case packed_case(ops::fft::Kind kind, const Shape& signal, const FftOptions& options = {},
                 Scalar type = Scalar::f32);

}  // namespace weft::verify::fft
