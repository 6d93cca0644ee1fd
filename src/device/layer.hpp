// Where the library meets Weft's loader layer, which holds a copy of it.
#pragma once

#include "device/entry_points.hpp"

namespace weft::device {

/// For the layer's copy, before its first call of OpenCL: these take the place of a loader's.
void give_entry_points(const EntryPoints& calls);

/// The layer offers this as an extension function. It replaces those of `calls` through which the
/// layer would learn of a program or a queue, or alter a device's answers, with ones that skip it.
inline constexpr const char* layer_bypass_name = "clBypassLayerWEFT";
using LayerBypass = void CL_API_CALL(const std::string_view* names, void** calls,
                                     std::size_t count);

/// For an application's copy, which caches and traces by itself. Only the first call counts.
void bypass_layer(cl_device_id device);

}  // namespace weft::device
