// GEMM in f16 and bf16 beside cuBLAS: large cubes on both tiers of tensor cores, and the layers of
// transformers.
#include <fmt/format.h>

#include <cmath>

#include <weft/ops/gemm.hpp>

#include "../comparison.hpp"
#include "../device_data.hpp"
#include "half_gemm.hpp"

namespace peers {
namespace {

/// Tokens x outputs x inputs.
constexpr std::array transformer_layers{
    GemmShape{1, 12288, 4096},     // Llama 2 7B's QKV, for one token.
    GemmShape{8, 4096, 14336},     // Llama 3 8B's down projection,
    GemmShape{64, 14336, 4096},    // and its up projection.
    GemmShape{197, 2304, 768},     // ViT-B's QKV, for one image.
    GemmShape{333, 4096, 4096},    // An output projection, for a short prompt.
    GemmShape{512, 3072, 768},     // BERT's first feed-forward layer.
    GemmShape{1023, 50257, 768},   // GPT-2's logits.
    GemmShape{2048, 11008, 4096},  // Llama 2 7B's up projection,
    GemmShape{4097, 4096, 11008},  // and its down projection.
    GemmShape{8192, 6144, 4096},   // Llama 3 8B's QKV.
};

template <class T>
Answer half_answer(const GemmJob& job) {
  const auto entry = [job](std::size_t index) {
    const auto [m, n, k] = job.shape;
    const auto at = [](Operand operand, std::size_t place) -> double {
      return static_cast<float>(T{input_at(operand, place)});
    };
    const std::size_t column = index % n;
    double sum = 0;
    double magnitude = 0;
    for (std::size_t i = 0; i < k; ++i) {
      const double term = at(Operand::a, index / n * k + i) *
                          at(Operand::b, job.b_is_transposed ? column * k + i : i * n + column);
      sum += term;
      magnitude += std::abs(term);
    }
    // cuBLAS may round the partial sums of a long k to the result's type.
    const double unit = std::is_same_v<T, weft::Half> ? 0x1p-11 : 0x1p-8;
    return Answer::Entry{sum, 2 * unit * (std::abs(sum) + std::sqrt(magnitude))};
  };
  return {job.shape.m * job.shape.n, entry};
}

template <class T>
std::string half_name(const GemmJob& job) {
  return fmt::format("gemm {} {}x{}x{}{}", to_string(weft::type_of<T>().scalar), job.shape.m,
                     job.shape.n, job.shape.k, job.b_is_transposed ? " nt" : "");
}

/// Enters each variant as "Weft VARIANT", and the default one as "Weft".
template <class T>
Race half_race(Session& session, const GemmJob& job, std::span<const std::string_view> variants) {
  weft::Queue& queue = session.queue;
  const auto [m, n, k] = job.shape;
  const weft::View a{queue.upload(rounded_input<T>(Operand::a, m * k)), {m, k}};
  const weft::View b{queue.upload(rounded_input<T>(Operand::b, k * n)),
                     {k, n},
                     job.b_is_transposed ? weft::Shape{1, k} : weft::Shape{n, 1}};
  const Answer answer = half_answer<T>(job);
  Race race;
  for (const std::string_view variant : variants) {
    const auto c = queue.upload(rounded_poison<T>(m * n));
    const auto multiply = [&queue, a, b, variant, result = weft::View{c, {m, n}}] {
      weft::gemm(queue, a, b, result, {.variant = variant});
    };
    race.enter(variant.empty() ? "Weft" : fmt::format("Weft {}", variant),
               on_queue(queue, c, multiply), answer);
  }
  session.invite(race, answer,
                 {fmt::format("gemm_{}", to_string(weft::type_of<T>().scalar)),
                  {m, n, k, job.b_is_transposed ? 1U : 0U}});
  return race;
}

template <class T>
void race_cube(Session& session, std::size_t size) {
  const GemmJob job{{size, size, size}};
  constexpr std::array<std::string_view, 2> variants{"", "mma"};
  const auto times = half_race<T>(session, job, variants).run(session.rounds);
  const Milliseconds peer_time = times.at("cuBLAS");
  print_row({half_name<T>(job), times.at("Weft"), "cuBLAS", peer_time, 0.95});
  print_row({half_name<T>(job) + " mma", times.at("Weft mma"), "cuBLAS", peer_time,
             size == 4096 ? 0.6 : 0.55});
}

}  // namespace

void compare_half_gemm(Session& session) {
  if (!session.peers.contains("cuBLAS")) return;
  for (const std::size_t size : {4096U, 8192U}) {
    race_cube<weft::Half>(session, size);
    race_cube<weft::BFloat16>(session, size);
  }
}

void compare_transformer_gemm(Session& session) {
  if (!session.peers.contains("cuBLAS")) return;
  GeometricMean mean;
  for (const GemmShape& layer : transformer_layers) {
    const GemmJob job{layer, true};
    constexpr std::array<std::string_view, 1> variants{};
    const auto times = half_race<weft::Half>(session, job, variants).run(session.rounds);
    print_row({half_name<weft::Half>(job), times.at("Weft"), "cuBLAS", times.at("cuBLAS")});
    mean.add(times.at("Weft"), times.at("cuBLAS"));
  }
  print_row(mean.row("gemm f16 layers, geometric mean", "cuBLAS", 0.8));
}

}  // namespace peers
