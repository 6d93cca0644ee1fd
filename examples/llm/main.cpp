// weft-llm: continues a prompt of token ids with a model from a Hugging Face folder.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdio>
#include <exception>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>
#include <CLI/CLI.hpp>
#include <weft/weft.hpp>

#include "llm/decoder.hpp"
#include "llm/model.hpp"
#include "llm/safetensors.hpp"

namespace {

struct Arguments {
  std::string folder, device, weights, activations = "f32", logits_file;
  std::vector<int> prompt;
  unsigned count = 32;
  bool ignores_end = false;
  weft::SampleOptions sampling{.temperature = 0};
};

void declare(CLI::App& app, Arguments& to) {
  const CLI::Range whole{0, 1 << 24};
  app.add_option("folder", to.folder, "With config.json and safetensors")->required();
  app.add_option("prompt", to.prompt, "Token ids")->required()->delimiter(',')->check(whole);
  app.option_defaults()->always_capture_default();
  app.add_option("-n,--count", to.count, "The most tokens to generate")->check(whole);
  app.add_flag("--ignore-eos", to.ignores_end, "Go on after an end token");
  app.add_option("--weights", to.weights, "f32, f16, bf16, q8_0 or q4_0; by default as stored");
  app.add_option("--activations", to.activations, "Their type, and the cache's")
      ->check(CLI::IsMember({"f32", "f16", "bf16"}));
  app.add_option("--temperature", to.sampling.temperature, "0 takes the likeliest token");
  app.add_option("--top-k", to.sampling.top_k, "Draw from so many; 0 is all")->check(whole);
  app.add_option("--top-p", to.sampling.top_p, "Draw from this share of the probability");
  app.add_option("--seed", to.sampling.source.seed, "The same one gives the same draws");
  app.add_option("--logits", to.logits_file, "A safetensors file for the logits of each draw");
  app.add_option("--device", to.device, "A type, an index or part of a name");
}

/// Prints the tokens as they come, and gives their logits if those are wanted.
std::vector<float> generate(weft::Queue& queue, const llm::Model& model, const Arguments& given) {
  const std::size_t length = given.prompt.size() + given.count;
  if (length > model.config.context) {
    throw weft::InvalidArgument{
        fmt::format("a prompt of {} tokens and {} more exceed the model's context of {}",
                    given.prompt.size(), given.count, model.config.context),
        "shorten the prompt, or lower --count"};
  }
  const weft::Scalar activations = weft::parse_scalar(given.activations).value();
  llm::Decoder decoder{queue, model, {.capacity = length, .activations = activations}};
  decoder.prepare(std::array{given.prompt.size()}, given.sampling);
  decoder.feed(given.prompt);

  // The device runs so many steps before the host looks for an end token.
  const std::size_t burst = given.logits_file.empty() ? 16 : 1;
  std::vector<float> logits;
  for (std::size_t done = 0; done < given.count;) {
    if (!given.logits_file.empty()) {
      const std::vector<float> row = queue.download(decoder.logits());
      logits.insert(logits.end(), row.begin(), row.end());
    }
    for (const int token : decoder.generate(std::min(burst, given.count - done), given.sampling)) {
      fmt::print("{}{}", done++ == 0 ? "" : " ", token);
      if (!given.ignores_end && std::ranges::count(model.config.end_tokens, token) > 0)
        return logits;
    }
    std::fflush(stdout);
  }
  return logits;
}

/// So that a slip cannot replace a model's own safetensors.
bool holds_logits(std::string_view head) {
  return head.find(R"({"logits":)") == 8;
}

void run(const Arguments& given) {
  llm::WeightType weights;
  if (!given.weights.empty()) weights = llm::parse_weight_type(given.weights);
  std::optional<weft::OutputFile> file;
  if (!given.logits_file.empty())
    file.emplace(given.logits_file, weft::FileKind{"a file of logits", holds_logits});

  weft::Queue queue{weft::Context{weft::select_device(given.device)}};
  const llm::Model model = llm::load_model(queue, given.folder, weights);
  const std::vector<float> logits = generate(queue, model, given);
  fmt::print("\n");
  const std::size_t columns = model.config.vocabulary;
  if (file)
    file->write(llm::format_safetensors("logits", {logits.size() / columns, columns}, logits));
}

}  // namespace

int main(int argc, char** argv) {
  CLI::App app{"Continues a prompt with a Llama, Mistral or Qwen2 model, and prints token ids."};
  Arguments arguments;
  declare(app, arguments);
  try {
    app.parse(argc, argv);
    run(arguments);
    return 0;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 1;
  }
}
