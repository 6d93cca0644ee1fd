#pragma once

#include <optional>

#include "ops/conv2d/conv2d.hpp"
#include "verify/common/images.hpp"
#include "verify/contract.hpp"

namespace weft::verify::conv2d {

using namespace ops::conv2d;

/// A layer of a network, as a case describes it.
struct Layer {
  Shape input;
  std::size_t filters;
  Size2d size;
  Conv2dOptions options{};
  bool has_bias = false;
  /// How the residual is stored, if there is one.
  std::optional<images::ImageStorage> residual{};
};

/// The weights are stored as the input is.
Case make_case(Scalar type, const Layer& layer, images::ImageStorage from, images::ImageStorage to);

}  // namespace weft::verify::conv2d
