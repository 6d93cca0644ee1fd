// GGUF's block formats on the host.
#pragma once

#include <weft/quantized.hpp>

#include "verify/host_array.hpp"

namespace weft::verify {

/// Row-major weights of this shape, from an offset in bytes on. Throws as `quantized_bytes` does.
dispatch::Operand quantized_operand(Quantization format, const Shape& shape,
                                    std::size_t offset = 0);

/// Gives random levels and scales to weights whose blocks lie along `axis`. They are below about 1.
void fill_blocks(HostArray& weights, Quantization format, std::size_t axis);

/// The exact weight at an index, which counts weights along `axis`.
double weight_at(const HostArray& weights, Quantization format, Shape index, std::size_t axis);

/// A weight as `dequantize` gives it.
double rounded_weight(double exact, Scalar type);

}  // namespace weft::verify
