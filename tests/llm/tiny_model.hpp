// A model small enough for a test to write, and to run with plain loops.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <vector>

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <weft/type.hpp>

#include "support/device.hpp"

namespace weft::test {

using Json = nlohmann::json;

/// One for all tests, so that each kernel is built once.
inline Queue& llm_queue() {
  static Queue queue = make_queue();
  return queue;
}

template <class T>
std::string bytes_of(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

inline std::string safetensors_file(const std::string& header, const std::string& data) {
  return bytes_of<std::uint64_t>(header.size()) + header + data;
}

struct TinyModel {
  /// The heads together are wider than the residual stream.
  static constexpr std::size_t layers = 2, width = 64, mlp_width = 96, heads = 6, kv_heads = 2,
                               head_dim = 16, vocabulary = 101;

  struct Tensor {
    std::vector<std::size_t> shape;
    std::vector<float> numbers{};
  };

  Json config = Json::object({{"model_type", "llama"},
                              {"num_hidden_layers", layers},
                              {"hidden_size", width},
                              {"intermediate_size", mlp_width},
                              {"num_attention_heads", heads},
                              {"num_key_value_heads", kv_heads},
                              {"head_dim", head_dim},
                              {"vocab_size", vocabulary},
                              {"max_position_embeddings", 64},
                              {"rms_norm_eps", 0.01},
                              {"rope_theta", 500.0}});
  std::string dtype = "BF16";
  std::map<std::string, Tensor> tensors{};

  /// With these changes to the config, and the tensors that it then calls for.
  explicit TinyModel(const Json& changes = Json::object()) {
    config.update(changes);
    const bool has_biases = config.value("attention_bias", false);
    const bool has_qkv_biases = has_biases || config["model_type"] == "qwen2";
    const bool has_mlp_biases = config.value("mlp_bias", false);
    add_linear("model.embed_tokens", vocabulary, width);
    if (!config.value("tie_word_embeddings", false)) add_linear("lm_head", vocabulary, width);
    add("model.norm.weight", {width}, 1);
    for (std::size_t number = 0; number < layers; ++number) {
      const std::string layer = fmt::format("model.layers.{}.", number);
      add(layer + "input_layernorm.weight", {width}, 1);
      add(layer + "post_attention_layernorm.weight", {width}, 1);
      add_linear(layer + "self_attn.q_proj", heads * head_dim, width, has_qkv_biases);
      add_linear(layer + "self_attn.k_proj", kv_heads * head_dim, width, has_qkv_biases);
      add_linear(layer + "self_attn.v_proj", kv_heads * head_dim, width, has_qkv_biases);
      add_linear(layer + "self_attn.o_proj", width, heads * head_dim, has_biases);
      add_linear(layer + "mlp.gate_proj", mlp_width, width, has_mlp_biases);
      add_linear(layer + "mlp.up_proj", mlp_width, width, has_mlp_biases);
      add_linear(layer + "mlp.down_proj", width, mlp_width, has_mlp_biases);
    }
  }

  /// Within 0.25 of the mean, in steps that all three types hold exactly.
  void add(const std::string& name, const std::vector<std::size_t>& shape, float mean = 0) {
    std::mt19937 random{static_cast<unsigned>(tensors.size())};
    Tensor& tensor = tensors[name] = {shape};
    tensor.numbers.resize(shape.front() * (shape.size() == 2 ? shape.back() : 1));
    for (float& number : tensor.numbers)
      number = mean + (static_cast<float>(random() % 65) - 32) / 128;
  }

  void add_linear(const std::string& name, std::size_t outputs, std::size_t inputs,
                  bool has_bias = false) {
    add(name + ".weight", {outputs, inputs});
    if (has_bias) add(name + ".bias", {outputs});
  }

  /// The tensors go to the shards in turn.
  Path write(const TempDir& folder, std::size_t shards = 1) const {
    std::vector<Json> headers(shards, Json::object({{"__metadata__", {{"format", "pt"}}}}));
    std::vector<std::string> data(shards);
    const auto file_name = [&](std::size_t shard) {
      return shards == 1 ? "model.safetensors" : fmt::format("part-{}.safetensors", shard);
    };
    Json index;
    for (const auto& [name, tensor] : tensors) {
      const std::size_t shard = index["weight_map"].size() % shards, start = data[shard].size();
      for (const float number : tensor.numbers) {
        data[shard] += dtype == "F32"   ? bytes_of(number)
                       : dtype == "F16" ? bytes_of(Half{number})
                                        : bytes_of(BFloat16{number});
      }
      headers[shard][name] = {
          {"dtype", dtype}, {"shape", tensor.shape}, {"data_offsets", {start, data[shard].size()}}};
      index["weight_map"][name] = file_name(shard);
    }
    for (std::size_t shard = 0; shard < shards; ++shard)
      folder.write(file_name(shard), safetensors_file(headers[shard].dump(), data[shard]));
    if (shards > 1) folder.write("model.safetensors.index.json", index.dump());
    folder.write("config.json", config.dump(2));
    return folder.path();
  }
};

}  // namespace weft::test
