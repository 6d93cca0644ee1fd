// Matrix products, plain and quantised, and attention.
#include "products.hpp"

#include <array>

#include <weft/weft.hpp>

#include "draw.hpp"

namespace peers::sweep {
namespace {

using weft::Queue;
using weft::Scalar;
using weft::Shape;

Product draw_layer(Draw& draw) {
  const std::size_t width = draw.model_width();
  const std::size_t other = draw.chance(0.15) ? draw.vocabulary() : width * draw.of({1, 3, 4});
  const std::size_t tokens = draw.chance(0.25) ? draw.size(1, 16) : draw.size(16, 32768);
  return draw.chance(0.65) ? Product{1, tokens, other, width} : Product{1, tokens, width, other};
}

/// The scores of attention, their product with the values, or small matrices of any kind.
Product draw_batch(Draw& draw) {
  const std::size_t length =
      draw.chance(0.4) ? draw.of({49, 77, 197, 257, 577}) : draw.size(32, 2048);
  const std::size_t head_dim = draw.of({32, 40, 64, 64, 80, 128});
  Product product =
      draw.of<Product>({{1, length, length, head_dim},
                        {1, length, head_dim, length},
                        {1, draw.size(3, 256), draw.size(3, 256), draw.size(3, 256)}});
  product.batch = draw.count_of(product.elements());
  return product;
}

/// Points by a few features, their Gram matrix, or a matrix by a few vectors.
Product draw_lopsided(Draw& draw) {
  const std::size_t few = draw.size(3, 256);
  const std::size_t more = draw.size(3, 512);
  const std::size_t many = draw.count_of(few + more);
  const std::size_t side = draw.size(1024, 16384);
  return draw.of<Product>({{1, many, more, few},
                           {1, few, more, many},
                           {1, side, draw.size(1, 8), draw.size(1024, 16384)}});
}

Product draw_square(Draw& draw) {
  return {1, draw.size(256, 8192), draw.size(256, 8192), draw.size(256, 8192)};
}

Call draw_gemm(Draw& draw) {
  const auto kind = draw.of<Product (*)(Draw&)>(
      {draw_layer, draw_layer, draw_batch, draw_batch, draw_lopsided, draw_square});
  const bool is_layer = kind == draw_layer;
  const Scalar type = !is_layer && draw.chance(0.2) ? Scalar::f64 : draw.network_type();
  const std::size_t most_work =
      draw.limit(draw.limit(weft::size_of(type) == 2 ? 1ULL << 40 : 1ULL << 37));
  Product product = kind(draw);
  while (product.multiply_adds() > most_work || product.elements() > 1 << 29) product = kind(draw);

  GemmForm form{type, draw.chance(is_layer ? 0.1 : 0.25), draw.chance(is_layer ? 0.7 : 0.4)};
  form.has_bias = is_layer && draw.chance(0.5);
  form.allow_tf32 = type == Scalar::f32 && draw.chance(0.4);
  return gemm_call(product, form);
}

weft::QuantizedView allocate_weights(Queue& queue, std::size_t bits, const Shape& shape) {
  const auto format = bits == 8 ? weft::Quantization::q8_0 : weft::Quantization::q4_0;
  return {queue.allocate<std::uint8_t>(weft::quantized_bytes(format, shape)), format, shape};
}

// PyTorch multiplies the same weights, expanded beforehand.
Call draw_quantized_gemm(Draw& draw) {
  Product layer = draw_layer(draw);
  while (layer.k % 32 != 0 || layer.m > draw.limit(4096) || layer.n * layer.k > draw.limit(1 << 28))
    layer = draw_layer(draw);
  const Scalar type = draw.network_type();
  const std::size_t bits = draw.of({4, 8});
  return {.function = "quantized_linear",
          .arrays = {{type, {layer.m, layer.k}},
                     {Scalar::f32, {layer.n, layer.k}},
                     {type, {layer.m, layer.n}, Fill::poison}},
          .options = {bits},
          .bind = [bits](Queue& queue, Views v) -> Work {
            const weft::QuantizedView weights = allocate_weights(queue, bits, v[1].shape());
            weft::quantize(queue, v[1], weights);
            return [&queue, v, weights] { weft::gemm(queue, v[0], weights.transposed(), v[2]); };
          }};
}

Call draw_quantize(Draw& draw) {
  const std::size_t columns = draw.model_width();
  const Array x{draw.network_type(), {draw.count_of(columns, 1 << 26), columns}};
  const std::size_t bits = draw.of({4, 8});
  return {.function = "quantize_and_back",
          .arrays = {x, x.as_output()},
          .options = {bits},
          .bind = [bits](Queue& queue, Views v) -> Work {
            return [&queue, v, weights = allocate_weights(queue, bits, v[0].shape())] {
              weft::quantize(queue, v[0], weights);
              weft::dequantize(queue, weights, v[1]);
            };
          },
          .is_composite = true};
}

Call draw_attention(Draw& draw) {
  const Scalar type = draw.chance(0.2) ? Scalar::f32 : draw.of<Scalar>({Scalar::f16, Scalar::bf16});
  const std::size_t head_dim = draw.of({32, 40, 64, 64, 64, 80, 96, 128, 128, 128, 160, 256});
  const std::size_t heads = draw.of({4, 8, 12, 16, 32});
  enum Use { encoder, prefill, decoding, cross };
  const Use use = draw.of<Use>({encoder, encoder, prefill, prefill, decoding, cross});
  const std::size_t queries = use == decoding     ? 1
                              : draw.chance(0.25) ? draw.of({49, 197, 257, 577, 1500})
                                                  : draw.size(64, 8192);
  const std::size_t keys = use == decoding ? draw.size(128, 32768)
                           : use == cross  ? draw.of({77, 256, 512})
                                           : queries;
  const bool is_grouped = (use == prefill || use == decoding) && draw.chance(0.6);
  const std::size_t key_heads = is_grouped ? heads / 4 : heads;
  const std::size_t batch = std::min<std::size_t>(
      draw.count_of(heads * std::max(queries, keys) * head_dim, 1 << 26), 256);

  const Shape order = draw.chance(0.5) ? Shape{0, 2, 1, 3} : Shape{0, 1, 2, 3};
  const Array q = Array{type, {batch, heads, queries, head_dim}, Fill::logits}.stored_as(order);
  const Array k = Array{type, {batch, key_heads, keys, head_dim}}.stored_as(order);
  std::vector arrays{q, k, k};
  if (use == encoder && queries <= 1024 && draw.chance(0.3))
    arrays.emplace_back(type, Shape{1, heads, queries, keys});
  arrays.push_back(q.as_output());
  return {.function = arrays.size() == 5 ? "biased_attention" : "attention",
          .arrays = arrays,
          .options = {use == prefill},
          .bind = directly([causal = use == prefill](Queue& queue, Views v) {
            weft::attention(
                queue, v[0], v[1], v[2], v.back(),
                {.causal = causal, .bias = v.size() == 5 ? std::optional{v[3]} : std::nullopt});
          })};
}

}  // namespace

Call gemm_call(const Product& product, const GemmForm& form) {
  const auto matrix = [&](std::size_t rows, std::size_t columns, bool is_transposed) {
    const Shape shape =
        product.batch > 1 ? Shape{product.batch, rows, columns} : Shape{rows, columns};
    return Array{form.type, shape}.stored_along(shape.rank() - (is_transposed ? 2 : 1));
  };
  std::vector<Array> arrays{matrix(product.m, product.k, form.a_is_transposed),
                            matrix(product.k, product.n, form.b_is_transposed)};
  if (form.has_bias) arrays.emplace_back(form.type, Shape{product.n});
  arrays.push_back(matrix(product.m, product.n, false).as_output());
  return {.function = form.has_bias ? "linear" : "gemm",
          .arrays = arrays,
          .options = {form.allow_tf32},
          .bind = directly([form](Queue& queue, Views v) {
            weft::gemm(queue, v[0], v[1], v.back(),
                       {.bias = form.has_bias ? std::optional{v[2]} : std::nullopt,
                        .allow_tf32 = form.allow_tf32});
          }),
          .precision = form.allow_tf32 ? Scalar::f16 : form.type};
}

std::span<const Family> product_families() {
  static constexpr std::array families{
      Family{"gemm", draw_gemm, 12},
      Family{"quantized_gemm", draw_quantized_gemm, 2},
      Family{"quantize", draw_quantize},
      Family{"attention", draw_attention, 6},
  };
  return families;
}

}  // namespace peers::sweep
