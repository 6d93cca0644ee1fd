#include <algorithm>
#include <random>
#include <set>

#include <weft/view.hpp>

#include "dispatch/overlap.hpp"
#include "support/device.hpp"
#include "verify/host_array.hpp"

namespace weft::test {
namespace {

/// In row-major order.
std::vector<std::size_t> places_of(const Layout& layout) {
  std::vector<std::size_t> places(layout.count(), layout.offset);
  for (std::size_t number = 0; number < places.size(); ++number) {
    const Shape index = dispatch::index_of(number, layout.shape);
    for (std::size_t i = 0; i < index.rank(); ++i) places[number] += index[i] * layout.strides[i];
  }
  return places;
}

/// Whether any strides give these places under this shape. Only one choice can: the distances from
/// the first element to its neighbours.
bool can_stride(const std::vector<std::size_t>& places, const Shape& shape) {
  Layout layout = Layout::packed(shape);
  layout.offset = places[0];
  for (std::size_t i = 0; i < shape.rank(); ++i) {
    if (shape[i] == 1) continue;
    if (places[layout.strides[i]] < places[0]) return false;
    layout.strides[i] = places[layout.strides[i]] - places[0];
  }
  return places_of(layout) == places;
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

TEST_CASE("a shape gains and loses dimensions") {
  CHECK(Shape{2, 3}.with(0, 7) == Shape{7, 2, 3});
  CHECK(Shape{2, 3}.with(2, 7) == Shape{2, 3, 7});
  CHECK(Shape{2, 3, 4}.without(1) == Shape{2, 4});
  CHECK(Shape{2, 3, 4}.without(2) == Shape{2, 3});
  CHECK(Shape{5}.without(0) == Shape{});
  CHECK_CONTAINS(error_of([] { Shape{2, 3}.with(3, 7); }), "no axis 3");
  CHECK_CONTAINS(error_of([] { Shape{2, 3}.without(2); }), "no axis 2");
  CHECK_CONTAINS(error_of([] { Shape{1, 1, 1, 1, 1, 1, 1, 1}.with(0, 1); }), "at most 8");
}

TEST_CASE("views permute, step, index, broadcast and reshape without a copy") {
  const Buffer<float> buffer{Context{select_device()}, 24};
  const View cube{buffer, {2, 3, 4}};
  CHECK(cube.permuted({2, 0, 1}).layout() == Layout{{4, 2, 3}, {1, 12, 4}});
  CHECK(cube.every(2, 3).layout() == Layout{{2, 3, 2}, {12, 4, 3}});
  CHECK(places_of(cube.every(0, SIZE_MAX).layout()) == counting<std::size_t>(12));
  CHECK(cube.at(1, 2).layout() == Layout{{2, 4}, {12, 1}, 8});
  CHECK(cube.at(0, 1).at(0, 2).at(0, 3).layout() == Layout{{}, {}, 23});
  CHECK(cube.slice(1, 1, 1).broadcast({5, 2, 7, 4}).layout() ==
        Layout{{5, 2, 7, 4}, {0, 12, 0, 1}, 4});
  CHECK(cube.slice(1, 1, 1).broadcast({2, 0, 4}).layout().count() == 0);
  CHECK(cube.every(2, 2).reshaped({4, 3}).layout() == Layout{{4, 3}, {6, 2}});
  CHECK(cube.slice(1, 3, 0).transposed().reshaped({0, 9}).shape() == Shape{0, 9});

  CHECK_CONTAINS(error_of([&] { cube.permuted({0, 0, 1}); }), "(0, 0, 1)", "each dimension once");
  CHECK_CONTAINS(error_of([&] { cube.permuted({1, 0}); }), "2x3x4", "(1, 0)");
  CHECK_CONTAINS(error_of([&] { cube.every(0, 0); }), "steps of 0");
  CHECK_CONTAINS(error_of([&] { cube.every(3, 1); }), "no axis 3");
  CHECK_CONTAINS(error_of([&] { cube.at(1, 3); }), "there are 3");
  CHECK_CONTAINS(error_of([&] { cube.broadcast({3, 4}); }), "2x3x4 to 3x4");
  CHECK_CONTAINS(error_of([&] { cube.broadcast({2, 6, 4}); }), "2x3x4 to 2x6x4");
  CHECK_CONTAINS(error_of([&] { cube.reshaped({5, 5}); }), "24 and 25 elements");
  CHECK_CONTAINS(error_of([&] { cube.transposed().reshaped({24}); }), "without a copy");
}

TEST_CASE("a layout is reshaped exactly when some strides can do it") {
  std::mt19937 random{2};
  int kept = 0, refused = 0;
  for (int round = 0; round < 5000; ++round) {
    // Each dimension continues the one after it, or has a stride of its own.
    Layout layout{.offset = random() % 5};
    for (std::size_t rank = random() % 5, beyond = 1 + random() % 2; rank > 0; --rank) {
      layout.shape = layout.shape.with(0, 1 + random() % 6);
      layout.strides = layout.strides.with(0, random() % 3 == 0 ? random() % 13 : beyond);
      beyond = layout.shape[0] * layout.strides[0];
    }
    Shape shape{layout.count()};
    for (std::size_t splits = random() % 5; splits > 0; --splits) {
      const std::size_t dimension = random() % shape.rank();
      const std::size_t factor = std::gcd(shape[dimension], 1 + random() % 6);
      shape[dimension] /= factor;
      shape = shape.with(random() % (shape.rank() + 1), factor);
    }
    INFO(to_string(layout.shape), " by ", to_string(layout.strides), " to ", to_string(shape));

    const auto places = places_of(layout);
    Layout packed = Layout::packed(layout.shape);
    packed.offset = layout.offset;
    CHECK(layout.is_packed() == (places == places_of(packed)));

    const auto reshaped = layout.reshaped(shape);
    REQUIRE(reshaped.has_value() == can_stride(places, shape));
    if (reshaped) CHECK((reshaped->shape == shape && places_of(*reshaped) == places));
    kept += reshaped && !layout.is_packed() ? 1 : 0;
    refused += reshaped ? 0 : 1;
  }
  CHECK(kept > 500);
  CHECK(refused > 500);
}

TEST_CASE("operands overlap exactly when they share a byte") {
  std::mt19937 random{1};
  const auto any_operand = [&] {
    return dispatch::Operand{std::array{Scalar::u8, Scalar::f16, Scalar::f32}[random() % 3],
                             {{1 + random() % 4, 1 + random() % 4, 1 + random() % 2},
                              {random() % 24, random() % 12, random() % 12},
                              random() % 12}};
  };
  const auto bytes_of = [](const dispatch::Operand& operand) {
    std::set<std::size_t> bytes;
    const std::size_t size = size_of(operand.type);
    for (const std::size_t place : places_of(operand.layout)) {
      for (std::size_t i = 0; i < size; ++i) bytes.insert(place * size + i);
    }
    return bytes;
  };
  int apart = 0;
  for (int round = 0; round < 5000; ++round) {
    const dispatch::Operand a = any_operand(), b = any_operand();
    const auto first = bytes_of(a), second = bytes_of(b);
    CHECK(dispatch::may_repeat(a.layout) == (first.size() < a.layout.count() * size_of(a.type)));
    const bool share = std::ranges::any_of(second, [&](auto byte) { return first.contains(byte); });
    CHECK(dispatch::may_overlap(a, b) == share);
    apart += share ? 0 : 1;
  }
  CHECK(apart > 500);
}

TEST_CASE("large views that interleave are told apart") {
  constexpr std::size_t rows = 1'000'000, columns = 100'001;
  const auto overlap = [](const Layout& a, const Layout& b) {
    return dispatch::may_overlap({Scalar::f32, a}, {Scalar::f32, b});
  };
  const Layout even{{rows, columns / 2 + 1}, {columns, 2}, 0};
  CHECK(!overlap(even, {{rows, columns / 2}, {columns, 2}, 1}));
  CHECK(overlap(even, {{rows, columns / 2}, {columns, 2}, 2}));
  CHECK(!overlap({{rows}, {2}, 0}, {{rows}, {4}, 1}));
  // The left of a matrix, and every third row of its right.
  CHECK(!overlap({{rows, 100}, {columns, 1}, 0}, {{rows / 3, 100}, {3 * columns, 1}, 100}));
  CHECK(!dispatch::may_repeat({{rows, 7, columns}, {7, 1, 7 * rows}, 0}));
}

}  // namespace weft::test
