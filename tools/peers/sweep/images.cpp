// Convolution, pooling and stencils.
#include <array>

#include <weft/weft.hpp>

#include "draw.hpp"

namespace peers::sweep {
namespace {

using weft::Queue;
using weft::Scalar;
using weft::Shape;

struct Layer {
  Shape image;
  std::size_t filters;
  weft::Size2d filter;
  weft::Conv2dOptions options;
};

Layer draw_first_layer(Draw& draw) {
  const std::size_t side = draw.of({224, 224, 256, 299, 384, 512, 640});
  const auto [filter, stride] =
      draw.of<std::pair<std::size_t, std::size_t>>({{7, 2}, {3, 2}, {3, 1}, {4, 4}, {16, 16}});
  return {{3, side, side},
          filter == 16 ? draw.of({384, 768}) : draw.of({16, 32, 64, 96}),
          filter,
          {.stride = stride, .padding = filter == stride ? 0 : filter / 2}};
}

Layer draw_inner_layer(Draw& draw) {
  Layer layer{draw.image(), 0, 3, {.stride = draw.of({1, 1, 1, 2})}};
  std::size_t& channels = layer.image[0];
  std::size_t dilation = 1;
  if (draw.chance(0.2)) {
    layer.filters = layer.options.groups = channels;
    layer.filter = draw.of({3, 3, 5, 7});
  } else if (draw.chance(0.2)) {
    const std::size_t width = draw.of({4, 8, 16, 24, 32, 48});
    layer.options.groups = std::max<std::size_t>(channels / width, 2);
    layer.filters = channels = layer.options.groups * width;
  } else {
    layer.filters = draw.chance(0.4) ? channels : draw.channels(channels / 4, channels * 4);
    layer.filter = draw.of<weft::Size2d>({1, 1, 1, 3, 3, 3, 3, 3, 5, {1, 7}, {7, 1}});
    if (layer.filter == 3 && draw.chance(0.15)) dilation = draw.of({2, 4});
  }
  layer.options.dilation = dilation;
  layer.options.padding = {layer.filter.height / 2 * dilation, layer.filter.width / 2 * dilation};
  return layer;
}

Shape draw_batch_of(Draw& draw, const Shape& image, std::size_t most_elements) {
  const std::size_t count = draw.count_of(weft::Layout::packed(image).count(), most_elements);
  return image.with(0, std::min<std::size_t>(count, 256));
}

Call draw_conv2d(Draw& draw) {
  const bool is_first = draw.chance(0.15);
  const Layer layer = is_first ? draw_first_layer(draw) : draw_inner_layer(draw);
  const weft::Conv2dOptions& options = layer.options;
  const Scalar type = draw.network_type();
  const std::size_t inner_axis = draw.of({1, 3});
  const auto array = [&](const Shape& shape) {
    return Array{type, shape}.stored_along(inner_axis);
  };
  const Shape input = draw_batch_of(draw, layer.image, is_first ? 1 << 23 : 1 << 25);
  const Shape weights{layer.filters, input[1] / options.groups, layer.filter.height,
                      layer.filter.width};
  return {.function = "conv2d",
          .arrays = {array(input), array(weights),
                     array(weft::conv2d_shape(input, weights, options)).as_output()},
          .options = {options.stride.height, options.padding.height, options.padding.width,
                      options.dilation.height, options.groups},
          .bind = directly(
              [=](Queue& queue, Views v) { weft::conv2d(queue, v[0], v[1], v[2], options); })};
}

Call draw_pool2d(Draw& draw) {
  const auto options = draw.of<weft::Pool2dOptions>({{},
                                                     {.window = 2, .stride = 2},
                                                     {.window = 3, .stride = 2, .padding = 1},
                                                     {.window = 3, .stride = 1, .padding = 1},
                                                     {.window = 5, .stride = 1, .padding = 2}});
  const auto pooling = draw.chance(0.5) ? weft::Pooling::max : weft::Pooling::average;
  const Scalar type = draw.network_type();
  const std::size_t inner_axis = draw.of({1, 3});
  const Shape input = draw_batch_of(draw, draw.image(), 1 << 26);
  return {.function = pooling == weft::Pooling::max ? "max_pool2d" : "avg_pool2d",
          .arrays = {Array{type, input}.stored_along(inner_axis),
                     Array{type, weft::pool2d_shape(input, options), Fill::poison}.stored_along(
                         inner_axis)},
          .options = {options.window.height, options.stride.height, options.padding.height},
          .bind = directly(
              [=](Queue& queue, Views v) { weft::pool2d(queue, pooling, v[0], v[1], options); })};
}

Call draw_stencil(Draw& draw) {
  const Scalar type = draw.scientific_type();
  const bool is_signal = draw.chance(0.3);
  const std::size_t side = is_signal ? draw.between(3, 255) | 1 : draw.of({3, 3, 5, 7, 9, 15});
  const Shape each = is_signal ? Shape{draw.size(1 << 10, 1 << 22)}
                               : Shape{draw.size(64, 4096), draw.size(64, 4096)};
  const Array x{type, draw_batch_of(draw, each, 1 << 25)};
  return {.function = "stencil",
          .arrays = {x, {type, is_signal ? Shape{side} : Shape{side, side}}, x.as_output()},
          .bind = directly([](Queue& queue, Views v) { weft::stencil(queue, v[0], v[1], v[2]); })};
}

}  // namespace

std::span<const Family> image_families() {
  static constexpr std::array families{
      Family{"conv2d", draw_conv2d, 10},
      Family{"pool2d", draw_pool2d, 2},
      Family{"stencil", draw_stencil},
  };
  return families;
}

}  // namespace peers::sweep
