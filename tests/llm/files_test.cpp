// What the example makes of a model's files, and above all of bad ones.
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "llm/config.hpp"
#include "llm/model.hpp"
#include "llm/tiny_model.hpp"

namespace weft::test {
namespace {

std::string load_error(const TempDir& folder) {
  return error_of<FileError>([&] { llm::load_model(llm_queue(), folder.path()); });
}

std::string load_error(const TinyModel& tiny) {
  const TempDir folder;
  tiny.write(folder);
  return load_error(folder);
}

/// Of a model in which one file has other contents.
std::string error_with_file(const char* name, const std::string& bytes, std::size_t shards = 1) {
  const TempDir folder;
  TinyModel{}.write(folder, shards);
  folder.write(name, bytes);
  return load_error(folder);
}

llm::Config config_with(const char* changes) {
  const TempDir folder;
  Json config = TinyModel{}.config;
  config.update(Json::parse(changes));
  return llm::read_config(folder.write("config.json", config.dump()));
}

}  // namespace

TEST_CASE("a config.json may have a byte-order mark and CRLF") {
  std::string text = "\xef\xbb\xbf";
  for (const char c : TinyModel{}.config.dump(2)) text += c == '\n' ? "\r\n" : std::string{c};
  const TempDir folder;
  const llm::Config config = llm::read_config(folder.write("config.json", text));
  CHECK(config.width == TinyModel::width);
  CHECK(config.rope_base == 500);
}

TEST_CASE("a config.json has the defaults of transformers, and either spelling of RoPE") {
  const llm::Config bare = config_with(R"({"num_attention_heads": 4, "num_key_value_heads": null,
      "head_dim": null, "rope_theta": null, "rms_norm_eps": null, "eos_token_id": 2})");
  CHECK(bare.kv_heads == 4);
  CHECK(bare.head_dim == 16);
  CHECK(bare.rope_base == 10000);
  CHECK(bare.norm_epsilon == 1e-6);
  CHECK(bare.end_tokens == std::vector{2});
  CHECK(config_with(R"({"rope_parameters": {"rope_theta": 7}})").rope_base == 7);
  CHECK(config_with(R"({"model_type": "mistral"})").window == 4096);
  CHECK_FALSE(config_with(R"({"model_type": "mistral", "sliding_window": null})").window);
  CHECK_FALSE(config_with(R"({"model_type": "qwen2", "sliding_window": 9})").window);
}

