#include <weft/planners.hpp>

#include <set>

#include "fixtures.hpp"
#include "geometry/divisor.hpp"

namespace weft::test {

using geometry::plan_range;

TEST_CASE("largest_divisor agrees with trial division") {
  RandomLimits random;
  for (int round = 0; round < 3000; ++round) {
    const std::size_t number = random.size(52) * random.size(11);
    const std::size_t limit = random.size(10);
    const std::size_t step = random.one_in(2) ? 1 : random.size(6);
    std::size_t expected = 0;
    for (std::size_t d = step; d <= limit; d += step) expected = number % d == 0 ? d : expected;
    REQUIRE(geometry::largest_divisor(number, limit, step) == expected);
  }
}

TEST_CASE("every planned range is legal, and exact or padded by less than a group") {
  RandomLimits random;
  for (int round = 0; round < RandomLimits::rounds(); ++round) {
    const auto device = random.device();
    const auto kernel = random.kernel(device);
    const Extent items = random.extent(48);
    CAPTURE(round);
    const NDRange exact = plan_range(Items{items}, device, kernel);
    REQUIRE(is_legal(exact, device, kernel));
    REQUIRE(exact.global == items);
    REQUIRE(geometry::volume(exact.local) <= kernel.max_group_items);

    const NDRange padded = plan_range(AtLeast{items}, device, kernel);
    REQUIRE(is_legal(padded, device, kernel));
    REQUIRE(geometry::volume(padded.local) <= kernel.max_group_items);
    for (unsigned d = 0; d < 3; ++d) REQUIRE(padded.global[d] - items[d] < padded.local[d]);
  }
}

TEST_CASE("a range is refused for its number of groups only if no group would do") {
  RandomLimits random;
  int refused = 0;
  for (int round = 0; round < 2000; ++round) {
    auto device = gpu_limits();
    device.max_group_items = random.size(5);
    device.max_groups = {random.size(8), random.size(6), 1};
    const auto kernel = blur_on(device);
    const Extent items{random.size(9), random.size(7)};
    const bool exact = random.one_in(2);
    bool possible = false;
    for (std::size_t x = 1; x <= device.max_group_items; ++x) {
      for (std::size_t y = 1; x * y <= device.max_group_items; ++y) {
        possible |= x * device.max_groups[0] >= items[0] && y * device.max_groups[1] >= items[1] &&
                    (!exact || (items[0] % x == 0 && items[1] % y == 0));
      }
    }
    const Geometry request = exact ? Geometry{Items{items}} : Geometry{AtLeast{items}};
    if (possible) {
      REQUIRE(is_legal(plan_range(request, device, kernel), device, kernel));
    } else {
      ++refused;
      CHECK_CONTAINS(error_of([&] { plan_range(request, device, kernel); }), "groups along");
    }
  }
  CHECK(refused > 100);
}

TEST_CASE("a GPU gets whole warps along the first dimension, and work for every unit") {
  const auto device = gpu_limits();
  const auto kernel = blur_on(device);
  CHECK(plan_range(Items{1 << 24}, device, kernel).local == Extent{256});
  CHECK(plan_range(Items{1000000}, device, kernel).local[0] % 32 == 0);
  CHECK(plan_range(AtLeast{1920, 1080}, device, kernel).local[0] >= 16);
  CHECK(plan_range(AtLeast{3, 1 << 20}, device, kernel).local[0] == 3);
  CHECK(8192 / plan_range(Items{8192}, device, kernel).local[0] >= device.compute_units);
  CHECK(plan_range(Items{509 * 509}, device, kernel).local == Extent{509});
}

TEST_CASE("a CPU gets few distinct groups, as its driver compiles for each") {
  const auto device = cpu_limits();
  std::set<std::size_t> sizes;
  for (std::size_t n = 1; n < 20000; ++n) {
    for (const auto& piece : geometry::plan_pieces(Items{7 * n}, device, blur_on(device))) {
      sizes.insert(piece.range.local[0]);
    }
    sizes.insert(plan_range(AtLeast{n * 1000}, device, blur_on(device)).local[0]);
  }
  CHECK(sizes.size() <= 20);
}

TEST_CASE("a grid and a block are passed on as given") {
  const auto device = gpu_limits();
  auto kernel = blur_on(device);
  kernel.max_group_items = 256;
  const NDRange range = plan_range(GridBlock{Grid{5}, Block{32, 32}}, device, kernel);
  CHECK(range.global == Extent{160, 32});
  CHECK(range.local == Extent{32, 32});
}

TEST_CASE("a launch of size zero is empty") {
  const auto device = gpu_limits();
  for (const Geometry& nothing :
       {Geometry{Items{0}}, Geometry{AtLeast{4, 0}}, Geometry{GridBlock{Grid{0}, Block{64}}}}) {
    CHECK(plan_range(nothing, device, blur_on(device)).global.empty());
  }
}

TEST_CASE("reqd_work_group_size is the group of every launch") {
  const auto device = gpu_limits();
  auto kernel = blur_on(device);
  kernel.required_block = Extent{16, 4, 1};
  CHECK(plan_range(Items{64, 64}, device, kernel).local == Extent{16, 4});
  CHECK(plan_range(AtLeast{17, 5}, device, kernel).global == Extent{32, 8});
  CHECK(plan_range(GridBlock{Grid{2}, Block{16, 4}}, device, kernel).global == Extent{32, 4});
}

}  // namespace weft::test
