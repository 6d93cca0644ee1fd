// The suite's operations for neural networks.
#include <algorithm>

#include <weft/ops/attention.hpp>
#include <weft/ops/conv2d.hpp>
#include <weft/ops/gemm.hpp>
#include <weft/ops/norm.hpp>
#include <weft/ops/pool2d.hpp>
#include <weft/ops/rope.hpp>
#include <weft/ops/softmax.hpp>

#include "c_api/options.hpp"

using namespace weft;
using namespace weft::c_api;

namespace {

NormOptions norm_options(const Queue& queue, const weft_named* list) {
  NormOptions chosen;
  read_options(list,
               {{"weight", chosen.weight},
                {"bias", chosen.bias},
                {"epsilon", chosen.epsilon},
                {"variant", chosen.variant}},
               &queue);
  return chosen;
}

/// With no queue, only the output's shape is wanted, which the arrays have no part in.
Conv2dOptions conv2d_options(const Queue* queue, const weft_named* list) {
  Conv2dOptions chosen;
  const auto array = [queue](std::optional<View>& member) -> Option::Take {
    return [queue, &member](const Value& value) {
      if (queue != nullptr) member = value.view();
    };
  };
  read_options(list,
               {{"stride", chosen.stride},
                {"stride.height", chosen.stride.height},
                {"stride.width", chosen.stride.width},
                {"padding", chosen.padding},
                {"padding.height", chosen.padding.height},
                {"padding.width", chosen.padding.width},
                {"dilation", chosen.dilation},
                {"dilation.height", chosen.dilation.height},
                {"dilation.width", chosen.dilation.width},
                {"groups", chosen.groups},
                {"bias", array(chosen.bias)},
                {"residual", array(chosen.residual)},
                {"activation", chosen.activation, {"none", "relu", "gelu", "silu", "gelu_tanh"}},
                {"variant", chosen.variant}},
               queue);
  return chosen;
}

Pool2dOptions pool2d_options(const weft_named* list) {
  Pool2dOptions chosen;
  read_options(list, {{"window", chosen.window},
                      {"window.height", chosen.window.height},
                      {"window.width", chosen.window.width},
                      {"stride", chosen.stride},
                      {"stride.height", chosen.stride.height},
                      {"stride.width", chosen.stride.width},
                      {"padding", chosen.padding},
                      {"padding.height", chosen.padding.height},
                      {"padding.width", chosen.padding.width},
                      {"counts_padding", chosen.counts_padding},
                      {"variant", chosen.variant}});
  return chosen;
}

Shape images_shape(std::string_view name, const size_t* sizes) {
  return Shape{array_of(name, sizes, 4)};
}

}  // namespace

weft_status weft_gemm(weft_queue* queue, const weft_view* a, const weft_view* b, const weft_view* c,
                      const weft_named* options, cl_event* event) {
  return enqueue(__func__, queue, event, [&](Queue& on) {
    GemmOptions chosen;
    read_options(options,
                 {{"alpha", chosen.alpha},
                  {"beta", chosen.beta},
                  {"bias", chosen.bias},
                  {"activation", chosen.activation, {"none", "relu", "gelu", "silu", "gelu_tanh"}},
                  {"allow_tf32", chosen.allow_tf32},
                  {"variant", chosen.variant}},
                 &on);
    const auto multiply = [&](const auto& right) {
      return gemm(on, view_of(on, "a", a), right, view_of(on, "c", c), chosen);
    };
    return is_quantized(b) ? multiply(quantized_view_of(on, "b", b))
                           : multiply(view_of(on, "b", b));
  });
}

weft_status weft_attention(weft_queue* queue, const weft_view* q, const weft_view* k,
                           const weft_view* v, const weft_view* out, const weft_named* options,
                           cl_event* event) {
  return enqueue(__func__, queue, event, [&](Queue& on) {
    AttentionOptions chosen;
    read_options(options,
                 {{"causal", chosen.causal},
                  {"scale", chosen.scale},
                  {"variant", chosen.variant},
                  {"mask", chosen.mask},
                  {"bias", chosen.bias},
                  {"window", chosen.window},
                  {"key_lengths", chosen.key_lengths},
                  {"query_lengths", chosen.query_lengths}},
                 &on);
    return attention(on, view_of(on, "q", q), view_of(on, "k", k), view_of(on, "v", v),
                     view_of(on, "out", out), chosen);
  });
}

