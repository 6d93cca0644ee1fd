// Lengths, windows, masks, biases and mixed types, with results that can be worked out by hand.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "attention/fixture.hpp"
#include "dispatch/tuned_values.hpp"
#include "verify/attention/cases.hpp"

namespace weft::test {
namespace {

constexpr std::size_t capacity = 300;

/// A cache that holds NaN outside the rows from `first` to `end`, and in those the row's number.
View numbered_cache(Queue& queue, std::size_t first, std::size_t end) {
  return halves(queue, 1, capacity, [=](auto, std::size_t row, auto) {
    return row >= first && row < end ? static_cast<float>(row) : NAN;
  });
}

/// With equal scores, a query gets the mean of the row numbers that it sees.
float mean_of_rows(std::size_t first, std::size_t last) {
  return static_cast<float>(first + last) / 2;
}

template <class T>
View one_length(Queue& queue, T length) {
  return {queue.upload(std::vector<T>{length}), {1}};
}

}  // namespace

TEST_CASE("new queries stand at the end of a key length, and nothing beyond it is read") {
  Queue& queue = shared_queue();
  const View cache = numbered_cache(queue, 0, 150);
  for (const std::size_t queries : {std::size_t{1}, some_queries}) {
    check_attention(
        queue, halves(queue, 1, queries, everywhere(0)), cache, cache,
        {.causal = true, .key_lengths = one_length(queue, 150)},
        [&](auto, std::size_t row, auto) { return mean_of_rows(0, 150 - queries + row); });
  }
}

TEST_CASE("lengths of each type are clamped to the cache") {
  Queue& queue = shared_queue();
  const View q = halves(queue, 1, some_queries, everywhere(0));
  const View cache = numbered_cache(queue, 0, capacity);
  for (const View& length :
       {one_length(queue, 301), one_length(queue, ~std::uint32_t{0}),
        one_length(queue, std::int64_t{1} << 32), one_length(queue, std::uint64_t{1} << 63)}) {
    check_attention(queue, q, cache, cache, {.key_lengths = length, .query_lengths = length},
                    everywhere(mean_of_rows(0, capacity - 1)));
  }
  const View spoilt = numbered_cache(queue, 0, 0);
  for (const View& length : {one_length(queue, 0), one_length(queue, -1),
                             one_length(queue, 5 - (std::int64_t{1} << 32))}) {
    check_attention(queue, q, spoilt, spoilt, {.key_lengths = length}, everywhere(0));
    check_attention(queue, q, spoilt, spoilt, {.query_lengths = length}, everywhere(0));
  }
}

TEST_CASE("a sequence that is padded on the right gives what it would alone, and then zeros") {
  Queue& queue = shared_queue();
  const View q =
      halves(queue, 1, capacity, [](auto, auto row, auto) { return row < 70 ? 0 : NAN; });
  const View cache = numbered_cache(queue, 0, 70);
  const View length = one_length(queue, 70);
  check_attention(queue, q, cache, cache,
                  {.causal = true, .key_lengths = length, .query_lengths = length},
                  [](auto, std::size_t row, auto) { return row < 70 ? mean_of_rows(0, row) : 0; });
}

TEST_CASE("a window reaches back from a query's position, and without causality as far ahead") {
  Queue& queue = shared_queue();
  const View q = halves(queue, 1, some_queries, everywhere(0));
  constexpr std::size_t first_position = capacity - some_queries;
  const View cache = numbered_cache(queue, first_position - 9, capacity);
  for (const bool causal : {true, false}) {
    check_attention(queue, q, cache, cache, {.causal = causal, .window = 10},
                    [&](auto, std::size_t row, auto) {
                      const std::size_t position = first_position + row;
                      return mean_of_rows(position - 9,
                                          causal ? position : std::min(position + 9, capacity - 1));
                    });
  }
  const View full = numbered_cache(queue, 0, capacity);
  check_attention(queue, q, full, full, {.window = std::numeric_limits<std::size_t>::max()},
                  everywhere(mean_of_rows(0, capacity - 1)));
}

TEST_CASE("a bias is added after the scale, and a mask or -inf hides a key") {
  Queue& queue = shared_queue();
  // The first three keys have a score of 1/4. The fourth's is NaN.
  const View q = halves(queue, 1, some_queries, everywhere(1));
  const View k = halves(queue, 1, 4, [](auto, auto row, auto) { return row < 3 ? 1 : NAN; });
  const View v = halves(queue, 1, 4, [](auto, auto row, auto) { return float(8 * row); });
  const auto check = [&](const std::vector<std::uint8_t>& mask, const std::vector<float>& bias,
                         float expected) {
    check_attention(queue, q, k, v,
                    {.scale = 0.25 / head_size,
                     .mask = View{queue.upload(mask), {4}},
                     .bias = View{queue.upload(bias), {4}}},
                    everywhere(expected));
  };
  constexpr float lowest = std::numeric_limits<float>::lowest();
  check({1, 200, 0, 1}, {0, std::log(3.0F), NAN, -INFINITY}, 6);
  check({1, 1, 1, 0}, {lowest, 0, lowest, 0}, 8);
  check({0, 1, 1, 0}, {0, lowest, lowest, 0}, 12);
  check({0, 0, 1, 1}, {0, 0, -INFINITY, -INFINITY}, 0);
}

TEST_CASE("tiles that the mask hides whole are not read") {
  Queue& queue = shared_queue();
  // No tile has more than 128 keys.
  const auto is_shown = [](std::size_t key) { return key / 128 % 2 == 1; };
  std::vector<std::uint8_t> mask(640);
  for (std::size_t key = 0; key < mask.size(); ++key) mask[key] = is_shown(key) ? 1 : 0;
  const View cache = halves(queue, 1, mask.size(), [&](auto, std::size_t row, auto) {
    return is_shown(row) ? static_cast<float>(row) : NAN;
  });
  for (const std::size_t queries : {std::size_t{1}, some_queries}) {
    const View q = halves(queue, 1, queries, everywhere(0));
    const Buffer<Half> out{queue.context(), q.layout().count()};
    attention(queue, q, cache, cache, {out, q.shape()},
              {.mask = View{queue.upload(mask), {mask.size()}},
               .bias = View{queue.upload(std::vector<float>{0}), {1}}});
    CHECK(static_cast<float>(queue.download(out).back()) == mean_of_rows(128, 511));
  }
}

TEST_CASE("f32 queries keep all their bits over a half-precision cache") {
  Queue& queue = shared_queue();
  // In f16 both columns would be 4096, and the weights equal. They are 1/4 and 3/4.
  const View q{queue.upload(std::vector<float>{4096, 4097}), {1, 1, 1, 2}};
  const Half one{1.0F}, zero{0.0F};
  const View cache{queue.upload(std::vector<Half>{one, zero, zero, one}), {1, 1, 2, 2}};
  const Buffer<float> out{queue.context(), 2};
  attention(queue, q, cache, cache, {out, q.shape()}, {.scale = std::log(3)});
  const std::vector<float> found = queue.download(out);
  CHECK(found[0] == doctest::Approx(0.25));
  CHECK(found[1] == doctest::Approx(0.75));
}

TEST_CASE("attention says what is wrong with its options and their types") {
  Queue& queue = shared_queue();
  const auto view = [&](auto element, const Shape& shape) {
    return View{Buffer<decltype(element)>{queue.context(), Layout{shape}.count()}, shape};
  };
  const View q = view(0.0F, {2, 4, 3, 8}), k = view(0.0F, {2, 2, 5, 8});
  const View out = view(0.0F, q.shape());
  const auto refusal = [&](const AttentionOptions& options) {
    return error_of([&] { attention(queue, q, k, k, out, options); });
  };
  constexpr std::uint8_t flag = 0;
  CHECK_CONTAINS(refusal({.mask = view(0.0F, {5})}), "'mask' is f32", "u8");
  CHECK_CONTAINS(refusal({.mask = view(flag, {2, 5})}), "'mask'", "2x5", "2x4x3x5");
  CHECK_CONTAINS(refusal({.mask = view(flag, {1, 2, 4, 3, 5})}), "1x2x4x3x5");
  CHECK_CONTAINS(refusal({.bias = view(Half{}, {5})}), "'bias' is f16", "'q' is f32");
  CHECK_CONTAINS(refusal({.bias = view(0.0F, {2, 3, 5})}), "'bias'", "2x3x5");
  CHECK_CONTAINS(refusal({.bias = out.slice(3, 0, 5)}), "'out' overlaps 'bias'");
  CHECK_CONTAINS(refusal({.window = 0}), "the window is 0");
  CHECK_CONTAINS(refusal({.key_lengths = view(flag, {2})}), "'key_lengths' is u8", "i32");
  CHECK_CONTAINS(refusal({.key_lengths = view(0, {3})}), "'key_lengths'", "shape 3");
  CHECK_CONTAINS(refusal({.query_lengths = view(0, {2, 1})}), "'query_lengths'", "2x1");

  const View half_q = view(Half{}, q.shape()), half_k = view(Half{}, k.shape());
  CHECK_CONTAINS(error_of([&] { attention(queue, q, half_k, k, out); }), "'v' is f32",
                 "'k' is f16");
  CHECK_CONTAINS(error_of([&] { attention(queue, half_q, k, k, out); }), "'k' is f32",
                 "'q' is f16");
  CHECK_CONTAINS(error_of([&] { attention(queue, q, half_k, half_k, half_q); }), "'out' is f16");
}

TEST_CASE("attention without bounds has the name under which 0.1.0 stored its tuning results") {
  const verify::Case made =
      verify::attention::make_case({.shape = {1, 8, 512, 64}, .keys = 512, .causal = true});
  CHECK(dispatch::choice_key_of(ops::attention_operation, made.problem).shape_class ==
        "q=f32[1x8x512x64] k=f32[1x8x512x64] v=f32[1x8x512x64] out=f32[1x8x512x64] (1)");
}

}  // namespace weft::test
