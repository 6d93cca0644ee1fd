#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>

#include <weft/error.hpp>

namespace weft {

/// A kind of file, told by its content. `FileKind{}` takes in every file.
struct FileKind {
  /// As "a bundle".
  std::string_view description{};
  /// Is given the file's start, up to `head_bytes`.
  bool (*matches)(std::string_view head) = nullptr;
  std::size_t head_bytes = 4096;
};

/// A write was refused, since it would have replaced a file of another kind.
class WEFT_API OverwriteError : public FileError {
 public:
  using FileError::FileError;
};

/// A file that a user has named for a result. Links are followed. A pipe, a character device and
/// the process's standard output or error are streams, which are written to and never replaced.
class WEFT_API OutputFile {
 public:
  /// Changes nothing, so that it can come before long work. Throws OverwriteError if the file is
  /// neither absent, empty nor of this kind, and FileError if it cannot be written.
  OutputFile(std::filesystem::path path, FileKind kind);

  const std::filesystem::path& path() const { return path_; }
  /// The file that the path leads to. Empty for a stream.
  const std::filesystem::path& target() const { return target_; }
  bool is_stream() const { return target_.empty(); }
  bool is_standard_output() const;

  /// Checks the kind again, and replaces the file once the new one is whole, with its permissions.
  void write(std::string_view bytes) const;

 private:
  std::filesystem::path path_;
  std::filesystem::path target_;
  FileKind kind_;
};

}  // namespace weft
