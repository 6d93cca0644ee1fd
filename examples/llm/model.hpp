// A decoder's weights on the device.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <weft/quantized.hpp>
#include <weft/queue.hpp>
#include <weft/type.hpp>
#include <weft/view.hpp>

#include "llm/config.hpp"

namespace llm {

using Matrix = std::variant<weft::View, weft::QuantizedView>;

/// What the matrices become as they are loaded. The first leaves them as they are stored.
using WeightType = std::variant<std::monostate, weft::Scalar, weft::Quantization>;

/// From "f16", "q4_0" and so on. Throws InvalidArgument for any other name.
WeightType parse_weight_type(const std::string& name);

/// Its weights are outputs x inputs. All vectors, here and below, are f32.
struct Linear {
  Matrix weights;
  std::optional<weft::View> bias{};
};

/// Projections of the same input are stacked, so that one product gives them all.
struct Layer {
  weft::View attention_norm;
  Linear qkv, output;
  weft::View mlp_norm;
  Linear gate_up, down;
};

struct Model {
  Config config;
  Matrix embedding;
  std::vector<Layer> layers;
  weft::View final_norm;
  Linear head;
};

/// Gives the tensor of a name in Hugging Face's Llama, on the device and in that shape.
using TensorSource = std::function<weft::View(const std::string& name, const weft::Shape& shape)>;

Model make_model(weft::Queue& queue, const Config& config, const TensorSource& source,
                 const WeightType& type = {});

/// From a Hugging Face folder. Throws FileError for whatever is wrong with it.
Model load_model(weft::Queue& queue, const std::filesystem::path& folder,
                 const WeightType& type = {});

}  // namespace llm
