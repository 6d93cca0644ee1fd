#include <bit>

#include <weft/occupancy.hpp>
#include <weft/planners.hpp>

#include "fixtures.hpp"

namespace weft::test {
namespace {

bool is_legal_launch(const GridBlock& launch, const geometry::DeviceLimits& device,
                     const geometry::KernelLimits& kernel) {
  NDRange range{launch.block, launch.block};
  range.global.dimensions = range.local.dimensions = 3;
  for (unsigned d = 0; d < 3; ++d) range.global.sizes[d] *= launch.grid[d];
  return is_legal(range, device, kernel) &&
         geometry::volume(launch.block) <= kernel.max_group_items &&
         launch.shared_bytes + kernel.local_memory_bytes <= device.local_memory_bytes;
}

/// Whether `count` runs of `size` reach the last of `items`, and the last run is needed.
bool just_covers(std::size_t count, std::size_t size, std::size_t items) {
  return count * size >= items && (count - 1) * size < items;
}

}  // namespace

TEST_CASE("every pattern is legal on any device and covers its problem with no idle group") {
  RandomLimits random;
  for (int round = 0; round < RandomLimits::rounds() / 5; ++round) {
    const auto device = random.device();
    const auto kernel = random.kernel(device);
    const std::size_t items = random.size(40);
    CAPTURE(round);

    const GridBlock stride = geometry::grid_stride(items, device, kernel);
    REQUIRE(is_legal_launch(stride, device, kernel));
    REQUIRE((stride.grid[0] - 1) * stride.block[0] < items);

    const GridBlock rows = geometry::cover_rows(items, random.size(20), device, kernel);
    REQUIRE(is_legal_launch(rows, device, kernel));
    REQUIRE(std::has_single_bit(rows.block[0]));
    REQUIRE(just_covers(rows.grid[0], rows.block[1], items));

    const std::size_t each = 1 + random.size(4);
    std::size_t left = items;
    for (const auto& pass : geometry::reduction_tree(items, each, device, kernel)) {
      REQUIRE(pass.inputs == left);
      REQUIRE(is_legal_launch(pass.launch, device, kernel));
      REQUIRE(std::has_single_bit(pass.launch.block[0]));
      REQUIRE(just_covers(pass.launch.grid[0], pass.launch.block[0] * each, left));
      left = pass.launch.grid[0];
    }
    REQUIRE(left == 1);

    const Extent problem = random.extent(36);
    const Extent window{random.size(3), random.size(3), problem.dimensions};
    const auto plan_halo = [&] { return geometry::halo_tiles(problem, window, 4, device, kernel); };
    if (4 * geometry::volume(window) + kernel.local_memory_bytes > device.local_memory_bytes) {
      CHECK_CONTAINS(error_of(plan_halo), "local memory");
      continue;
    }
    const GridBlock tiles = plan_halo();
    REQUIRE(is_legal_launch(tiles, device, kernel));
    std::size_t bytes = 4;
    for (unsigned d = 0; d < 3; ++d) {
      REQUIRE(just_covers(tiles.grid[d], tiles.block[d], problem[d]));
      bytes *= tiles.block[d] + window[d] - 1;
    }
    REQUIRE(tiles.shared_bytes == bytes);
  }
}

TEST_CASE("a grid-stride launch is one full wave") {
  const auto device = geometry::profile("a100");
  CHECK(geometry::grid_stride(1 << 30, device) == GridBlock{Grid{108 * 8}, Block{256}});
  CHECK(geometry::grid_stride(1 << 30, device, {.registers = 64}).grid[0] == 108 * 4);
}

TEST_CASE("a row gets part of a warp, a warp or a group, by its length and the number of rows") {
  const auto device = geometry::profile("h100");
  CHECK(geometry::cover_rows(1 << 20, 7, device).block == Block{8, 32});
  CHECK(geometry::cover_rows(1 << 20, 200, device).block == Block{32, 8});
  CHECK(geometry::cover_rows(1 << 20, 4096, device).block == Block{256, 1});
  CHECK(geometry::cover_rows(4, 1 << 20, device).block == Block{1024, 1});
  CHECK(geometry::cover_rows(1 << 20, 4096, cpu_limits()).block[0] == 1);
}

TEST_CASE("a haloed tile is a warp wide, and loads little more than it computes") {
  const GridBlock launch =
      geometry::halo_tiles(Extent{4096, 4096}, Extent{5, 5}, 4, geometry::profile("h100"));
  CHECK(launch.block[0] >= 32);
  CHECK(launch.shared_bytes < 4 * geometry::volume(launch.block) * 3 / 2);
}

TEST_CASE("tiles cover the partial ones at the edges") {
  CHECK(geometry::cover_tiles(Extent{100, 64}, Extent{32, 32}, Block{32, 8}) ==
        GridBlock{Grid{4, 2}, Block{32, 8}});
}

TEST_CASE("patterns take a required block, and give empty problems an empty grid") {
  const auto device = gpu_limits();
  const geometry::KernelLimits kernel{.required_block = Extent{96, 1, 1}};
  CHECK(geometry::grid_stride(1000, device, kernel).block[0] == 96);
  CHECK(geometry::cover_rows(10, 1000, device, kernel).block[0] == 96);
  CHECK(geometry::reduction_tree(1000, 1, device, kernel).at(0).launch.grid[0] == 11);
  CHECK(geometry::halo_tiles(Extent{1000}, Extent{3}, 4, device, kernel).shared_bytes == 98 * 4);

  CHECK(geometry::grid_stride(0, device).grid.empty());
  CHECK(geometry::cover_rows(0, 0, device).grid.empty());
  CHECK(geometry::cover_rows(5, 0, device).grid[0] == 1);
  CHECK(geometry::halo_tiles(Extent{0, 8}, Extent{3, 3}, 4, device).grid.empty());
  CHECK(geometry::reduction_tree(0, 4, device).empty());
}

}  // namespace weft::test
