// The example's decoder and its program, against the reference.
#include "llm/decoder.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <set>
#include <span>
#include <sstream>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "llm/reference.hpp"
#include "llm/safetensors.hpp"
#include "llm/tiny_model.hpp"

namespace weft::test {
namespace {

const std::vector<int> prompt{5, 100, 0, 17, 17, 42, 99, 3, 64, 8, 71, 23, 50};

/// Pairs 0, 1 and 2, and 3 to 7 fall into its three ranges.
const Json llama3_scaling = Json::parse(R"({"rope_scaling": {"rope_type": "llama3", "factor": 8,
    "low_freq_factor": 1, "high_freq_factor": 4, "original_max_position_embeddings": 32}})");

/// Each token must be the likeliest by its row of logits, and that row the reference's.
void check_greedy(ReferenceDecoder reference, const std::vector<int>& tokens,
                  std::span<const float> logits, Scalar activations = Scalar::f32) {
  // The logits are of the order of 1, and each has been through some 20 roundings.
  const double tolerance = activations == Scalar::f32   ? 2e-5
                           : activations == Scalar::f16 ? 0x1p-6
                                                        : 0x1p-3;
  REQUIRE(logits.size() == tokens.size() * TinyModel::vocabulary);
  ReferenceDecoder::Row expected;
  for (const int token : prompt) expected = reference.step(token);
  for (std::size_t step = 0; step < tokens.size(); ++step) {
    const auto row = logits.subspan(step * expected.size(), expected.size());
    for (std::size_t i = 0; i < row.size(); ++i)
      REQUIRE(std::abs(row[i] - expected[i]) <= tolerance);
    CHECK(tokens[step] == std::ranges::max_element(row) - row.begin());
    expected = reference.step(tokens[step]);
  }
}

void check_decoder(const TinyModel& tiny, const std::string& weights = {},
                   Scalar activations = Scalar::f32) {
  INFO(tiny.config.dump(), " in ", tiny.dtype, " as '", weights, "', on ", to_string(activations));
  const TempDir folder;
  Queue& queue = llm_queue();
  const llm::WeightType type =
      weights.empty() ? llm::WeightType{} : llm::parse_weight_type(weights);
  llm::Decoder decoder{queue,
                       llm::load_model(queue, tiny.write(folder, 3), type),
                       {.capacity = 40, .activations = activations, .batch = 7}};
  decoder.feed(prompt);
  std::vector<int> tokens;
  std::vector<float> logits;
  while (tokens.size() < 8) {
    const std::vector<float> row = queue.download(decoder.logits());
    logits.insert(logits.end(), row.begin(), row.end());
    tokens.push_back(decoder.generate(1).at(0));
  }
  check_greedy({tiny, weights}, tokens, logits, activations);

  decoder.clear();
  decoder.feed(prompt);
  CHECK(decoder.generate(tokens.size()) == tokens);
}

llm::Decoder tiny_decoder(std::size_t capacity) {
  const TempDir folder;
  return {llm_queue(), llm::load_model(llm_queue(), TinyModel{}.write(folder)), {capacity}};
}

Outcome run_llm(const Path& folder, const std::vector<std::string>& options) {
  std::vector<std::string> command{built_program("weft-llm"), folder,
                                   fmt::format("{}", fmt::join(prompt, ","))};
  command.insert(command.end(), options.begin(), options.end());
  return run(command, {"WEFT_CACHE=off"});
}

}  // namespace

TEST_CASE("the decoder agrees with the reference, in batches and token by token") {
  check_decoder(TinyModel{});
  check_decoder(TinyModel{Json::parse(R"({"tie_word_embeddings": true})")});
  check_decoder(TinyModel{llama3_scaling});
}

TEST_CASE("a step fuses each layer's ten calls into five") {
  const std::string step = to_string(tiny_decoder(16).step());
  CHECK_CONTAINS(step, "rms_norm + 6 gemm + 7 rope + 8 scatter, fused",
                 "rms_norm + 12 gemm + 13 evaluate, fused");
}

TEST_CASE("a quantised decoder agrees with the reference on the rounded weights") {
  check_decoder(TinyModel{}, "q4_0");
}

