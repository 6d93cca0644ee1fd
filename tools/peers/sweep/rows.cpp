// Calls that work along an axis: reductions, scans, sorts and norms.
#include <fmt/format.h>

#include <array>

#include <weft/weft.hpp>

#include "../inputs.hpp"
#include "draw.hpp"

namespace peers::sweep {
namespace {

using weft::Queue;
using weft::Scalar;
using weft::Shape;

std::size_t draw_axis(Draw& draw, const Shape& shape) {
  return draw.chance(0.4) ? shape.rank() - 1 : draw.below(shape.rank());
}

Call draw_reduce(Draw& draw) {
  Array x{draw.any_type(), draw.shape()};
  const Shape shape = x.layout.shape;
  const std::size_t axis = draw_axis(draw, shape);
  Array result{x.type, shape.without(axis), Fill::poison};
  if (draw.chance(0.25)) {
    result.type = Scalar::i64;
    return {.function = "argmax",
            .arrays = {x, result},
            .options = {axis},
            .bind = directly([axis](Queue& queue, Views v) {
              weft::argmax(queue, v[0], v[1], {.axis = axis});
            })};
  }
  const bool is_sum = draw.chance(0.7);
  if (is_sum && weft::is_integer(x.type)) result.type = Scalar::i64;
  return {.function = is_sum ? "total" : "maximum",
          .arrays = {x, result},
          .options = {axis},
          .bind = directly([axis, op = is_sum ? weft::Operator::sum() : weft::Operator::max()](
                               Queue& queue, Views v) {
            weft::reduce(queue, v[0], v[1], {.op = op, .axis = axis});
          })};
}

Call draw_scan(Draw& draw) {
  const Array x{
      draw.chance(0.5) ? draw.scientific_type() : draw.of<Scalar>({Scalar::i32, Scalar::i64}),
      draw.shape(1, 1 << 26)};
  const std::size_t axis = draw_axis(draw, x.layout.shape);
  return {.function = "cumsum",
          .arrays = {x, x.as_output()},
          .options = {axis},
          .bind = directly(
              [axis](Queue& queue, Views v) { weft::scan(queue, v[0], v[1], {.axis = axis}); })};
}

Call draw_compact(Draw& draw) {
  const Array x{draw.any_type(), {draw.count_of(1, 1 << 26)}};
  const std::size_t one_in = draw.of({2, 2, 10, 100});
  return {.function = "masked_select",
          .arrays = {x,
                     {Scalar::u8, x.layout.shape, Fill::below, one_in},
                     {x.type, x.layout.shape, Fill::zeros}},
          .bind = [](Queue& queue, Views v) -> Work {
            weft::evaluate(queue, v[1] == 0, v[1]);
            return [&queue, v, count = queue.allocate<std::int64_t>(1)] {
              weft::compact(queue, v[0], v[1], v[2], count);
            };
          }};
}

Call draw_sort(Draw& draw) {
  const Array x{draw.any_type(), draw.shape(1, 1 << 24)};
  const weft::SortOptions options{.descending = draw.chance(0.3),
                                  .axis = draw_axis(draw, x.layout.shape)};
  const std::vector<std::size_t> numbers{*options.axis, options.descending};
  if (draw.chance(0.5)) {
    return {
        .function = "sort",
        .arrays = {x, x.as_output()},
        .options = numbers,
        .bind = directly([=](Queue& queue, Views v) { weft::sort(queue, v[0], v[1], options); })};
  }
  return {
      .function = "argsort",
      .arrays = {x, {Scalar::i64, x.layout.shape, Fill::poison}},
      .options = numbers,
      .bind = directly([=](Queue& queue, Views v) { weft::argsort(queue, v[0], v[1], options); })};
}

Call draw_top_k(Draw& draw) {
  const std::size_t columns = draw.chance(0.4) ? draw.vocabulary() : draw.size(8, 1 << 22);
  const std::size_t rows = draw.size(1, (1 << 25) / columns);
  const std::size_t k = draw.size(1, std::min<std::size_t>(columns / 2, 2048));
  const Scalar type = draw.network_type();
  return {
      .function = "top_k",
      .arrays = {{type, {rows, columns}}, {type, {rows, k}, Fill::poison}},
      .options = {k},
      .bind = [](Queue& queue, Views v) -> Work {
        const weft::View places{queue.allocate<std::int64_t>(v[1].layout().count()), v[1].shape()};
        return [&queue, v, places] { weft::top_k(queue, v[0], v[1], places); };
      }};
}

// PyTorch's result is each row's least logit that may be drawn.
Call draw_sample(Draw& draw) {
  const std::size_t columns = draw.vocabulary();
  const std::size_t rows = draw.size(1, 256);
  const std::size_t top_k = draw.of({0, 0, 40, 50});
  const std::size_t percent = draw.of({90, 95, 100});
  const weft::SampleOptions options{.top_k = top_k, .top_p = static_cast<double>(percent) / 100};
  const auto flaw = [columns](const Samples& samples) -> std::string {
    constexpr double rounding = 0.07;
    for (std::size_t i = 0; i < samples.places.size(); ++i) {
      const auto token = static_cast<std::size_t>(samples.ours[i]);
      const double logit = 8 * input_at(Operand::a, samples.places[i] * columns + token);
      if (token >= columns || logit < samples.theirs[i] - rounding)
        return fmt::format("row {} cannot give token {}", samples.places[i], samples.ours[i]);
    }
    return "";
  };
  return {
      .function = "sample",
      .arrays = {{draw.network_type(), {rows, columns}, Fill::logits},
                 {Scalar::i64, {rows}, Fill::poison}},
      .options = {top_k, percent},
      .bind = directly([=](Queue& queue, Views v) { weft::sample(queue, v[0], v[1], options); }),
      .is_composite = true,
      .flaw = flaw};
}

Call draw_histogram(Draw& draw) {
  const Shape shape{draw.count_of(1)};
  // Floats get a power of two of bins, whose edges no rounding can move.
  const bool is_floating = draw.chance(0.5);
  const std::size_t bins = is_floating ? std::size_t{8} << draw.below(12) : draw.size(2, 1 << 20);
  const Array x = is_floating
                      ? Array{Scalar::f32, shape}
                      : Array{bins <= 256 ? Scalar::u8 : Scalar::i32, shape, Fill::below, bins};
  const auto options =
      is_floating ? weft::HistogramOptions{.lower = -1, .upper = 1} : weft::HistogramOptions{};
  return {.function = "histogram",
          .arrays = {x, {Scalar::u32, {bins}, Fill::poison}},
          .options = {bins},
          .bind = directly(
              [=](Queue& queue, Views v) { weft::histogram(queue, v[0], v[1], options); })};
}

Call draw_softmax(Draw& draw) {
  const Scalar type = draw.floating_type();
  const std::size_t columns = draw.chance(0.3) ? draw.vocabulary() : draw.size(4, 16384);
  Array x{type, {draw.count_of(columns), columns}, Fill::logits};
  if (draw.chance(0.2)) {  // Over the classes of each pixel.
    const std::size_t classes = draw.between(2, 150);
    const std::size_t pixels = draw.size(1 << 10, 1 << 18);
    x = Array{type, {draw.count_of(classes * pixels), pixels, classes}, Fill::logits}.stored_along(
        1);
  }
  return {.function = "softmax",
          .arrays = {x, x.as_output()},
          .bind = directly([](Queue& queue, Views v) { weft::softmax(queue, v[0], v[1]); })};
}

Array draw_tokens(Draw& draw) {
  const std::size_t columns = draw.chance(0.6) ? draw.model_width() : draw.size(32, 1 << 18);
  return {draw.floating_type(), {draw.count_of(columns), columns}};
}

Call draw_layer_norm(Draw& draw) {
  const Array x = draw_tokens(draw);
  const Array vector{x.type, {x.layout.shape[1]}};
  return {.function = "layer_norm",
          .arrays = {x, vector, vector, x.as_output()},
          .bind = directly([](Queue& queue, Views v) {
            weft::layer_norm(queue, v[0], v[3], {.weight = v[1], .bias = v[2]});
          })};
}

Call draw_rms_norm(Draw& draw) {
  const Array x = draw_tokens(draw);
  return {.function = "rms_norm",
          .arrays = {x, {x.type, {x.layout.shape[1]}}, x.as_output()},
          .bind = directly(
              [](Queue& queue, Views v) { weft::rms_norm(queue, v[0], v[2], {.weight = v[1]}); })};
}

Call draw_batch_norm(Draw& draw) {
  Array x{draw.network_type(), draw.shape(4)};
  if (draw.chance(0.5)) x = x.stored_along(1);
  const Array vector{Scalar::f32, {x.layout.shape[1]}, Fill::positive};
  const auto statistics = draw.chance(0.5) ? weft::Statistics::of_batch : weft::Statistics::given;
  return {.function = "batch_norm",
          .arrays = {x, vector, vector, vector, vector, x.as_output()},
          .options = {statistics == weft::Statistics::of_batch},
          .bind = directly([statistics](Queue& queue, Views v) {
            weft::batch_norm(queue, v[0], statistics, v[1], v[2], v[5],
                             {.weight = v[3], .bias = v[4]});
          })};
}

}  // namespace

std::span<const Family> row_families() {
  static constexpr std::array families{
      Family{"reduce", draw_reduce, 4},         Family{"scan", draw_scan, 2},
      Family{"compact", draw_compact},          Family{"sort", draw_sort, 3},
      Family{"top_k", draw_top_k, 2},           Family{"sample", draw_sample},
      Family{"histogram", draw_histogram},      Family{"softmax", draw_softmax, 3},
      Family{"layer_norm", draw_layer_norm, 2}, Family{"rms_norm", draw_rms_norm},
      Family{"batch_norm", draw_batch_norm, 2},
  };
  return families;
}

}  // namespace peers::sweep
