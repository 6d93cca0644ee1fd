// What convolution is checked on, and against.
#include "verify/conv2d/cases.hpp"
#include "verify/common/activation.hpp"
#include "verify/common/compensated_sum.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include <fmt/core.h>

namespace weft::verify::conv2d {
namespace {

using enum images::ImageStorage;

}  // namespace

Case make_case(Scalar type, const Layer& layer, images::ImageStorage from,
               images::ImageStorage to) {
  const Conv2dOptions& options = layer.options;
  const Shape weights{layer.filters, layer.input[1] / options.groups, layer.size.height,
                      layer.size.width};
  const Shape output = conv2d_shape(layer.input, weights, options);
  constexpr std::array activations{"", ", ReLU", ", GELU", ", SiLU", ", GELU by tanh"};
  Case made{.description = fmt::format(
                "{} {} by {} {} to {}, stride {}, padding {}, dilation {}{}{}{}", to_string(type),
                to_string(layer.input), to_string(weights), to_string(from), to_string(to),
                images::to_string(options.stride), images::to_string(options.padding),
                images::to_string(options.dilation), layer.has_bias ? ", bias" : "",
                layer.residual ? fmt::format(", {} residual", to_string(*layer.residual)) : "",
                activations.at(static_cast<std::size_t>(options.activation))),
            .problem = {{images::stored_images(type, layer.input, from),
                         images::stored_images(type, weights, from),
                         layer.has_bias ? dispatch::Operand{type, {{layer.filters}, {2}, 3}}
                                        : dispatch::Operand{},
                         layer.residual ? images::stored_images(type, output, *layer.residual)
                                        : dispatch::Operand{},
                         images::stored_images(type, output, to)},
                        Options::of(options)}};
  made.is_large = Layout::packed(output).count() * Convolution{made.problem}.depth() > 1'000'000;
  return made;
}

namespace {

// Rounding errors of random signs stay within a few units of the sum of the terms' magnitudes,
// however many there are. GELU may add as much again.
Reference reference(const Case& test_case, std::span<const HostArray> operands) {
  return [operands, conv = Convolution{test_case.problem}](std::size_t, const Shape& index) {
    const auto& [size, stride, padding, dilation] = conv.window;
    const std::size_t filter = index[1];
    const std::size_t first_channel = filter / conv.filters() * conv.channels();
    CompensatedSum sum;
    double magnitude = 0;
    const auto add = [&](double term) {
      sum += term;
      magnitude += std::abs(term);
    };
    if (conv.bias.is_given()) add(operands[bias_operand][{filter}]);
    if (conv.has_residual()) add(operands[residual_operand][index]);
    for (std::size_t row = 0; row < size.height; ++row) {
      for (std::size_t column = 0; column < size.width; ++column) {
        const std::size_t y = index[2] * stride.height + row * dilation.height - padding.height;
        const std::size_t x = index[3] * stride.width + column * dilation.width - padding.width;
        if (y >= conv.input.height() || x >= conv.input.width()) continue;
        for (std::size_t channel = 0; channel < conv.channels(); ++channel) {
          add(operands[input_operand][{index[0], first_channel + channel, y, x}] *
              operands[weights_operand][{filter, channel, row, column}]);
        }
      }
    }
    const double units = is_smooth(conv.activation) ? 32 : 16;
    const double error = units * unit_roundoff(images::value_type(conv.type())) * magnitude;
    const double value = activated(conv.activation, sum.value());
    return Expected{value, images::after_rounding(conv.type(), value, error)};
  };
}

/// It must reach no other group's outputs, though a kernel may bundle the groups.
Case with_nan_in_one_group(Case made) {
  made.description += ", with a NaN";
  made.yields_nan = true;
  made.fill = [](std::span<HostArray> operands) {
    operands[input_operand].set({0, 5, 2, 3}, std::numeric_limits<double>::quiet_NaN());
  };
  return made;
}

// Each type keeps to a few kernels, so that the cases share their builds.
std::vector<Case> contract_cases() {
  constexpr Scalar f16 = Scalar::f16, bf16 = Scalar::bf16, f32 = Scalar::f32, f64 = Scalar::f64;
  constexpr Activation relu = Activation::relu, gelu = Activation::gelu;
  const Conv2dOptions same{.padding = 1};
  const Conv2dOptions uneven{.stride = {2, 3}, .padding = {4, 1}, .dilation = {3, 2}};
  const Conv2dOptions rectified{.padding = 1, .activation = relu};
  const Conv2dOptions sparse{
      .stride = {1, 2}, .padding = 2, .dilation = 2, .groups = 2, .activation = relu};
  const Conv2dOptions halving{.stride = 2, .padding = 1, .groups = 2, .activation = relu};
  const Conv2dOptions narrow{.padding = 1, .groups = 8, .activation = relu};
  const Conv2dOptions dilated{.padding = 2, .dilation = {2, 1}, .activation = relu};
  const Conv2dOptions depthwise{.stride = {2, 1}, .padding = 1, .groups = 40, .activation = gelu};
  return {
      make_case(f32, {{0, 3, 5, 5}, 4, 3}, nchw, nchw),
      make_case(f32, {{2, 3, 5, 5}, 0, 3}, nchw, nchw),
      make_case(f32, {{2, 0, 5, 5}, 4, 3, {}, true}, nchw, nchw),
      make_case(f32, {{2, 3, 0, 5}, 4, 1, same, true}, nchw, nchw),
      make_case(f32, {{1, 1, 1, 1}, 1, 1}, nchw, nchw),
      make_case(f16, {{1, 8, 5, 6}, 24, 3, {.activation = Activation::silu}, true}, nhwc, nhwc),
      make_case(f32, {{2, 6, 9, 37}, 6, 3, {.padding = 1, .groups = 6}, true}, nchw, nchw),
      make_case(f32, {{2, 3, 9, 71}, 6, 5, {.stride = 2, .padding = 2, .groups = 3}}, nchw, nchw),
      make_case(f32, {{2, 5, 11, 13}, 1, {2, 3}, uneven, true}, scattered, nhwc),
      make_case(f32, {{2, 3, 17, 15}, 37, {4, 3}, uneven, true}, nchw, nchw),
      make_case(f32, {{3, 7, 5, 6}, 45, 3, same}, scattered, scattered),
      make_case(f32, {{1, 150, 5, 7}, 40, 1, {}, true}, nchw, nhwc),
      make_case(f32, {{2, 19, 23, 25}, 21, 1, {}, true}, nchw, nchw),
      make_case(f32, {{2, 3, 9, 8}, 64, 5, {.stride = 2, .padding = 2}}, nhwc, nchw),
      make_case(f32, {{2, 134, 10, 15}, 340, 3, {.padding = 1, .groups = 2}, true}, nchw, nchw),
      make_case(f16, {{4, 8, 7, 9}, 40, 3, rectified, true}, nhwc, nhwc),
      make_case(f16, {{250, 8, 1, 1}, 40, 3, rectified}, nchw, nchw),
      make_case(f16, {{1, 16, 11, 13}, 70, {2, 3}, sparse}, cropped, nchw),
      make_case(f16, {{3, 72, 19, 17}, 264, 3, {.stride = 2, .activation = relu}}, cropped,
                cropped),
      make_case(f16, {{7, 112, 14, 10}, 272, 3, halving, true}, nhwc, nhwc),
      make_case(f16, {{5, 120, 9, 11}, 136, {3, 5}, dilated}, nhwc, nhwc),
      make_case(bf16, {{2, 40, 9, 11}, 40, 3, depthwise, true}, cropped, cropped),
      make_case(bf16, {{2, 40, 9, 11}, 40, 3, depthwise, true, nhwc}, cropped, cropped),
      make_case(bf16, {{2, 40, 9, 11}, 40, 3, depthwise, false, scattered}, nhwc, nhwc),
      make_case(f16, {{4, 8, 7, 9}, 40, 3, rectified, true, cropped}, nhwc, nhwc),
      make_case(f16, {{1, 16, 11, 13}, 70, {2, 3}, sparse, false, nchw}, cropped, nhwc),
      make_case(f16, {{7, 112, 14, 10}, 272, 3, halving, true, nhwc}, nhwc, nhwc),
      with_nan_in_one_group(make_case(f16, {{2, 32, 6, 7}, 48, 3, narrow, true, nhwc}, nhwc, nhwc)),
      make_case(f16, {{2, 3, 11, 12}, 40, {5, 4}, {.stride = 2, .padding = 2}, true}, nchw, nchw),
      make_case(f64, {{2, 9, 8, 7}, 21, 3, {.padding = 1, .groups = 3, .activation = gelu}, true},
                nhwc, nhwc),
  };
}

Case bench_case(const Benchmark& asked) {
  Shape input{asked.shape.first(4)};
  if (asked.form == "rgb") input[1] = 3;
  const std::size_t size = asked.shape[5];
  const images::ImageStorage storage = asked.form.starts_with("nchw") ? nchw : nhwc;
  Conv2dOptions options{.stride = asked.form.ends_with("stride2") ? 2 : 1, .padding = size / 2};
  if (asked.form.ends_with("depthwise")) options.groups = std::max<std::size_t>(input[1], 1);
  if (asked.form == "grouped") options.groups = std::gcd(std::gcd(input[1], asked.shape[4]), 32);
  Layer layer{input, asked.shape[4], size, options};
  if (asked.form == "residual") layer.residual = storage;
  return make_case(asked.type, layer, storage, storage);
}

Cost cost(const dispatch::Problem& problem) {
  const Convolution conv{problem};
  const auto real = [](std::size_t count) { return static_cast<double>(count); };
  const double outputs = real(conv.output.layout().count());
  const double inputs = real(conv.input.layout().count()) + real(conv.weights.layout().count());
  const double moved = inputs + outputs * (conv.has_residual() ? 2 : 1);
  return {2 * outputs * real(conv.depth()), real(size_of(conv.type())) * moved};
}

std::vector<std::size_t> default_shape(const DeviceInfo& device) {
  return {device.shares_host_memory ? 8U : 64U, 128, 28, 28, 128, 3};
}

/// The plain benchmark has stride 1, NHWC operands, and padding that keeps the image's size.
constexpr std::array<std::string_view, 8> forms{
    "nchw", "stride2", "nchw_stride2", "depthwise", "nchw_depthwise", "residual", "grouped", "rgb"};

}  // namespace

extern constinit const Contract contract{.operation = ops::conv2d_operation,
                                         .cost = cost,
                                         .reference = reference,
                                         .contract_cases = contract_cases,
                                         .shape_form = "NxCxHxWxKxR",
                                         .default_shape = default_shape,
                                         .forms = forms,
                                         .bench_case = bench_case};

}  // namespace weft::verify::conv2d