TEST_CASE("a setting that is wrong or not implemented is refused by name") {
  const auto error = [](const char* changes) {
    return error_of<FileError>([&] { config_with(changes); });
  };
  CHECK_CONTAINS(error(R"({"model_type": "gemma"})"), "config.json", "'model_type'", "gemma");
  CHECK_CONTAINS(error(R"({"hidden_act": "gelu"})"), "'hidden_act'", "gelu", "silu");
  CHECK_CONTAINS(error(R"({"rope_scaling": {"type": "yarn"}})"), "'rope_type'", "yarn");
  CHECK_CONTAINS(error(R"({"rope_scaling": {"rope_type": "llama3"}})"), "'factor' is missing");
  CHECK_CONTAINS(error(R"({"rope_scaling": {"mscale": 2}})"), "does not implement 'mscale'");
  CHECK_CONTAINS(error(R"({"partial_rotary_factor": 0.5})"), "'partial_rotary_factor' is 0.5");
  CHECK_CONTAINS(error(R"({"quantization_config": {}})"), "implement 'quantization_config'");
  CHECK_CONTAINS(error(R"({"sliding_window": 8})"), "does not implement 'sliding_window'");
  CHECK_CONTAINS(error(R"({"model_type": "qwen2", "use_sliding_window": true})"),
                 "'use_sliding_window' is true");
  CHECK_CONTAINS(error(R"({"hidden_size": null})"), "'hidden_size' is missing");
  CHECK_CONTAINS(error(R"({"hidden_size": "64"})"), "'hidden_size'", "whole numbers");
  CHECK_CONTAINS(error(R"({"num_attention_heads": 0})"), "'num_attention_heads' is 0");
  CHECK_CONTAINS(error(R"({"vocab_size": 18446744073709551615})"), "'vocab_size'", "whole numbers");
  CHECK_CONTAINS(error(R"({"num_key_value_heads": 4})"), "'num_key_value_heads' is 4", "divisors");
  CHECK_CONTAINS(error(R"({"head_dim": 15})"), "'head_dim' is 15");
  CHECK_CONTAINS(error(R"({"eos_token_id": [1, "2"]})"), "'eos_token_id'");

  CHECK_CONTAINS(error_with_file("config.json", "{\n\"a\": "), "config.json", "damaged", "line 2");
  const std::string deep = std::string(100'000, '[') + std::string(100'000, ']');
  CHECK_CONTAINS(error_with_file("config.json", R"({"model_type": )" + deep + "}"), "an array");
}

TEST_CASE("a damaged safetensors file is refused with the cause") {
  const auto error = [](const std::string& bytes) {
    return error_with_file("model.safetensors", bytes);
  };
  const auto tensor_error = [&](const char* dtype, const char* shape, const char* offsets) {
    const std::string entry =
        fmt::format(R"("dtype": "{}", "shape": {}, "data_offsets": {})", dtype, shape, offsets);
    return error(safetensors_file(R"({"x": {)" + entry + "}}", std::string(16, '\0')));
  };
  CHECK_CONTAINS(error("abc"), "model.safetensors", "too short");
  CHECK_CONTAINS(error(bytes_of(UINT64_MAX) + "{}"), "header cannot have 18446744073709551615");
  CHECK_CONTAINS(error(bytes_of<std::uint64_t>(3) + "{}"), "header cannot have 3 bytes");
  CHECK_CONTAINS(error(safetensors_file("{\"x\"", "")), "the JSON is damaged");
  CHECK_CONTAINS(error(safetensors_file("[]", "")), "no JSON object");
  CHECK_CONTAINS(error(safetensors_file(R"({"x": 1})", "")), "'x' is 1, not a tensor");
  CHECK_CONTAINS(tensor_error("F32", "[5]", "[0, 20]"), "'x' ends at byte 20", "only 16");
  CHECK_CONTAINS(tensor_error("F32", "[4]", "[16, 0]"), "not a start and an end");
  CHECK_CONTAINS(tensor_error("F32", "[-4]", "[0, 16]"), "the 'shape' of 'x'");
  CHECK_CONTAINS(tensor_error("F16", "[4]", "[0, 16]"), "4 of f16", "16 bytes");
  CHECK_CONTAINS(tensor_error("F32", "[4611686018427387905, 4]", "[0, 16]"), "16 bytes");
  CHECK_CONTAINS(tensor_error("F32", "[3]", "[0, 12]"), "belongs to no tensor");
  CHECK_CONTAINS(tensor_error("I8", "[16]", "[0, 16]"), "'dtype' of 'x'", "I8");
  const std::string whole = R"({"dtype": "F16", "shape": [], "data_offsets": [0, 2]})";
  CHECK_CONTAINS(error(safetensors_file(fmt::format(R"({{"x": {0}, "y": {0}}})", whole), "ab")),
                 "belongs to two tensors");
}

TEST_CASE("a tensor that is missing, misshapen or left over is refused by name") {
  TinyModel missing, misshapen, extra;
  missing.tensors.erase("lm_head.weight");
  CHECK_CONTAINS(load_error(missing), "has no tensor 'lm_head.weight'");
  misshapen.add("model.layers.1.mlp.down_proj.weight", {96, 64});
  CHECK_CONTAINS(load_error(misshapen), "layers.1.mlp.down_proj.weight' is 96x64", "it 64x96");
  extra.add("model.layers.0.self_attn.rotary_emb.inv_freq", {8});
  CHECK(load_error(extra) == "nothing was thrown");
  extra.add("model.layers.0.self_attn.q_norm.weight", {16});
  CHECK_CONTAINS(load_error(extra), "no use for 'model.layers.0.self_attn.q_norm.weight'");
}

TEST_CASE("a file that is missing, or a shard outside the folder, is refused by name") {
  const TempDir folder;
  CHECK_CONTAINS(load_error(folder), "config.json: there is no such file");
  TinyModel{}.write(folder, 2);
  folder.write("part-1.safetensors", read_text(folder / "part-0.safetensors"));
  CHECK_CONTAINS(load_error(folder), "is in both", "part-0", "part-1");
  std::filesystem::remove(folder / "part-1.safetensors");
  CHECK_CONTAINS(load_error(folder), "part-1.safetensors: there is no such file");

  const char* index = "model.safetensors.index.json";
  CHECK_CONTAINS(error_with_file(index, "{}", 2), index, "no 'weight_map'");
  CHECK_CONTAINS(error_with_file(index, R"({"weight_map": {"x": "../part-0.safetensors"}})", 2),
                 "../part-0.safetensors", "in the same folder");
}

}  // namespace weft::test
