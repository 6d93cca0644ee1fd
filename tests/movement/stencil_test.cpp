#include <cmath>

#include <weft/ops/stencil.hpp>

#include "movement/layouts.hpp"
#include "ops/stencil/stencil.hpp"
#include "verify/trial.hpp"

namespace weft::test {
namespace {

using Floats = std::vector<float>;

Floats filtered(Queue& queue, const Floats& in, const Shape& shape, const Floats& filter,
                const Shape& filter_shape, const StencilOptions& options = {}) {
  const Buffer<float> out{queue.context(), in.size()};
  stencil(queue, {queue.upload(in), shape}, {queue.upload(filter), filter_shape}, {out, shape},
          options);
  return queue.download(out);
}

Floats filtered(Queue& queue, const Floats& in, const Floats& filter,
                const StencilOptions& options = {}) {
  return filtered(queue, in, {in.size()}, filter, {filter.size()}, options);
}

}  // namespace

// With weights that are powers of ten, a result's digits are the values that it met.
TEST_CASE("a stencil correlates about the tap at size / 2, or convolves if it is flipped") {
  Queue queue = make_queue();
  CHECK(filtered(queue, {1, 2, 3, 4}, {100, 10, 1}) == Floats{12, 123, 234, 340});
  CHECK(filtered(queue, {1, 2, 3, 4}, {100, 10, 1}, {.flip = true}) == Floats{210, 321, 432, 43});
  CHECK(filtered(queue, {1, 2, 3, 4}, {10, 1}) == Floats{1, 12, 23, 34});
  CHECK(filtered(queue, {1, 2, 3, 4}, {10, 1}, {.flip = true}) == Floats{21, 32, 43, 4});
  CHECK(filtered(queue, {1, 2, 3, 4}, {2, 2}, {10, 1}, {2}) == Floats{1, 12, 3, 34});
  CHECK(filtered(queue, {1, 2, 3, 4}, {2, 2}, {1000, 100, 10, 1}, {2, 2}) ==
        Floats{1, 12, 103, 1234});
  CHECK(filtered(queue, {1, 2}, {}) == Floats{0, 0});
}

TEST_CASE("borders go on for as far as a filter reaches") {
  Queue queue = make_queue();
  const Floats seven{1e6, 1e5, 1e4, 1000, 100, 10, 1};
  CHECK(filtered(queue, {1, 2, 3}, seven) == Floats{1230, 12300, 123000});
  CHECK(filtered(queue, {1, 2, 3}, seven, {.border = Border::clamp}) ==
        Floats{1111233, 1112333, 1123333});
  CHECK(filtered(queue, {1, 2, 3}, seven, {.border = Border::mirror}) ==
        Floats{2321232, 3212321, 2123212});
  CHECK(filtered(queue, {4}, seven, {.border = Border::mirror}) == Floats{4444444});
}

TEST_CASE("NaN spreads as far as the filter reaches, and no further") {
  Queue queue = make_queue();
  Floats in(200, 1);
  in[100] = NAN;
  for (const std::string_view variant : variants_to_try(queue)) {
    const Floats out = filtered(queue, in, Floats(19, 1), {.variant = variant});
    for (std::size_t x = 0; x < out.size(); ++x) CHECK(std::isnan(out[x]) == (x >= 91 && x <= 109));
  }
}

TEST_CASE("a stencil agrees with its reference under any layouts") {
  Queue queue = make_queue();
  const verify::Contract& contract = verify::find_contract("stencil");
  for (const std::string_view name : variants_to_try(queue)) {
    std::mt19937_64 random{1};
    for (int round = 0; round < rounds_to_try(queue, name); ++round) {
      Shape filter{1 + random() % 20};
      if (random() % 2 == 0) filter = {1 + random() % 6, 1 + random() % 11};
      Shape shape = random_shape(random, 3, 1500);
      while (shape.rank() < filter.rank()) shape = shape.with(0, 1 + random() % 150);
      const auto operand = [&](const Shape& sizes) {
        return dispatch::Operand{Scalar::f32, RandomArray<float>{queue, random, sizes}.layout};
      };
      const dispatch::Problem problem{
          {operand(shape), operand(filter), operand(shape)},
          ops::stencil::Options{static_cast<Border>(round % 3), round % 2 != 0}};
      verify::Trial trial{queue, contract, {.problem = problem}};
      const auto* variant =
          verify::variants_for(contract.operation, problem, queue.device().info(), name).front();
      INFO(to_string(shape), " by ", to_string(filter), " in round ", round);
      REQUIRE(trial.verify(trial.call(*variant)) == "");
    }
  }
}

TEST_CASE("a filter too large for llvmpipe's loops is refused there, and right elsewhere") {
  Queue queue = make_queue();
  const auto box_sums = [&](std::size_t side) {
    return filtered(queue, Floats(4, 1), {2, 2}, Floats(side * side, 1), {side, side},
                    {.border = Border::clamp});
  };
  CHECK(box_sums(192) == Floats(4, 192 * 192));
  if (queue.device().info().name.starts_with("llvmpipe"))
    CHECK_CONTAINS(error_of([&] { box_sums(256); }), "long loops", "256x256");
  else
    CHECK(box_sums(256) == Floats(4, 256 * 256));
}

TEST_CASE("a stencil explains mistakes") {
  Queue queue = make_queue();
  const Buffer<float> x{queue.context(), 12}, y{queue.context(), 12};
  const Buffer<int> ints{queue.context(), 12}, others{queue.context(), 12};
  const View cube{x, {2, 2, 3}}, square{x, {3, 3}};
  CHECK_CONTAINS(error_of([&] { stencil(queue, ints, ints, others); }), "f32 and f64, not i32");
  CHECK_CONTAINS(error_of([&] { stencil(queue, x, ints, y); }), "'filter' is i32");
  CHECK_CONTAINS(error_of([&] { stencil(queue, x, square, y); }), "filter of 3x3 to 12");
  CHECK_CONTAINS(error_of([&] { stencil(queue, cube, cube, y); }), "one or two dimensions");
  CHECK_CONTAINS(error_of([&] { stencil(queue, square, x, y); }), "3x3, but 'out' is 12");
  CHECK_CONTAINS(error_of([&] { stencil(queue, x, y, x); }), "'out' overlaps 'in'");
}

}  // namespace weft::test
