// For tests that plan for a device that is not there, and compile the steps with clang.
#pragma once

#include "dispatch/program_cache.hpp"
#include "source/unit.hpp"

namespace weft::test {

inline DeviceInfo gpu_described_by(const geometry::DeviceLimits& limits) {
  return {.name = limits.name,
          .type = DeviceType::gpu,
          .opencl = {2, 0},
          .compute_units = limits.compute_units,
          .warp_width = limits.warp_width,
          .max_group_items = limits.max_group_items,
          .max_group_extent = limits.max_group_extent,
          .address_bits = 64,
          .global_memory_bytes = std::size_t{64} << 30,
          .max_allocation_bytes = std::size_t{32} << 30,
          .local_memory_bytes = limits.local_memory_bytes,
          .constant_memory_bytes = 65'536,
          .cache_bytes = 16'384,
          .max_parameter_bytes = 1024,
          .has_fp16 = true,
          .has_fp64 = true,
          .extensions = {"cl_khr_fp64", "cl_khr_int64_base_atomics"}};
}

/// What the driver would be given.
inline std::string text_of(const dispatch::Step& step) {
  return source::flatten(dispatch::source_of(step), dispatch::options_of(step)).text;
}

}  // namespace weft::test
