// The decoder of examples/llm, with random weights. The job "llm" is its seven sizes, and then {the
// number of the weights' type, the prompt's length, tokens to generate, whether with the peer's
// option}. With no tokens to generate, the prompt is timed. Otherwise the steps after it are, and
// the host reads each token before it starts the next. The output is the last logits.
//
// The prompt counts up from 0. Row t of the embedding table is row t + 1 of the head, so greedy
// decoding counts on, by a margin that no rounding upsets. Thus the right logits are those of one
// longer prompt, which f32 activations give with other kernels and in other batches.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <weft/ops/copy.hpp>
#include <weft/ops/evaluate.hpp>

#include "comparison.hpp"
#include "device_data.hpp"
#include "llm/decoder.hpp"

namespace peers {
namespace {

using LlmShape = std::vector<std::size_t>;

/// In the order of python/llm_job.py.
constexpr std::array<std::string_view, 5> llm_weight_types{"f32", "f16", "bf16", "q8_0", "q4_0"};

/// It runs both with its option and without, so that it is seen at its best.
struct LlmPeer {
  const char *name, *option;
};

constexpr LlmPeer llm_pytorch{"PyTorch", ", CUDA graph"};
constexpr LlmPeer llm_llama_cpp{"llama.cpp", ", flash"};

struct LlmTask {
  std::size_t prompt, generated;

