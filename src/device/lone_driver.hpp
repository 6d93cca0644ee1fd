#pragma once

#include <vector>

#include <weft/handle.hpp>

#include "base/shared_library.hpp"

namespace weft::device {

/// Asks a driver as a loader does.
std::vector<cl_platform_id> platforms_of(const base::SharedLibrary& driver);

/// From now on OpenCL's calls go to this driver, and past the loader, which on Windows would start
/// every other too. For a probe, whose process has one thread and has made no call.
void bypass_loader(const base::SharedLibrary& driver);

}  // namespace weft::device
