#include "device/entry_points.hpp"

#include <fmt/core.h>
#include <weft/error.hpp>

#include "base/destroyed_last.hpp"
#include "base/platform.hpp"
#include "base/shared_library.hpp"
#include "base/system.hpp"
#include "device/layer.hpp"

namespace weft::device {
namespace {

struct SystemLoader {
  const char* name;
  const char* advice;
};

constexpr SystemLoader system_loader =
    base::is_windows
        ? SystemLoader{"OpenCL.dll",
                       "install the graphics driver from your GPU's maker, which brings it, or "
                       "Intel's CPU Runtime for OpenCL"}
    : base::is_macos
        ? SystemLoader{"/System/Library/Frameworks/OpenCL.framework/OpenCL",
                       "it comes with macOS; where it does not, link the program to Khronos's "
                       "OpenCL ICD Loader, and install PoCL"}
        : SystemLoader{"libOpenCL.so.1",
                       "install it (Debian, Ubuntu: ocl-icd-libopencl1; Fedora, Arch, conda: "
                       "ocl-icd), and your GPU's OpenCL driver or PoCL for the CPU"};

struct LoadedOpenCl {
  EntryPoints addresses{};
  MissingLoader missing{};
};

EntryPoints given_entry_points{};

/// The Python package brings a loader for systems that have a driver alone. Its files' run paths
/// lead to that.
base::SharedLibrary open_loader(const base::LoadOptions& options) {
  try {
    return base::SharedLibrary{system_loader.name, options};
  } catch (const base::LoadError& error) {
    if (error.fault != base::LoadFault::absent || base::is_windows || base::is_macos) throw;
    try {
      return base::SharedLibrary{"libweft_loader.so", options};
    } catch (const base::LoadError&) {
    }
    throw;
  }
}

/// Gives what linking would have: the program's own functions and preloaded ones come first.
LoadedOpenCl load_opencl() {
  if (given_entry_points != EntryPoints{}) return {given_entry_points};
  EntryPoints addresses{};
  const auto look_up = [&](const auto& find) {
    for (std::size_t i = 0; i < addresses.size(); ++i) {
      if (addresses[i] == nullptr) addresses[i] = find(entry_point_names[i].data());
    }
  };
  look_up(base::find_in_program);

  std::string fault = "is older than OpenCL 1.2";
  try {
    // A function that stands before the loader's may look for the next of its name.
    const bool is_interposed = addresses != EntryPoints{};
    const base::SharedLibrary loader = open_loader({.is_global = is_interposed});
    look_up([&](const char* name) { return loader.find(name); });
  } catch (const FileError& error) {
    fault = fmt::format("is missing or does not load ({})", error.what());
  }
  const auto has = [&](EntryPoint point) { return addresses[point.index] != nullptr; };
  if (has("clGetPlatformIDs") && has("clRetainDevice")) return {addresses};
  return {.missing = {fmt::format("the OpenCL loader, {}, {}", system_loader.name, fault),
                      system_loader.advice}};
}

const LoadedOpenCl& loaded_opencl() {
  static const auto& loaded = base::destroyed_last(load_opencl());
  return loaded;
}

}  // namespace

void give_entry_points(const EntryPoints& calls) {
  given_entry_points = calls;
}

EntryPoints load_entry_points() {
  return loaded_opencl().addresses;
}

const MissingLoader& missing_loader() {
  return loaded_opencl().missing;
}

bool is_forked() {
  return base::forked_since_first_asked();
}

}  // namespace weft::device
