// Elementwise calls, and those that only move data.
#include <fmt/format.h>

#include <array>
#include <numeric>

#include <weft/weft.hpp>

#include "draw.hpp"

namespace peers::sweep {
namespace {

using weft::Queue;
using weft::Scalar;
using weft::Shape;

Call draw_add(Draw& draw) {
  const Array x{draw.any_type(), draw.shape()};
  return {.function = "add",
          .arrays = {x, x, x.as_output()},
          .bind = directly([](Queue& queue, Views v) { weft::add(queue, v[0], v[1], v[2]); })};
}

/// A second operand for `x`: broadcast along some dimensions, or stored in another order.
Array draw_partner(Draw& draw, const Array& x) {
  Shape shape = x.layout.shape;
  if (draw.chance(0.2)) return x.stored_along(shape.rank() - 2);
  if (draw.chance(0.2)) return x.within(2 * shape[shape.rank() - 1]);
  const std::size_t kept = draw.below(shape.rank());
  const bool keeps_more = draw.chance(0.4);
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
    if ((axis == kept) == keeps_more) shape[axis] = 1;
  }
  return {x.type, shape};
}

Call draw_evaluate(Draw& draw) {
  const Array x{draw.floating_type(), draw.shape(2)};
  const auto evaluating = [](auto formula) {
    return directly(
        [formula](Queue& queue, Views v) { weft::evaluate(queue, formula(v), v.back()); });
  };
  const auto unary = [&](const char* name, auto formula) {
    return Call{.function = name, .arrays = {x, x.as_output()}, .bind = evaluating(formula)};
  };
  switch (draw.below(8)) {
    case 0: return unary("gelu", [](Views v) { return gelu(v[0]); });
    case 1: return unary("tanh", [](Views v) { return tanh(v[0]); });
    case 2: {
      const Scalar type = x.type == Scalar::f32 ? Scalar::bf16 : Scalar::f32;
      return {.function = "cast",
              .arrays = {x, {type, x.layout.shape, Fill::poison}},
              .options = {static_cast<std::size_t>(type)},
              .bind = evaluating([](Views v) { return v[0]; })};
    }
    case 3:
      return {.function = "masked_fill",
              .arrays = {x, {Scalar::u8, x.layout.shape.without(0), Fill::below, 2}, x.as_output()},
              .bind = evaluating([](Views v) { return select(v[1], 0, v[0]); })};
    default:
      return {.function = "multiply",
              .arrays = {x, draw_partner(draw, x), x.as_output()},
              .bind = evaluating([](Views v) { return v[0] * v[1]; })};
  }
}

Call draw_copy(Draw& draw) {
  const Array packed{draw.chance(0.1) ? Scalar::i8 : draw.any_type(), draw.shape(2)};
  Shape order = packed.layout.shape;
  for (std::size_t axis = 0; axis < order.rank(); ++axis) {
    order[axis] = axis;
    std::swap(order[axis], order[draw.below(axis + 1)]);
  }
  const std::size_t columns = packed.layout.shape[order.rank() - 1];
  const Array from = draw.chance(0.25) ? packed.within(draw.of({columns + 1, 3 * columns}))
                                       : packed.stored_as(order);
  return {.function = "contiguous",
          .arrays = {from, packed.as_output()},
          .bind = directly([](Queue& queue, Views v) { weft::copy(queue, v[0], v[1]); })};
}

Call draw_transpose(Draw& draw) {
  const Array x{draw.any_type(), draw.shape(2)};
  Shape turned = x.layout.shape;
  std::swap(turned[turned.rank() - 2], turned[turned.rank() - 1]);
  return {.function = "transpose",
          .arrays = {x, {x.type, turned, Fill::poison}},
          .bind = directly([](Queue& queue, Views v) { weft::transpose(queue, v[0], v[1]); })};
}

std::size_t draw_row_width(Draw& draw) {
  return draw.chance(0.4) ? draw.model_width() : draw.size(1, 512);
}

// PyTorch does not wait for its checks of indices either.
Call draw_gather(Draw& draw) {
  const Scalar type = draw.any_type();
  const std::size_t width = draw_row_width(draw);
  const std::size_t rows = draw.count_of(width);
  const std::size_t count = draw.count_of(width, 1 << 26);
  return {.function = "gather",
          .arrays = {{type, {rows, width}},
                     {draw.of<Scalar>({Scalar::i32, Scalar::i64}), {count}, Fill::below, rows},
                     {type, {count, width}, Fill::poison}},
          .bind = directly([](Queue& queue, Views v) {
            weft::gather(queue, v[0], v[1], v[2], {.check_indices = false});
          })};
}

Call draw_scatter(Draw& draw) {
  const Array updates{draw.any_type(), draw.shape(1, 1 << 26)};
  Shape target = updates.layout.shape;
  const std::size_t axis = draw.below(target.rank());
  const std::size_t count = target[axis];
  target[axis] = draw.size(count, 4 * count);
  return {.function = "scatter",
          .arrays = {updates,
                     {Scalar::i64, {count}, Fill::distinct, target[axis]},
                     {updates.type, target, Fill::zeros}},
          .options = {axis, target[axis]},
          .bind = directly([axis](Queue& queue, Views v) {
            weft::scatter(queue, v[0], v[1], v[2], {.axis = axis, .check_indices = false});
          })};
}

Call draw_scatter_add(Draw& draw) {
  const Scalar type = draw.chance(0.15) ? Scalar::i32 : draw.scientific_type();
  const std::size_t width = draw_row_width(draw);
  const std::size_t count = draw.count_of(width, 1 << 26);
  const std::size_t rows = draw.size(std::max<std::size_t>(count / 256, 1), 2 * count);
  return {.function = "scatter_add",
          .arrays = {{type, {count, width}},
                     {Scalar::i64, {count}, Fill::below, rows},
                     {type, {rows, width}, Fill::zeros}},
          .options = {rows},
          .bind = directly([](Queue& queue, Views v) {
            weft::scatter_add(queue, v[0], v[1], v[2], {.check_indices = false});
          })};
}

Call draw_rope(Draw& draw) {
  const std::size_t heads = draw.of({4, 8, 12, 32, 64});
  const std::size_t head_dim = draw.of({64, 80, 128, 128, 256});
  const std::size_t tokens = draw.count_of(heads * head_dim, 1 << 26);
  const Array x{draw.network_type(), {tokens, heads, head_dim}};
  const Array from = draw.chance(0.5) ? x.stored_as({1, 0, 2}) : x;
  return {.function = "rope",
          .arrays = {from, {Scalar::i32, {tokens, 1}, Fill::below, 8192}, from.as_output()},
          .bind = directly([](Queue& queue, Views v) { weft::rope(queue, v[0], v[1], v[2]); }),
          .is_composite = true};
}

std::string unlike_moments(const Samples& samples) {
  const auto count = static_cast<double>(samples.ours.size());
  const auto moments = [count](std::span<const double> values) {
    const double mean = std::reduce(values.begin(), values.end()) / count;
    const double squares = std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
    return std::pair{mean, std::sqrt(squares / count - mean * mean)};
  };
  const auto [mean, deviation] = moments(samples.ours);
  const auto [their_mean, their_deviation] = moments(samples.theirs);
  const double tolerance = 7 * their_deviation / std::sqrt(count);
  if (std::abs(mean - their_mean) < tolerance && std::abs(deviation - their_deviation) < tolerance)
    return "";
  return fmt::format("it gives {:.3} +- {:.3}, and PyTorch {:.3} +- {:.3}", mean, deviation,
                     their_mean, their_deviation);
}

Call draw_random(Draw& draw) {
  const Array out{draw.any_type(), draw.shape(), Fill::poison};
  weft::RandomOptions options;
  if (weft::is_integer(out.type)) {
    options.high = static_cast<std::int64_t>(draw.size(2, 1 << 20));
  } else if (draw.chance(0.5)) {
    options.distribution = weft::Distribution::normal;
  }
  return {
      .function = "random",
      .arrays = {out, out},
      .options = {options.distribution.has_value(),
                  static_cast<std::size_t>(options.high.value_or(0))},
      .bind = directly([options](Queue& queue, Views v) { weft::random(queue, v[1], options); }),
      .flaw = unlike_moments};
}

}  // namespace

std::span<const Family> movement_families() {
  static constexpr std::array families{
      Family{"add", draw_add},
      Family{"evaluate", draw_evaluate, 3},
      Family{"copy", draw_copy, 3},
      Family{"transpose", draw_transpose, 2},
      Family{"gather", draw_gather, 2},
      Family{"scatter", draw_scatter, 2},
      Family{"scatter_add", draw_scatter_add, 2},
      Family{"rope", draw_rope},
      Family{"random", draw_random},
  };
  return families;
}

}  // namespace peers::sweep
