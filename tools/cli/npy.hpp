// NumPy's .npy format, versions 1.0 to 3.0.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <weft/output_file.hpp>
#include <weft/type.hpp>

namespace weft::cli {

/// An array in C order and the host's byte order.
struct Array {
  /// A number, a complex number as two lanes, or a record as a struct.
  Type type{};
  std::vector<std::size_t> shape{};
  std::string bytes{};
  /// The dtype as the file spelled it, if that says more than `type`: a record's fields, a bool.
  std::string descr{};
};

/// NumPy's name for the array's dtype, such as "float32".
std::string dtype_name(const Array& array);

/// As "(3, 4)" or "(5,)".
std::string shape_text(const std::vector<std::size_t>& shape);

/// Throws FileError for a damaged file, for a dtype that no kernel can take, and for Fortran order.
Array parse_npy(std::string file);
std::string format_npy(const Array& array);

/// A file with more than `max_bytes` of data is refused unread.
Array read_npy(const std::filesystem::path& path, std::size_t max_bytes);

FileKind npy_kind();

}  // namespace weft::cli
