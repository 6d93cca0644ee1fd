#include "dispatch/overlap.hpp"

#include <algorithm>

namespace weft::dispatch {
namespace {

/// The bytes that an operand can touch, folded into one period: `length` bytes from `start`, which
/// may wrap around. Steps of whole periods vanish.
struct Folded {
  std::size_t start;
  std::size_t length;
};

Folded fold(const Operand& operand, std::size_t period) {
  const Layout& layout = operand.layout;
  const std::size_t element = size_of(operand.type);
  Folded folded{layout.offset * element % period, element};
  for (std::size_t i = 0; i < layout.shape.rank(); ++i) {
    folded.length += (layout.shape[i] - 1) * (layout.strides[i] * element % period);
  }
  return folded;
}

bool are_apart_within(std::size_t period, const Operand& a, const Operand& b) {
  const Folded first = fold(a, period);
  const Folded second = fold(b, period);
  const std::size_t gap = (second.start + period - first.start) % period;
  return first.length <= gap && gap + second.length <= period;
}

}  // namespace

bool may_overlap(const Operand& a, const Operand& b) {
  if (a.layout.end() * size_of(a.type) <= b.layout.offset * size_of(b.type) ||
      b.layout.end() * size_of(b.type) <= a.layout.offset * size_of(a.type)) {
    return false;
  }
  for (const Operand* operand : {&a, &b}) {
    const Layout& layout = operand->layout;
    for (std::size_t i = 0; i < layout.shape.rank(); ++i) {
      const std::size_t period = layout.strides[i] * size_of(operand->type);
      if (layout.shape[i] > 1 && period != 0 && are_apart_within(period, a, b)) return false;
    }
  }
  return true;
}

bool may_repeat(const Layout& layout) {
  // No two indices meet if each stride steps over all that the smaller ones can reach.
  for (std::size_t i = 0; i < layout.shape.rank(); ++i) {
    std::size_t reach = 0;
    for (std::size_t j = 0; j < layout.shape.rank(); ++j) {
      if (j != i && layout.strides[j] <= layout.strides[i])
        reach += (layout.shape[j] - 1) * layout.strides[j];
    }
    if (layout.shape[i] > 1 && layout.strides[i] <= reach) return true;
  }
  return false;
}

}  // namespace weft::dispatch