TEST_CASE("the decoder agrees with the reference in every family and type") {
  SKIP_UNLESS(long_form(), "WEFT_TEST_LONG is not set");
  for (const char* changes :
       {R"({"attention_bias": true, "mlp_bias": true})", R"({"model_type": "qwen2"})",
        R"({"model_type": "mistral", "sliding_window": 5})"})
    check_decoder(TinyModel{Json::parse(changes)});
  TinyModel tiny;
  check_decoder(tiny, "q8_0");
  check_decoder(tiny, "q4_0", Scalar::f16);
  check_decoder(tiny, "f16", Scalar::f16);
  check_decoder(tiny, {}, Scalar::bf16);
  for (const char* dtype : {"F16", "F32"}) {
    tiny.dtype = dtype;
    check_decoder(tiny);
  }
}

TEST_CASE("sampled tokens follow the seed, and each step draws anew") {
  llm::Decoder decoder = tiny_decoder(64);
  const auto drawn = [&](std::uint64_t seed) {
    decoder.clear();
    decoder.feed(prompt);
    return decoder.generate(40, {.source = {.seed = seed}, .temperature = 1});
  };
  CHECK(drawn(1) == drawn(1));
  CHECK(drawn(1) != drawn(2));

  // All logits are 0, so one random number would always give one token.
  TinyModel flat;
  std::ranges::fill(flat.tensors.at("lm_head.weight").numbers, 0.0F);
  const TempDir folder;
  decoder = {llm_queue(), llm::load_model(llm_queue(), flat.write(folder)), {.capacity = 64}};
  const std::vector<int> tokens = drawn(1);
  CHECK(std::set(tokens.begin(), tokens.end()).size() > 20);
}

TEST_CASE("the decoder refuses unknown tokens and an overfull cache, and stays usable") {
  llm::Decoder decoder = tiny_decoder(15);
  CHECK_CONTAINS(error_of([&] { decoder.generate(1); }), "needs a prompt");
  CHECK_CONTAINS(error_of([&] { decoder.feed(std::vector{1, 101}); }), "no token 101", "0 to 100");
  CHECK_CONTAINS(error_of([&] { decoder.feed(std::vector{-1}); }), "no token -1");
  CHECK_CONTAINS(error_of([&] { decoder.feed(std::vector(16, 1)); }), "holds 15", "for 16");
  decoder.feed(prompt);
  CHECK_CONTAINS(error_of([&] { decoder.generate(3); }), "no room for 3 after 13");
  CHECK_CONTAINS(error_of([&] { decoder.generate(2, {.temperature = -1}); }), "'temperature'");

  llm::Decoder fresh = tiny_decoder(15);
  fresh.feed(prompt);
  CHECK(decoder.generate(2) == fresh.generate(2));
}

TEST_CASE("weft-llm prints tokens up to an end token, and writes their logits") {
  llm::Decoder decoder = tiny_decoder(20);
  decoder.feed(prompt);
  const std::vector<int> tokens = decoder.generate(2);
  REQUIRE(tokens[0] != tokens[1]);

  const TinyModel tiny{Json::object({{"eos_token_id", {500, tokens.back()}}})};
  const TempDir folder;
  const Outcome outcome = run_llm(tiny.write(folder), {"-n", "7", "--logits", folder / "logits"});
  REQUIRE_MESSAGE(outcome.status == 0, outcome.err);
  CHECK(outcome.out == fmt::format("{}{}", fmt::join(tokens, " "), line_end));

  std::istringstream file{read_text(folder / "logits")};
  const llm::StoredTensor stored = llm::list_safetensors(file).at("logits");
  REQUIRE(stored.shape == Shape{tokens.size(), TinyModel::vocabulary});
  std::vector<float> logits(stored.size / sizeof(float));
  std::memcpy(logits.data(), &file.str().at(stored.offset), stored.size);
  check_greedy({tiny, {}}, tokens, logits);
}

TEST_CASE("weft-llm says why it cannot run, and replaces no model with logits") {
  const TempDir folder;
  TinyModel{}.write(folder);
  const auto error = [&](const std::vector<std::string>& options) {
    const Outcome outcome = run_llm(folder.path(), options);
    CHECK(outcome.status == 1);
    CHECK(outcome.out.empty());
    return outcome.err;
  };
  CHECK_CONTAINS(error({"-n", "52"}), "13 tokens and 52 more", "context of 64");
  CHECK_CONTAINS(error({"--weights", "q4_k"}), "cannot be made 'q4_k'");
  CHECK_CONTAINS(error({"--activations", "f16"}), "f16 do not go with weights in bf16");
  CHECK_CONTAINS(error({"--logits", folder / "model.safetensors"}), "a file of logits");
  CHECK(run({built_program("weft-llm"), folder.path(), ""}).status == 2);
}

}  // namespace weft::test
