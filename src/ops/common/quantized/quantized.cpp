#include "ops/common/quantized/quantized.hpp"

#include <fmt/core.h>

namespace weft::ops::quantized {
namespace {

Layout in_blocks(Layout layout, std::size_t block_elements) {
  const std::size_t last = layout.shape.rank() - 1;
  layout.shape[last] /= block_elements;
  layout.strides[last] *= block_elements;
  return layout;
}

}  // namespace

dispatch::Operand as_numbers(const Named& weights, Quantization format, std::size_t axis) {
  const QuantizedBlock block = block_of(format);
  const Layout& layout = weights.operand.layout;
  if (weights.operand.type != Scalar::u8 || axis >= layout.shape.rank() ||
      layout.shape[axis] % block.bytes != 0) {
    throw InvalidArgument{fmt::format("{}: '{}' is not whole blocks of {}", weights.operation,
                                      weights.name, to_string(format))};
  }
  if (layout.offset % 2 != 0) {
    throw InvalidArgument{fmt::format("{}: '{}' starts at an odd byte of its buffer",
                                      weights.operation, weights.name),
                          "blocks must start at even ones, as they do in a GGUF file"};
  }
  Shape shape = layout.shape;
  shape[axis] = shape[axis] / block.bytes * block.weights;
  return {Scalar::f32, Layout::packed(shape)};
}

void validate_numbers(const Named& numbers) {
  const Scalar type = numbers.operand.type;
  if (is_floating(type) && type != Scalar::f64) return;
  throw InvalidArgument{
      fmt::format("{}: with quantised weights '{}' must be f32, f16 or bf16, not {}",
                  numbers.operation, numbers.name, to_string(type))};
}

void validate_conversion(const Named& weights, const Named& numbers, Quantization format) {
  validate_numbers(numbers);
  const Shape shape =
      as_numbers(weights, format, weights.operand.layout.shape.rank() - 1).layout.shape;
  if (shape == numbers.operand.layout.shape) return;
  throw InvalidArgument{fmt::format("{}: '{}' is {}, but '{}' is {}", weights.operation,
                                    weights.name, to_string(shape), numbers.name,
                                    to_string(numbers.operand.layout.shape))};
}

Layout blocks_of_weights(const Layout& weights, Quantization format) {
  return in_blocks(weights, block_of(format).bytes);
}

Layout blocks_of_numbers(const Layout& numbers, Quantization format) {
  return in_blocks(numbers, block_of(format).weights);
}

std::pair<View, View> along_rows(const QuantizedView& weights, const View& numbers) {
  if (!weights.is_transposed()) return {weights.bytes(), numbers};
  // With too few dimensions they go on as they are, to be refused.
  return {weights.bytes().transposed(),
          numbers.shape().rank() < 2 ? numbers : numbers.transposed()};
}

}  // namespace weft::ops::quantized