  std::size_t length() const { return prompt + generated; }
  std::size_t timed_tokens() const { return generated > 0 ? generated : prompt; }
};

llm::Config llm_config(const LlmShape& shape, std::size_t length) {
  if (shape.size() != 7 || shape[6] <= length) {
    throw std::runtime_error{fmt::format(
        "--llm-shape takes seven sizes, and the last, the vocabulary, must exceed {}", length)};
  }
  return {.layers = shape[0],
          .width = shape[1],
          .mlp_width = shape[2],
          .heads = shape[3],
          .kv_heads = shape[4],
          .head_dim = shape[5],
          .vocabulary = shape[6]};
}

/// The bytes of the matrices that a token goes through.
std::size_t bytes_for_token(const llm::Config& config, const std::string& weights) {
  const std::size_t attention = 2 * (config.heads + config.kv_heads) * config.head_dim;
  const std::size_t rows = config.layers * (attention + 3 * config.mlp_width) + config.vocabulary;
  if (const auto type = weft::parse_scalar(weights)) return rows * config.width * size_of(*type);
  return weft::quantized_bytes(weft::parse_quantization(weights).value(), {rows * config.width});
}

/// The bytes that a large copy reads and writes in a second.
double copy_bandwidth(const Session& session) {
  weft::Queue& queue = session.queue;
  const std::size_t count = std::size_t{1} << (session.on_gpu() ? 28 : 25);
  const weft::Buffer<float> from = queue.upload(input(Operand::a, count));
  const weft::Buffer<float> to = queue.upload(poison(count));
  Race race;
  race.enter("copy", on_queue(queue, to, [&] { weft::copy(queue, from, to); }),
             {count, [](std::size_t i) {
                return Answer::Entry{input_at(Operand::a, i), 0};
              }});
  const std::chrono::duration<double> time = race.run(session.rounds).at("copy");
  return static_cast<double>(2 * count * sizeof(float)) / time.count();
}

/// `input_at` on the device, for an operand of any number, from the index `first` on.
weft::Expression inputs_from(std::uint32_t operand, std::size_t first) {
  weft::Expression bits = weft::cast<std::uint32_t>(weft::iota(0)) +
                          static_cast<std::uint32_t>(first + operand * 0x9e3779b9U);
  for (int round = 0; round < 2; ++round) bits = (bits ^ (bits >> 16)) * 0x45d9f3bU;
  return weft::cast<float>((bits ^ (bits >> 16)) >> 8) * 0x1p-23F - 1;
}

/// Scaled so that the embedding and the logits have a variance of 1, and all layers together add
/// less than that to the residual stream.
weft::View random_tensor(weft::Queue& queue, const llm::Config& config, const std::string& name,
                         const weft::Shape& shape) {
  const bool is_table = name == "model.embed_tokens.weight";
  std::uint32_t operand = 0;
  for (const char c : is_table ? "lm_head.weight" : name)
    operand = (operand * 31 + static_cast<std::uint32_t>(c)) % 1'000'003;
  const weft::Expression inputs = inputs_from(operand, is_table ? config.width : 0);

  std::size_t divisor = is_table ? 1 : shape[shape.rank() - 1];
  if (name.ends_with("o_proj.weight") || name.ends_with("down_proj.weight"))
    divisor *= 2 * config.layers;
  const double scale = std::sqrt(3 / static_cast<double>(divisor));
  const weft::Buffer<float> numbers{queue.context(), weft::Layout{shape}.count()};
  weft::evaluate(queue, shape.rank() == 1 ? inputs * 0.25 + 1 : inputs * scale, numbers);
  return {numbers, shape};
}

llm::Model random_model(weft::Queue& queue, const llm::Config& config, const std::string& weights) {
  const auto source = [&](const std::string& name, const weft::Shape& shape) {
    return random_tensor(queue, config, name, shape);
  };
  return llm::make_model(queue, config, source, llm::parse_weight_type(weights));
}

std::vector<int> counting_tokens(std::size_t count) {
  std::vector<int> tokens(count);
  std::iota(tokens.begin(), tokens.end(), 0);
  return tokens;
}

std::vector<float> right_logits(weft::Queue& queue, const llm::Model& model, const LlmTask& task) {
  llm::Decoder decoder{queue, model, {.capacity = task.length(), .batch = task.length() / 2 + 1}};
  decoder.feed(counting_tokens(task.length()));
  return queue.download(decoder.logits());
}

Answer llm_answer(const std::vector<float>& logits, weft::Scalar activations) {
  const double error = activations == weft::Scalar::f32   ? 0x1p-12
                       : activations == weft::Scalar::f16 ? 0x1p-5
                                                          : 0x1p-2;
  return {logits.size(), [logits, error](std::size_t index) {
            return Answer::Entry{logits[index], error * std::max(std::abs(logits[index]), 1.0F)};
          }};
}

Contender weft_llm(weft::Queue& queue, const llm::Model& model, const LlmTask& task,
                   weft::Scalar activations) {
  const auto decoder = std::make_shared<llm::Decoder>(
      queue, model, llm::DecoderOptions{.capacity = task.length(), .activations = activations});
  Contender prompt = on_queue(queue, decoder->logits(), [=] {
    decoder->clear();
    decoder->feed(counting_tokens(task.prompt));
  });
  if (task.generated == 0) return prompt;
  const auto generate = timed([=, &queue] {
    for (std::size_t step = 0; step < task.generated; ++step) decoder->generate(1);
    queue.finish();
  });
  const auto run = [=] {
    prompt.run();
    return generate();
  };
  return {.run = run, .read = prompt.read};
}

void invite_llm(Session& session, Race& race, const LlmPeer& peer, const LlmShape& shape,
                const LlmTask& task, const std::string& weights, const Answer& answer) {
  const auto number = static_cast<std::size_t>(std::ranges::find(llm_weight_types, weights) -
                                               llm_weight_types.begin());
  for (const bool has_option : {false, true}) {
    Job job{"llm", shape};
    job.sizes.insert(job.sizes.end(), {number, task.prompt, task.generated, has_option ? 1U : 0U});
    if (auto contender = session.peers.at(peer.name)->prepare(job)) {
      race.enter(fmt::format("{} {}{}", peer.name, weights, has_option ? peer.option : ""),
                 std::move(*contender), answer);
    }
  }
}

/// `limits` has, for some contenders, the tokens a second at which their weights would move as fast
/// as a copy's bytes.
void report_llm(const Session& session, const Race& race, const LlmTask& task,
                const std::map<std::string, double>& limits) {
  const std::string job = task.generated > 0
                              ? fmt::format("{} tokens after {}", task.generated, task.prompt)
                              : fmt::format("a prompt of {}", task.prompt);
  const auto times = race.run(session.rounds);
  for (const auto& [name, weft_time] : times) {
    if (!name.starts_with("Weft ")) continue;
    const std::string weights = name.substr(name.find(' '));
    for (const auto& [peer, time] : times) {
      const bool is_alike = peer.starts_with(llm_llama_cpp.name + weights);
      if (!is_alike && !peer.starts_with(llm_pytorch.name)) continue;
      print_row({fmt::format("llm, {},{}", job, weights), weft_time, peer, time,
                 is_alike && task.generated > 0 ? std::optional{1.0} : std::nullopt});
    }
  }
  for (const auto& [name, time] : times) {
    const double rate = 1000 * static_cast<double>(task.timed_tokens()) / time.count();
    fmt::print("  {}, {}: {:.1f} tokens a second", job, name, rate);
    if (task.generated > 0 && limits.contains(name))
      fmt::print(", {:.2f} of the limit", rate / limits.at(name));
    fmt::print("\n");
  }
}

/// What the command line asks for, and for the rest what is usual with a model.
LlmChoice completed(LlmChoice choice, const LlmChoice& usual) {
  if (choice.shape.empty()) choice.shape = usual.shape;
  if (choice.weights.empty())
    choice.weights = choice.activations.empty() ? usual.weights : std::vector{choice.activations};
  if (choice.activations.empty()) choice.activations = usual.activations;
  return choice;
}

void compare_llm_model(Session& session, const LlmChoice& usual, double bandwidth) {
  const auto [shape, weight_types, type_name] = completed(session.llm, usual);
  const weft::Scalar type = weft::parse_scalar(type_name).value();
  const LlmTask decoding{512, 64};
  const llm::Config config = llm_config(shape, decoding.length());
  fmt::print("llm {}, with activations in {}\n", fmt::join(shape, "x"), type_name);
  std::map<std::string, double> limits;
  for (const std::string& weights : weight_types)
    limits["Weft " + weights] = bandwidth / static_cast<double>(bytes_for_token(config, weights));

  weft::Queue& queue = session.queue;
  std::map<std::string, llm::Model> models;
  const auto model_in = [&](const std::string& weights) -> const llm::Model& {
    if (!models.contains(weights)) models.emplace(weights, random_model(queue, config, weights));
    return models.at(weights);
  };
  for (const LlmTask& task : {LlmTask{decoding.prompt, 0}, decoding}) {
    Race race;
    for (const std::string& weights : weight_types) {
      const std::vector<float> logits = right_logits(queue, model_in(weights), task);
      race.enter("Weft " + weights, weft_llm(queue, model_in(weights), task, type),
                 llm_answer(logits, type));
      if (!session.peers.contains(llm_llama_cpp.name)) continue;
      // It rounds activations to f16, or to 8 bits beside quantised weights.
      invite_llm(session, race, llm_llama_cpp, shape, task, weights,
                 llm_answer(logits, weft::Scalar::f16));
    }
    if (session.peers.contains(llm_pytorch.name)) {
      invite_llm(session, race, llm_pytorch, shape, task, type_name,
                 llm_answer(right_logits(queue, model_in(type_name), task), type));
    }
    report_llm(session, race, task, limits);
  }
}

}  // namespace

void compare_llm(Session& session) {
  const LlmShape smollm2_135m{30, 576, 1536, 9, 3, 64, 49'152};
  const LlmShape llama3_1b{16, 2048, 8192, 32, 8, 64, 128'256};
  const LlmShape llama3_8b{32, 4096, 14'336, 32, 8, 128, 128'256};
  const double bandwidth = copy_bandwidth(session);
  fmt::print("llm's limit is to read weights at a copy's {:.1f} GB/s\n", bandwidth / 1e9);
  if (!session.on_gpu())
    return compare_llm_model(session, {smollm2_135m, {"f16", "q8_0", "q4_0"}, "f32"}, bandwidth);

  compare_llm_model(session, {smollm2_135m, {"f16"}, "f16"}, bandwidth);
  if (!session.llm.shape.empty()) return;
  // Of the larger model, Weft and PyTorch each hold 16 GB.
  const auto memory_bytes = session.queue.device().info().global_memory_bytes;
  if (memory_bytes > 12'000'000'000)
    compare_llm_model(session, {llama3_1b, {"bf16"}, "bf16"}, bandwidth);
  if (memory_bytes > 64'000'000'000)
    compare_llm_model(session, {llama3_8b, {"bf16", "q4_0"}, "bf16"}, bandwidth);
}

}  // namespace peers
