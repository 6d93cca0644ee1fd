#include "llm/model.hpp"

#include <cstddef>
#include <cstdint>

#include <fmt/core.h>
#include <weft/weft.hpp>

#include "llm/checkpoint.hpp"

namespace llm {
namespace {

using Tensors = std::vector<weft::View>;

weft::Shape stacked_shape(const Tensors& parts) {
  weft::Shape shape = parts.front().shape();
  for (std::size_t i = 1; i < parts.size(); ++i) shape[0] += parts[i].shape()[0];
  return shape;
}

/// Calls `write(part, its rows of the whole)` for each part.
template <class Whole, class Write>
Whole stack_into(const Whole& whole, const Tensors& parts, const Write& write) {
  std::size_t row = 0;
  for (const weft::View& part : parts) {
    write(part, whole.slice(0, row, part.shape()[0]));
    row += part.shape()[0];
  }
  return whole;
}

weft::View stack(weft::Queue& queue, const Tensors& parts, weft::Scalar type) {
  if (parts.size() == 1 && parts.front().type() == type) return parts.front();
  const weft::Shape shape = stacked_shape(parts);
  const weft::RawBuffer buffer{queue.context(), weft::Type::of(type), weft::Layout{shape}.count()};
  return stack_into(weft::View{buffer, shape}, parts,
                    [&](const auto& from, const auto& to) { weft::evaluate(queue, from, to); });
}

weft::QuantizedView stack(weft::Queue& queue, const Tensors& parts, weft::Quantization format) {
  const weft::Shape shape = stacked_shape(parts);
  const weft::Buffer<std::uint8_t> buffer{queue.context(), weft::quantized_bytes(format, shape)};
  return stack_into(weft::QuantizedView{buffer, format, shape}, parts,
                    [&](const auto& from, const auto& to) { weft::quantize(queue, from, to); });
}

/// In their own type, or if they differ in f32, which holds them all.
weft::View stack(weft::Queue& queue, const Tensors& parts, std::monostate) {
  weft::Scalar type = parts.front().type();
  for (const weft::View& part : parts) {
    if (part.type() != type) type = weft::Scalar::f32;
  }
  return stack(queue, parts, type);
}

struct Projection {
  std::string name;
  std::size_t outputs;
};

struct Loader {
  weft::Queue& queue;
  const Config& config;
  const TensorSource& source;
  WeightType type;

  weft::View norm(const std::string& name) const {
    return stack(queue, {source(name + ".weight", {config.width})}, weft::Scalar::f32);
  }

  Linear linear(const std::vector<Projection>& projections, std::size_t inputs,
                bool has_bias = false) const {
    Tensors weights, biases;
    for (const auto& [name, outputs] : projections) {
      weights.push_back(source(name + ".weight", {outputs, inputs}));
      if (has_bias) biases.push_back(source(name + ".bias", {outputs}));
    }
    Linear linear{std::visit([&](auto to) -> Matrix { return stack(queue, weights, to); }, type)};
    if (has_bias) linear.bias = stack(queue, biases, weft::Scalar::f32);
    return linear;
  }

  Layer layer(std::size_t number) const {
    const std::string layer = fmt::format("model.layers.{}.", number);
    const std::string attention = layer + "self_attn.", mlp = layer + "mlp.";
    const std::size_t width = config.width, mlp_width = config.mlp_width;
    const std::size_t q_width = config.heads * config.head_dim;
    const std::size_t kv_width = config.kv_heads * config.head_dim;
    return {.attention_norm = norm(layer + "input_layernorm"),
            .qkv = linear({{attention + "q_proj", q_width},
                           {attention + "k_proj", kv_width},
                           {attention + "v_proj", kv_width}},
                          width, config.has_qkv_bias),
            .output = linear({{attention + "o_proj", width}}, q_width, config.has_output_bias),
            .mlp_norm = norm(layer + "post_attention_layernorm"),
            .gate_up = linear({{mlp + "gate_proj", mlp_width}, {mlp + "up_proj", mlp_width}}, width,
                              config.has_mlp_bias),
            .down = linear({{mlp + "down_proj", width}}, mlp_width, config.has_mlp_bias)};
  }
};

}  // namespace

WeightType parse_weight_type(const std::string& name) {
  if (name == "f32" || name == "f16" || name == "bf16") return weft::parse_scalar(name).value();
  if (name == "q8_0" || name == "q4_0") return weft::parse_quantization(name).value();
  throw weft::InvalidArgument{fmt::format("weights cannot be made '{}'", name),
                              "take f32, f16, bf16, q8_0 or q4_0"};
}

Model make_model(weft::Queue& queue, const Config& config, const TensorSource& source,
                 const WeightType& type) {
  const Loader load{queue, config, source, type};
  const Linear table = load.linear({{"model.embed_tokens", config.vocabulary}}, config.width);
  Model model{
      .config = config,
      .embedding = table.weights,
      .layers = {},
      .final_norm = load.norm("model.norm"),
      .head = config.is_tied ? table : load.linear({{"lm_head", config.vocabulary}}, config.width)};
  while (model.layers.size() < config.layers) {
    model.layers.push_back(load.layer(model.layers.size()));
    queue.finish();  // Or else the tensors of many layers could wait on the device to be converted.
  }
  return model;
}

Model load_model(weft::Queue& queue, const std::filesystem::path& folder, const WeightType& type) {
  Config config = read_config(folder / "config.json");
  Checkpoint checkpoint{folder};
  if (checkpoint.has("lm_head.weight")) config.is_tied = false;  // As in transformers.
  const auto take = [&](const std::string& name, const weft::Shape& shape) {
    return checkpoint.take(queue, name, shape);
  };
  Model model = make_model(queue, config, take, type);
  checkpoint.require_all_taken();
  return model;
}

}  // namespace llm
