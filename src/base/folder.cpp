#include "base/folder.hpp"

#include <random>

#include <fmt/core.h>
#include <weft/error.hpp>

#include "base/path.hpp"

namespace weft::base {

File Folder::checked_file(Descriptor descriptor, const std::string& name) const {
  File file{std::move(descriptor), path_ / to_path(name)};
  if (file.status().is_regular()) return file;
  throw FileError{fmt::format("'{}' is not a regular file", to_text(file.path()))};
}

bool Folder::holds(const std::string& name, const File& file) const {
  const auto named = status(name);
  return named && named->inode == file.status().inode;
}

std::string unique_name() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

void remove_set_aside(const Folder& folder) {
  for (const std::string& name : folder.names()) {
    if (!name.starts_with(set_aside_prefix)) continue;
    try {
      folder.remove(name);
    } catch (const FileError&) {
      continue;  // It is still in use, or a later call will try again.
    }
  }
}

TemporaryFolder::TemporaryFolder() {
  std::error_code error;
  path_ = std::filesystem::temp_directory_path(error) / ("weft-" + unique_name());
  if (error) {
    throw FileError{"cannot find a temporary folder: " + error.message(),
                    is_windows ? "check TMP" : "check TMPDIR"};
  }
  Folder::make(path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code error;
  std::filesystem::remove_all(path_, error);
}

}  // namespace weft::base
