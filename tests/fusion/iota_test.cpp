#include <cmath>
#include <cstdint>
#include <string_view>
#include <vector>

#include <weft/ops/evaluate.hpp>
#include <weft/ops/reduce.hpp>

#include "device/device.hpp"
#include "dispatch/problem.hpp"
#include "support/device.hpp"

namespace weft::test {
namespace {

using Longs = std::vector<std::int64_t>;

/// The device's own, and the one for GPUs.
constexpr std::string_view iota_variants[] = {"", "portable"};

/// An array of the shape that takes one number's memory.
View repeated(Queue& queue, std::int8_t value, const Shape& shape) {
  return View{queue.upload(std::vector{value})}.broadcast(shape);
}

}  // namespace

TEST_CASE("iota counts along its axis in every reduction") {
  Queue queue = make_queue();
  for (const std::string_view variant : iota_variants) {
    for (const Shape& shape : {Shape{3, 1, 5}, Shape{2, 700, 3}, Shape{5, 3, 1301}}) {
      const std::size_t count = Layout::packed(shape).count();
      for (std::size_t counted = 0; counted < shape.rank(); ++counted) {
        const Expression x = iota(counted) * repeated(queue, 1, shape);
        for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
          INFO(variant, " of ", to_string(shape), ", iota(", counted, ") along ", axis);
          const Shape kept = shape.without(axis).with(axis, 1);
          const std::size_t length = shape[axis];
          Longs expected;
          for (std::size_t i = 0; i < count / length; ++i) {
            const std::size_t index = dispatch::index_of(i, kept)[counted];
            expected.push_back(static_cast<std::int64_t>(axis == counted ? length * (length - 1) / 2
                                                                         : length * index));
          }
          const Buffer<std::int64_t> sums{queue.context(), expected.size()};
          reduce(queue, x, {sums, kept}, {.axis = axis, .variant = variant});
          CHECK(queue.download(sums) == expected);
        }
        const Buffer<std::int64_t> total{queue.context(), 1};
        reduce(queue, x, total, {.variant = variant});
        CHECK(queue.download(total)[0] == count * (shape[counted] - 1) / 2);
      }
    }
  }
}

TEST_CASE("iota is exact beyond 2^24, and on a GPU beyond 2^32") {
  Queue queue = make_queue();
  const std::size_t count =
      (std::size_t{1} << (queue.device().info().type == DeviceType::gpu ? 32 : 24)) + 4;
  SKIP_UNLESS(!queue.device().state()->quirks.is_simulator, "it is too much work for a simulator");
  const Expression x = iota(0) * repeated(queue, 1, {count});
  CHECK(reduce<std::int64_t>(queue, x) == count / 2 * (count - 1));
}

TEST_CASE("iota makes a causal mask, and positions") {
  Queue queue = make_queue();
  const auto scores = queue.upload(counting<float>(6));
  const View x{scores, {2, 3}};
  CHECK(argmax(queue, select(iota(1) <= iota(0), x, -INFINITY)) == 4);
  evaluate(queue, select(iota(1) <= iota(0), x, -INFINITY), x);
  CHECK(queue.download(scores) == std::vector<float>{0, -INFINITY, -INFINITY, 3, 4, -INFINITY});

  const Buffer<int> positions{queue.context(), 3};
  evaluate(queue, iota(0), positions);
  CHECK(queue.download(positions) == std::vector{0, 1, 2});
  evaluate(queue, iota(0) + queue.upload(std::vector{(1 << 30) + 1}), positions);
  CHECK(queue.download(positions) == std::vector{(1 << 30) + 1, (1 << 30) + 2, (1 << 30) + 3});
}

TEST_CASE("iota keeps its axis in the parts of an expression that is split") {
  Queue queue = make_queue();
  const View steps{queue.upload(Longs(20 * 3, 1)), {20, 3}};
  Expression sum = iota(1);
  for (std::size_t i = 0; i < 20; ++i) sum += steps.at(0, i);
  const Buffer<std::int64_t> y{queue.context(), 12};
  evaluate(queue, sum, {y, {2, 2, 3}});
  CHECK(queue.download(y) == Longs{20, 20, 20, 21, 21, 21, 20, 20, 20, 21, 21, 21});
  CHECK_CONTAINS(error_of([&] { evaluate(queue, sum, y.slice(0, 3)); }), "3 has no axis 1");
}

TEST_CASE("an iota without its axis is refused") {
  Queue queue = make_queue();
  const View y{Buffer<float>{queue.context(), 6}, {2, 3}};
  CHECK_CONTAINS(error_of([] { iota(8); }), "no shape has an axis 8");
  CHECK_CONTAINS(error_of([&] { evaluate(queue, iota(2) + y, y); }), "iota(2)",
                 "2x3 has no axis 2");
  CHECK_CONTAINS(error_of([&] { reduce<int>(queue, iota(0)); }), "() has no axis 0",
                 "the arrays that are reduced");
}

}  // namespace weft::test
