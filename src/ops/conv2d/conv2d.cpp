#include "ops/conv2d/conv2d.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/checked.hpp"
#include "dispatch/executor.hpp"

namespace weft {
namespace ops {
namespace conv2d {
namespace {

constexpr std::array<std::string_view, 5> operand_names{"input", "weights", "bias", "residual",
                                                        "output"};
constexpr std::array variants{&gemm_variant, &hopper_variant, &mma_variant, &cpu_variant,
                              &portable_variant};

Conv2dOptions options_of(const dispatch::Problem& problem) {
  const auto options = problem.options.as<Options>();
  return {.stride = options.stride,
          .padding = options.padding,
          .dilation = options.dilation,
          .groups = options.groups,
          .activation = options.activation};
}

images::Window window_of(const Shape& weights, const Conv2dOptions& options) {
  return {{weights[2], weights[3]}, options.stride, options.padding, options.dilation};
}

void require_groups(const Shape& input, const Shape& weights, std::size_t groups) {
  if (groups == 0 || input[1] % groups != 0 || weights[0] % groups != 0) {
    throw InvalidArgument{fmt::format(
        "conv2d: the {} channels of the input ({}) and the {} filters of the weights ({}) cannot "
        "both be cut into {} groups",
        input[1], to_string(input), weights[0], to_string(weights), groups)};
  }
  if (weights[1] != input[1] / groups) {
    throw InvalidArgument{
        fmt::format("conv2d: the weights ({}) take {} channels, but the input ({}) has {}{}",
                    to_string(weights), weights[1], to_string(input), input[1] / groups,
                    groups == 1 ? "" : fmt::format(" in each of {} groups", groups)),
        "the shapes are NxCxHxW and Kx(C/groups)xRxS in any layout; channels_last() makes the view "
        "of an NHWC buffer"};
  }
}

void validate(const dispatch::Problem& problem) {
  images::require_one_real_type("conv2d", operand_names, problem);
  const auto shape = [&](std::size_t operand) { return problem.operands[operand].layout.shape; };
  const Conv2dOptions options = options_of(problem);
  const Shape expected = conv2d_shape(shape(input_operand), shape(weights_operand), options);
  if (shape(output_operand) != expected) {
    throw InvalidArgument{
        fmt::format("conv2d: the input ({}) and the weights ({}) with stride {}, padding {} and "
                    "dilation {} give {}, but the output is {}",
                    to_string(shape(input_operand)), to_string(shape(weights_operand)),
                    images::to_string(options.stride), images::to_string(options.padding),
                    images::to_string(options.dilation), to_string(expected),
                    to_string(shape(output_operand))),
        "conv2d_shape() gives the shape, which is NxKxPxQ in any layout"};
  }
  if (problem.operands[bias_operand].is_given() && shape(bias_operand) != Shape{expected[1]}) {
    throw InvalidArgument{fmt::format(
        "conv2d: the bias has the shape {}, and must be {}: a number "
        "for each filter of the weights ({})",
        to_string(shape(bias_operand)), expected[1], to_string(shape(weights_operand)))};
  }
  if (problem.operands[residual_operand].is_given() && shape(residual_operand) != expected) {
    throw InvalidArgument{
        fmt::format("conv2d: the residual has the shape {}, and must have the output's, {}",
                    to_string(shape(residual_operand)), to_string(expected)),
        "broadcast() repeats a smaller one"};
  }
  if (options.activation < Activation::none || options.activation > Activation::gelu_tanh) {
    throw InvalidArgument{fmt::format("conv2d: there is no activation number {}",
                                      static_cast<int>(options.activation))};
  }
}

std::optional<fused::EpilogueCode> fused_epilogue(const dispatch::Problem& problem) {
  if (!fused::parts_of(problem).epilogue) return std::nullopt;
  fused::EpilogueCode code{problem, {}};
  for (const std::size_t place : fused::array_places(problem))
    std::ranges::copy(problem.operands.at(place).layout.strides,
                      code.strides.emplace_back().begin());
  return code;
}

}  // namespace

Convolution::Convolution(const dispatch::Problem& problem)
    : input{images::Images::of(problem, input_operand)},
      weights{images::Images::of(problem, weights_operand)},
      residual{images::Images::of(problem, residual_operand)},
      output{images::Images::of(problem, fused::parts_of(problem).epilogue
                                             ? std::size_t{fused::result_place}
                                             : output_operand)},
      bias{problem.operands[bias_operand]},
      window{window_of(weights.layout().shape, options_of(problem))},
      groups{options_of(problem).groups},
      activation{options_of(problem).activation},
      epilogue{fused_epilogue(problem)} {}

bool Convolution::has_pixel_pairs() const {
  const auto& [shape, strides, offset] = output.layout();
  const bool rows_join = shape[2] == 1 || strides[2] == shape[3];
  const bool has_pairs =
      rows_join ? shape[2] * shape[3] % 2 == 0 : shape[3] % 2 == 0 && strides[2] % 2 == 0;
  return has_pairs && strides[3] == 1 && (strides[0] | strides[1] | offset) % 2 == 0;
}

bool Convolution::has_filter_runs() const {
  const Shape& strides = weights.layout().strides;
  return (channels() == 1 || strides[1] == 1) &&
         (weights.width() == 1 || strides[3] == channels()) &&
         (weights.height() == 1 || strides[2] == weights.width() * channels());
}

bool Convolution::can_be_tiled() const {
  constexpr std::size_t least_tile_side = 4;
  const std::size_t most_tiles = groups * base::ceil_div(pixels(), least_tile_side) *
                                 base::ceil_div(filters(), least_tile_side);
  return input.layout().count() > 0 &&
         std::max(pixels(), most_tiles / 2) <= images::max_image_extent - 1;
}

kernels::Convolution Convolution::record() const {
  using images::divisor;
  return {.input = input.record(),
          .residual = residual.record(),
          .output = output.record(),
          .window = window.record(),
          .channels = divisor(std::max<std::size_t>(channels(), 1)),
          .filters = divisor(filters()),
          .filter_width = divisor(window.size.width),
          .output_width = divisor(output.width()),
          .output_height = divisor(output.height()),
          .pixels = pixels(),
          .bias_stride = static_cast<std::int64_t>(bias.layout.strides[0]),
          .depth = depth(),
          .groups = groups};
}

kernels::ConvolutionParameters Convolution::parameters() const {
  std::vector<dispatch::Vararg> arrays;
  if (epilogue) epilogue->add_arguments(arrays);
  dispatch::Memory bias_memory = nullptr;
  if (bias.is_given()) bias_memory = dispatch::OperandAt{bias_operand};
  return {.epilogue = std::move(arrays),
          .input = input.memory,
          .input_offset = input.offset(),
          .bias = bias_memory,
          .bias_offset = offset_in(bias_memory, bias.layout.offset),
          .residual = residual.memory,
          .residual_offset = residual.offset(),
          .output = output.memory,
          .output_offset = output.offset(),
          .conv = record()};
}

dispatch::Step Convolution::step(std::string_view file, std::size_t vector_width) const {
  dispatch::Step step{.file = fmt::format("ops/conv2d/{}", file),
                      .defines = {dispatch::type_define("TYPE", type()),
                                  {"ACTIVATION", static_cast<int>(activation)},
                                  {"HAS_RESIDUAL", has_residual()},
                                  {"LONG_SUMS", has_long_sums()}}};
  if (epilogue) epilogue->add_to(step, vector_width);
  return step;
}

}  // namespace conv2d

extern constinit const dispatch::Operation conv2d_operation{
    .name = "conv2d",
    .operands = conv2d::operand_names,
    .inputs = conv2d::output_operand,
    .works_in_place = true,
    .first_input_in_place = conv2d::residual_operand,
    .only_writes_outputs = true,
    .variants = conv2d::variants,
    .validate = conv2d::validate};

}  // namespace ops

Shape conv2d_shape(const Shape& input, const Shape& weights, const Conv2dOptions& options) {
  ops::images::require_images("conv2d", "input", input);
  ops::images::require_images("conv2d", "weights", weights, "Kx(C/groups)xRxS");
  ops::conv2d::require_groups(input, weights, options.groups);
  const Size2d positions = ops::conv2d::window_of(weights, options).positions("conv2d", input);
  if (std::max(weights[0], Layout::packed(weights.without(0)).count()) >
      ops::images::max_image_extent) {
    throw InvalidArgument{
        fmt::format("conv2d: the weights ({}) have more than 2^30 filters, or numbers in a filter",
                    to_string(weights))};
  }
  return {input[0], weights[0], positions.height, positions.width};
}

Event conv2d(Queue& queue, const View& input, const View& weights, const View& output,
             const Conv2dOptions& options) {
  const std::array views{&input, &weights, options.bias ? &*options.bias : nullptr,
                         options.residual ? &*options.residual : nullptr, &output};
  return dispatch::execute(queue, {.operation = ops::conv2d_operation,
                                   .views = views,
                                   .options = ops::conv2d::Options::of(options),
                                   .variant = options.variant});
}

}  // namespace weft
