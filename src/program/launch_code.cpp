#include "program/launch_code.hpp"

#include <algorithm>

#include "base/folder.hpp"
#include "base/path.hpp"

namespace weft::program {
namespace {

/// Each is unpacked at every load, which at this many costs about as much as compiling one.
constexpr std::size_t max_shapes_per_kernel = 32;
constexpr std::uint64_t max_launch_code_bytes = 16 << 20;
/// File systems round their times down.
constexpr std::chrono::seconds file_time_slack{2};

}  // namespace

void unshare_folder(const device::DriverCache& driver, std::string& binary) {
  if (driver.is_temporary && FolderBinary::parse(binary)) {
    set_folder(binary, "weft-" + base::unique_name());
  }
}

std::unique_ptr<LaunchCodeKeeper> LaunchCodeKeeper::watch(const device::DriverCache& driver,
                                                          std::string_view binary,
                                                          const cache::Store& store,
                                                          const std::string& key) {
  if (driver.directory.empty()) return nullptr;
  auto known = FolderBinary::parse(binary);
  if (!known) return nullptr;
  auto folder = driver.directory / base::to_path(known->folder);
  return std::make_unique<LaunchCodeKeeper>(std::move(folder), std::move(*known), store, key);
}

LaunchCodeKeeper::LaunchCodeKeeper(std::filesystem::path folder, FolderBinary known,
                                   cache::Store store, std::string key)
    : folder_{std::move(folder)},
      known_{std::move(known)},
      store_{std::move(store)},
      key_{std::move(key)} {}

LaunchCodeKeeper::~LaunchCodeKeeper() {
  try {
    const auto files = new_files();
    if (files.empty()) return;
    store_.amend(key_, [&](cache::Entry& entry) { return add_files(entry.binary, files); });
  } catch (const std::exception&) {
    // The driver's cache was cleaned meanwhile, so the next start compiles this code again.
    return;
  }
}

std::vector<FolderBinary::File> LaunchCodeKeeper::new_files() const {
  std::vector<FolderBinary::File> files;
  for (const FolderBinary::Kernel& kernel : known_.kernels) {
    if (kernel.paths.empty()) continue;
    const std::string prefix{kernel_prefix(kernel.paths[0])};
    const auto shapes = base::Folder::find(base::to_path(base::to_text(folder_) + prefix));
    if (!shapes) continue;

    std::size_t count = kernel.paths.size();
    for (const std::string& shape : shapes->names()) {
      std::string path = kernel.path_for(shape);
      if (count >= max_shapes_per_kernel || std::ranges::count(kernel.paths, path) > 0) continue;
      const auto file = shapes->open_to_read(path.substr(prefix.size()));
      if (!file) continue;
      // The driver's cache has no checksums, so only what it has just compiled is taken.
      const base::FileStatus status = file->status();
      const bool fresh = status.modified + file_time_slack >= start_;
      if (!fresh || status.foreign || status.bytes > max_launch_code_bytes) continue;
      files.push_back({std::move(path), file->read(0, static_cast<std::size_t>(status.bytes))});
      ++count;
    }
  }
  return files;
}

}  // namespace weft::program