weft_status weft_rope(weft_queue* queue, const weft_view* x, const weft_view* positions,
                      const weft_view* y, const weft_named* options, cl_event* event) {
  return enqueue(__func__, queue, event, [&](Queue& on) {
    RopeOptions chosen;
    read_options(options,
                 {{"pairing", chosen.pairing, {"halves", "interleaved"}},
                  {"base", chosen.base},
                  {"frequencies", chosen.frequencies},
                  {"rotary_dim", chosen.rotary_dim},
                  {"variant", chosen.variant}},
                 &on);
    return rope(on, view_of(on, "x", x), view_of(on, "positions", positions), view_of(on, "y", y),
                chosen);
  });
}

weft_status weft_softmax(weft_queue* queue, const weft_view* x, const weft_view* y,
                         const weft_named* options, cl_event* event) {
  return enqueue(__func__, queue, event, [&](Queue& on) {
    SoftmaxOptions chosen;
    read_options(options, {{"variant", chosen.variant}});
    return softmax(on, view_of(on, "x", x), view_of(on, "y", y), chosen);
  });
}

weft_status weft_layer_norm(weft_queue* queue, const weft_view* x, const weft_view* y,
                            const weft_named* options, cl_event* event) {
  return enqueue(__func__, queue, event, [&](Queue& on) {
    return layer_norm(on, view_of(on, "x", x), view_of(on, "y", y), norm_options(on, options));
  });
}

weft_status weft_rms_norm(weft_queue* queue, const weft_view* x, const weft_view* y,
                          const weft_named* options, cl_event* event) {
  return enqueue(__func__, queue, event, [&](Queue& on) {
    return rms_norm(on, view_of(on, "x", x), view_of(on, "y", y), norm_options(on, options));
  });
}

weft_status weft_batch_norm(weft_queue* queue, const weft_view* x, const char* statistics,
                            const weft_view* mean, const weft_view* variance, const weft_view* y,
                            const weft_named* options, cl_event* event) {
  return enqueue(__func__, queue, event, [&](Queue& on) {
    const auto source =
        static_cast<Statistics>(find_word("statistics", statistics, {"given", "of_batch"}));
    return batch_norm(on, view_of(on, "x", x), source, view_of(on, "mean", mean),
                      view_of(on, "variance", variance), view_of(on, "y", y),
                      norm_options(on, options));
  });
}

weft_status weft_conv2d(weft_queue* queue, const weft_view* input, const weft_view* weights,
                        const weft_view* output, const weft_named* options, cl_event* event) {
  return enqueue(__func__, queue, event, [&](Queue& on) {
    return conv2d(on, view_of(on, "input", input), view_of(on, "weights", weights),
                  view_of(on, "output", output), conv2d_options(&on, options));
  });
}

weft_status weft_pool2d(weft_queue* queue, const char* pooling, const weft_view* input,
                        const weft_view* output, const weft_named* options, cl_event* event) {
  return enqueue(__func__, queue, event, [&](Queue& on) {
    const auto kind = static_cast<Pooling>(find_word("pooling", pooling, {"max", "average"}));
    return pool2d(on, kind, view_of(on, "input", input), view_of(on, "output", output),
                  pool2d_options(options));
  });
}

weft_status weft_conv2d_shape(const size_t input[4], const size_t weights[4],
                              const weft_named* options, size_t output[4]) {
  return guard(__func__, [&] {
    const Shape shape = conv2d_shape(images_shape("input", input), images_shape("weights", weights),
                                     conv2d_options(nullptr, options));
    std::ranges::copy(shape, required("output", output));
  });
}

weft_status weft_pool2d_shape(const size_t input[4], const weft_named* options, size_t output[4]) {
  return guard(__func__, [&] {
    const Shape shape = pool2d_shape(images_shape("input", input), pool2d_options(options));
    std::ranges::copy(shape, required("output", output));
  });
}
