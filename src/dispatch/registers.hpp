#pragma once

#include <cstddef>

#include <weft/device.hpp>

namespace weft::dispatch {

/// The 32-bit registers that a work-item of a tiled kernel can count on before it spills.
/// `geometry::unlimited` on a CPU, on a GPU that is not known, and on NVIDIA's, for which the
/// tilings were sized.
std::size_t register_budget(const DeviceInfo& device);

}  // namespace weft::dispatch
