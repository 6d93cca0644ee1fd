#include "llm/config.hpp"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <istream>
#include <numbers>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/core.h>
#include <weft/error.hpp>

#include "llm/reading.hpp"

namespace llm {
namespace {

/// No product of two such sizes overflows.
constexpr std::size_t max_size = 1 << 24;

[[noreturn]] void refuse(std::string_view key, const Json& value, std::string_view wanted) {
  if (value.is_null()) throw weft::FileError{fmt::format("'{}' is missing", key)};
  throw weft::FileError{
      fmt::format("'{}' is {}, but the decoder takes only {}", key, describe(value), wanted)};
}

/// An object whose keys go as they are read, so that none is overlooked. A null counts as absent,
/// and a key without a fallback is required.
class Settings {
 public:
  explicit Settings(Json object) : object_(std::move(object)) {}

  bool is_null(const char* key) const { return object_.contains(key) && object_[key].is_null(); }
  bool has(const char* key) const { return object_.contains(key) && !is_null(key); }
  Json take(const char* key, Json fallback = {}) {
    return has(key) ? std::exchange(object_[key], {}) : std::move(fallback);
  }

  std::size_t size(const char* key, Json fallback = {}) {
    const Json value = take(key, std::move(fallback));
    if (!value.is_number_integer() || value < 1 || value > max_size)
      refuse(key, value, fmt::format("whole numbers from 1 to {}", max_size));
    return value.get<std::size_t>();
  }
  double positive(const char* key, Json fallback = {}) {
    const Json value = take(key, std::move(fallback));
    if (!value.is_number() || value <= 0) refuse(key, value, "numbers above 0");
    return value.get<double>();
  }
  bool flag(const char* key) {
    const Json value = take(key, false);
    if (!value.is_boolean()) refuse(key, value, "true or false");
    return value.get<bool>();
  }
  /// A single value counts as a list of one.
  Json list(const char* key) {
    Json value = take(key, Json::array());
    if (value.is_array()) return value;
    return Json::array({std::move(value)});
  }
  /// For a setting of which one value is implemented.
  void require(const char* key, const Json& only) {
    if (const Json value = take(key, only); value != only) refuse(key, value, only.dump());
  }

  /// Refuses all keys that are left, except those that have no bearing on the logits.
  void finish(std::initializer_list<const char*> harmless = {}) {
    for (const char* key : harmless) take(key);
    for (const auto& [key, value] : object_.get_ref<Json::object_t&>()) {
      if (value.is_null() || key.starts_with('_')) continue;
      throw weft::FileError{fmt::format("the decoder does not implement '{}'", key),
                            "if it has no bearing on the logits, take it out of the file"};
    }
  }

 private:
  Json object_;
};

/// Llama 3 slows the pairs that turned little over its first context, and keeps the fast ones.
std::vector<float> llama3_frequencies(Settings& rope, const Config& config) {
  const double factor = rope.positive("factor");
  const double low = rope.positive("low_freq_factor"), high = rope.positive("high_freq_factor");
  const double context = rope.positive("original_max_position_embeddings");
  if (high <= low) refuse("high_freq_factor", high, "more than 'low_freq_factor'");
  std::vector<float> frequencies(config.head_dim / 2);
  for (std::size_t i = 0; i < frequencies.size(); ++i) {
    const double plain = std::pow(
        config.rope_base, -static_cast<double>(2 * i) / static_cast<double>(config.head_dim));
    const double turns = plain * context / (2 * std::numbers::pi);
    const double kept = std::clamp((turns - low) / (high - low), 0.0, 1.0);
    frequencies[i] = static_cast<float>(std::lerp(plain / factor, plain, kept));
  }
  return frequencies;
}

void read_rope(Settings& settings, Config& config) {
  // Since version 5, transformers writes the first, with the base in it.
  const char* key = settings.has("rope_parameters") ? "rope_parameters" : "rope_scaling";
  Json object = settings.take(key, Json::object());
  if (!object.is_object()) refuse(key, object, "an object");
  Settings rope{std::move(object)};

  config.rope_base = rope.positive("rope_theta", settings.positive("rope_theta", 10000));
  const Json type = rope.take("rope_type", rope.take("type", "default"));
  if (type == "llama3")
    config.rope_frequencies = llama3_frequencies(rope, config);
  else if (type != "default")
    refuse("rope_type", type, R"("default" or "llama3")");
  for (Settings* place : {&settings, &rope}) place->require("partial_rotary_factor", 1);
  settings.require("rope_interleaved", false);
  rope.finish();
}

void read_family(Settings& settings, Config& config) {
  const Json type = settings.take("model_type");
  if (type == "llama") {
    config.has_qkv_bias = config.has_output_bias = settings.flag("attention_bias");
    config.has_mlp_bias = settings.flag("mlp_bias");
  } else if (type == "mistral") {
    if (!settings.is_null("sliding_window")) config.window = settings.size("sliding_window", 4096);
  } else if (type == "qwen2") {
    config.has_qkv_bias = true;
    settings.require("use_sliding_window", false);
    settings.require("use_mrope", false);
    for (const char* unused : {"sliding_window", "max_window_layers"}) settings.take(unused);
    for (const Json& kind : settings.list("layer_types")) {
      if (kind != "full_attention") refuse("layer_types", kind, R"("full_attention")");
    }
  } else {
    refuse("model_type", type, R"("llama", "mistral" or "qwen2")");
  }
}

void read_sizes(Settings& settings, Config& config) {
  config.layers = settings.size("num_hidden_layers");
  config.width = settings.size("hidden_size");
  config.mlp_width = settings.size("intermediate_size");
  config.heads = settings.size("num_attention_heads");
  config.kv_heads = settings.size("num_key_value_heads", config.heads);
  config.head_dim = settings.size("head_dim", config.width / config.heads);
  config.vocabulary = settings.size("vocab_size");
  config.context = settings.size("max_position_embeddings");
  if (config.heads % config.kv_heads != 0)
    refuse("num_key_value_heads", config.kv_heads, "divisors of 'num_attention_heads'");
  if (config.head_dim % 2 != 0 || config.head_dim > 256)
    refuse("head_dim", config.head_dim, "even numbers up to 256");
}

Config parse_config(std::istream& file) {
  Settings settings{parse_object(file)};
  Config config;
  read_family(settings, config);
  read_sizes(settings, config);
  read_rope(settings, config);
  settings.require("hidden_act", "silu");
  config.norm_epsilon = settings.positive("rms_norm_eps", 1e-6);
  config.is_tied = settings.flag("tie_word_embeddings");
  for (const Json& token : settings.list("eos_token_id")) {
    if (!token.is_number_unsigned() || token > max_size) refuse("eos_token_id", token, "token ids");
    config.end_tokens.push_back(token.get<int>());
  }
  settings.finish({"architectures", "attention_dropout", "bos_token_id", "dtype",
                   "initializer_range", "is_llama_config", "pad_token_id", "pretraining_tp",
                   "torch_dtype", "transformers.js_config", "transformers_version", "use_cache"});
  return config;
}

}  // namespace

Config read_config(const std::filesystem::path& file) {
  return read_file(file, parse_config);
}

}  // namespace llm
