// Families of layers against cuDNN on a GPU, and ResNet-50's in f32 against Weft's own SGEMM on a
// CPU. In memory, the images are input_at(a) and the weights input_at(b).
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <weft/ops/conv2d.hpp>
#include <weft/ops/gemm.hpp>

#include "comparison.hpp"
#include "conv/layers.hpp"
#include "device_data.hpp"

namespace peers {
namespace {

/// How a layer is run.
struct ConvForm {
  std::size_t batch;
  bool is_channels_last;

  template <class T>
  std::string name() const {
    return fmt::format("{} {} {}", to_string(weft::type_of<T>().scalar),
                       is_channels_last ? "nhwc" : "nchw", batch);
  }
};

struct ConvCall : ConvLayer, ConvForm {
  weft::Shape input() const { return {batch, channels, side, side}; }
  weft::Shape weights() const { return {filters, channels / groups, window, window}; }
  weft::Shape output() const { return {batch, filters, output_side(), output_side()}; }

  std::size_t index(const weft::Shape& shape, const weft::Shape& at) const {
    return is_channels_last ? ((at[0] * shape[2] + at[2]) * shape[3] + at[3]) * shape[1] + at[1]
                            : ((at[0] * shape[1] + at[1]) * shape[2] + at[2]) * shape[3] + at[3];
  }

  template <class T>
  std::string name() const {
    return fmt::format("{}x{}x{}x{} {}x{}x{}/{}", ConvForm::name<T>(), channels, side, side,
                       filters, window, window, stride);
  }
};

std::size_t elements_of(const weft::Shape& shape) {
  return weft::Layout::packed(shape).count();
}

/// Before it is rounded, a sum may be off by `error` times its terms' magnitudes.
template <class T>
Answer conv_answer(const ConvCall& call, double error = 0x1p-19) {
  const auto entry = [call, error](std::size_t index) {
    const auto stored = [&](Operand operand, const weft::Shape& shape, const weft::Shape& at) {
      return double{static_cast<float>(T{input_at(operand, call.index(shape, at))})};
    };
    const std::size_t side = call.output_side(), area = side * side;
    const std::size_t image = index / (area * call.filters);
    const std::size_t filter = (call.is_channels_last ? index : index / area) % call.filters;
    const std::size_t pixel = (call.is_channels_last ? index / call.filters : index) % area;
    const weft::Shape input = call.input(), weights = call.weights();
    const std::size_t first_channel = filter / (call.filters / call.groups) * weights[1];
    double sum = 0;
    double magnitude = 0;
    for (std::size_t tap = 0; tap < call.window * call.window; ++tap) {
      const std::size_t row = tap / call.window, column = tap % call.window;
      const std::size_t y = pixel / side * call.stride + row - call.padding();
      const std::size_t x = pixel % side * call.stride + column - call.padding();
      for (std::size_t c = 0; c < weights[1] && y < call.side && x < call.side; ++c) {
        const double term = stored(Operand::a, input, {image, first_channel + c, y, x}) *
                            stored(Operand::b, weights, {filter, c, row, column});
        sum += term;
        magnitude += std::abs(term);
      }
    }
    const double rounding = !weft::ShortFloat<T>          ? 0
                            : std::same_as<T, weft::Half> ? 0x1p-11
                                                          : 0x1p-8;
    return Answer::Entry{sum, error * magnitude + rounding * std::abs(sum)};
  };
  return {elements_of(call.output()), entry};
}

/// Enough of both operands for any of some layers, which each take the first numbers.
template <class T>
struct ConvOperands {
  ConvOperands(weft::Queue& queue, std::span<const ConvLayer> layers, const ConvForm& form) {
    const auto filled = [&](Operand operand, weft::Shape (ConvCall::*shape)() const) {
      std::size_t count = 0;
      for (const ConvLayer& layer : layers)
        count = std::max(count, elements_of((ConvCall{layer, form}.*shape)()));
      return generated<T>(queue, count, [=](std::size_t i) { return T{input_at(operand, i)}; });
    };
    images = filled(Operand::a, &ConvCall::input);
    weights = filled(Operand::b, &ConvCall::weights);
  }

