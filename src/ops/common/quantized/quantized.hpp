// What the operations on quantised weights share. In a problem such weights are an operand of u8,
// whose shape counts bytes along the blocks, and their format is an option. The kernels' side is
// <weft/ops/common/quantized/formats.cl>.
#pragma once

#include <utility>

#include <weft/quantized.hpp>

#include "dispatch/plan.hpp"

namespace weft::ops::quantized {

/// Those of `quantize` and `dequantize`.
struct Options {
  Quantization format = Quantization::q8_0;

  auto fields() { return std::tie(format); }
};

inline Define format_define(Quantization format) {
  return {"WEIGHTS", to_string(format)};
}

/// An operand, as messages name it.
struct Named {
  std::string_view operation;
  std::string_view name;
  const dispatch::Operand& operand;
};

/// Weights whose blocks lie along `axis`, as f32 of the shape that they stand for. Throws
/// InvalidArgument if they are no such blocks.
dispatch::Operand as_numbers(const Named& weights, Quantization format, std::size_t axis);

/// Throws InvalidArgument unless they are f32, f16 or bf16.
void validate_numbers(const Named& numbers);

/// For `quantize` and `dequantize`: the two must also have one shape.
void validate_conversion(const Named& weights, const Named& numbers, Quantization format);

/// Layouts whose last dimension counts blocks.
Layout blocks_of_weights(const Layout& weights, Quantization format);
Layout blocks_of_numbers(const Layout& numbers, Quantization format);

/// The bytes and the numbers of a conversion, both turned so that the blocks lie along rows.
std::pair<View, View> along_rows(const QuantizedView& weights, const View& numbers);

}  // namespace weft::ops::quantized
