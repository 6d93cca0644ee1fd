// A decoder of SmolLM2-135M's shape from cold caches: the wait for its first token, and what it
// still compiles once it has prepared for every length of prompt.
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "comparison.hpp"
#include "device_data.hpp"
#include "llm/decoder.hpp"
#include "temporary_folder.hpp"

namespace peers {
namespace {

/// In a new context, with an empty cache.
class ColdDecoder {
 public:
  ColdDecoder(const Session& session, const weft::WorkerOptions& workers, std::size_t capacity)
      : queue_{weft::Context{session.queue.device(),
                             {.cache = {.directory = folder_.path(), .enabled = true},
                              .log = {weft::LogLevel::info,
                                      [this](weft::LogLevel, std::string_view line) {
                                        if (line.find("(cache miss") != line.npos) ++builds;
                                      }},
                              .workers = workers}}},
        decoder_{queue_,
                 model(),
                 {.capacity = capacity,
                  .activations = session.on_gpu() ? weft::Scalar::f16 : weft::Scalar::f32}} {
    queue_.finish();
    builds = 0;
  }

  void prepare(std::span<const std::size_t> lengths) { decoder_.prepare(lengths); }
  int token_after(std::size_t length) {
    std::vector<int> prompt(length);
    std::iota(prompt.begin(), prompt.end(), 0);
    decoder_.clear();
    decoder_.feed(prompt);
    return decoder_.generate(1).front();
  }

  std::atomic<std::size_t> builds = 0;

 private:
  llm::Model model() {
    const auto source = [&](const std::string&, const weft::Shape& shape) {
      const float scale = 1 / std::sqrt(static_cast<float>(shape[shape.rank() - 1]));
      const auto value = [&](std::size_t i) { return weft::Half{input_at(Operand::a, i) * scale}; };
      return weft::View{generated<weft::Half>(queue_, weft::Layout{shape}.count(), value), shape};
    };
    const llm::Config config{.layers = 30,
                             .width = 576,
                             .mlp_width = 1536,
                             .heads = 9,
                             .kv_heads = 3,
                             .head_dim = 64,
                             .vocabulary = 49'152};
    return llm::make_model(queue_, config, source, llm::parse_weight_type("f16"));
  }

  TemporaryFolder folder_;
  weft::Queue queue_;
  llm::Decoder decoder_;
};

void compare_cold_start(const Session& session) {
  constexpr std::array<std::size_t, 1> prompt{512};
  std::vector<Milliseconds> together, in_turn;
  std::vector<int> tokens;
  for (unsigned round = 0; round < std::min(session.rounds, 3U); ++round) {
    ColdDecoder plain{session, {.count = 0}, 1024}, prepared{session, {}, 1024};
    in_turn.push_back(timed([&] { tokens.push_back(plain.token_after(prompt[0])); })());
    together.push_back(timed([&] {
      prepared.prepare(prompt);
      tokens.push_back(prepared.token_after(prompt[0]));
    })());
  }
  if (std::ranges::min(tokens) != std::ranges::max(tokens))
    throw std::runtime_error{"the decoders disagree on the first token"};
  const auto median = [](std::vector<Milliseconds>& times) {
    std::ranges::sort(times);
    return times[times.size() / 2];
  };
  print_row({"first token, cold caches", median(together), "building one at a time",
             median(in_turn), session.on_gpu() ? std::optional{1 / 0.4} : std::nullopt});
}

/// A CPU runs only a sample of the lengths.
void count_late_builds(const Session& session) {
  std::vector<std::size_t> lengths(4096);
  std::iota(lengths.begin(), lengths.end(), 1);
  ColdDecoder cold{session, {}, lengths.size() + 1};
  const Milliseconds time = timed([&] { cold.prepare(lengths); })();
  const std::size_t ahead = cold.builds.exchange(0);
  for (std::size_t length = 1; length <= lengths.size();
       length += session.on_gpu() ? 1 : length / 2 + 1)
    cold.token_after(length);
  fmt::print(
      "  prompts of 1 to {} tokens: prepare built {} programs in {:.1f} s, and {} came later\n",
      lengths.size(), ahead, time.count() / 1000, cold.builds.load());
}

}  // namespace

void compare_first_token(Session& session) {
  const auto is = [](const char* name, std::string_view value) {
    const char* found = std::getenv(name);
    return found != nullptr && found == value;
  };
  if (!is("CUDA_CACHE_DISABLE", "1") && !is("POCL_KERNEL_CACHE", "0")) {
    return fmt::print(
        "{:<40}needs the driver's cache off: CUDA_CACHE_DISABLE=1 or POCL_KERNEL_CACHE=0\n",
        "first token, cold caches");
  }
  compare_cold_start(session);
  count_late_builds(session);
}

}  // namespace peers
