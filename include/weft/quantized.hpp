#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <weft/view.hpp>

namespace weft {

/// GGUF's block formats for weights, byte for byte as its files hold them.
enum class Quantization : std::uint8_t { q8_0, q4_0, q4_k, q6_k };

/// So many neighbouring weights share their scales, and take so many bytes with them.
struct QuantizedBlock {
  std::size_t weights;
  std::size_t bytes;
};

/// Throws InvalidArgument for a number that is no format.
WEFT_API QuantizedBlock block_of(Quantization format);

/// "q4_0" and so on, and back.
WEFT_API std::string_view to_string(Quantization format);
WEFT_API std::optional<Quantization> parse_quantization(std::string_view name);

/// What weights of this shape take. Throws InvalidArgument unless a row is whole blocks.
WEFT_API std::size_t quantized_bytes(Quantization format, const Shape& shape);

/// Quantised weights in a buffer, for `gemm`, `gather` and `dequantize`. Like a View, it shares the
/// buffer and copies nothing.
class WEFT_API QuantizedView {
 public:
  /// Row-major, with the blocks along the last dimension. The buffer may have any element type.
  /// Throws InvalidArgument unless it has exactly `quantized_bytes`: slice one that holds more.
  QuantizedView(const RawBuffer& buffer, Quantization format, const Shape& shape);

  Quantization format() const { return format_; }
  /// In weights.
  Shape shape() const;
  /// Whether the blocks lie along the last dimension but one.
  bool is_transposed() const { return is_transposed_; }
  /// The same memory as u8. Along the blocks, its shape counts bytes.
  const View& bytes() const { return bytes_; }

  /// As a View's. Along the blocks, only whole ones can be sliced off.
  QuantizedView transposed() const;
  QuantizedView slice(std::size_t axis, std::size_t first, std::size_t count) const;
  /// One matrix of a batch, such as an expert's: `axis` comes before the last two.
  QuantizedView at(std::size_t axis, std::size_t index) const;

 private:
  std::size_t block_axis() const;

  View bytes_;
  Quantization format_;
  bool is_transposed_ = false;
};

}  // namespace weft
