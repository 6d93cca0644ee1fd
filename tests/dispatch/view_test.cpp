#include <random>
#include <set>

#include <weft/weft.hpp>

#include "dispatch/overlap.hpp"
#include "support/device.hpp"

namespace weft::test {
namespace {

std::multiset<std::size_t> places_of(const Layout& layout) {
  std::multiset<std::size_t> places;
  for (std::size_t i = 0; i < layout.shape[0]; ++i) {
    for (std::size_t j = 0; j < layout.shape[1]; ++j)
      places.insert(layout.offset + i * layout.strides[0] + j * layout.strides[1]);
  }
  return places;
}

}  // namespace

TEST_CASE("a view stays inside its buffer") {
  const Buffer<float> buffer{Context{select_device()}, 12};
  const View matrix{buffer, {3, 4}};
  CHECK(matrix.transposed().slice(0, 1, 2).layout() == Layout{{2, 3}, {1, 4}, 1});
  CHECK_CONTAINS(error_of([&] { return View(buffer, {4, 4}); }), "4x4", "needs 16", "has 12");
  CHECK_CONTAINS(error_of([&] { return View(buffer, {3, 4}, {4, 1}, 1); }), "needs 13");
  CHECK_CONTAINS(error_of([&] { return View(buffer, {3, 2}, {SIZE_MAX / 2, 9}); }), "overflows");
  CHECK_CONTAINS(error_of([&] { return View(buffer, {3, 4}, {1}); }), "2 strides");
  CHECK_CONTAINS(error_of([&] { matrix.slice(1, 3, 2); }), "there are 4");
  CHECK_CONTAINS(error_of([&] { return View{Buffer<std::byte>{buffer}}; }), "buffer of numbers");
}

TEST_CASE("overlap is never missed") {
  std::mt19937 random{1};
  const auto any_layout = [&] {
    return Layout{
        {1 + random() % 4, 1 + random() % 4}, {random() % 12, random() % 12}, random() % 12};
  };
  int told_apart = 0;
  for (int round = 0; round < 5000; ++round) {
    const Layout a = any_layout(), b = any_layout();
    const auto first = places_of(a), second = places_of(b);
    if (!dispatch::may_repeat(a))
      CHECK(std::set(first.begin(), first.end()).size() == first.size());
    if (dispatch::may_overlap({Scalar::f32, a}, {Scalar::f32, b})) continue;
    ++told_apart;
    CHECK(std::ranges::none_of(first, [&](std::size_t place) { return second.contains(place); }));
  }
  CHECK(told_apart > 500);
}

}  // namespace weft::test