  weft::Buffer<T> images, weights;
};

template <class T>
Contender weft_conv(weft::Queue& queue, const ConvOperands<T>& operands, const ConvCall& call,
                    std::size_t calls) {
  const auto view = [&](const weft::Buffer<T>& buffer, const weft::Shape& shape) {
    return call.is_channels_last ? weft::channels_last(buffer, shape) : weft::View{buffer, shape};
  };
  const weft::Buffer<T> results{queue.context(), elements_of(call.output())};
  queue.fill(results, T{std::numeric_limits<float>::quiet_NaN()});
  const weft::Conv2dOptions options{
      .stride = call.stride, .padding = call.padding(), .groups = call.groups};
  return on_queue(
      queue, results,
      [&queue, calls, options, images = view(operands.images, call.input()),
       weights = view(operands.weights, call.weights()), output = view(results, call.output())] {
        for (std::size_t i = 0; i < calls; ++i)
          weft::conv2d(queue, images, weights, output, options);
      });
}

// One call of PyTorch takes the host about as long as a layer takes the GPU. Calls are timed back
// to back, as a network makes them, so that this does not count against cuDNN.
template <class T>
void race_cudnn(Session& session, std::string_view family, std::span<const ConvLayer> layers,
                const ConvForm& form, double target) {
  constexpr bool is_float = !weft::ShortFloat<T>;
  constexpr std::size_t type_number = is_float ? 2 : std::same_as<T, weft::Half> ? 0 : 1;
  const std::size_t calls = is_float && form.batch > 1 ? 10 : 50;
  const std::string peer = "cuDNN, by PyTorch";
  const ConvOperands<T> operands{session.queue, layers, form};
  const std::string name = fmt::format("{} {}, geom. mean", family, form.name<T>());
  GeometricMean mean;
  for (const ConvLayer& layer : layers) {
    const ConvCall call{layer, form};
    Race race;
    race.enter("Weft", weft_conv(session.queue, operands, call, calls), conv_answer<T>(call));
    // In f32 cuDNN may choose Winograd's algorithm or an FFT, which are less accurate.
    session.invite(
        race, is_float ? conv_answer<T>(call, 0x1p-15) : conv_answer<T>(call),
        {"conv2d",
         {type_number, form.is_channels_last, calls, form.batch, layer.channels, layer.side,
          layer.filters, layer.window, layer.stride, layer.groups, layer.padding()}});
    const auto times = race.run(session.rounds);
    if (!times.contains("PyTorch")) return fmt::print("{:<40}no peer here has it\n", name);

    const Row row{call.name<T>(), times.at("Weft") / calls, peer, times.at("PyTorch") / calls};
    print_row(row);
    mean.add(row.weft_time, row.peer_time);
  }
  print_row(mean.row(name, peer, target));
}

/// The families of layers in f16 or bf16, and ResNet's in f32.
template <class Short>
void race_families(Session& session, const ConvForm& form, const ConvForm& f32_form) {
  race_cudnn<Short>(session, "ResNet 3x3", resnet_layers, form, 0.6);
  race_cudnn<Short>(session, "grouped", grouped_layers, form, 0.8);
  race_cudnn<Short>(session, "depthwise", depthwise_layers, form, 0.9);
  race_cudnn<Short>(session, "first layers", first_layers, form, 0.9);
  race_cudnn<float>(session, "ResNet 3x3", resnet_layers, f32_form, 0.8);
  race_cudnn<float>(session, "ResNet 1x1", pointwise_layers, f32_form, 0.8);
}

constexpr std::size_t sgemm_side = 1024;

void enter_sgemm(Race& race, weft::Queue& queue) {
  constexpr std::size_t side = sgemm_side;
  const auto entry = [](std::size_t index) {
    Answer::Entry sum{0, 0};
    for (std::size_t i = 0; i < side; ++i) {
      const double term = double{input_at(Operand::a, index / side * side + i)} *
                          input_at(Operand::b, i * side + index % side);
      sum = {sum.value + term, sum.tolerance + 0x1p-19 * std::abs(term)};
    }
    return sum;
  };
  const DeviceData data{queue, {side, side, side}};
  const auto multiply = [&queue, data] {
    const weft::Shape shape{side, side};
    weft::gemm(queue, {data.a, shape}, {data.b, shape}, {data.c, shape});
  };
  race.enter("SGEMM", data.contender(queue, multiply), {side * side, entry});
}

// SGEMM's time is scaled to the layer's work.
void race_sgemm(Session& session, const ConvLayer& layer) {
  Race race;
  enter_sgemm(race, session.queue);
  const std::array calls{ConvCall{layer, {8, true}}, ConvCall{layer, {8, false}}};
  const ConvOperands<float> operands{session.queue, {&layer, 1}, calls[0]};
  for (const ConvCall& call : calls) {
    race.enter(call.name<float>(), weft_conv(session.queue, operands, call, 1),
               conv_answer<float>(call));
  }

  const auto times = race.run(session.rounds);
  const double share = static_cast<double>(elements_of(calls[0].output()) * 9 * layer.channels) /
                       std::pow(sgemm_side, 3);
  for (const ConvCall& call : calls) {
    print_row({call.name<float>(), times.at(call.name<float>()), "Weft's SGEMM rate at 1024",
               times.at("SGEMM") * share, 0.5});
  }
}

}  // namespace

void compare_conv2d(Session& session) {
  if (session.on_gpu()) return race_families<weft::Half>(session, {64, true}, {64, false});
  for (const ConvLayer& layer : resnet_layers) race_sgemm(session, layer);
}

// The other short type and the other layouts, on a GPU alone.
void compare_conv2d_batch_8(Session& session) {
  if (session.on_gpu()) race_families<weft::BFloat16>(session, {8, false}, {8, true});
}

}  // namespace peers
