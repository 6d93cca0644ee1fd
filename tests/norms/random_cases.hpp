// For tests that hold softmax, the norms and attention to their references on random cases. Run
// them with --rand-seed=N for other cases.
#pragma once

#include <algorithm>
#include <random>

#include "dispatch/plan_cache.hpp"
#include "support/device.hpp"
#include "verify/trial.hpp"

namespace weft::test {

class Dice {
 public:
  std::size_t below(std::size_t end) { return random_() % end; }
  bool one_in(std::size_t count) { return below(count) == 0; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  /// From 1 to 2^`bits`, and often at a power of two or beside one.
  std::size_t size(std::size_t bits) {
    const std::size_t power = std::size_t{1} << below(bits + 1);
    return one_in(2) ? 1 + below(power) : std::max<std::size_t>(power + below(3), 2) - 1;
  }

  /// With the dimensions in any order, gaps and an offset; an input's may be broadcast. If
  /// `aligned`, the rows are dense and start at multiples of 8.
  Layout layout(const Shape& shape, bool aligned, bool is_input) {
    const std::size_t unit = aligned ? 8 : 1;
    Layout made{shape, shape, unit * below(5)};
    std::vector<std::size_t> order = counting<std::size_t>(shape.rank());
    std::ranges::reverse(order);
    if (one_in(2)) std::shuffle(order.begin() + (aligned ? 1 : 0), order.end(), random_);
    std::size_t stride = 1;
    for (const std::size_t dimension : order) {
      const bool is_free = !aligned || dimension != order.front();
      if (is_free && one_in(4)) stride += unit * (1 + below(3));
      made.strides[dimension] = is_free && is_input && one_in(10) ? 0 : stride;
      stride *= std::max<std::size_t>(shape[dimension], 1);
    }
    return made;
  }

 private:
  std::mt19937_64 random_{doctest::getContextOptions()->rand_seed};
};

/// Checks a call. In the long form a GPU, which compiles quickly, may get any tunable's value.
inline void check_call(Queue& queue, verify::Trial& trial, dispatch::Call call, Dice& dice) {
  std::string how{call.variant};
  if (long_form() && queue.device().info().type == DeviceType::gpu && dice.one_in(4)) {
    const dispatch::Variant& variant = *dispatch::prepare(queue, call)->variant;
    dispatch::Problem problem{.options = call.options};
    for (std::size_t i = 0; i < call.views.size(); ++i) {
      if (const View* view = call.views[i]) problem.operands.at(i) = {view->type(), view->layout()};
    }
    for (const dispatch::Tunable& tunable : dispatch::tunables_of(queue, variant, problem, {})) {
      const std::int64_t value = tunable.candidates[dice.below(tunable.candidates.size())];
      call.settings[tunable.name] = value;
      how += " " + tunable.name + "=" + std::to_string(value);
    }
  }
  for (const View* view : call.views) {
    if (view == nullptr) continue;
    const auto& [shape, strides, offset] = view->layout();
    how += "; " + to_string(shape) + " by " + to_string(strides) + " at " + std::to_string(offset);
  }
  INFO(how);
  CHECK(trial.verify(call) == "");
}

}  // namespace weft::test
