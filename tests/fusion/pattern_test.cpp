#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include <weft/ops/evaluate.hpp>
#include <weft/ops/reduce.hpp>
#include <weft/pattern.hpp>

#include "fusion/formula.hpp"
#include "support/device.hpp"

namespace weft::test {

TEST_CASE("a pattern gives what its body would, for each call's views and numbers") {
  Queue queue = make_queue();
  const Pattern form{{{Scalar::i32}, {Scalar::i32, true}, {Scalar::i32}},
                     [](auto p) { return p[2] * 100 + p[1] * p[0] - p[1]; }};
  const auto x = queue.upload(std::vector{1, 2}), y = queue.upload(std::vector{3, 4});
  const View column{y, {2, 1}};
  const Buffer<int> table{queue.context(), 4};

  evaluate(queue, form({x, 10, column}), {table, {2, 2}});
  CHECK(queue.download(table) == std::vector{300, 310, 400, 410});
  evaluate(queue, form({y, 2, y}), y);
  CHECK(queue.download(y) == std::vector{304, 406});
  CHECK(reduce<int>(queue, form({x, 5, x}) - x) == 302);
}

TEST_CASE("a pattern that is too much for one kernel is split") {
  Queue queue = make_queue();
  const std::size_t count = 2 * dispatch::max_scalars;
  std::vector<Pattern::Parameter> parameters(count + 1, {Scalar::i32, true});
  parameters[0].is_number = false;
  const Pattern total{parameters, [](auto p) {
                        Expression sum = p[0];
                        for (const Expression& term : p.subspan(1)) sum += term;
                        return sum;
                      }};
  std::vector<Expression> arguments(count + 1, 3);
  arguments[0] = queue.upload(std::vector{1000});
  CHECK(reduce<std::size_t>(queue, total(arguments)) == 1000 + 3 * count);
}

TEST_CASE("a pattern refuses what does not suit it") {
  Queue queue = make_queue();
  const auto x = queue.upload(std::vector{1.f});
  const auto whole = queue.upload(std::vector{1});
  const Pattern scaled{{{Scalar::f32}, {Scalar::i8, true}}, [](auto p) { return p[0] * p[1]; }};
  CHECK_THROWS_AS(scaled({x}), InvalidArgument);
  CHECK_THROWS_AS(scaled({whole, 1}), InvalidArgument);
  CHECK_THROWS_AS(scaled({x, x}), InvalidArgument);
  CHECK_THROWS_AS(scaled({x, 300}), InvalidArgument);
  CHECK_THROWS_AS(Pattern({{Scalar::f32, true}}, [&](auto p) { return p[0] + x; }),
                  InvalidArgument);
  CHECK_THROWS_AS(Pattern({{Scalar::f32}, {Scalar::f32}}, [](auto p) { return -p[0]; }),
                  InvalidArgument);
}

TEST_CASE("literals keep their bits, and are not among a kernel's numbers") {
  Queue queue = make_queue();
  const auto x = queue.upload(std::vector<std::int64_t>{0});
  constexpr std::int64_t least = std::numeric_limits<std::int64_t>::min();
  Expression sum = x + literal(least, Scalar::i64) + literal(-2, Scalar::i8);
  for (int i = 1; i <= 20; ++i) sum += literal(i, Scalar::u16);
  sum += cast<std::int64_t>(literal(0.3, Scalar::f16) * literal(4096, Scalar::f32));
  CHECK(fusion::fits(sum, 1));
  CHECK(reduce<std::int64_t>(queue, sum) == least + (210 - 2 + 1229));
  CHECK_THROWS_AS(literal(x, Scalar::i64), InvalidArgument);
  CHECK_THROWS_AS(literal(256, Scalar::u8), InvalidArgument);
}

TEST_CASE("the functions of signs and neighbours see a zero's sign") {
  Queue queue = make_queue();
  const auto x = queue.upload(std::vector{-0.f, 0.f, -3.f, 5.f});
  const Buffer<float> y{queue.context(), x.size()};
  evaluate(queue, nextafter(copysign(2, x), 0) + 4 * signbit(x), y);
  const float below = std::nextafter(2.f, 0.f);
  CHECK(queue.download(y) == std::vector{4 - below, below, 4 - below, below});
}

TEST_CASE("views overlap only where they share a byte") {
  Queue queue = make_queue();
  const Buffer<float> x{queue.context(), 8}, other{queue.context(), 8};
  const View all{x};
  CHECK(may_overlap(all.slice(0, 3, 2), x.slice(4, 4)));
  CHECK(may_overlap(all.at(0, 1), Buffer<std::uint8_t>{x}.slice(7, 1)));
  CHECK_FALSE(may_overlap(all.slice(0, 2, 2), x.slice(4, 4)));
  CHECK_FALSE(may_overlap(all.every(0, 2), all.slice(0, 1, 7).every(0, 2)));
  CHECK_FALSE(may_overlap(x, other));
  CHECK_FALSE(may_overlap(x, Buffer<float>{}));
}

}  // namespace weft::test
