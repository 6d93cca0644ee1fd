// GEMM with few rows, whose time is that of reading the weights: each format beside a wider one.
#include <fmt/format.h>

#include <cmath>

#include <weft/ops/gemm.hpp>
#include <weft/ops/quantize.hpp>

#include "../comparison.hpp"
#include "../device_data.hpp"
#include "half_gemm.hpp"

namespace peers {
namespace {

using weft::Half;
using weft::Quantization;

/// Llama 3 8B's gate and up projections together, far beyond any cache.
constexpr std::size_t layer_outputs = 28672, layer_inputs = 4096;

/// A weight is a level times a power of 2, and each block has the most negative level. So q4_0
/// holds it exactly, and q8_0 within 1/254 of the largest.
float layer_weight(std::size_t index) {
  const int level = index % 32 == 0 ? -8 : static_cast<int>(bits_at(Operand::b, index) % 15) - 7;
  return std::ldexp(static_cast<float>(level), -3 - static_cast<int>(index / 32 % 3));
}

Answer layer_answer(std::size_t rows, std::size_t outputs) {
  const auto entry = [outputs](std::size_t index) {
    double sum = 0;
    for (std::size_t i = 0; i < layer_inputs; ++i) {
      sum += static_cast<double>(input_at(Operand::a, index / outputs * layer_inputs + i)) *
             layer_weight(index % outputs * layer_inputs + i);
    }
    // The errors of q8_0 have random signs, and those of f16 are smaller.
    return Answer::Entry{sum, std::sqrt(double{layer_inputs}) / 127};
  };
  return {rows * outputs, entry};
}

template <class T>
weft::View layer_weights(weft::Queue& queue, std::size_t outputs) {
  const auto weight = [](std::size_t index) { return T{layer_weight(index)}; };
  return {queue.upload(generate<T>(outputs * layer_inputs, weight)), {outputs, layer_inputs}};
}

weft::QuantizedView quantized(weft::Queue& queue, const weft::View& weights, Quantization format) {
  const weft::Buffer<std::byte> bytes{queue.context(), quantized_bytes(format, weights.shape())};
  weft::QuantizedView result{bytes, format, weights.shape()};
  weft::quantize(queue, weights, result);
  return result;
}

/// With activations and results of the type T.
template <class T, class Weights>
void enter_layer(Race& race, weft::Queue& queue, const std::string& name, std::size_t rows,
                 const Weights& weights) {
  const std::size_t outputs = weights.shape()[0];
  const weft::View a{queue.upload(rounded_input<T>(Operand::a, rows * layer_inputs)),
                     {rows, layer_inputs}};
  const auto c = queue.upload(rounded_poison<T>(rows * outputs));
  const auto multiply = [&queue, a, b = weights.transposed(), y = weft::View{c, {rows, outputs}}] {
    weft::gemm(queue, a, b, y);
  };
  race.enter(name, on_queue(queue, c, multiply), layer_answer(rows, outputs));
}

struct WeightTargets {
  std::size_t rows;
  std::optional<double> q4_0{}, q8_0{}, f16{};
};

}  // namespace

void compare_weights(Session& session) {
  weft::Queue& queue = session.queue;
  const weft::View f16 = layer_weights<Half>(queue, layer_outputs);
  const weft::QuantizedView q8_0 = quantized(queue, f16, Quantization::q8_0);
  const weft::QuantizedView q4_0 = quantized(queue, f16, Quantization::q4_0);
  const std::vector<WeightTargets> jobs =
      session.on_gpu() ? std::vector<WeightTargets>{{1, 2.6, 1.6}, {16, 2.2}, {512, 0.7}}
                       : std::vector<WeightTargets>{{1, 2, 1.5, 1.6}};
  for (const WeightTargets& job : jobs) {
    Race race;
    enter_layer<Half>(race, queue, "f16", job.rows, f16);
    enter_layer<Half>(race, queue, "q8_0", job.rows, q8_0);
    enter_layer<Half>(race, queue, "q4_0", job.rows, q4_0);
    if (job.f16)
      enter_layer<float>(race, queue, "f32", job.rows, layer_weights<float>(queue, layer_outputs));
    const auto times = race.run(session.rounds);
    const auto print = [&](const char* ours, const char* wider, std::optional<double> target) {
      print_row({fmt::format("gemm {} {}x{}x{}", ours, job.rows, layer_outputs, layer_inputs),
                 times.at(ours), fmt::format("Weft {}", wider), times.at(wider), target});
    };
    if (job.f16) print("f16", "f32", job.f16);
    print("q8_0", "f16", job.q8_0);
    print("q4_0", "f16", job.q4_0);
  }
}

// Shows a cliff, if there is one where the kernel or its tiles change.
void compare_few_rows(Session& session) {
  constexpr std::size_t most_rows = 16;
  const weft::View weights = layer_weights<float>(session.queue, layer_inputs);
  Race race;
  for (std::size_t rows = 1; rows <= most_rows; ++rows)
    enter_layer<float>(race, session.queue, std::to_string(rows), rows, weights);
  const auto times = race.run(session.rounds);
  for (std::size_t rows = 2; rows <= most_rows; ++rows) {
    print_row({fmt::format("gemm f32 {}x{}x{}", rows, layer_inputs, layer_inputs),
               times.at(std::to_string(rows)), "a row fewer", times.at(std::to_string(rows - 1))});
  }
}

}  // namespace peers
