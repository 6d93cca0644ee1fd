#pragma once

#include <array>
#include <cstddef>
#include <random>

#include <weft/occupancy.hpp>

#include "geometry/limits.hpp"
#include "support/support.hpp"

namespace weft::test {

inline geometry::DeviceLimits gpu_limits() {
  return {.name = "NVIDIA H100",
          .compute_units = 132,
          .warp_width = 32,
          .max_group_items = 1024,
          .max_group_extent = {1024, 1024, 64},
          .max_groups = {2147483647, 65535, 65535},
          .local_memory_bytes = 49152};
}

inline geometry::DeviceLimits cpu_limits() {
  return {.name = "a CPU",
          .is_cpu = true,
          .compute_units = 8,
          .warp_width = 16,
          .max_group_items = 4096,
          .max_group_extent = {4096, 4096, 4096},
          .local_memory_bytes = 1 << 20};
}

inline geometry::KernelLimits blur_on(const geometry::DeviceLimits& device) {
  return {.name = "blur",
          .max_group_items = device.max_group_items,
          .max_block_items = device.max_group_items,
          .awareness = geometry::Awareness::global_id};
}

/// Seeded sizes, devices and kernels, odd ones included.
class RandomLimits {
 public:
  static int rounds() { return long_form() ? 1000000 : 10000; }

  std::size_t between(std::size_t low, std::size_t high) {
    return low + random_() % (high - low + 1);
  }
  bool one_in(std::size_t count) { return between(1, count) == 1; }

  /// From 1 to 2^bits, with each magnitude as likely, and round a third of the time.
  std::size_t size(std::size_t bits) {
    const std::size_t round = std::size_t{1} << between(0, bits);
    return one_in(3) ? round : between(1, round);
  }

  Extent extent(std::size_t total_bits) {
    Extent extent;
    extent.dimensions = static_cast<unsigned>(between(1, 3));
    for (unsigned d = 0; d < extent.dimensions; ++d) {
      extent.sizes[d] = size(total_bits / extent.dimensions);
    }
    return extent;
  }

  geometry::DeviceLimits device() {
    geometry::DeviceLimits device{
        .name = "a device",
        .is_cpu = one_in(3),
        .compute_units = size(8),
        .warp_width = one_in(8) ? size(7) : std::size_t{1} << between(0, 6),
        .max_group_items = size(13),
        .max_group_extent = {size(13), size(11), size(8)},
        .local_memory_bytes = 1024 * size(8)};
    if (!device.is_cpu && one_in(2)) {
      const auto names = geometry::profile_names();
      device.unit = geometry::profile(names[between(0, names.size() - 1)]).unit;
    }
    return device;
  }

  geometry::KernelLimits kernel(const geometry::DeviceLimits& device) {
    geometry::KernelLimits kernel = blur_on(device);
    if (one_in(2)) kernel.max_group_items = between(1, device.max_group_items);
    if (one_in(2)) kernel.max_block_items = kernel.max_group_items;
    if (one_in(4)) kernel.launch_bound = size(10);
    if (one_in(2)) kernel.local_memory_bytes = between(0, device.local_memory_bytes);
    kernel.preferred_multiple = one_in(2) ? device.warp_width : size(6);
    if (one_in(2)) kernel.registers = size(8);
    kernel.strided = one_in(4);
    kernel.private_arrays = one_in(4);
    return kernel;
  }

 private:
  std::mt19937_64 random_{20261225};
};

/// OpenCL's and CUDA's rules for a launch, written out apart from the planners' own checks.
inline bool is_legal(const NDRange& range, const geometry::DeviceLimits& device,
                     const geometry::KernelLimits& kernel) {
  const std::size_t items = range.local[0] * range.local[1] * range.local[2];
  bool legal = items >= 1 && items <= device.max_group_items && items <= kernel.max_block_items &&
               items <= kernel.launch_bound && range.global.dimensions == range.local.dimensions;
  for (unsigned d = 0; legal && d < 3; ++d) {
    legal = range.local[d] <= device.max_group_extent[d] && range.global[d] % range.local[d] == 0 &&
            range.global[d] / range.local[d] <= device.max_groups[d] &&
            range.global[d] <= device.max_global_items &&
            (d < range.global.dimensions || range.global[d] == 1);
  }
  return legal;
}

}  // namespace weft::test

template <>
struct doctest::StringMaker<weft::Extent> {
  static String convert(const weft::Extent& extent) { return to_string(extent).c_str(); }
};
