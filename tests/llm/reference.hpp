// The decoder in plain loops and double precision, a token at a time.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "llm/tiny_model.hpp"

namespace weft::test {

/// What a block of 32 weights stands for once it is in q8_0 or q4_0.
inline void round_block(std::span<float> block, const std::string& format) {
  const float extreme = std::ranges::max(block, {}, [](float x) { return std::abs(x); });
  const float step = format == "q8_0" ? std::abs(extreme) / 127 : extreme / -8;
  for (float& weight : block) {
    const float steps = weight * (1 / step);
    const float level =
        format == "q8_0" ? std::round(steps) : std::min(std::floor(steps + 8.5F) - 8, 7.0F);
    weight = level * static_cast<float>(Half{step});
  }
}

class ReferenceDecoder {
 public:
  using Row = std::vector<double>;

  ReferenceDecoder(TinyModel model, const std::string& weights) : model_{std::move(model)} {
    for (auto& [name, tensor] : model_.tensors) {
      if (!weights.starts_with('q') || tensor.shape.size() == 1) continue;
      for (std::size_t i = 0; i < tensor.numbers.size(); i += 32)
        round_block(std::span{tensor.numbers}.subspan(i, 32), weights);
    }
  }

  /// Appends a token, and gives the logits for the next.
  Row step(int token) {
    const auto row = numbers("model.embed_tokens.weight").begin() + token * std::ptrdiff_t{width};
    Row x(row, row + width);
    for (std::size_t number = 0; number < TinyModel::layers; ++number) {
      const std::string layer = fmt::format("model.layers.{}.", number);
      const Row normal = normalized(layer + "input_layernorm", x);
      std::vector<Past>& past = pasts_[number];
      const std::size_t position = past.size();
      past.push_back({turned(applied(layer + "self_attn.k_proj", normal), position),
                      applied(layer + "self_attn.v_proj", normal)});
      const Row query = turned(applied(layer + "self_attn.q_proj", normal), position);
      x = applied(layer + "self_attn.o_proj", attended(query, past), x);

      const Row input = normalized(layer + "post_attention_layernorm", x);
      const Row gate = applied(layer + "mlp.gate_proj", input);
      Row hidden = applied(layer + "mlp.up_proj", input);
      for (std::size_t i = 0; i < hidden.size(); ++i)
        hidden[i] *= gate[i] / (1 + std::exp(-gate[i]));
      x = applied(layer + "mlp.down_proj", hidden, x);
    }
    const bool has_head = model_.tensors.contains("lm_head.weight");
    return applied(has_head ? "lm_head" : "model.embed_tokens", normalized("model.norm", x));
  }

 private:
  static constexpr std::size_t width = TinyModel::width, head_dim = TinyModel::head_dim;

  struct Past {
    Row key, value;
  };

  const std::vector<float>& numbers(const std::string& name) const {
    return model_.tensors.at(name).numbers;
  }

  Row normalized(const std::string& name, Row x) const {
    double mean_square = model_.config.at("rms_norm_eps");
    for (const double number : x) mean_square += number * number / width;
    for (std::size_t i = 0; i < width; ++i)
      x[i] *= numbers(name + ".weight")[i] / std::sqrt(mean_square);
    return x;
  }

  /// Adds the layer's output to `sum`.
  Row applied(const std::string& name, const Row& x, Row sum = {}) const {
    const std::vector<float>& weights = numbers(name + ".weight");
    sum.resize(weights.size() / x.size());
    for (std::size_t row = 0; row < sum.size(); ++row) {
      if (model_.tensors.contains(name + ".bias")) sum[row] += numbers(name + ".bias")[row];
      for (std::size_t i = 0; i < x.size(); ++i) sum[row] += weights[row * x.size() + i] * x[i];
    }
    return sum;
  }

  /// Llama 3's scaling goes by wavelengths.
  double frequency(std::size_t pair) const {
    const double base = model_.config.at("rope_theta");
    const double plain = 1 / std::pow(base, 2.0 * static_cast<double>(pair) / head_dim);
    if (!model_.config.contains("rope_scaling")) return plain;
    const Json& scaling = model_.config.at("rope_scaling");
    const double factor = scaling.at("factor");
    const double context = scaling.at("original_max_position_embeddings");
    const double low = scaling.at("low_freq_factor"), high = scaling.at("high_freq_factor");
    const double wavelength = 2 * std::numbers::pi / plain;
    if (wavelength < context / high) return plain;
    if (wavelength > context / low) return plain / factor;
    const double smooth = (context / wavelength - low) / (high - low);
    return (1 - smooth) * plain / factor + smooth * plain;
  }

  Row turned(Row x, std::size_t position) const {
    for (std::size_t pair = 0; pair < head_dim / 2; ++pair) {
      const double angle = static_cast<double>(position) * frequency(pair);
      for (std::size_t i = pair; i < x.size(); i += head_dim) {
        const double first = x[i], second = x[i + head_dim / 2];
        x[i] = first * std::cos(angle) - second * std::sin(angle);
        x[i + head_dim / 2] = first * std::sin(angle) + second * std::cos(angle);
      }
    }
    return x;
  }

  Row attended(const Row& query, std::span<const Past> past) const {
    past = past.last(std::min(past.size(), model_.config.value("sliding_window", past.size())));
    Row result(query.size());
    for (std::size_t head = 0; head < TinyModel::heads; ++head) {
      const std::size_t own = head * head_dim;
      const std::size_t shared = head * TinyModel::kv_heads / TinyModel::heads * head_dim;
      double total = 0;
      for (const auto& [key, value] : past) {
        double score = 0;
        for (std::size_t i = 0; i < head_dim; ++i) score += query[own + i] * key[shared + i];
        const double share = std::exp(score / std::sqrt(head_dim));
        for (std::size_t i = 0; i < head_dim; ++i) result[own + i] += share * value[shared + i];
        total += share;
      }
      for (std::size_t i = 0; i < head_dim; ++i) result[own + i] /= total;
    }
    return result;
  }

  TinyModel model_;
  std::array<std::vector<Past>, TinyModel::layers> pasts_;
};

}  // namespace weft::test
