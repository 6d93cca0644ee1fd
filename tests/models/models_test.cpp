// What the contracts leave to the calls themselves: published vectors, axes, work in place and
// refusals.
#include <algorithm>
#include <cmath>

#include <weft/weft.hpp>

#include "support/device.hpp"

namespace weft::test {
namespace {

using Floats = std::vector<float>;
using Ints = std::vector<int>;

}  // namespace

// From the known-answer tests of Random123.
TEST_CASE("random gives Philox's published vectors") {
  struct Known {
    std::uint64_t seed, stream, block;
    std::vector<std::uint32_t> words;
  };
  const std::vector<Known> vectors{
      {0, 0, 0, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
      {UINT64_MAX, UINT64_MAX, UINT64_MAX, {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
      {0x299f31d0'a4093822,
       0x03707344'13198a2e,
       0x85a308d3'243f6a88,
       {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}}};
  Queue queue = make_queue();
  const Buffer<std::uint32_t> words{queue.context(), 4};
  for (const Known& known : vectors) {
    for (const std::string_view variant : {"", "portable"}) {
      weft::random(
          queue, words,
          {.source = {known.seed, known.stream}, .first_block = known.block, .variant = variant});
      CHECK(queue.download(words) == known.words);
    }
  }
}

TEST_CASE("normal numbers have the normal distribution's moments") {
  Queue queue = make_queue();
  const Buffer<float> numbers{queue.context(), 100'000};
  weft::random(queue, numbers, {.source = {.seed = 1}, .distribution = Distribution::normal});
  std::array<double, 4> moments{};
  for (const float number : queue.download(numbers)) {
    for (std::size_t i = 0; i < moments.size(); ++i) moments[i] += std::pow(number, i + 1) / 1e5;
  }
  CHECK(std::abs(moments[0]) < 0.015);
  CHECK(std::abs(moments[1] - 1) < 0.02);
  CHECK(std::abs(moments[2]) < 0.05);
  CHECK(std::abs(moments[3] - 3) < 0.13);
}

TEST_CASE("random keeps within bounds, and refuses those that its type lacks") {
  Queue queue = make_queue();
  const Buffer<std::int8_t> bytes{queue.context(), 5000};
  weft::random(queue, bytes, {.low = -128, .high = 128});
  const auto drawn = queue.download(bytes);
  CHECK(std::ranges::min(drawn) == -128);
  CHECK(std::ranges::max(drawn) == 127);

  const Buffer<float> floats{queue.context(), 4};
  const auto error = [&](const View& out, const RandomOptions& options) {
    return error_of([&] { weft::random(queue, out, options); });
  };
  CHECK_CONTAINS(error(bytes, {.high = 129}), "i8 does not hold", "129");
  CHECK_CONTAINS(error(bytes, {.low = -129, .high = 0}), "i8 does not hold");
  CHECK_CONTAINS(error(bytes, {.low = 3, .high = 3}), "'high' must be more than 'low'");
  CHECK_CONTAINS(error(floats, {.high = 2}), "are for integers");
  CHECK_CONTAINS(error(bytes, {.distribution = Distribution::normal}), "no numbers of i8");
  CHECK_CONTAINS(error(floats, {.source = {.step = bytes}}), "'step' is 5000 of i8");
}

TEST_CASE("rope works in place, and a negative position undoes it") {
  Queue queue = make_queue();
  const auto numbers = queue.upload(Floats{1, 0, 0, 2, 5});
  const View head{numbers};
  const auto turn = [&](int position) {
    rope(queue, head, View{queue.upload(Ints{position})}.at(0, 0), head,
         {.base = 4, .rotary_dim = 4});
    return queue.download(numbers);
  };
  const Floats turned = turn(1), back = turn(-1);
  const Floats expected{std::cos(1.0F), -2 * std::sin(0.5F), std::sin(1.0F), 2 * std::cos(0.5F), 5};
  for (std::size_t i = 0; i < expected.size(); ++i) {
    CHECK(turned[i] == doctest::Approx(expected[i]));
    CHECK(back[i] == doctest::Approx(Floats{1, 0, 0, 2, 5}[i]));
  }
}

TEST_CASE("rope names what is wrong with its operands") {
  Queue queue = make_queue();
  const View x{Buffer<float>{queue.context(), 72}, {3, 4, 6}};
  const View positions{Buffer<int>{queue.context(), 3}};
  const auto error = [&](const View& at, const RopeOptions& options) {
    return error_of([&] { rope(queue, x, at, x, options); });
  };
  CHECK_CONTAINS(error(positions, {}), "'positions' of 3 do not broadcast", "with_axis(1)");
  CHECK_CONTAINS(error(positions.with_axis(1), {.rotary_dim = 3}), "cannot turn 3 columns of 6");
  CHECK_CONTAINS(error(positions.with_axis(1), {.rotary_dim = 8}), "cannot turn 8 columns of 6");
  CHECK_CONTAINS(error(positions.with_axis(1), {.base = NAN}), "'base' is nan");
  CHECK_CONTAINS(error(positions.with_axis(1), {.frequencies = positions}), "must be 3 of f32");
  CHECK_CONTAINS(error_of([&] { positions.with_axis(2); }), "cannot add axis 2", "0 to 1");
}

TEST_CASE("scatter appends along an axis, and a bad index leaves the target as it was") {
  Queue queue = make_queue();
  const auto numbers = queue.upload(Floats(12));
  const View cache{numbers, {2, 3, 2}},
      rows{queue.upload(Floats{1, 2, 3, 4, 5, 6, 7, 8}), {2, 2, 2}};
  CHECK_CONTAINS(error_of([&] {
                   scatter(queue, rows, queue.upload(Ints{0, 3}), cache, {.axis = 1});
                 }),
                 "indices[1] is 3", "3 rows");
  CHECK(queue.download(numbers) == Floats(12));
  scatter(queue, rows, queue.upload(Ints{2, 0}), cache, {.axis = 1});
  CHECK(queue.download(numbers) == Floats{3, 4, 0, 0, 1, 2, 7, 8, 0, 0, 5, 6});

  const auto one = queue.upload(Ints{0});
  CHECK_CONTAINS(error_of([&] { scatter(queue, rows, one, cache, {.axis = 1}); }), "must be 2x1x2");
  CHECK_CONTAINS(error_of([&] { scatter(queue, rows, one, cache, {.axis = 3}); }), "no axis 3");
  CHECK_CONTAINS(error_of([&] { scatter(queue, rows.slice(0, 0, 1), one, rows.slice(0, 0, 0)); }),
                 "'target' has 0 rows");
}

TEST_CASE("sort, argsort and top_k go along any axis, and keep equal keys in order") {
  Queue queue = make_queue();
  const auto numbers = queue.upload(Floats{3, 1, 3, 0, 5, 2});
  const Buffer<int> places{queue.context(), 6};
  const View keys{numbers, {2, 3}};
  argsort(queue, keys, {places, {2, 3}}, {.descending = true});
  CHECK(queue.download(places) == Ints{0, 2, 1, 1, 2, 0});

  const Buffer<float> values{queue.context(), 3};
  top_k(queue, keys, {values, {1, 3}}, {places, {1, 3}}, {.axis = 0, .largest = false});
  CHECK(queue.download(values) == Floats{0, 1, 2});
  CHECK(queue.download(places.slice(0, 3)) == Ints{1, 0, 1});

  sort(queue, keys, keys, {.axis = 0});
  CHECK(queue.download(numbers) == Floats{0, 1, 2, 3, 5, 3});
  sort(queue, keys, keys, {.descending = true, .variant = "portable"});
  CHECK(queue.download(numbers) == Floats{2, 1, 0, 5, 3, 3});

  CHECK_CONTAINS(error_of([&] {
                   top_k(queue, keys.at(0, 0).slice(0, 0, 2), values, {places, {3}});
                 }),
                 "cannot be 3", "up to 2");
  CHECK_CONTAINS(error_of([&] { argsort(queue, keys, {places, {2, 2}}); }), "sort", "same shape");
  CHECK_CONTAINS(error_of([&] { sort(queue, keys, keys, {.axis = 2}); }), "no axis 2");
  CHECK_CONTAINS(error_of([&] { sort(queue, numbers, numbers, {.axis = 1}); }), "no axis 1");
}

TEST_CASE("sample draws by the softmax of what top_k and top_p leave") {
  Queue queue = make_queue();
  constexpr std::size_t rows = 4000;
  const Floats logits{std::log(0.1F), std::log(0.4F), -INFINITY, std::log(0.2F), std::log(0.3F)};
  const View repeated = View{queue.upload(logits)}.broadcast({rows, 5});
  const Buffer<int> tokens{queue.context(), rows};
  const auto check = [&](const SampleOptions& options, const std::vector<double>& shares) {
    sample(queue, repeated, tokens, options);
    const Ints drawn = queue.download(tokens);
    for (std::size_t token = 0; token < shares.size(); ++token) {
      const double share = static_cast<double>(std::ranges::count(drawn, token)) / rows;
      CHECK(std::abs(share - shares[token]) <=
            4 * std::sqrt(shares[token] * (1 - shares[token]) / rows));
    }
  };
  check({}, {0.1, 0.4, 0, 0.2, 0.3});
  check({.temperature = 0.5}, {1 / 30.0, 16 / 30.0, 0, 4 / 30.0, 9 / 30.0});
  check({.temperature = 0}, {0, 1, 0, 0, 0});
  check({.top_k = 3}, {0, 4 / 9.0, 0, 2 / 9.0, 3 / 9.0});
  check({.top_k = 3, .top_p = 0.75}, {0, 4 / 7.0, 0, 0, 3 / 7.0});
}

TEST_CASE("sample gives a token of the row whatever its logits are, and refuses wrong options") {
  Queue queue = make_queue();
  const View logits{
      queue.upload(Floats{1, NAN, 2, 0, 1, INFINITY, -INFINITY, -INFINITY, -INFINITY}), {3, 3}};
  const Buffer<int> tokens{queue.context(), 3};
  sample(queue, logits, tokens);
  const Ints drawn = queue.download(tokens);
  CHECK(drawn[0] == 1);
  CHECK(drawn[1] == 2);
  CHECK((drawn[2] >= 0 && drawn[2] < 3));

  CHECK_CONTAINS(error_of([&] { sample(queue, logits, tokens, {.temperature = -1}); }),
                 "'temperature'");
  CHECK_CONTAINS(error_of([&] { sample(queue, logits, tokens, {.top_p = 1.5}); }), "'top_p'");
  CHECK_CONTAINS(error_of([&] { sample(queue, logits.slice(0, 0, 2), tokens); }),
                 "cannot be 3 of i32");
}

TEST_CASE("SiLU and GELU by tanh are right far out, and keep a NaN") {
  Queue queue = make_queue();
  const View x{queue.upload(Floats{-INFINITY, -1e20F, 1e20F, INFINITY, NAN}), {5, 1}};
  const View one{queue.upload(Floats{1}), {1, 1}};
  const Buffer<float> y{queue.context(), 5};
  for (const Activation activation : {Activation::silu, Activation::gelu_tanh}) {
    gemm(queue, x, one, {y, {5, 1}}, {.activation = activation});
    CHECK(queue.download(y.slice(0, 4)) == Floats{0, 0, 1e20F, INFINITY});
    CHECK(std::isnan(queue.download(y)[4]));
  }
}

}  // namespace weft::test
