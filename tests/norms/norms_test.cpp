#include <cmath>

#include <weft/ops/norm.hpp>
#include <weft/ops/softmax.hpp>

#include "device/opencl.hpp"
#include "support/device.hpp"

namespace weft::test {
namespace {

using Floats = std::vector<float>;

void check_close(const Floats& actual, const std::vector<double>& expected) {
  REQUIRE(actual.size() == expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    INFO("entry ", i, " is ", actual[i]);
    CHECK((std::isnan(expected[i]) ? std::isnan(actual[i])
                                   : std::abs(actual[i] - expected[i]) < 1e-6));
  }
}

TEST_CASE("an infinity gives rms_norm zeros beside it, however long the row") {
  Queue queue = make_queue();
  for (const std::size_t length : {200U, 2049U}) {
    Floats row(length, 1);
    row[3] = INFINITY;
    const auto x = queue.upload(row);
    rms_norm(queue, x, x);
    CHECK(queue.download(x).back() == 0);
  }
}

TEST_CASE("a result in host memory may start within a line of the cache") {
  Queue queue = make_queue();
  SKIP_UNLESS(queue.device().info().type == DeviceType::cpu, "only a CPU writes there itself");
  constexpr std::size_t count = 2048, half_line = 32 / sizeof(Half);
  alignas(64) static std::array<Half, half_line + count> memory;
  cl_mem raw = clCreateBuffer(queue.context().native(), CL_MEM_USE_HOST_PTR, count * sizeof(Half),
                              memory.data() + half_line, nullptr);
  const auto y = Buffer<Half>::retain(queue.context(), raw);
  clReleaseMemObject(raw);
  softmax(queue, View{queue.upload(std::vector(count, Half{1.0F})), {8, 256}}, View{y, {8, 256}});
  for (const Half share : queue.download(y)) REQUIRE(static_cast<float>(share) == 0x1p-8F);
}

TEST_CASE("softmax works in place, masks -inf, and keeps a NaN to its row") {
  Queue queue = make_queue();
  const auto x = queue.upload(Floats{0, std::log(3.0F), 1e30F, 1e30F, -INFINITY, 5, -INFINITY,
                                     -INFINITY, NAN, 1, INFINITY, 1});
  const View rows{x, {6, 2}};
  softmax(queue, rows, rows);
  check_close(queue.download(x), {0.25, 0.75, 0.5, 0.5, 0, 1, 0, 0, NAN, NAN, NAN, NAN});
}

TEST_CASE("the norms give hand-worked values, with and without parameters") {
  Queue queue = make_queue();
  const View x{queue.upload(Floats{1, 7, 1e7, 1e7}), {2, 2}};
  const Buffer<float> out{queue.context(), 4};
  const View y{out, {2, 2}};
  const auto weight = queue.upload(Floats{2, 3}), bias = queue.upload(Floats{0.5, -1});

  layer_norm(queue, x, y, {.epsilon = 16});
  check_close(queue.download(out), {-0.6, 0.6, 0, 0});
  layer_norm(queue, x, y, {.weight = weight, .bias = bias, .epsilon = 16});
  check_close(queue.download(out), {-0.7, 0.8, 0.5, -1});
  rms_norm(queue, x, y, {.weight = weight, .epsilon = 0});
  check_close(queue.download(out), {0.4, 4.2, 2, 3});
}

TEST_CASE("a norm takes numbers that its result's type could not hold") {
  Queue queue = make_queue();
  const Buffer<Half> y{queue.context(), 2};
  layer_norm(queue, queue.upload(Floats{1e30F, 3e30F}), y, {.weight = queue.upload(Floats{2, 3})});
  const std::vector<Half> result = queue.download(y);
  CHECK(static_cast<float>(result[0]) == -2);
  CHECK(static_cast<float>(result[1]) == 3);
}

TEST_CASE("layer_norm gives zeros for equal numbers, however large") {
  Queue queue = make_queue();
  for (const float level : {1e30F, -3e38F}) {
    for (const std::size_t length : {1000U, 20'000U}) {
      const auto x = queue.upload(Floats(length, level));
      layer_norm(queue, x, x);
      CHECK(queue.download(x) == Floats(length, 0));
    }
  }
}

TEST_CASE("batch_norm gives statistics that inference then takes") {
  Queue queue = make_queue();
  const View batch{queue.upload(Floats{1, 10, 7, 20}), {2, 2}};
  const Buffer<float> mean{queue.context(), 2}, variance{queue.context(), 2},
      out{queue.context(), 4};
  batch_norm(queue, batch, Statistics::of_batch, mean, variance, {out, {2, 2}}, {.epsilon = 0});
  check_close(queue.download(out), {-1, -1, 1, 1});
  check_close(queue.download(mean), {4, 15});
  check_close(queue.download(variance), {9, 25});

  const auto sample = queue.upload(Floats{10, 10});
  batch_norm(queue, {sample, {1, 2}}, Statistics::given, mean, variance, {sample, {1, 2}},
             {.epsilon = 0});
  check_close(queue.download(sample), {2, -1});

  // Statistics may replace the parameters, which count as they were before.
  batch_norm(queue, {queue.upload(Floats{0, 0, 2, 4}), {2, 2}}, Statistics::of_batch, mean,
             variance, {out, {2, 2}}, {.weight = mean, .bias = variance, .epsilon = 0});
  check_close(queue.download(out), {5, 10, 13, 40});
  check_close(queue.download(variance), {1, 4});
}

TEST_CASE("softmax and the norms explain mistakes") {
  Queue queue = make_queue();
  const Buffer<float> a{queue.context(), 12}, b{queue.context(), 12}, three{queue.context(), 3};
  const Buffer<int> ints{queue.context(), 4};
  const View x{a, {3, 4}}, y{b, {3, 4}};
  CHECK_CONTAINS(error_of([&] { softmax(queue, ints, ints); }), "softmax", "'x' is i32");
  CHECK_CONTAINS(error_of([&] { softmax(queue, x, b); }), "'y' has the shape 12", "3x4");
  const Buffer<Half> halves{queue.context(), 4};
  CHECK_CONTAINS(error_of([&] { softmax(queue, halves, ints); }), "'y' is i32, but 'x' is f16");
  CHECK_CONTAINS(error_of([&] {
                   softmax(queue, halves, Buffer<double>{queue.context(), 4});
                 }),
                 "f64 only with f64");
  CHECK_CONTAINS(error_of([&] { softmax(queue, a.slice(0, 4), Buffer<Half>{a}.slice(0, 4)); }),
                 "'y' overlaps 'x'");
  CHECK_CONTAINS(
      error_of([&] { rms_norm(queue, x, y, {.weight = halves, .bias = a.slice(0, 4)}); }),
      "'bias' is f32, but 'weight' is f16");
  CHECK_CONTAINS(error_of([&] { softmax(queue, a.slice(0, 5), a.slice(1, 5)); }),
                 "'y' overlaps 'x'");
  CHECK_CONTAINS(error_of([&] { layer_norm(queue, x, y, {.weight = three}); }), "'weight'",
                 "4 columns");
  CHECK_CONTAINS(error_of([&] { rms_norm(queue, x, y, {.bias = ints}); }), "'bias' is i32");
  for (const double epsilon : {-1.0, 1e39, double{NAN}})
    CHECK_CONTAINS(error_of([&] { rms_norm(queue, x, y, {.epsilon = epsilon}); }),
                   "epsilon cannot");
  CHECK_CONTAINS(error_of([&] { batch_norm(queue, x, Statistics::given, three, three, y); }),
                 "'mean'", "4 channels");
  CHECK_CONTAINS(error_of([&] { batch_norm(queue, a, Statistics::given, three, three, b); }),
                 "NxC");
  CHECK_CONTAINS(
      error_of([&] {
        batch_norm(queue, {a, {0, 3}}, Statistics::of_batch, three, b.slice(0, 3), {a, {0, 3}});
      }),
      "empty batch");
}

TEST_CASE("softmax reaches rows beyond 2^32 elements") {
  Queue queue = make_queue();
  constexpr std::size_t length = 1024, rows = (std::size_t{1} << 22) + 3;
  const DeviceInfo& device = queue.device().info();
  SKIP_UNLESS(device.type == DeviceType::gpu && device.max_allocation_bytes > 2 * rows * length,
              "it needs a GPU that can allocate 8 GiB");
  const Buffer<Half> x{queue.context(), rows * length};
  queue.fill(x, Half{3});
  softmax(queue, {x, {rows, length}}, {x, {rows, length}});
  for (const std::size_t place : {std::size_t{5}, rows * length / 2, rows * length - 1})
    CHECK(static_cast<float>(queue.download(x.slice(place, 1))[0]) == 0x1p-10F);
}

}  // namespace
}  // namespace weft::test
