#pragma once

#include <filesystem>
#include <string_view>

#include "base/log.hpp"

namespace weft::program {

/// A digest of the code that a library and its worker share. cmake/identity.cmake defines these.
std::string_view build_identity();

/// Where the build put `weft-worker`, and where it was configured to install it.
struct WorkerFolders {
  std::string_view built;
  std::string_view installed;
  /// From the folder of the installed library.
  std::string_view from_library;
};
WorkerFolders worker_folders();

/// The worker of this very build: `chosen` unless that is empty, and else the first that is found.
/// Empty if there is none.
std::filesystem::path find_worker_program(const std::filesystem::path& chosen,
                                          const base::Logger& log);

}  // namespace weft::program
