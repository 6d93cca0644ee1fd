#pragma once

#include <cmath>
#include <numbers>

#include <weft/ops/activation.hpp>

namespace weft::verify {

/// None has a slope of more than 1.13.
inline double activated(Activation activation, double x) {
  switch (activation) {
    case Activation::none: return x;
    case Activation::relu: return x < 0 ? 0 : x;
    case Activation::gelu: return x * std::erfc(-x / std::numbers::sqrt2) / 2;
    case Activation::silu: return x / (1 + std::exp(-x));
    case Activation::gelu_tanh:
      return x * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x))) / 2;
  }
  return x;
}

inline bool is_smooth(Activation activation) {
  return activation != Activation::none && activation != Activation::relu;
}

}  // namespace weft::verify
