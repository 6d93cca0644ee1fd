#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/elf.hpp"
#include "base/mapped_file.hpp"

namespace weft::base {

/// A shared library's file, looked at without loading it.
struct LibraryFile {
  std::filesystem::path path;
  MappedFile file;
  Elf elf;

  /// The loaded library at `address`. Throws FileError if its file has since gone or been replaced.
  static LibraryFile holding(const void* address);

  /// The library that this one has got, or would get, by linking or loading `name`.
  std::optional<LibraryFile> resolve(const std::string& name) const;
};

/// A digest of a library's bytes that does not depend on the folder that it was installed in.
std::string library_digest(std::string_view bytes);

}  // namespace weft::base
