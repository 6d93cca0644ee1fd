#pragma once

#include <weft/device.hpp>

namespace peers {

/// CUDA's number for the GPU that OpenCL calls `device`. Throws Absent if CUDA does not see it.
int cuda_ordinal(const weft::Device& device);

}  // namespace peers
