#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include <weft/doctor.hpp>

namespace weft::device {

/// The rules by which an OpenCL library finds drivers.
struct IcdLoader {
  std::filesystem::path library{};
  /// False for a driver or a simulator that stands in the loader's place.
  bool loads_drivers = false;
  /// ocl-icd reads OPENCL_VENDOR_PATH, takes one file or library in OCL_ICD_VENDORS, and binds
  /// symbols lazily. Khronos's loader does none of these.
  bool is_ocl_icd = false;
  bool reads_filenames = false;
  /// Whether it loads what OPENCL_LAYERS names.
  bool takes_layers = false;
  /// On Windows, Khronos's loader reads the registry's keys, and no .icd file.
  bool reads_keys = false;
  /// Wine's passes calls on to the host's loader, and hides the host's drivers.
  bool is_wine = false;
  std::filesystem::path default_folder{"/etc/OpenCL/vendors"};
};

/// Reads the rules off the names in the library's file. Asking the loader would make it load every
/// driver, and it cannot be asked for its folder, which conda and Nix move.
IcdLoader inspect_loader(const std::filesystem::path& library);

/// One request to the loader to load a library.
struct Registration {
  /// The .icd file's path, the registry's key or the variable's name.
  std::string origin{};
  std::string library{};
  /// How the user can take it back.
  std::string how_to_leave_out{};
};

struct DriverRegistry {
  /// Where a new .icd file belongs.
  std::filesystem::path folder{};
  /// Older releases of Khronos's loader put no slash between this folder and a file's name.
  bool may_need_slash = false;
  std::vector<Registration> drivers{};
  /// The libraries named in the default folder, while a variable sends the loader elsewhere.
  std::vector<std::string> hidden_libraries{};
  std::vector<Finding> findings{};
};

/// What the loader will try in this environment, and all that can be seen wrong without a driver.
DriverRegistry read_registry(const IcdLoader& loader);

/// What follows a path's last folder.
std::string file_name_in(std::string_view path);

/// What a folder holds, by name.
std::vector<std::filesystem::path> sorted_entries(const std::filesystem::path& folder,
                                                  std::error_code& error);

/// The text as one word of a command that the user may paste into a shell.
std::string shell_word(std::string_view text);

}  // namespace weft::device
