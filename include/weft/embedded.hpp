#pragma once

#include <span>
#include <string_view>
#include <vector>

#include <weft/source.hpp>
#include <weft/spirv.hpp>

namespace weft {

/// Kernel files inside the application's binary, as CMake's `weft_embed_kernels` puts them there:
/// `context.build(kernels.source("blur.cl"), {.headers = kernels.headers()})`.
class WEFT_API EmbeddedFiles {
 public:
  struct File {
    /// A relative path, such as "common/tile.h".
    std::string_view name;
    std::string_view bytes;
  };

  /// Copies nothing: the files must outlive it.
  constexpr explicit EmbeddedFiles(std::span<const File> files) : files_{files} {}

  /// These throw InvalidArgument, with the names that there are, if this is not one of them.
  std::string_view bytes(std::string_view name) const;
  /// `.cu` and `.hip` are CUDA-style, and `.clcpp` is C++.
  Source source(std::string_view name) const;
  /// Throws SpirvError if the file is no module.
  Spirv spirv(std::string_view name) const;

  /// All files but the `.spv` and `.spvasm` ones, for `BuildOptions::headers`.
  std::vector<Header> headers() const;

 private:
  std::span<const File> files_;
};

}  // namespace weft
