// The job "attention" is {B, H, N, G, M, D, causal, back end}: q, k and v are the inputs a, b and
// c, rounded to f16 on a GPU. The scale gives the scores a deviation of 2.5, so that the weights
// are uneven enough for the check to see a fault.
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <cstdint>
#include <map>
#include <memory>
#include <numeric>
#include <vector>

#include <weft/ops/attention.hpp>

#include "comparison.hpp"
#include "device_data.hpp"

namespace peers {

struct AttentionShape {
  std::size_t batches, heads, queries, key_heads, keys, depth;
  /// Only for equal lengths: PyTorch aligns others at the first key.
  bool causal = false;
  /// Of each sequence's keys, and if `causal` of its queries too. Empty for no padding.
  std::vector<std::uint64_t> lengths{};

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
  const std::size_t length =
      shape.lengths.empty() ? shape.keys : shape.lengths[key_head / shape.key_heads];
  const std::size_t seen = shape.causal ? row % shape.queries + 1 : length;
  if (seen > length) return {0, 0};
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
struct AttentionData {
  AttentionData(weft::Queue& queue, const AttentionShape& shape)
      : q{view(queue, Operand::a, {shape.batches, shape.heads, shape.queries, shape.depth})},
        k{view(queue, Operand::b, {shape.batches, shape.key_heads, shape.keys, shape.depth})},
        v{view(queue, Operand::c, k.shape())},
        result{
            generated<T>(queue, shape.q_count(), [](std::size_t) { return static_cast<T>(NAN); })},
        out{result, q.shape()} {}

  static weft::View view(weft::Queue& queue, Operand operand, const weft::Shape& sizes) {
    const auto element = [operand](std::size_t i) { return static_cast<T>(input_at(operand, i)); };
    return {generated<T>(queue, weft::Layout{sizes}.count(), element), sizes};
  }

  weft::View q, k, v;
  weft::Buffer<T> result;
  weft::View out;
};

template <class T>
Contender weft_attention(weft::Queue& queue, const AttentionShape& shape,
                         std::string_view variant = {}) {
  weft::AttentionOptions options{
      .causal = shape.causal, .scale = shape.scale(), .variant = variant};
  if (!shape.lengths.empty()) {
    options.key_lengths = weft::View{queue.upload(shape.lengths), {shape.batches}};
    if (shape.causal) options.query_lengths = options.key_lengths;
  }
  const AttentionData<T> data{queue, shape};
  return on_queue(queue, data.result, [&queue, data, options] {
    weft::attention(queue, data.q, data.k, data.v, data.out, options);
  });
}

}  // namespace peers
