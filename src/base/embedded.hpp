#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>

namespace weft::base {

/// A file of cl_kernels/, compiled into the library. Its path starts with "weft/".
struct EmbeddedFile {
  std::string_view path;
  std::string_view text;
};

/// Those that any kernel may include.
std::span<const EmbeddedFile> embedded_files();
/// Those of cl_kernels/ops. They are apart, so that a program without the suite does not link them.
std::span<const EmbeddedFile> operation_files();

inline std::optional<std::string_view> embedded_file(std::string_view path) {
  const auto files = embedded_files();
  const auto found = std::ranges::find(files, path, &EmbeddedFile::path);
  return found == files.end() ? std::nullopt : std::optional{found->text};
}

/// A digest of the translators' own source code. It is part of the key of a translated program, so
/// that a cache cannot outlive a change to them.
std::string_view translator_digest();

}  // namespace weft::base
