// A decoder's sizes and settings, as a Hugging Face folder's config.json gives them.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <vector>

namespace llm {

struct Config {
  std::size_t layers = 0;
  /// Of the residual stream, and of the hidden layer in each MLP.
  std::size_t width = 0, mlp_width = 0;
  std::size_t heads = 0, kv_heads = 0, head_dim = 0;
  std::size_t vocabulary = 0;
  /// The most tokens that the model was made for.
  std::size_t context = 0;
  /// The sliding window of attention.
  std::optional<std::size_t> window{};
  double norm_epsilon = 1e-5;
  double rope_base = 10000;
  /// Unless empty, these take the base's place.
  std::vector<float> rope_frequencies{};
  /// Whether the embedding table also gives the logits.
  bool is_tied = false;
  bool has_qkv_bias = false, has_output_bias = false, has_mlp_bias = false;
  std::vector<int> end_tokens{};
};

/// For Llama, Mistral and Qwen2. Throws FileError, naming the key, for any setting that is wrong,
/// unknown or not implemented.
Config read_config(const std::filesystem::path& file);

}  // namespace llm
