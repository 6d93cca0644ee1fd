#pragma once

#include <weft/source.hpp>

#include "ops/fft/factors.hpp"

namespace weft::ops::fft {

/// "butterflies.cl", whose `butterfly(points, radix)` transforms an array of Complex in place, in
/// straight-line code. `RADICES(each)` lists the radices, and any other leaves the points alone.
Header butterflies_header(Factors radices);

}  // namespace weft::ops::fft
