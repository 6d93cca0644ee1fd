// The job "attention" is {B, H, N, G, M, D, causal, back end}: q, k and v are the inputs a, b and
// c, rounded to f16 on a GPU. The scale gives the scores a deviation of 2.5, so that the weights
// are uneven enough for the check to see a fault.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include <weft/ops/attention.hpp>
#include <weft/ops/gemm.hpp>

#include "comparison.hpp"
#include "device_data.hpp"

namespace peers {
namespace {

/// In the order of jobs/attention.py.
constexpr std::array<std::string_view, 2> attention_back_ends{"PyTorch FlashAttention-2",
                                                              "PyTorch cuDNN"};

struct AttentionShape {
  std::size_t batches, heads, queries, key_heads, keys, depth;
  /// Only for equal lengths: PyTorch aligns others at the first key.
  bool causal = false;

  std::size_t q_count() const { return batches * heads * queries * depth; }
  std::size_t k_count() const { return batches * key_heads * keys * depth; }
  double scale() const { return 7.5 / std::sqrt(static_cast<double>(depth)); }
  Job job(std::size_t back_end) const {
    return {"attention",
            {batches, heads, queries, key_heads, keys, depth, causal ? 1U : 0U, back_end}};
  }
  std::string name(std::string_view type) const {
    return fmt::format("attention {} {}x{}x{}x{}{}", type, batches, heads, keys, depth,
                       causal         ? " causal"
                       : queries == 1 ? " decode"
                                      : "");
  }
};

template <class T>
double rounded_input_at(Operand operand, std::size_t index) {
  return static_cast<float>(static_cast<T>(input_at(operand, index)));
}

template <class T>
Answer::Entry attention_entry(const AttentionShape& shape, std::span<const float> k,
                              std::size_t index) {
  const std::size_t row = index / shape.depth;
  const std::size_t key_head = row / shape.queries / (shape.heads / shape.key_heads);
  const std::size_t seen = shape.causal ? row % shape.queries + 1 : shape.keys;
  std::vector<double> q(shape.depth);
  for (std::size_t i = 0; i < q.size(); ++i)
    q[i] = rounded_input_at<T>(Operand::a, row * q.size() + i);

  double total = 0;
  double sum = 0;
  double magnitude = 0;
  for (std::size_t key = 0; key < seen; ++key) {
    const std::size_t first = (key_head * shape.keys + key) * shape.depth;
    const double weight =
        std::exp(shape.scale() * std::transform_reduce(q.begin(), q.end(), &k[first], 0.0));
    const double term = weight * rounded_input_at<T>(Operand::c, first + index % shape.depth);
    total += weight;
    sum += term;
    magnitude += std::abs(term);
  }
  // Two roundings to f16, of the weights and of the result; in f32 the scores' errors lead.
  const double error = std::is_same_v<T, float> ? 0x1p-16 : 0x1p-10;
  return {sum / total, error * magnitude / total};
}

/// An entry takes a row of scores, so each is worked out once for all contenders.
template <class T>
Answer attention_answer(const AttentionShape& shape) {
  const auto k = std::make_shared<const std::vector<float>>(
      generate<float>(shape.k_count(), [](std::size_t index) {
        return static_cast<float>(rounded_input_at<T>(Operand::b, index));
      }));
  const auto known = std::make_shared<std::map<std::size_t, Answer::Entry>>();
  return {shape.q_count(), [shape, k, known](std::size_t index) {
            if (!known->contains(index)) (*known)[index] = attention_entry<T>(shape, *k, index);
            return known->at(index);
          }};
}

template <class T>
Contender weft_attention(weft::Queue& queue, const AttentionShape& shape,
                         std::string_view variant = {}) {
  const weft::Shape q_shape{shape.batches, shape.heads, shape.queries, shape.depth};
  const weft::Shape k_shape{shape.batches, shape.key_heads, shape.keys, shape.depth};
  const auto view = [&](Operand operand, const weft::Shape& sizes) {
    const auto element = [operand](std::size_t i) { return static_cast<T>(input_at(operand, i)); };
    return weft::View{generated<T>(queue, weft::Layout{sizes}.count(), element), sizes};
  };
  const auto out =
      generated<T>(queue, shape.q_count(), [](std::size_t) { return static_cast<T>(NAN); });
  return on_queue(
      queue, out,
      [&queue, shape, variant, q = view(Operand::a, q_shape), k = view(Operand::b, k_shape),
       v = view(Operand::c, k_shape), result = weft::View{out, q_shape}] {
        weft::attention(queue, q, k, v, result,
                        {.causal = shape.causal, .scale = shape.scale(), .variant = variant});
      });
}

void race_back_ends(Session& session, const AttentionShape& shape, const Target& target = {},
                    std::string_view variant = {}) {
  const Answer answer = attention_answer<weft::Half>(shape);
  Race race;
  race.enter("Weft", weft_attention<weft::Half>(session.queue, shape, variant), answer);
  if (const auto pytorch = session.peers.find("PyTorch"); pytorch != session.peers.end()) {
    for (std::size_t i = 0; i < attention_back_ends.size(); ++i) {
      if (auto contender = pytorch->second->prepare(shape.job(i)))
        race.enter(std::string{attention_back_ends.at(i)}, std::move(*contender), answer);
    }
  }
  report(session, race, shape.name(variant.empty() ? "f16" : fmt::format("f16 {}", variant)),
         target);
}

// The peer is Weft's own SGEMM, whose time is scaled to attention's arithmetic.
void race_own_sgemm(Session& session, const AttentionShape& shape) {
  constexpr std::size_t size = 1024;
  weft::Queue& queue = session.queue;
  const DeviceData data{queue, GemmShape{size, size, size}};
  const auto square = [](const weft::RawBuffer& buffer) {
    return weft::View{buffer, {size, size}};
  };
  const auto product = [](std::size_t index) {
    double sum = 0;
    for (std::size_t i = 0; i < size; ++i) {
      sum += double{input_at(Operand::a, index / size * size + i)} *
             input_at(Operand::b, i * size + index % size);
    }
    return Answer::Entry{sum, size * 0x1p-22};
  };

  const Answer answer = attention_answer<float>(shape);
  Race race;
  race.enter("Weft", weft_attention<float>(queue, shape), answer);
  race.enter("Weft's SGEMM rate",
             data.contender(queue, [&queue, a = square(data.a), b = square(data.b),
                                    c = square(data.c)] { weft::gemm(queue, a, b, c); }),
             {size * size, product});
  session.invite(race, answer, shape.job(0));

  const auto times = race.run(session.rounds);
  const double share = static_cast<double>(2 * shape.q_count() * shape.keys) / (size * size * size);
  for (const auto& [peer, time] : times) {
    if (peer == "Weft") continue;
    const bool is_sgemm = peer.starts_with("Weft");
    print_row({shape.name("f32"), times.at("Weft"), peer, is_sgemm ? time * share : time,
               is_sgemm ? std::optional{0.5} : std::nullopt});
  }
}

}  // namespace

void compare_attention(Session& session) {
  if (!session.on_gpu()) return race_own_sgemm(session, {1, 8, 2048, 8, 2048, 64});
  const Target target{attention_back_ends[0], 1.25};
  race_back_ends(session, {4, 16, 4096, 16, 4096, 128}, target);
  race_back_ends(session, {4, 16, 4096, 16, 4096, 128, true}, target);
  race_back_ends(session, {4, 16, 4096, 16, 4096, 128}, {attention_back_ends[0], 0.9}, "mma");
  race_back_ends(session, {4, 16, 4096, 16, 4096, 64});
  race_back_ends(session, {8, 32, 1, 8, 8192, 128});
}

}  // namespace peers
