#pragma once

#include <cstddef>

#include <weft/geometry.hpp>
#include <weft/limits.hpp>

namespace weft::geometry {

/// The product of the sizes, or `unlimited` if that overflows.
constexpr std::size_t volume(const Extent& extent) {
  std::size_t product = 1;
  for (const std::size_t size : extent.sizes) {
    if (__builtin_mul_overflow(product, size, &product)) return extent.empty() ? 0 : unlimited;
  }
  return product;
}

}  // namespace weft::geometry
