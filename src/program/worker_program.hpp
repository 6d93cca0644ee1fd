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

/// The folder of the library or the program that holds this code. Empty if it is not known.
std::filesystem::path own_folder();

/// Whether a file that was looked for may be run. Once a build folder is gone, anybody might make
/// another in its place.
bool is_trusted(const std::filesystem::path& program);

/// The worker of this very build: `chosen` unless that is empty, and else the first that is found.
/// Empty if there is none.
std::filesystem::path find_worker_program(const std::filesystem::path& chosen,
                                          const base::Logger& log);

}  // namespace weft::program
