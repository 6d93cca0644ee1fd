// The two ways into a process. This header includes none of OpenCL's macros.
#pragma once

#include <span>

namespace weft::layer {

/// For a loader that takes layers. Gives the layer's table, in which null means "not hooked".
std::span<void* const> start_as_layer(std::span<void* const> target);

/// For a loader that was made to take the layer for a driver. Unless it takes layers too, this
/// loads the drivers that it is about to load, and writes the hooks into their own tables.
void start_as_driver();

}  // namespace weft::layer
