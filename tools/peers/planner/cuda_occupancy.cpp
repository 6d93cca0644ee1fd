// Compares Weft's occupancy for NVIDIA's GPUs with that of CUDA's own calculator, over every block
// size and register count and a spread of local memory sizes. It needs CUDA's headers but no GPU.

#include <array>
#include <cstdio>

#include <cuda_occupancy.h>
#include <weft/occupancy.hpp>

#include "geometry/architectures.hpp"

namespace {

namespace geometry = weft::geometry;

/// From the table of compute capabilities in the CUDA C++ Programming Guide.
struct Capability {
  int major;
  int minor;
  int threads;
  std::size_t shared_kib;
  std::size_t block_shared_kib;
};

constexpr auto capabilities = std::to_array<Capability>({
    {5, 0, 2048, 64, 48},    {5, 2, 2048, 96, 48},    {6, 0, 2048, 64, 48},
    {6, 1, 2048, 96, 48},    {7, 0, 2048, 96, 96},    {7, 2, 2048, 96, 96},
    {7, 5, 1024, 64, 64},    {8, 0, 2048, 164, 163},  {8, 6, 1536, 100, 99},
    {8, 7, 1536, 164, 163},  {8, 8, 1536, 100, 99},   {8, 9, 1536, 100, 99},
    {9, 0, 2048, 228, 227},  {10, 0, 2048, 228, 227}, {10, 1, 1536, 228, 227},
    {10, 3, 2048, 228, 227}, {11, 0, 1536, 228, 227}, {12, 0, 1536, 100, 99},
    {12, 1, 1536, 100, 99},
});

cudaOccDeviceProp cuda_properties(const Capability& capability) {
  cudaOccDeviceProp properties;
  properties.computeMajor = capability.major;
  properties.computeMinor = capability.minor;
  properties.maxThreadsPerBlock = 1024;
  properties.maxThreadsPerMultiprocessor = capability.threads;
  properties.regsPerBlock = properties.regsPerMultiprocessor = 65536;
  properties.warpSize = 32;
  properties.numSms = 1;
  properties.sharedMemPerBlock = 48 * 1024;
  properties.sharedMemPerMultiprocessor = capability.shared_kib * 1024;
  properties.sharedMemPerBlockOptin = capability.block_shared_kib * 1024;
  properties.reservedSharedMemPerBlock = capability.major >= 8 ? 1024 : 0;
  return properties;
}

bool agree(const cudaOccDeviceProp& properties, const geometry::DeviceLimits& device,
           std::size_t block, const geometry::KernelLimits& kernel) {
  cudaOccFuncAttributes attributes;
  attributes.maxThreadsPerBlock = 1024;
  attributes.numRegs = static_cast<int>(kernel.registers);
  attributes.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  attributes.maxDynamicSharedSizeBytes = kernel.local_memory_bytes;
  attributes.numBlockBarriers = 1;
  const cudaOccDeviceState state;
  cudaOccResult theirs{};
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&theirs, &properties, &attributes, &state,
                                              static_cast<int>(block),
                                              kernel.local_memory_bytes) != CUDA_OCC_SUCCESS) {
    return false;
  }
  // In the order of geometry::Limiter.
  constexpr std::array<unsigned, 4> flags{OCC_LIMIT_WARPS, OCC_LIMIT_BLOCKS, OCC_LIMIT_REGISTERS,
                                          OCC_LIMIT_SHARED_MEMORY};
  const auto ours = geometry::occupancy(block, device, kernel);
  return ours && static_cast<int>(ours->blocks_per_unit) == theirs.activeBlocksPerMultiprocessor &&
         (theirs.limitingFactors & flags.at(static_cast<std::size_t>(ours->limiter))) != 0;
}

std::size_t count_differences(const Capability& capability) {
  const cudaOccDeviceProp properties = cuda_properties(capability);
  geometry::DeviceLimits device = geometry::profile("a100");
  device.unit =
      geometry::nvidia_unit(static_cast<unsigned>(10 * capability.major + capability.minor));
  device.local_memory_bytes = properties.sharedMemPerBlockOptin;

  std::size_t cases = 0;
  std::size_t differences = 0;
  const auto compare = [&](std::size_t block, std::size_t registers, std::size_t bytes) {
    ++cases;
    if (agree(properties, device, block, {.local_memory_bytes = bytes, .registers = registers}))
      return;
    if (++differences <= 3) {
      std::printf("  differs at block %zu, %zu registers, %zu bytes\n", block, registers, bytes);
    }
  };
  for (std::size_t block = 1; block <= 1056; ++block) {
    for (std::size_t registers = 0; registers <= 255; ++registers) {
      compare(block, registers, 0);
      compare(block, registers, (block * 257 + registers) * 7919 % 50000);
    }
  }
  for (std::size_t bytes = 0; bytes <= properties.sharedMemPerMultiprocessor + 1024; ++bytes) {
    compare(32, 16, bytes);
    compare(256, 48, bytes);
  }
  std::printf("compute capability %d.%d: %zu cases, %zu differ\n", capability.major,
              capability.minor, cases, differences);
  return differences;
}

}  // namespace

int main() {
  std::size_t differences = 0;
  for (const Capability& capability : capabilities) differences += count_differences(capability);
  return differences == 0 ? 0 : 1;
}
