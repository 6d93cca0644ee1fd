#include "llm/decoder.hpp"

#include <algorithm>
#include <future>
#include <tuple>
#include <utility>
#include <variant>

#include <fmt/core.h>
#include <weft/weft.hpp>

namespace llm {

using weft::View;

namespace {

/// `gemm` does not mix f16 and bf16.
void require_matching_types(const Model& model, weft::Scalar activations) {
  const View* weights = std::get_if<View>(&model.head.weights);
  const weft::Scalar type = weights != nullptr ? weights->type() : activations;
  if (type == activations || type == weft::Scalar::f32 || activations == weft::Scalar::f32) return;
  throw weft::InvalidArgument{fmt::format("activations in {} do not go with weights in {}",
                                          to_string(activations), to_string(type)),
                              "give both one type, or quantise the weights"};
}

auto choices_of(const weft::SampleOptions& options) {
  return std::tie(options.temperature, options.top_k, options.top_p, options.source.seed,
                  options.source.stream, options.variant);
}

}  // namespace

Decoder::Decoder(weft::Queue queue, Model model, const DecoderOptions& options)
    : queue_{std::move(queue)},
      model_{std::move(model)},
      options_{options},
      length_{queue_.upload(std::vector{0})},
      token_{queue_.context(), 1},
      drawn_{queue_.context(), options.capacity},
      logits_{queue_.context(), model_.config.vocabulary},
      drawn_on_host_{queue_.context(), options.capacity} {
  if (options.batch == 0) throw weft::InvalidArgument{"a batch must have a token or more"};
  require_matching_types(model_, options.activations);
  const Config& config = model_.config;
  if (!config.rope_frequencies.empty()) rope_frequencies_ = queue_.upload(config.rope_frequencies);
  while (caches_.size() < config.layers)
    caches_.push_back(temporary({2 * config.kv_heads, options.capacity, config.head_dim}));
}

void Decoder::prepare(std::span<const std::size_t> prompt_lengths,
                      const weft::SampleOptions& sampling) {
  auto drawing = std::async(std::launch::async, [&] { draw(sampling); });
  auto stepping = std::async(std::launch::async, [&] { step(); });
  queue_.prepare([&] {
    for (const std::size_t length : prompt_lengths) {
      for (const std::size_t count : {std::min(length, options_.batch), length % options_.batch}) {
        if (count > 0) forward(temporary({count}, weft::Scalar::i32));
      }
    }
  });
  drawing.get();
  stepping.get();
}

void Decoder::feed(std::span<const int> tokens) {
  for (const int token : tokens) {
    if (token >= 0 && std::cmp_less(token, model_.config.vocabulary)) continue;
    throw weft::InvalidArgument{fmt::format("there is no token {}: the model's are 0 to {}", token,
                                            model_.config.vocabulary - 1)};
  }
  require_room(tokens.size());
  for (std::size_t done = 0; done < tokens.size(); done += options_.batch) {
    const auto batch = tokens.subspan(done, std::min(options_.batch, tokens.size() - done));
    forward(queue_.upload(batch));
    enqueued_ += batch.size();
  }
}

std::vector<int> Decoder::generate(std::size_t count, const weft::SampleOptions& sampling) {
  if (enqueued_ == 0) throw weft::InvalidArgument{"the decoder needs a prompt of a token or more"};
  require_room(count);
  if (count == 0) return {};
  const weft::HostMemory<int> tokens = drawn_on_host_.slice(0, count);
  weft::Event copied;
  for (std::size_t done = 1; done <= count; ++done, ++enqueued_) {
    queue_.replay(draw(sampling));
    if (done == count) copied = queue_.copy(drawn_.slice(enqueued_ + 1 - count, count), tokens);
    queue_.replay(step());
  }
  copied.wait();
  return {tokens.begin(), tokens.end()};
}

// Each step is the same calls on the same shapes: all that changes lies in buffers.
const weft::Graph& Decoder::step() {
  if (!step_) step_ = queue_.record([&] { forward(token_); });
  return *step_;
}

const weft::Graph& Decoder::draw(const weft::SampleOptions& sampling) {
  if (draw_ && choices_of(draw_sampling_) == choices_of(sampling)) return *draw_;
  weft::SampleOptions by_position = sampling;
  by_position.source.step = length_;
  draw_ = queue_.record([&] {
    weft::sample(queue_, logits_, token_, by_position);
    weft::scatter(queue_, token_, length_, drawn_, {.check_indices = false});
  });
  draw_sampling_ = sampling;
  return *draw_;
}

void Decoder::clear() {
  queue_.fill(length_, 0);
  enqueued_ = 0;
}

void Decoder::require_room(std::size_t count) const {
  if (count <= options_.capacity - enqueued_) return;
  throw weft::InvalidArgument{
      fmt::format("a cache that holds {} tokens has no room for {} after {}", options_.capacity,
                  count, enqueued_)};
}

void Decoder::forward(const View& tokens) {
  const std::size_t count = tokens.shape()[0];
  const View positions = temporary({count}, weft::Scalar::i32);
  weft::evaluate(queue_, length_ + weft::iota(0), positions);
  weft::evaluate(queue_, positions.slice(0, count - 1, 1) + 1, length_);

  const View x = embed(tokens);
  for (std::size_t i = 0; i < model_.layers.size(); ++i) {
    attend(model_.layers[i], caches_[i], positions, x);
    feed_forward(model_.layers[i], x);
  }
  const View last = normalized(x.slice(0, count - 1, 1), model_.final_norm);
  apply(model_.head, last, View{logits_}.with_axis(0));
}

View Decoder::embed(const View& tokens) {
  const weft::Shape shape{tokens.shape()[0], model_.config.width};
  const View* plain = std::get_if<View>(&model_.embedding);
  const View rows = temporary(shape, plain != nullptr ? plain->type() : weft::Scalar::f32);
  std::visit(
      [&](const auto& table) {
        weft::gather(queue_, table, tokens, rows, {.check_indices = false});
      },
      model_.embedding);
  View x = rows.type() == weft::Scalar::f32 ? rows : temporary(shape, weft::Scalar::f32);
  if (x.type() != rows.type()) weft::evaluate(queue_, rows, x);
  return x;
}

void Decoder::attend(const Layer& layer, const View& cache, const View& positions, const View& x) {
  const Config& config = model_.config;
  const std::size_t count = x.shape()[0], head_dim = config.head_dim;
  const std::size_t heads = config.heads, kv_heads = config.kv_heads;
  // Rows of tokens as heads x tokens x head_dim, where they lie.
  const auto split = [&](const View& rows) {
    return rows.reshaped({count, rows.shape()[1] / head_dim, head_dim}).permuted({1, 0, 2});
  };

  const View projected = temporary({count, (heads + 2 * kv_heads) * head_dim});
  apply(layer.qkv, normalized(x, layer.attention_norm), projected);
  const View qkv = split(projected), q = qkv.slice(0, 0, heads);
  const View qk = qkv.slice(0, 0, heads + kv_heads), kv = qkv.slice(0, heads, 2 * kv_heads);
  weft::rope(queue_, qk, positions, qk,
             {.base = config.rope_base, .frequencies = rope_frequencies_});
  weft::scatter(queue_, kv, positions, cache, {.axis = 1, .check_indices = false});

  const View keys = cache.slice(0, 0, kv_heads), values = cache.slice(0, kv_heads, kv_heads);
  const View attended = temporary({count, heads * head_dim});
  weft::attention(queue_, q.with_axis(0), keys.with_axis(0), values.with_axis(0),
                  split(attended).with_axis(0),
                  {.causal = true, .window = config.window, .key_lengths = length_});
  apply(layer.output, attended, x, 1);
}

void Decoder::feed_forward(const Layer& layer, const View& x) {
  const std::size_t count = x.shape()[0], width = model_.config.mlp_width;
  const View projected = temporary({count, 2 * width}), hidden = temporary({count, width});
  apply(layer.gate_up, normalized(x, layer.mlp_norm), projected);
  const View gate = projected.slice(1, 0, width), up = projected.slice(1, width, width);
  weft::evaluate(queue_, gate * sigmoid(gate) * up, hidden);
  apply(layer.down, hidden, x, 1);
}

View Decoder::normalized(const View& x, const View& weight) {
  View y = temporary(x.shape());
  weft::rms_norm(queue_, x, y, {.weight = weight, .epsilon = model_.config.norm_epsilon});
  return y;
}

// A beta of 1 is the residual connection.
void Decoder::apply(const Linear& linear, const View& x, const View& y, double beta) {
  std::visit(
      [&](const auto& weights) {
        weft::gemm(queue_, x, weights.transposed(), y, {.beta = beta, .bias = linear.bias});
      },
      linear.weights);
}

// From the pool, and by default in the activations' type.
View Decoder::temporary(const weft::Shape& shape, std::optional<weft::Scalar> type) {
  const weft::Type element = weft::Type::of(type.value_or(options_.activations));
  return {queue_.allocate(element, weft::Layout{shape}.count()), shape};
}

}  // namespace llm
