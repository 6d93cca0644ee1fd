// A program binary that is an archive of a folder in the driver's own cache: loading it unpacks it
// there, and launches add to the folder. The format is PoCL's (lib/CL/pocl_binary.c), versions 9
// to 11. Numbers are little-endian, and a file is its path and its content, each after a u32 size.
//
//   header     "poclbin\0", device u64, version u32, kernels u32, flags u64, roots u32,
//              the folder's name in 41 bytes, and from version 10 one more u64
//   roots      each: size u64, files
//   kernels    each: size of all this u64, size of the files u64, metadata, files
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft::program {

struct FolderBinary {
  struct Kernel {
    std::size_t offset = 0;
    std::size_t bytes = 0;
    /// Each is "/KERNEL/SHAPE/FILE", within the folder.
    std::vector<std::string> paths{};

    /// Where its code for a shape of launch belongs. It must have a path already.
    std::string path_for(std::string_view shape) const;
  };

  struct File {
    std::string path;
    std::string content;
  };

  /// Relative to the driver's cache.
  std::string folder{};
  std::vector<Kernel> kernels{};

  /// Nothing unless the version is known and every size adds up.
  static std::optional<FolderBinary> parse(std::string_view binary);
};

/// Makes a binary that `parse` accepts unpack to another folder, of at most 40 characters.
void set_folder(std::string& binary, std::string_view folder);

/// The binary with only one of its kernels.
std::string with_only(std::string_view binary, const FolderBinary& parsed,
                      const FolderBinary::Kernel& kernel);

/// Adds each file that `binary` lacks to its kernel, and says whether there was any.
bool add_files(std::string& binary, std::span<const FolderBinary::File> files);

/// The "/KERNEL/" that a path starts with.
std::string_view kernel_prefix(std::string_view path);

}  // namespace weft::program
