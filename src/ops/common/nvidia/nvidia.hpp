// What variants for NVIDIA's GPUs need of a device and its driver.
#pragma once

#include "dispatch/operation.hpp"

namespace weft::ops::nvidia {

/// For `Variant::why_not`: inline PTX, with compute capability 7.0 or later, 8.0 or later, and 9.0.
std::string needs_volta(const dispatch::Problem& problem, const DeviceInfo& device);
std::string needs_ptx(const dispatch::Problem& problem, const DeviceInfo& device);
std::string needs_hopper(const dispatch::Problem& problem, const DeviceInfo& device);

/// The instructions of <weft/ptx/hopper.cl>, by way of program/hopper_frontend.hpp.
extern const dispatch::Feature hopper;

/// A kernel with inline PTX may declare as much local memory as a compute unit has, and not only
/// what the device reports. Older drivers refuse to build it.
extern const dispatch::Feature extra_local_memory;

/// For `ptx_mma_f64` of <weft/ptx/mma.cl>.
inline Define tall_f64_define(const DeviceInfo& device) {
  return {"PTX_HAS_TALL_F64", device.compute_capability >= Version{9, 0}};
}

/// What a group may declare, with that feature if it works.
std::size_t most_local_bytes(const dispatch::Planner& planner);

/// Builds a small product with the Hopper step, runs it on a queue of its own and checks the
/// result. Throws Error if any part fails.
void prove_hopper(const Context& context, const Device& device);

}  // namespace weft::ops::nvidia
