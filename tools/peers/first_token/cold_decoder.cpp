// A decoder of SmolLM2-135M's shape in a process of its own, whose caches can then be cold.
//
//   first_token plain      a prompt of 512, and a token
//   first_token prepared   the same after Decoder::prepare
//   first_token lengths    prepares for prompts of 1 to 4096 tokens, and then runs them
//
// It prints the milliseconds to its first token, that token, the programs that `prepare` built,
// and those that were built later.
#include <fmt/format.h>

#include <atomic>
#include <chrono>
#include <cmath>
#include <numeric>

#include <weft/weft.hpp>

#include "llm/decoder.hpp"

namespace {

llm::Model scrambled_model(weft::Queue& queue, std::size_t layers) {
  const auto source = [&](const std::string&, const weft::Shape& shape) {
    const weft::Buffer<weft::Half> numbers{queue.context(), weft::Layout{shape}.count()};
    const weft::Expression bits = weft::cast<std::uint32_t>(weft::iota(0)) * 0x9e3779b9U;
    const double scale = 1 / std::sqrt(static_cast<double>(shape[shape.rank() - 1]));
    weft::evaluate(queue, (weft::cast<float>(bits * bits) * 0x1p-31F - 1) * scale, numbers);
    return weft::View{numbers, shape};
  };
  const llm::Config config{.layers = layers,
                           .width = 576,
                           .mlp_width = 1536,
                           .heads = 9,
                           .kv_heads = 3,
                           .head_dim = 64,
                           .vocabulary = 49'152};
  return llm::make_model(queue, config, source, llm::parse_weight_type("f16"));
}

int token_after(llm::Decoder& decoder, std::size_t length) {
  std::vector<int> prompt(length);
  std::iota(prompt.begin(), prompt.end(), 0);
  decoder.clear();
  decoder.feed(prompt);
  return decoder.generate(1).front();
}

void run(std::string_view mode) {
  std::atomic<std::size_t> builds = 0;
  const auto count_builds = [&](weft::LogLevel, std::string_view line) {
    if (line.find("(cache miss") != std::string_view::npos) ++builds;
  };
  weft::Queue queue{
      weft::Context{weft::select_device(), {.log = {weft::LogLevel::info, count_builds}}}};
  const bool on_gpu = queue.device().info().type == weft::DeviceType::gpu;
  std::vector<std::size_t> lengths{512};
  if (mode == "lengths") {
    lengths.resize(4096);
    std::iota(lengths.begin(), lengths.end(), 1);
  }
  // All layers have the same programs, so one is enough to count them.
  llm::Decoder decoder{queue,
                       scrambled_model(queue, mode == "lengths" ? 1 : 30),
                       {.capacity = lengths.back() + 64,
                        .activations = on_gpu ? weft::Scalar::f16 : weft::Scalar::f32}};
  queue.finish();
  builds = 0;

  const auto start = std::chrono::steady_clock::now();
  if (mode != "plain") decoder.prepare(lengths);
  const std::size_t ahead = builds.exchange(0);
  const int token = token_after(decoder, lengths.front());
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  // A CPU has time only for a sample.
  for (std::size_t i = 1; i < lengths.size(); i += on_gpu ? 1 : i / 4 + 1)
    token_after(decoder, lengths[i]);
  fmt::print("{} {} {} {}\n", time.count(), token, ahead, builds.load());
}

}  // namespace

int main(int argc, char** argv) {
  try {
    run(argc > 1 ? argv[1] : "plain");
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 1;
  }
}
