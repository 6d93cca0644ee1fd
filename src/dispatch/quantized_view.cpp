#include <algorithm>
#include <array>

#include <fmt/core.h>
#include <weft/error.hpp>
#include <weft/quantized.hpp>

#include "base/checked.hpp"

namespace weft {
namespace {

struct FormatTraits {
  std::string_view name;
  QuantizedBlock block;
};

constexpr std::array<FormatTraits, 4> format_traits{
    {{"q8_0", {32, 34}}, {"q4_0", {32, 18}}, {"q4_k", {256, 144}}, {"q6_k", {256, 210}}}};

const FormatTraits& traits_of(Quantization format) {
  const auto index = static_cast<std::size_t>(format);
  if (index < format_traits.size()) return format_traits.at(index);
  throw InvalidArgument{fmt::format("there is no quantised format number {}", index)};
}

Shape shape_in_bytes(Quantization format, Shape shape) {
  const QuantizedBlock block = block_of(format);
  if (shape.rank() == 0 || shape[shape.rank() - 1] % block.weights != 0) {
    throw InvalidArgument{
        fmt::format("weights of the shape {} cannot be {}, whose rows are whole blocks of {}",
                    to_string(shape), to_string(format), block.weights),
        "the last dimension is a row; GGUF lists a tensor's dimensions the other way round"};
  }
  std::size_t& row = shape[shape.rank() - 1];
  row = base::checked_multiply(row / block.weights, block.bytes, "a quantised row's size");
  return shape;
}

View view_of_bytes(const RawBuffer& buffer, Quantization format, const Shape& shape) {
  const std::size_t needed = quantized_bytes(format, shape);
  if (buffer.size_bytes() != needed) {
    throw InvalidArgument{
        fmt::format("{} weights of the shape {} take {} bytes, but their buffer has {}",
                    to_string(format), to_string(shape), needed, buffer.size_bytes()),
        "check the format and the shape, and slice a buffer that holds more than these weights"};
  }
  return {buffer.as(Type::of(Scalar::u8)), shape_in_bytes(format, shape)};
}

}  // namespace

QuantizedBlock block_of(Quantization format) {
  return traits_of(format).block;
}

std::string_view to_string(Quantization format) {
  return traits_of(format).name;
}

std::optional<Quantization> parse_quantization(std::string_view name) {
  const auto* found = std::ranges::find(format_traits, name, &FormatTraits::name);
  if (found == format_traits.end()) return std::nullopt;
  return static_cast<Quantization>(found - format_traits.begin());
}

std::size_t quantized_bytes(Quantization format, const Shape& shape) {
  return Layout::packed(shape_in_bytes(format, shape)).count();
}

QuantizedView::QuantizedView(const RawBuffer& buffer, Quantization format, const Shape& shape)
    : bytes_{view_of_bytes(buffer, format, shape)}, format_{format} {}

std::size_t QuantizedView::block_axis() const {
  return bytes_.shape().rank() - (is_transposed_ ? 2 : 1);
}

Shape QuantizedView::shape() const {
  const QuantizedBlock block = block_of(format_);
  Shape shape = bytes_.shape();
  shape[block_axis()] = shape[block_axis()] / block.bytes * block.weights;
  return shape;
}

QuantizedView QuantizedView::transposed() const {
  QuantizedView turned = *this;
  turned.bytes_ = bytes_.transposed();
  turned.is_transposed_ = !is_transposed_;
  return turned;
}

QuantizedView QuantizedView::at(std::size_t axis, std::size_t index) const {
  const std::size_t rank = bytes_.shape().rank();
  if (rank < 3 || axis >= rank - 2) {
    throw InvalidArgument{fmt::format("axis {} of quantised weights of {} is not one of a batch",
                                      axis, to_string(shape())),
                          "slice keeps the dimension"};
  }
  QuantizedView part = *this;
  part.bytes_ = bytes_.at(axis, index);
  return part;
}

QuantizedView QuantizedView::slice(std::size_t axis, std::size_t first, std::size_t count) const {
  QuantizedView part = *this;
  if (axis != block_axis()) {
    part.bytes_ = bytes_.slice(axis, first, count);
    return part;
  }
  const QuantizedBlock block = block_of(format_);
  const std::size_t size = shape()[axis];
  if (first % block.weights != 0 || count % block.weights != 0 || first > size ||
      count > size - first) {
    throw InvalidArgument{fmt::format("cannot take {} weights from {} on, of {} in {} blocks of {}",
                                      count, first, size, to_string(format_), block.weights)};
  }
  part.bytes_ =
      bytes_.slice(axis, first / block.weights * block.bytes, count / block.weights * block.bytes);
  return part;
}

}  // namespace weft
