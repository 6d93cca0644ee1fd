// The public call, on values that can be worked out by hand.
#include <cmath>

#include <weft/ops/gemm.hpp>

#include "program/matrix_unit.hpp"
#include "support/device.hpp"

namespace weft::test {
namespace {

template <class T>
Buffer<T> filled(Queue& queue, std::size_t count, float value) {
  return queue.upload(std::vector<T>(count, T{value}));
}

}  // namespace

TEST_CASE("gemm broadcasts b over a batch, and adds the bias before it applies ReLU") {
  Queue queue = make_queue();
  const auto a = queue.upload(std::vector<float>{1, 2, /**/ 3, -4, /**/ NAN, 0});
  const auto b = queue.upload(std::vector<float>{1, 10, /**/ 100, -1});
  const auto bias = queue.upload(std::vector<float>{-200, 5});
  const auto c = filled<float>(queue, 6, 1);
  gemm(queue, {a, {3, 1, 2}}, {b, {2, 2}}, {c, {3, 1, 2}},
       {.alpha = 2, .beta = -1, .bias = bias, .activation = Activation::relu});
  const std::vector<float> result = queue.download(c);
  CHECK(std::vector(result.begin(), result.begin() + 4) == std::vector<float>{201, 20, 0, 72});
  CHECK(std::isnan(result[4]));
  CHECK(std::isnan(result[5]));
}

TEST_CASE("gemm's GELU is the exact form, over the whole range") {
  Queue queue = make_queue();
  std::vector<float> inputs{INFINITY, NAN, 1e30F, -1e30F, 1e-30F};
  for (int i = -1000; i <= 1000; ++i) inputs.push_back(static_cast<float>(i) / 100);
  const std::size_t n = inputs.size();
  const auto c = filled<float>(queue, n, 7);
  gemm(queue, {filled<float>(queue, 1, 1), {1, 1}}, {queue.upload(inputs), {1, n}}, {c, {1, n}},
       {.activation = Activation::gelu});
  const std::vector<float> result = queue.download(c);
  CHECK(result[0] == INFINITY);
  CHECK(std::isnan(result[1]));
  for (std::size_t i = 2; i < n; ++i) {
    const double x = inputs[i];
    INFO("x is ", x);
    CHECK(std::abs(result[i] - x * std::erfc(-x / std::sqrt(2.0)) / 2) <= 3e-7 * std::abs(x));
  }
  CHECK(result[3] == 0);
}

TEST_CASE("gemm adds up f16 in f32, and with beta 0 does not read c") {
  Queue queue = make_queue();
  constexpr std::size_t m = 8, n = 8, k = 4000;  // An f16 sum of ones sticks at 2048.
  const auto c = filled<Half>(queue, m * n, NAN);
  gemm(queue, {filled<Half>(queue, m * k, 1), {m, k}},
       View{filled<Half>(queue, k * n, 1), {n, k}}.transposed(), {c, {m, n}});
  for (const Half sum : queue.download(c)) CHECK(static_cast<float>(sum) == 4000);
}

TEST_CASE("gemm adds nothing for an empty sum, even if alpha is infinite") {
  Queue queue = make_queue();
  const Buffer<float> none{queue.context(), 0};
  const auto c = filled<float>(queue, 6, 5);
  gemm(queue, {none, {2, 0}}, {none, {0, 3}}, {c, {2, 3}}, {.alpha = INFINITY, .beta = 2});
  CHECK(queue.download(c) == std::vector(c.size(), 10.0F));
}

TEST_CASE("gemm rounds f32 to TF32 only on request") {
  Queue queue = make_queue();
  constexpr std::size_t size = 32;
  const View a{filled<float>(queue, size * size, 1 + 0x1p-16F), {size, size}};
  const View b{filled<float>(queue, size * size, 1), {size, size}};
  const auto c = filled<float>(queue, size * size, NAN);
  gemm(queue, a, b, {c, {size, size}});
  CHECK(queue.download(c) == std::vector(c.size(), 32 + 0x1p-11F));

  const DeviceInfo& device = queue.device().info();
  SKIP_UNLESS(device.compute_capability >= (Version{8, 0}), "TF32 needs NVIDIA's tensor cores");
  gemm(queue, a, b, {c, {size, size}}, {.allow_tf32 = true});
  CHECK(queue.download(c) == std::vector(c.size(), 32.0F));
}

TEST_CASE("gemm names the types and shapes that it refuses") {
  Queue queue = make_queue();
  const Buffer<Half> halves{queue.context(), 64}, more_halves{queue.context(), 64};
  const Buffer<float> floats{queue.context(), 64};
  const Buffer<int> ints{queue.context(), 64};
  const View x{halves, {4, 4}}, y{more_halves, {4, 4}}, wide{floats, {4, 4}};
  const auto error = [&](const View& a, const View& b, const View& c,
                         const GemmOptions& options = {}) {
    return error_of([&] { gemm(queue, a, b, c, options); });
  };
  CHECK_CONTAINS(error({ints, {4, 4}}, x, y), "takes f16, bf16, f32 or f64", "'a' is i32");
  const View brains{Buffer<BFloat16>{queue.context(), 16}, {4, 4}};
  CHECK_CONTAINS(error(x, brains, y), "'a' is f16, but 'b' is bf16");
  CHECK_CONTAINS(error(wide, brains, y), "'b' is bf16, but 'c' is f16", "make it bf16 or f32");
  CHECK_CONTAINS(error(wide, wide, {ints, {4, 4}}), "'c' is i32", "make it f32");
  CHECK_CONTAINS(error(x, x, y, {.bias = ints.slice(0, 4)}), "'bias' is i32", "f16 or f32");
  CHECK_CONTAINS(error(x, x, y, {.bias = halves.slice(0, 3)}), "bias (3) to c (4x4)");
  CHECK_CONTAINS(error(x, x, y, {.bias = y}), "'c' overlaps 'bias'");
  CHECK_CONTAINS(error({halves, {3, 4, 4}}, x, {more_halves, {2, 4, 4}}), "a (3x4x4)", "c (2x4x4)");
  CHECK_CONTAINS(error({halves, {2, 4, 4}}, x, y), "a (2x4x4)", "broadcast");
  CHECK_CONTAINS(error(x, x, y, {.activation = static_cast<Activation>(9)}), "activation number 9");
}

// a is all ones and b repeats one row, so each row of c is k times that row.
TEST_CASE("gemm fills a c of more than 2^32 entries") {
  Queue queue = make_queue();
  const DeviceInfo& device = queue.device().info();
  constexpr std::size_t m = 66'000, n = 65'536, k = 8;
  SKIP_UNLESS(device.type != DeviceType::cpu && device.max_allocation_bytes >= 2 * m * n,
              "a GEMM past 2^32 entries needs a GPU with 9 GB in one buffer");
  std::vector<Half> row(n);
  for (std::size_t j = 0; j < n; ++j) row[j] = Half{static_cast<float>(j % 251)};
  const View a{filled<Half>(queue, m * k, 1), {m, k}};
  const View b = View{queue.upload(row)}.broadcast({k, n});
  const Buffer<Half> c{queue.context(), m * n};
  double alpha = 0;
  for (const std::string_view variant : {"", "mma", "portable", "naive"}) {
    if (variant == "mma" && program::find_matrix_unit(device) == nullptr) continue;
    alpha = alpha == 0 ? 1 : alpha / 2;
    gemm(queue, a, b, {c, {m, n}}, {.alpha = alpha, .variant = variant});
    for (const std::size_t index :
         {std::size_t{5}, m * n / 2 + 7, (std::size_t{1} << 32) + 9, m * n - 1}) {
      INFO(variant, ", entry ", index);
      CHECK(static_cast<float>(queue.download(c.slice(index, 1)).front()) ==
            alpha * static_cast<double>(k * (index % n % 251)));
    }
  }
}

}  // namespace weft::test
