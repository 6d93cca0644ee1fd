#include <weft/occupancy.hpp>
#include <weft/planners.hpp>

#include "fixtures.hpp"
#include "geometry/architectures.hpp"

namespace weft::test {
namespace {

using geometry::Limiter;

geometry::Occupancy occupancy_on(std::string_view profile, std::size_t block, std::size_t registers,
                                 std::size_t local_bytes) {
  return geometry::occupancy(block, geometry::profile(profile),
                             {.local_memory_bytes = local_bytes, .registers = registers})
      .value_or(geometry::Occupancy{});
}

}  // namespace

TEST_CASE("occupancy names the resource that runs out") {
  const auto tiled = occupancy_on("a100", 256, 48, 49152);
  CHECK(tiled.blocks_per_unit == 3);
  CHECK(tiled.warps_per_unit == 24);
  CHECK(tiled.fraction == 0.375);
  CHECK(tiled.limiter == Limiter::local_memory);
  CHECK(tiled.by_registers == 5);

  CHECK(occupancy_on("h100", 256, 32, 0).limiter == Limiter::warps);
  CHECK(occupancy_on("h100", 256, 33, 0).limiter == Limiter::registers);
  CHECK(occupancy_on("h100", 32, 16, 0).limiter == Limiter::blocks);
  CHECK(occupancy_on("rtx4090", 1024, 16, 0).fraction == doctest::Approx(2.0 / 3));
}

TEST_CASE("NVIDIA's registers go to warps within quarters, and its blocks pay 1 KiB") {
  // 65536 / (96 * 32) would be 21 warps, but a quarter holds 5.
  CHECK(occupancy_on("a100", 32, 96, 0).blocks_per_unit == 20);
  CHECK(occupancy_on("a100", 128, 0, 40 * 1024).blocks_per_unit == 4);
  CHECK(occupancy_on("a100", 128, 0, 40 * 1024 + 1).blocks_per_unit == 3);
}

TEST_CASE("AMD's waves for each SIMD follow the steps of its register files") {
  const auto waves = [](std::string_view profile, std::size_t block, std::size_t registers) {
    return occupancy_on(profile, block, registers, 0).warps_per_unit / 4;
  };
  CHECK(waves("mi300x", 256, 64) == 8);
  CHECK(waves("mi300x", 256, 65) == 7);
  CHECK(waves("mi300x", 256, 168) == 3);
  CHECK(waves("mi300x", 256, 170) == 2);
  CHECK(waves("rx7900xtx", 128, 96) == 16);
  CHECK(waves("rx7900xtx", 128, 97) == 12);
  CHECK(waves("rx7900xtx", 128, 256) == 5);
}

TEST_CASE("AMD's newer targets hold as many waves of 201 registers as clang 22 reports") {
  geometry::DeviceLimits device = geometry::profile("rx9070xt");
  for (const auto& [target, waves] : {std::pair{"gfx950", 2U},
                                      {"gfx1150", 4U},
                                      {"gfx1151", 7U},
                                      {"gfx1152", 4U},
                                      {"gfx1200", 7U},
                                      {"gfx1201", 7U}}) {
    device.unit = geometry::amd_unit(target);
    const auto resident = geometry::occupancy(128, device, {.registers = 201});
    CHECK(resident.value_or(geometry::Occupancy{}).warps_per_unit == 4 * waves);
  }
  CHECK(occupancy_on("mi355x", 256, 0, 40 * 1024).blocks_per_unit == 4);
}

TEST_CASE("a P100 fills its halves, but only with blocks that would fit quarters") {
  geometry::DeviceLimits device = geometry::profile("a100");
  device.unit = geometry::nvidia_unit(60);
  const auto blocks = [&](std::size_t items) {
    return geometry::occupancy(items, device, {.registers = 200}).value().blocks_per_unit;
  };
  CHECK(blocks(32) == 10);
  CHECK(blocks(256) == 1);
  CHECK(blocks(288) == 0);
}

TEST_CASE("Intel's local memory comes in fixed sizes") {
  CHECK(occupancy_on("a770", 128, 0, 16 * 1024).blocks_per_unit == 8);
  CHECK(occupancy_on("a770", 128, 0, 17 * 1024).blocks_per_unit == 4);
  CHECK(occupancy_on("max1550", 128, 0, 17 * 1024).blocks_per_unit == 5);
  CHECK(occupancy_on("b580", 128, 0, 17 * 1024).blocks_per_unit == 5);
}

TEST_CASE("a block that does not fit has no occupancy") {
  CHECK(occupancy_on("h100", 2048, 0, 0).blocks_per_unit == 0);
  CHECK(occupancy_on("h100", 1024, 72, 0).blocks_per_unit == 0);
  CHECK(occupancy_on("h100", 32, geometry::unlimited, 0).blocks_per_unit == 0);
  CHECK(occupancy_on("mi300x", 64, 0, geometry::unlimited).blocks_per_unit == 0);
}

TEST_CASE("a core runs one block, and an unknown GPU gives no answer") {
  CHECK(geometry::occupancy(64, cpu_limits(), {}).value().blocks_per_unit == 1);
  CHECK_FALSE(geometry::occupancy(64, gpu_limits(), {}));
}

TEST_CASE("waves count the last, partly filled one") {
  const auto device = geometry::profile("A100");
  CHECK(geometry::count_waves(324, 3, device).count == 1);
  CHECK(geometry::count_waves(324, 3, device).last_fraction == 1);
  CHECK(geometry::count_waves(405, 3, device).count == 2);
  CHECK(geometry::count_waves(405, 3, device).last_fraction == 0.25);
}

TEST_CASE("a saving gains a block, and one byte or register less of it does not") {
  RandomLimits random;
  int savings = 0;
  for (const std::string& name : geometry::profile_names()) {
    for (int round = 0; round < 100; ++round) {
      const std::size_t block = random.size(10);
      const geometry::KernelLimits kernel{.local_memory_bytes = random.between(0, 65536),
                                          .registers = random.between(1, 255)};
      const auto blocks = [&](std::size_t registers, std::size_t bytes) {
        return occupancy_on(name, block, registers, bytes).blocks_per_unit;
      };
      const std::size_t now = blocks(kernel.registers, kernel.local_memory_bytes);
      const auto saving = geometry::next_saving(block, geometry::profile(name), kernel);
      if (!saving) {
        REQUIRE(blocks(1, 0) == now);
        continue;
      }
      ++savings;
      const std::size_t registers = saving->registers, bytes = saving->local_memory_bytes;
      REQUIRE(blocks(registers, bytes) > now);
      REQUIRE((registers == kernel.registers || blocks(registers + 1, bytes) == now));
      REQUIRE((bytes == kernel.local_memory_bytes || blocks(registers, bytes + 1) == now));
    }
  }
  CHECK(savings > 500);
}

TEST_CASE("the planned group follows registers and local memory") {
  const auto device = geometry::profile("h100");
  const auto planned = [&](const geometry::KernelLimits& kernel) {
    return geometry::plan_range(AtLeast{1 << 24}, device, kernel).local[0];
  };
  CHECK(planned({.registers = 32}) == 256);
  // A unit holds 12 such warps: one block of 8, or three of 4.
  CHECK(planned({.registers = 168}) == 128);
  CHECK(planned({.local_memory_bytes = 49152}) == 512);
}

TEST_CASE("an unknown profile is refused with the known ones") {
  CHECK_CONTAINS(error_of([] { geometry::profile("z80"); }), "'z80'", "a100", "mi300x");
}

}  // namespace weft::test
