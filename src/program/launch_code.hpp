// Some drivers compile a kernel again at its first launch with each local size, and never update
// the binary that they have once given out. That code is a file in the folder that the binary
// archives (see folder_binary.hpp), so it can be added to the cached binary without the driver.
#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <string>

#include "cache/store.hpp"
#include "device/quirks.hpp"
#include "program/folder_binary.hpp"

namespace weft::program {

/// With its own cache off, the driver deletes a program's folder on release, from under every
/// other program that was loaded from the same binary. This gives `binary` a folder to itself.
void unshare_folder(const device::DriverCache& driver, std::string& binary);

/// On destruction, adds the code that launches have compiled to a cache entry. That takes no call
/// to the driver, so it is safe at exit, but it must come before the program's release.
class LaunchCodeKeeper {
 public:
  /// Null if `binary`, which the program has given or been loaded from, has no folder to watch.
  static std::unique_ptr<LaunchCodeKeeper> watch(const device::DriverCache& driver,
                                                 std::string_view binary, const cache::Store& store,
                                                 const std::string& key);

  LaunchCodeKeeper(std::filesystem::path folder, FolderBinary known, cache::Store store,
                   std::string key);
  LaunchCodeKeeper(const LaunchCodeKeeper&) = delete;
  LaunchCodeKeeper& operator=(const LaunchCodeKeeper&) = delete;
  ~LaunchCodeKeeper();

 private:
  std::vector<FolderBinary::File> new_files() const;

  std::filesystem::path folder_;
  FolderBinary known_;
  cache::Store store_;
  std::string key_;
  std::chrono::system_clock::time_point start_ = std::chrono::system_clock::now();
};

}  // namespace weft::program
