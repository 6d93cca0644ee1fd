#include <algorithm>

#include <weft/planners.hpp>

#include "fixtures.hpp"

namespace weft::test {
namespace {

bool overlap(const geometry::Piece& a, const geometry::Piece& b) {
  for (unsigned d = 0; d < 3; ++d) {
    if (a.offset[d] + a.range.global[d] <= b.offset[d]) return false;
    if (b.offset[d] + b.range.global[d] <= a.offset[d]) return false;
  }
  return true;
}

/// The share of the items that run in groups of at least `size`.
double share_in_groups_of(std::size_t size, const Items& items,
                          const geometry::DeviceLimits& device) {
  double good = 0;
  for (const auto& piece : geometry::plan_pieces(items, device, blur_on(device))) {
    if (geometry::volume(piece.range.local) >= size) {
      good += static_cast<double>(geometry::volume(piece.range.global));
    }
  }
  return good / static_cast<double>(geometry::volume(items));
}

}  // namespace

// Disjoint boxes inside the range, whose volumes add up to the range's, hold each item once.
TEST_CASE("the pieces of a range are legal and hold each item exactly once") {
  RandomLimits random;
  int were_split = 0;
  for (int round = 0; round < RandomLimits::rounds(); ++round) {
    const auto device = random.device();
    auto kernel = random.kernel(device);
    if (random.one_in(3)) kernel.awareness = geometry::Awareness::geometry;
    const Items items{random.extent(48)};
    const geometry::Pieces pieces = geometry::plan_pieces(items, device, kernel);
    were_split += pieces.count > 1 ? 1 : 0;
    CAPTURE(round);
    std::size_t total = 0;
    for (const geometry::Piece& piece : pieces) {
      REQUIRE(is_legal(piece.range, device, kernel));
      REQUIRE(piece.range.global.dimensions == items.dimensions);
      for (unsigned d = 0; d < 3; ++d) {
        const std::size_t after = items[d] - piece.offset[d] - piece.range.global[d];
        REQUIRE(piece.offset[d] + piece.range.global[d] <= items[d]);
        REQUIRE((after == 0 || piece.offset[d] == 0));
        REQUIRE(piece.offset[d] <= 0x7fffffff);
        // A remainder kernel tells the first piece from the last by this.
        if (kernel.awareness == geometry::Awareness::geometry) REQUIRE(piece.offset[d] % 2 == 0);
      }
      REQUIRE(std::none_of(pieces.begin(), &piece,
                           [&](const auto& earlier) { return overlap(earlier, piece); }));
      total += geometry::volume(piece.range.global);
    }
    REQUIRE(total == items[0] * items[1] * items[2]);
  }
  CHECK(were_split > RandomLimits::rounds() / 10);
}

TEST_CASE("nearly all of an awkward range runs in large groups") {
  for (const auto& device : {gpu_limits(), cpu_limits()}) {
    for (const Items& items : {Items{16777213}, Items{2 * 8388617}, Items{(1ULL << 33) + 17},
                               Items{4099, 4093}, Items{3, 1000003}, Items{1031, 257, 263}}) {
      CAPTURE(device.name);
      CAPTURE(to_string(items));
      CHECK(share_in_groups_of(128, items, device) > 0.98);
    }
  }
}

TEST_CASE("round ranges and small ones stay in one piece") {
  for (const auto& device : {gpu_limits(), cpu_limits()}) {
    for (const Items& items : {Items{1 << 24}, Items{3 << 20}, Items{1009}, Items{1920, 1080},
                               Items{256, 256, 256}, Items{31, 37}}) {
      CAPTURE(device.name);
      CAPTURE(to_string(items));
      CHECK(geometry::plan_pieces(items, device, blur_on(device)).count == 1);
    }
  }
}

TEST_CASE("a kernel that could notice runs in one piece, or as a remainder kernel if that pays") {
  const auto pieces = [](std::size_t items, geometry::Awareness awareness) {
    return geometry::plan_pieces(Items{items}, cpu_limits(), {.awareness = awareness}).count;
  };
  CHECK(pieces(16777213, geometry::Awareness::group) == 1);
  CHECK(pieces(16777213, geometry::Awareness::geometry) == 2);
  CHECK(pieces(65537, geometry::Awareness::geometry) == 1);
  CHECK(pieces(65537, geometry::Awareness::global_id) == 2);
  CHECK(pieces(0, geometry::Awareness::global_id) == 0);
}

TEST_CASE("a range that the device cannot address is refused, not split") {
  auto device = gpu_limits();
  device.max_global_items = 0xffffffff;
  const auto split = [&] {
    geometry::plan_pieces(Items{(1ULL << 32) + 15}, device, blur_on(device));
  };
  CHECK_CONTAINS(error_of(split), "Items{4294967311}", "overflows the 32 bits");
}

}  // namespace weft::test
