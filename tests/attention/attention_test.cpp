// Results that can be worked out by hand, and refusals.
#include <algorithm>
#include <numbers>

#include "attention/fixture.hpp"

namespace weft::test {
namespace {

float row_number(std::size_t, std::size_t row, std::size_t) {
  return static_cast<float>(row);
}

/// `number` in column 0, and zeros beside it.
Formula first_column(const std::function<float(std::size_t row)>& number) {
  return [number](std::size_t, std::size_t row, std::size_t column) {
    return column == 0 ? number(row) : 0;
  };
}

}  // namespace

TEST_CASE("attention weighs values by the softmax of scores over the root of the head size") {
  Queue& queue = shared_queue();
  // The scores are 0 and 2 ln 3, halved: the weights are 1/4 and 3/4.
  const View q{queue.upload(std::vector<float>{2, 0, 0, 0}), {1, 1, 1, 4}};
  const View k{queue.upload(std::vector<float>{0, 1, 1, 1, std::log(3.0F), 5, 5, 5}), {1, 1, 2, 4}};
  const View v{queue.upload(std::vector<float>{4, 0, 8, -4, 0, 4, 8, 4}), {1, 1, 2, 4}};
  const Buffer<float> out{queue.context(), 4};
  const auto check = [&](const AttentionOptions& options, const std::vector<float>& right) {
    attention(queue, q, k, v, View{out, q.shape()}, options);
    const std::vector<float> found = queue.download(out);
    for (std::size_t i = 0; i < right.size(); ++i) CHECK(found[i] == doctest::Approx(right[i]));
  };
  check({}, {1, 3, 8, 2});
  check({.scale = 1}, {0.4F, 3.6F, 8, 3.2F});
}

TEST_CASE("a causal mask ends at the last key, and queries before the first give zeros") {
  Queue& queue = shared_queue();
  // With equal scores a query gets the mean of the row numbers that it sees.
  for (const std::size_t keys : {std::size_t{16}, some_queries, std::size_t{200}}) {
    check_attention(queue, halves(queue, 1, some_queries, everywhere(0)),
                    halves(queue, 1, keys, everywhere(1)),
                    halves(queue, 1, keys, [](auto, auto row, auto) { return float(row + 1); }),
                    {.causal = true}, [&](std::size_t, std::size_t row, std::size_t) {
                      if (row + keys < some_queries) return 0.0F;
                      return static_cast<float>(row + keys - some_queries + 2) / 2;
                    });
  }
}

TEST_CASE("neighbouring query heads share a key head, and broadcast views are taken") {
  Queue& queue = shared_queue();
  const Formula head_number = [](auto head, auto, auto) { return static_cast<float>(head); };
  const View q = halves(queue, 6, some_queries, everywhere(1));
  const View k = halves(queue, 1, 200, everywhere(1)).broadcast({1, 2, 200, head_size});
  check_attention(queue, q, k, halves(queue, 2, 200, head_number), {},
                  [](auto head, auto, auto) { return head < 3 ? 0.0F : 1.0F; });
}

TEST_CASE("scores far beyond the range of exp do not overflow") {
  Queue& queue = shared_queue();
  const View q = halves(queue, 1, some_queries, everywhere(60000));
  const View v = halves(queue, 1, 200, row_number);
  for (const float sign : {1.0F, -1.0F}) {
    // Keys 20 and 180 share the row max, of about 4e10 in size.
    const View k = halves(queue, 1, 200, [&](auto, std::size_t row, auto) {
      return sign * 60000 + (row == 20 || row == 180 ? 0.0F : -1024.0F);
    });
    check_attention(queue, q, k, v, {}, everywhere(100));
  }
}

TEST_CASE("scores that rise all along the keys keep their weights right") {
  Queue& queue = shared_queue();
  constexpr std::size_t keys = 1000;
  const View k = halves(queue, 1, keys, first_column([](auto row) { return float(row); }));
  const View v = halves(queue, 1, keys, [](auto, auto row, auto) { return float(keys - row); });
  // Query i doubles a weight every i + 1 keys, and a geometric series gives its result.
  const auto rate = [](std::size_t row) { return float(Half{1 / static_cast<float>(row + 1)}); };
  check_attention(queue, halves(queue, 1, some_queries, first_column(rate)), k, v,
                  {.scale = std::numbers::ln2},
                  [&](auto, std::size_t row, auto) { return 1 / (1 - std::exp2(-rate(row))); });
}

TEST_CASE("NaN in a query or a key reaches only the rows that see it") {
  Queue& queue = shared_queue();
  const auto nan_in = [](std::size_t bad) {
    return first_column([bad](std::size_t row) { return row == bad ? NAN : 1; });
  };
  check_attention(queue, halves(queue, 1, some_queries, nan_in(3)),
                  halves(queue, 1, some_queries, nan_in(30)),
                  halves(queue, 1, some_queries, everywhere(2)), {.causal = true},
                  [](auto, std::size_t row, auto) { return row == 3 || row >= 30 ? NAN : 2; });
}

TEST_CASE("attention says what is wrong with its operands") {
  Queue& queue = shared_queue();
  const Buffer<float> inputs{queue.context(), 4096};
  const Buffer<float> outputs{queue.context(), 4096};
  const auto refusal = [&](const Shape& q, const Shape& k, const AttentionOptions& options = {}) {
    return error_of([&] {
      attention(queue, {inputs, q}, {inputs, k}, {inputs, k}, {outputs, q}, options);
    });
  };
  const Shape fine{1, 2, 3, 4};
  CHECK_CONTAINS(refusal({2, 3, 4}, fine), "'q'", "2x3x4", "four dimensions");
  CHECK_CONTAINS(refusal(fine, {1, 2, 3, 5}), "1x2x3x4", "1x2x3x5", "BxGxMxD");
  CHECK_CONTAINS(refusal(fine, {2, 2, 3, 4}), "2x2x3x4");
  CHECK_CONTAINS(refusal({1, 6, 3, 4}, {1, 4, 3, 4}), "6 query heads", "4 key heads");
  CHECK_CONTAINS(refusal(fine, {1, 0, 3, 4}), "0 key heads");
  CHECK_CONTAINS(refusal({1, 1, 1, 257}, {1, 1, 1, 257}), "257", "at most 256");
  for (const double scale : {0.0, -1.0, 1e39, double{NAN}})
    CHECK_CONTAINS(refusal(fine, fine, {.scale = scale}), "the scale is", "positive");

  const View x{inputs, fine};
  const View out{outputs, fine};
  const View as_halves{Buffer<Half>{queue.context(), 24}, fine};
  const View as_integers{Buffer<int>{queue.context(), 24}, fine};
  const View endless = x.slice(2, 0, 1).broadcast({1, 2, std::size_t{1} << 31, 4});
  CHECK_CONTAINS(error_of([&] { attention(queue, x, x, as_halves, out); }), "'v' is f16", "f32");
  CHECK_CONTAINS(error_of([&] { attention(queue, as_integers, x, x, out); }), "'q' is i32");
  CHECK_CONTAINS(error_of([&] { attention(queue, x, x, x.slice(2, 0, 2), out); }), "v (1x2x2x4)");
  CHECK_CONTAINS(error_of([&] { attention(queue, x, x, x, x); }), "'out' overlaps");
  CHECK_CONTAINS(error_of([&] { attention(queue, x, endless, endless, out); }), "2147483648 keys");
}

TEST_CASE("attention reaches beyond 2^32 elements") {
  Queue& queue = shared_queue();
  constexpr std::size_t heads = 1025;
  constexpr std::size_t rows = 32768;
  constexpr std::size_t count = heads * rows * head_size;
  const DeviceInfo& device = queue.device().info();
  SKIP_UNLESS(device.type == DeviceType::gpu && device.max_allocation_bytes > 2 * count,
              "needs a GPU with 9 GB in one buffer");

  const Buffer<Half> big{queue.context(), count};
  const View out{big, {1, heads, rows, head_size}};
  const View q = halves(queue, 1, 1, everywhere(0)).broadcast(out.shape());
  const View v = halves(queue, heads, 2, [](auto head, auto, auto) { return float(head); });
  for (const auto* variant : attention_variants(queue, attention_problem(q, v, v, out))) {
    INFO(variant->name);
    const Buffer<Half> last = big.slice(count - head_size, head_size);
    queue.upload(std::vector<Half>(head_size, Half{-7.0F}), last);
    attention(queue, q, v, v, out, {.variant = variant->name});
    CHECK(static_cast<float>(queue.download(last).back()) == heads - 1);
  }
  // As an input: the last rows of the first head and of the last.
  const View far = out.every(1, heads - 1).slice(2, rows - some_queries, some_queries);
  check_attention(queue, far, far, far, {},
                  [](auto head, auto, auto) { return static_cast<float>(head * (heads - 1)); });
}

}  // namespace weft::test
