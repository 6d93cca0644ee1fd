#include <algorithm>
#include <cmath>

#include <weft/ops/conv2d.hpp>
#include <weft/suite.hpp>

#include "support/device.hpp"

namespace weft::test {

using Floats = std::vector<float>;

TEST_CASE("conv2d slides a filter without flipping it, and adds the bias") {
  Queue queue = make_queue();
  const View image{queue.upload(Floats{1, 2, 3, 4, 5, 6, 7, 8, 9}), {1, 1, 3, 3}};
  const View filter{queue.upload(Floats{1, 10, 100, 1000}), {1, 1, 2, 2}};
  const auto result = [&](const Conv2dOptions& options) {
    const Shape shape = conv2d_shape(image.shape(), filter.shape(), options);
    const Buffer<float> output{queue.context(), shape[2] * shape[3]};
    conv2d(queue, image, filter, {output, shape}, options);
    return queue.download(output);
  };
  CHECK(result({}) == Floats{5421, 6532, 8754, 9865});
  CHECK(result({.stride = 2, .padding = 1}) == Floats{1000, 3200, 7040, 9865});
  CHECK(result({.dilation = {2, 1}}) == Floats{8721, 9832});
  CHECK(result({.dilation = 2, .bias = queue.upload(Floats{0.5})}) == Floats{9731.5});
}

TEST_CASE("channels_last views an NHWC buffer, and groups keep their channels apart") {
  Queue queue = make_queue();
  const View pixels = channels_last(queue.upload(Floats{1, 10, 2, 20, 3, 30}), {1, 2, 1, 3});
  CHECK(pixels.layout().strides == Shape{6, 1, 6, 2});
  const Buffer<float> output{queue.context(), 4};
  conv2d(queue, pixels, {queue.upload(Floats{1, 1, -1, 1}), {2, 1, 1, 2}},
         channels_last(output, {1, 2, 1, 2}), {.groups = 2});
  CHECK(queue.download(output) == Floats{3, 10, 5, 10});
}

TEST_CASE("conv2d adds a residual before the activation, also where it is the output") {
  Queue queue = make_queue();
  const Shape shape{3, 64, 7, 9};
  const std::size_t count = Layout::packed(shape).count();
  std::vector<Half> shortcuts;
  Floats expected;
  for (std::size_t i = 0; i < count; ++i) {
    const float shortcut = static_cast<float>(i % 201) - 150;
    shortcuts.emplace_back(shortcut);
    expected.push_back(std::max(64 + shortcut, 0.0F));
  }
  const auto ones = queue.upload(std::vector(count, Half{1.0F}));
  const auto operations = suite::operations();
  std::size_t runs = 0;
  for (const std::string& variant :
       std::ranges::find(operations, "conv2d", &suite::OperationInfo::name)->variants) {
    const auto results = queue.upload(shortcuts);
    const View y = channels_last(results, shape);
    const std::string error = error_of([&] {
      conv2d(queue, channels_last(ones, shape), channels_last(ones, {64, 64, 1, 1}), y,
             {.activation = Activation::relu, .variant = variant, .residual = y});
    });
    if (error.find("cannot run") != std::string::npos) continue;
    INFO(variant, ": ", error);
    CHECK(std::ranges::equal(queue.download(results), expected, {},
                             [](Half result) { return static_cast<float>(result); }));
    ++runs;
  }
  CHECK(runs > 0);
}

TEST_CASE("a NaN reaches the outputs of conv2d whose patches hold it, and no others") {
  Queue queue = make_queue();
  constexpr std::size_t side = 5, channels = 3, filters = 64;
  Floats input(channels * side * side, 1);
  input[side * side + 4] = NAN;
  const Buffer<float> output{queue.context(), filters * 9};
  conv2d(queue, {queue.upload(input), {1, channels, side, side}},
         {queue.upload(Floats(filters * channels * 9, 1)), {filters, channels, 3, 3}},
         {output, {1, filters, 3, 3}});
  const Floats results = queue.download(output);
  for (std::size_t i = 0; i < results.size(); ++i)
    CHECK((i % 9 == 2 ? std::isnan(results[i]) : results[i] == 27));
}

TEST_CASE("conv2d names the shapes and types that it cannot take") {
  Queue queue = make_queue();
  const auto view = [&](const Shape& shape) {
    return View{Buffer<float>{queue.context(), Layout::packed(shape).count()}, shape};
  };
  const View input = view({2, 6, 8, 9}), weights = view({4, 6, 3, 3}), output = view({2, 4, 6, 7});
  const auto error = [&](const View& x, const View& w, const View& y,
                         const Conv2dOptions& options = {}) {
    return error_of([&] { conv2d(queue, x, w, y, options); });
  };
  CHECK_CONTAINS(error(input, weights, output, {.padding = 1}), "2x6x8x9", "4x6x3x3", "padding 1x1",
                 "give 2x4x8x9", "output is 2x4x6x7");
  CHECK_CONTAINS(error(input.at(0, 0), weights, output), "'input'", "6x8x9", "NxCxHxW");
  CHECK_CONTAINS(error(input, view({4, 5, 3, 3}), output), "take 5 channels", "has 6");
  CHECK_CONTAINS(error(input, weights, output, {.groups = 2}), "3 in each of 2 groups");
  CHECK_CONTAINS(error(input, weights, output, {.groups = 3}), "4 filters", "3 groups");
  CHECK_CONTAINS(error(input, weights, output, {.groups = 0}), "0 groups");
  CHECK_CONTAINS(error(input, weights, output, {.stride = {1, 0}}), "stride is 1x0");
  CHECK_CONTAINS(error(input, weights, output, {.padding = SIZE_MAX}), "padding", "2^30");
  CHECK_CONTAINS(error(input, weights, output, {.dilation = 4}), "spans 9x9", "only 8x9");
  CHECK_CONTAINS(error(input, view({4, 6, 0, 3}), output), "window is 0x3");
  CHECK_CONTAINS(error(input, weights, output, {.bias = view({6})}), "bias", "must be 4");
  CHECK_CONTAINS(error(input, weights, output, {.bias = Buffer<Half>{queue.context(), 4}}),
                 "'input' is f32", "'bias' is f16");
  CHECK_CONTAINS(error({Buffer<int>{queue.context(), 864}, input.shape()}, weights, output),
                 "f16, bf16, f32 or f64", "i32");
  CHECK_CONTAINS(error(input, weights, {input.buffer(), output.shape()}), "overlaps 'input'");
  CHECK_CONTAINS(error(input, view({6, 6, 1, 1}), input, {.residual = input}), "overlaps 'input'");
  CHECK_CONTAINS(error(input, weights, output, {.residual = input}),
                 "residual has the shape 2x6x8x9", "2x4x6x7");
  CHECK_CONTAINS(
      error(input, weights, output, {.residual = channels_last(output.buffer(), output.shape())}),
      "overlaps 'residual'");
  CHECK_CONTAINS(error(input, weights, output, {.residual = Buffer<Half>{queue.context(), 4}}),
                 "'residual' is f16");
  CHECK_CONTAINS(error(input, weights, output, {.activation = static_cast<Activation>(9)}),
                 "activation number 9");
  CHECK_CONTAINS(error(input, weights, output, {.variant = "mma"}), "'mma'", "cannot run");
  CHECK_CONTAINS(error_of([&] { channels_last(input.buffer(), {8, 9, 6}); }), "8x9x6", "NxCxHxW");
}

}  // namespace weft::test
