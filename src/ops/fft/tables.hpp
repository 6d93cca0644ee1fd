// The constants that a transform reads from memory. The host works them out in double precision.
#pragma once

#include <complex>

#include "dispatch/plan.hpp"
#include "ops/fft/factors.hpp"

namespace weft::ops::fft {

/// exp(-2 pi i m / n), to the last bit or two for any m.
std::complex<double> root_of_unity(std::uint64_t m, std::uint64_t n);

/// For stages with these radices. The twiddle factor of point j of butterfly k is entry
/// j * span + k, where the stage's span is the product of the radices before it.
dispatch::Table twiddle_table(Scalar type, const Factors& radices);

/// Bluestein's chirp: exp(-pi i j^2 / length), for each j below `length`.
dispatch::Table chirp_table(Scalar type, std::size_t length);

/// The transform of the chirp's conjugate, wrapped round the convolution's length and divided by
/// it.
dispatch::Table chirp_spectrum_table(Scalar type, std::size_t length);

}  // namespace weft::ops::fft
