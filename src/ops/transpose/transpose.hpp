#pragma once

#include <utility>

#include <weft/view.hpp>

namespace weft::ops::transpose {

/// With its last two numbers in each other's places.
inline Shape exchanged(Shape shape) {
  std::swap(shape[shape.rank() - 2], shape[shape.rank() - 1]);
  return shape;
}

}  // namespace weft::ops::transpose
