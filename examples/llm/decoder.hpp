// One sequence of a Llama-family decoder, made of suite calls alone.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <weft/buffer.hpp>
#include <weft/graph.hpp>
#include <weft/ops/sample.hpp>
#include <weft/queue.hpp>
#include <weft/type.hpp>
#include <weft/view.hpp>

#include "llm/model.hpp"

namespace llm {

struct DecoderOptions {
  /// How many tokens the cache holds.
  std::size_t capacity = 2048;
  /// Of the cache, and of what goes into each product. The residual stream is always f32.
  weft::Scalar activations = weft::Scalar::f32;
  /// A prompt runs in batches of up to so many tokens, which bounds its memory.
  std::size_t batch = 2048;
};

inline const weft::SampleOptions greedy{.temperature = 0};

/// It shares the queue and the model's buffers. A mistake throws InvalidArgument.
class Decoder {
 public:
  Decoder(weft::Queue queue, Model model, const DecoderOptions& options = {});

  /// Builds all that prompts of these lengths and then `generate` need, so that neither will wait
  /// for a compiler.
  void prepare(std::span<const std::size_t> prompt_lengths,
               const weft::SampleOptions& sampling = greedy);
  /// Appends tokens to the sequence.
  void feed(std::span<const int> tokens);
  /// Draws so many tokens, and appends each. The host waits only once, until the last is drawn, and
  /// the device then goes on to the next logits.
  std::vector<int> generate(std::size_t count, const weft::SampleOptions& sampling = greedy);
  /// Starts a new sequence.
  void clear();

  /// For the token that comes next.
  const weft::Buffer<float>& logits() const { return logits_; }
  /// What appends a drawn token. It is recorded when it is first needed.
  const weft::Graph& step();

 private:
  const weft::Graph& draw(const weft::SampleOptions& sampling);
  void require_room(std::size_t count) const;
  void forward(const weft::View& tokens);
  weft::View embed(const weft::View& tokens);
  void attend(const Layer& layer, const weft::View& cache, const weft::View& positions,
              const weft::View& x);
  void feed_forward(const Layer& layer, const weft::View& x);
  weft::View normalized(const weft::View& x, const weft::View& weight);
  void apply(const Linear& linear, const weft::View& x, const weft::View& y, double beta = 0);
  weft::View temporary(const weft::Shape& shape, std::optional<weft::Scalar> type = {});

  weft::Queue queue_;
  Model model_;
  DecoderOptions options_;
  std::optional<weft::View> rope_frequencies_;
  /// For each layer, the heads of keys and then those of values: heads x capacity x head_dim.
  std::vector<weft::View> caches_;
  /// The length of the sequence, the latest token drawn, and all of those by position.
  weft::Buffer<int> length_, token_, drawn_;
  weft::Buffer<float> logits_;
  weft::Pinned<int> drawn_on_host_;
  std::optional<weft::Graph> draw_, step_;
  weft::SampleOptions draw_sampling_;
  /// What `length_` will be once the queue has caught up.
  std::size_t enqueued_ = 0;
};

}  // namespace llm
