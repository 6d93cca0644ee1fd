// The safetensors format: a header's length in 8 bytes, the header in JSON, and the tensors' bytes.
#pragma once

#include <cstdint>
#include <istream>
#include <map>
#include <span>
#include <string>

#include <weft/type.hpp>
#include <weft/view.hpp>

namespace llm {

struct StoredTensor {
  weft::Scalar type;
  weft::Shape shape;
  /// In bytes, from the start of the file.
  std::uint64_t offset, size;
};

/// Reads the header alone. Throws FileError unless the tensors are F32, F16 or BF16, and fill the
/// rest of the file exactly.
std::map<std::string, StoredTensor> list_safetensors(std::istream& file);

/// A whole file with one tensor.
std::string format_safetensors(const std::string& name, const weft::Shape& shape,
                               std::span<const float> numbers);

}  // namespace llm
