// Small programs whose calls should all become one, each in the forms that a test asks for.
#pragma once

#include <variant>

#include "graph/workspace.hpp"

namespace weft::test {

using Calls = std::function<void()>;

/// A layer's product of `rows` x `depth` with `depth` x `columns`.
struct Linear {
  std::size_t rows = 1, columns = 96, depth = 256;
  Scalar type = Scalar::f32;
  std::optional<Quantization> format{};
  /// Whether the weights are KxN in memory.
  bool is_row_major = false;
  std::string_view variant{};

  std::string name() const {
    return fmt::format("{}x{}x{} {} {} {} {}", rows, columns, depth, to_string(type),
                       format ? to_string(*format) : "", is_row_major ? "KxN" : "NxK", variant);
  }

  /// With weights and a bias of its own.
  std::function<void(const View&, const View&, double)> in(Workspace& room) const {
    const auto make = [&]() -> std::variant<View, QuantizedView> {
      if (format) return room.weights({columns, depth}, *format).transposed();
      if (is_row_major) return room.array({depth, columns}, type, 0.1);
      return room.array({columns, depth}, type, 0.1).transposed();
    };
    return [&room, weights = make(), bias = room.array(Shape{columns}, type), variant = variant](
               const View& x, const View& y, double beta) {
      const GemmOptions options{.alpha = 0.75, .beta = beta, .bias = bias, .variant = variant};
      std::visit([&](const auto& b) { gemm(room.queue, x, b, y, options); }, weights);
    };
  }
};

/// With a residual in place, an array for each row, and a number.
inline Calls product_and_epilogue(Workspace& room, const Linear& linear) {
  const Shape shape{linear.rows, linear.columns};
  return [&room, shape, apply = linear.in(room),
          x = room.array({linear.rows, linear.depth}, linear.type),
          y = room.array(shape, linear.type), scales = room.array({linear.rows, 1})] {
    const View sums = room.temporary(shape, x.type()), scaled = room.temporary(shape, x.type());
    apply(x, sums, 0);
    evaluate(room.queue, maximum(sums, 0) * scales, scaled);
    evaluate(room.queue, scaled + 0.5 * y, y);
  };
}

/// SwiGLU, of the halves of the columns or of the even and odd ones.
inline Calls gated_product(Workspace& room, const Linear& linear, bool interleaves) {
  const std::size_t half = linear.columns / 2;
  return
      [=, &room, apply = linear.in(room), x = room.array({linear.rows, linear.depth}, linear.type),
       y = room.array({linear.rows, half}, linear.type)] {
        const View both = room.temporary({linear.rows, linear.columns}, linear.type);
        apply(x, both, 0);
        const View gate = interleaves ? both.every(1, 2) : both.slice(1, 0, half);
        const View up = interleaves ? both.slice(1, 1, linear.columns - 1).every(1, 2)
                                    : both.slice(1, half, half);
        evaluate(room.queue, gate * sigmoid(gate) * up, y);
      };
}

/// Of numbers of that size in f32, around a mean of thrice that if it is a layer norm.
inline Calls norm_and_product(Workspace& room, const Linear& linear, bool is_layer_norm,
                              double size = 1) {
  const Shape shape{linear.rows, linear.depth}, vector{linear.depth};
  NormOptions options{.weight = room.array(vector, linear.type), .epsilon = size < 1 ? 0 : 1e-5};
  if (is_layer_norm) options.bias = room.array(vector, linear.type);
  return [=, &room, apply = linear.in(room),
          x = room.array(shape, Scalar::f32, size, is_layer_norm ? 3 * size : 0),
          y = room.array({linear.rows, linear.columns})] {
    const View normalized = room.temporary(shape, linear.type);
    (is_layer_norm ? layer_norm : rms_norm)(room.queue, x, normalized, options);
    apply(normalized, y, 1);
  };
}

/// Heads of queries, then one of keys and one of values, as tokens x heads x head_dim. The cache
/// has no slot for the third token.
inline Calls rope_and_append(Workspace& room, const View& heads, RopePairing pairing) {
  const std::size_t tokens = heads.shape()[0], count = heads.shape()[1];
  std::vector<int> positions = counting<int>(tokens);
  for (int& position : positions) position = position == 2 ? 5000 : 2 * position + 3;
  return [=, &room, positions = room.integers(positions),
          cache = room.array({2, 2 * tokens + 4, heads.shape()[2]}, heads.type())] {
    const View by_head = heads.permuted({1, 0, 2}), rotated = by_head.slice(0, 0, count - 1);
    rope(room.queue, rotated, positions, rotated, {.pairing = pairing, .base = 500});
    scatter(room.queue, by_head.slice(0, count - 2, 2), positions, cache,
            {.axis = 1, .check_indices = false});
  };
}

inline Calls product_and_rope(Workspace& room, const Linear& linear, RopePairing pairing) {
  constexpr std::size_t head_dim = 32;
  const View heads = room.array({linear.rows, linear.columns / head_dim, head_dim}, linear.type);
  return [=, apply = linear.in(room), x = room.array({linear.rows, linear.depth}, linear.type),
          rest = rope_and_append(room, heads, pairing)] {
    apply(x, heads.reshaped({linear.rows, linear.columns}), 0);
    rest();
  };
}

/// A 3x3 convolution of two images, a batch norm that is folded to a scale, a residual and a ReLU.
struct ResidualBlock {
  std::size_t channels = 16, filters = 24, groups = 1, side = 9;
  Scalar type = Scalar::f32;
  bool is_nhwc = true;
  std::string_view variant{};

  std::string name() const {
    return fmt::format("{} to {} in {} at {} {} {} {}", channels, filters, groups, side,
                       to_string(type), is_nhwc ? "NHWC" : "NCHW", variant);
  }

  Calls in(Workspace& room) const {
    const auto images = [*this](const auto& make, std::size_t count, std::size_t depth,
                                std::size_t height) {
      return is_nhwc ? make({count, height, height, depth}).permuted({0, 3, 1, 2})
                     : make({count, depth, height, height});
    };
    const auto array = [&](const Shape& shape) { return room.array(shape, type); };
    return [*this, &room, images, x = images(array, 2, channels, side),
            weights = images(array, filters, channels / groups, 3), bias = array(Shape{filters}),
            scales = array({filters, 1, 1}), skipped = images(array, 2, filters, side),
            y = images(array, 2, filters, side)] {
      const View sums =
          images([&](const Shape& shape) { return room.temporary(shape, type); }, 2, filters, side);
      conv2d(room.queue, x, weights, sums,
             {.padding = 1, .groups = groups, .bias = bias, .variant = variant});
      evaluate(room.queue, maximum(sums * scales + skipped, 0), y);
    };
  }
};

}  // namespace weft::test
