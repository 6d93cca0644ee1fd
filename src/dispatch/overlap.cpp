#include "dispatch/overlap.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "base/checked.hpp"
#include "runtime/buffer.hpp"

namespace weft::dispatch {
namespace {

/// The sums of index times stride that some dimensions can make, in bytes.
class Sums {
 public:
  void add(const Operand& operand) {
    const Layout& layout = operand.layout;
    for (std::size_t i = 0; i < layout.shape.rank(); ++i) {
      if (layout.shape[i] > 1 && layout.strides[i] > 0)
        add(layout.strides[i] * size_of(operand.type), layout.shape[i] - 1);
    }
  }

  /// Whether one lies from `low` to `high`. In general that is a knapsack problem, so a search that
  /// grows long answers yes.
  bool may_reach(std::size_t low, std::size_t high, std::size_t first = 0) {
    if (low == 0 || ++steps_ > max_steps) return true;
    if (first == count_) return false;
    // The larger strides make only multiples of their divisor, and the others must add the rest.
    std::size_t divisor = 0;
    for (std::size_t i = first; i < count_; ++i) {
      divisor = std::gcd(divisor, terms_[i].stride);
      if (high / divisor * divisor + reach_from(i + 1) < low) return false;
    }

    const auto [stride, last] = terms_[first];
    const std::size_t rest = reach_from(first + 1);
    const std::size_t most = std::min(last, high / stride);
    for (std::size_t i = base::ceil_div(low - std::min(low, rest), stride); i <= most; ++i) {
      if (may_reach(low - std::min(low, i * stride), high - i * stride, first + 1)) return true;
    }
    return false;
  }

 private:
  static constexpr std::size_t max_steps = 4096;

  struct Term {
    std::size_t stride;
    std::size_t last;
  };

  std::size_t reach_from(std::size_t first) const {
    std::size_t reach = 0;
    for (std::size_t i = first; i < count_; ++i) reach += terms_[i].stride * terms_[i].last;
    return reach;
  }

  /// Keeps the largest stride first, and each stride once.
  void add(std::size_t stride, std::size_t last) {
    Term* const end = terms_.data() + count_;
    Term* const place =
        std::find_if(terms_.data(), end, [&](const Term& term) { return term.stride <= stride; });
    if (place != end && place->stride == stride) {
      place->last += last;
      return;
    }
    std::move_backward(place, end, end + 1);
    *place = {stride, last};
    ++count_;
  }

  std::array<Term, 2 * Shape::max_rank> terms_{};
  std::size_t count_ = 0;
  std::size_t steps_ = 0;
};

}  // namespace

// Counting a's elements up from its first and b's down from its last, two of them meet if the
// steps add up to the distance between those ends, to within their sizes.
bool may_overlap(const Operand& a, const Operand& b) {
  const std::size_t start = a.layout.offset * size_of(a.type);
  const std::size_t end = b.layout.end() * size_of(b.type);
  if (end <= start || a.layout.count() == 0 || b.layout.count() == 0) return false;
  Sums sums;
  sums.add(a);
  sums.add(b);
  const std::size_t high = end - 1 - start;
  return sums.may_reach(high - std::min(high, size_of(a.type) + size_of(b.type) - 2), high);
}

// Two indices differ first in some dimension, and can be moved so that one is 0 there.
bool may_repeat(const Layout& layout) {
  Operand front{Scalar::u8, layout};
  for (std::size_t i = 0; i < layout.shape.rank(); ++i) {
    if (layout.shape[i] <= 1) continue;
    Operand behind = front;
    behind.layout.offset += layout.strides[i];
    behind.layout.shape[i] -= 1;
    front.layout.shape[i] = 1;
    if (may_overlap(front, behind)) return true;
  }
  return false;
}

}  // namespace weft::dispatch

bool weft::may_overlap(const View& a, const View& b) {
  if (a.buffer().empty() || b.buffer().empty()) return false;
  const runtime::BufferState &first = *a.buffer().state(), &second = *b.buffer().state();
  if (first.allocation->memory.get() != second.allocation->memory.get()) return false;
  if (first.offset_bytes % size_of(a.type()) != 0 || second.offset_bytes % size_of(b.type()) != 0)
    return true;
  const auto in_allocation = [](const View& view) {
    dispatch::Operand operand{view.type(), view.layout()};
    operand.layout.offset += view.buffer().state()->offset_bytes / size_of(view.type());
    return operand;
  };
  return dispatch::may_overlap(in_allocation(a), in_allocation(b));
}
