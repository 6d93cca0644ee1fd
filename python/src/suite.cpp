// The suite's operations, on arrays that the package has shaped and allocated.
#include "expressions.hpp"
#include "threads.hpp"

namespace weftcl {
namespace {

using weft::QuantizedView;
using weft::View;
using Maybe = std::optional<Array>;
using Pair = std::pair<std::int64_t, std::int64_t>;

/// One call, whose operands must all be on the device of its output.
class Call {
 public:
  explicit Call(const Array& output) : device_{*output.device}, out{output.output()} {}

  View in(const Array& array) const {
    array.require_on(device_);
    return array.input();
  }
  std::optional<View> in(const Maybe& array) const {
    return array ? std::optional{in(*array)} : std::nullopt;
  }

  /// The arguments come first, since making them may need the GIL.
  template <class Operation, class... Arguments>
  void operator()(const Operation& operation, const Arguments&... arguments) const {
    unlocked([&] { operation(device_.queue, arguments...); });
  }

 private:
  Device& device_;

 public:
  const View out;
};

// Some operations are overloaded.
#define OPERATION(name) [](auto&... arguments) { weft::name(arguments...); }

weft::Activation activation_named(const std::optional<std::string>& name) {
  using enum weft::Activation;
  if (!name) return none;
  return named<weft::Activation>(
      "activation", *name,
      {{"relu", relu}, {"gelu", gelu}, {"gelu_tanh", gelu_tanh}, {"silu", silu}});
}

weft::Quantization format_named(std::string_view name) {
  using enum weft::Quantization;
  return named<weft::Quantization>(
      "quantised format", name, {{"q8_0", q8_0}, {"q4_0", q4_0}, {"q4_k", q4_k}, {"q6_k", q6_k}});
}

weft::Size2d to_size2d(const Pair& pair) {
  return {pair.first, pair.second};
}

// The package checks indices itself, in a wait that Ctrl-C can end.
void bind_movement(nb::module_& module) {
  module.def("gather", [](const Array& table, const Array& indices, const Array& out) {
    const Call call{out};
    call(OPERATION(gather), call.in(table), call.in(indices), call.out,
         weft::GatherOptions{.check_indices = false});
  });
  module.def("scatter", [](const Array& updates, const Array& indices, const Array& target) {
    const Call call{target};
    call(weft::scatter, call.in(updates), call.in(indices), call.out,
         weft::ScatterOptions{.check_indices = false});
  });
  module.def("compact",
             [](const Array& values, const Array& flags, const Array& kept, const Array& count) {
               const Call call{kept};
               call(weft::compact, call.in(values), call.in(flags), call.out, count.output(),
                    weft::CompactOptions{});
             });
}

void bind_algorithms(nb::module_& module) {
  module.def("scan", [](std::string_view name, const Array& x, const Array& out, std::size_t axis) {
    const Call call{out};
    call(weft::scan, call.in(x), call.out,
         weft::ScanOptions{.op = operator_named(name), .axis = axis});
  });
  module.def("sort", [](const Array& x, const Array& out, std::size_t axis, bool descending) {
    const Call call{out};
    call(weft::sort, call.in(x), call.out,
         weft::SortOptions{.descending = descending, .axis = axis});
  });
  module.def("argsort", [](const Array& x, const Array& out, std::size_t axis, bool descending) {
    const Call call{out};
    call(weft::argsort, call.in(x), call.out,
         weft::SortOptions{.descending = descending, .axis = axis});
  });
  module.def("sort_by_key", [](const Array& keys, const Array& values, bool descending) {
    const Call call{values};
    call(weft::sort_by_key, keys.output(), call.out, keys.output(), call.out,
         weft::SortOptions{.descending = descending});
  });
  module.def("top_k", [](const Array& x, const Array& values, const Array& indices, bool largest) {
    const Call call{values};
    call(weft::top_k, call.in(x), call.out, indices.output(),
         weft::TopKOptions{.largest = largest});
  });
  module.def("random", [](const Array& out, std::uint64_t seed, std::uint64_t stream,
                          bool is_normal, std::int64_t low, std::optional<std::int64_t> high) {
    weft::RandomOptions options{.source = {seed, stream}, .low = low, .high = high};
    if (is_normal) options.distribution = weft::Distribution::normal;
    const Call call{out};
    call(weft::random, call.out, options);
  });
  module.def("gemm", [](const Array& a, const std::variant<Array, QuantizedView>& b, const Array& c,
                        double alpha, double beta, const Maybe& bias,
                        const std::optional<std::string>& activation) {
    const Call call{c};
    const weft::GemmOptions options{alpha, beta, call.in(bias), activation_named(activation)};
    if (const auto* plain = std::get_if<Array>(&b))
      call(OPERATION(gemm), call.in(a), call.in(*plain), call.out, options);
    else
      call(OPERATION(gemm), call.in(a), std::get<QuantizedView>(b).transposed(), call.out, options);
  });
}

void bind_fft(nb::module_& module) {
  module.def("fft", [](std::string_view name, const Array& x, const Array& y, const Sizes& axes,
                       std::string_view norm) {
    using enum weft::FftNorm;
    const auto transform = named<decltype(&weft::fft)>(
        "transform", name,
        {{"fft", weft::fft}, {"ifft", weft::ifft}, {"rfft", weft::rfft}, {"irfft", weft::irfft}});
    const Call call{y};
    call(transform, call.in(x), call.out,
         weft::FftOptions{
             to_shape(axes),
             named<weft::FftNorm>(
                 "norm", norm, {{"backward", backward}, {"ortho", ortho}, {"forward", forward}})});
  });
}

void bind_quantization(nb::module_& module) {
  nb::class_<QuantizedView>(module, "QuantizedView")
      .def("__init__", [](QuantizedView* view, const Array& bytes, std::string_view format,
                          const Sizes& shape) {
        new (view)
            QuantizedView{memory_of(contiguous(bytes)), format_named(format), to_shape(shape)};
      });
  module.def("quantized_bytes", [](std::string_view format, const Sizes& shape) {
    return quantized_bytes(format_named(format), to_shape(shape));
  });
  module.def("quantize", [](const Array& from, const QuantizedView& to) {
    const View source = from.input();
    unlocked([&] { weft::quantize(from.queue(), source, to); });
  });
  module.def("dequantize", [](const QuantizedView& from, const Array& to) {
    const Call call{to};
    call(weft::dequantize, from, call.out, weft::QuantizeOptions{});
  });
  module.def("gather_quantized",
             [](const QuantizedView& table, const Array& indices, const Array& out) {
               const Call call{out};
               call(OPERATION(gather), table, call.in(indices), call.out,
                    weft::GatherOptions{.check_indices = false});
             });
}

void bind_norms(nb::module_& module) {
  module.def("softmax", [](const Array& x, const Array& y) {
    const Call call{y};
    call(weft::softmax, call.in(x), call.out, weft::SoftmaxOptions{});
  });
  module.def("row_norm", [](bool centres, const Array& x, const Array& y, const Maybe& weight,
                            const Maybe& bias, double epsilon) {
    const Call call{y};
    call(centres ? weft::layer_norm : weft::rms_norm, call.in(x), call.out,
         weft::NormOptions{call.in(weight), call.in(bias), epsilon});
  });
  module.def("batch_norm", [](const Array& x, bool of_batch, const Array& mean,
                              const Array& variance, const Array& y, const Maybe& weight,
                              const Maybe& bias, double epsilon) {
    const Call call{y};
    call(weft::batch_norm, call.in(x),
         of_batch ? weft::Statistics::of_batch : weft::Statistics::given, call.in(mean),
         call.in(variance), call.out, weft::NormOptions{call.in(weight), call.in(bias), epsilon});
  });
}

/// For the result of a convolution or a pooling: channels come last in memory if they do in x.
Array images_like(const Array& x, const weft::Shape& shape) {
  Array images = Array::empty(x.device_object, shape, x.dtype);
  if (x.shape[1] > 1 && x.strides[1] == 1) {
    const View last = weft::channels_last(images.buffer, shape);
    std::ranges::copy(last.layout().strides, images.strides.begin());
  }
  return images;
}

void bind_images(nb::module_& module) {
  module.def("conv2d", [](const Array& x, const Array& weights, const Maybe& bias,
                          const Pair& stride, const Pair& padding, const Pair& dilation,
                          std::size_t groups, const std::optional<std::string>& activation) {
    weft::Conv2dOptions options{.stride = to_size2d(stride),
                                .padding = to_size2d(padding),
                                .dilation = to_size2d(dilation),
                                .groups = groups,
                                .activation = activation_named(activation)};
    Array y = images_like(x, weft::conv2d_shape(x.shape, weights.shape, options));
    const Call call{y};
    options.bias = call.in(bias);
    call(weft::conv2d, call.in(x), call.in(weights), call.out, options);
    return y;
  });
  module.def("pool2d", [](bool averages, const Array& x, const Pair& window, const Pair& stride,
                          const Pair& padding) {
    const weft::Pool2dOptions options{to_size2d(window), to_size2d(stride), to_size2d(padding)};
    Array y = images_like(x, weft::pool2d_shape(x.shape, options));
    const Call call{y};
    call(weft::pool2d, averages ? weft::Pooling::average : weft::Pooling::max, call.in(x), call.out,
         options);
    return y;
  });
}

void bind_transformers(nb::module_& module) {
  module.def("attention",
             [](const Array& q, const Array& k, const Array& v, const Array& out, bool causal,
                std::optional<double> scale, const Maybe& mask, const Maybe& bias,
                std::optional<std::size_t> window, const Maybe& key_lengths) {
               const Call call{out};
               call(weft::attention, call.in(q), call.in(k), call.in(v), call.out,
                    weft::AttentionOptions{.causal = causal,
                                           .scale = scale,
                                           .mask = call.in(mask),
                                           .bias = call.in(bias),
                                           .window = window,
                                           .key_lengths = call.in(key_lengths)});
             });
  module.def("rope", [](const Array& x, const Array& positions, const Array& y, double base,
                        bool is_interleaved) {
    using enum weft::RopePairing;
    const Call call{y};
    call(weft::rope, call.in(x), call.in(positions), call.out,
         weft::RopeOptions{.pairing = is_interleaved ? interleaved : halves, .base = base});
  });
  module.def("sample", [](const Array& logits, const Array& tokens, std::uint64_t seed,
                          const Maybe& step, double temperature, std::size_t top_k, double top_p) {
    const Call call{tokens};
    call(weft::sample, call.in(logits), call.out,
         weft::SampleOptions{{.seed = seed, .step = call.in(step)}, temperature, top_k, top_p});
  });
}

#undef OPERATION

}  // namespace

void bind_suite(nb::module_& module) {
  bind_movement(module);
  bind_quantization(module);
  bind_algorithms(module);
  bind_fft(module);
  bind_norms(module);
  bind_images(module);
  bind_transformers(module);
}

}  // namespace weftcl
