// Attention on small arrays that a test fills by formula.
#pragma once

#include <cmath>
#include <functional>

#include <weft/ops/attention.hpp>

#include "dispatch/plan_cache.hpp"
#include "ops/attention/attention.hpp"
#include "ops/common/operations.hpp"
#include "support/device.hpp"

namespace weft::test {

/// Enough queries for every variant, and one head dimension, so that the tests share their
/// programs.
inline constexpr std::size_t some_queries = 40;
inline constexpr std::size_t head_size = 128;

/// One for all tests, since a CPU's driver compiles again for each context. It is never destroyed.
inline Queue& shared_queue() {
  static auto* const queue = new Queue{make_queue()};
  return *queue;
}

using Formula = std::function<float(std::size_t head, std::size_t row, std::size_t column)>;

inline Formula everywhere(float number) {
  return [number](std::size_t, std::size_t, std::size_t) { return number; };
}

/// 1 x heads x rows x head_size.
inline View halves(Queue& queue, std::size_t heads, std::size_t rows, const Formula& formula) {
  std::vector<Half> numbers;
  numbers.reserve(heads * rows * head_size);
  for (std::size_t i = 0; i < heads * rows * head_size; ++i)
    numbers.emplace_back(formula(i / head_size / rows, i / head_size % rows, i % head_size));
  return {queue.upload(numbers), {1, heads, rows, head_size}};
}

/// The variants that take a problem on the queue's device.
inline std::vector<const dispatch::Variant*> attention_variants(const Queue& queue,
                                                                const dispatch::Problem& problem) {
  std::vector<const dispatch::Variant*> taking;
  for (const dispatch::Variant* variant : ops::attention_operation.variants) {
    if (variant->name == "naive" && !long_form()) continue;  // It is many programs.
    if (why_not(*variant, problem, queue.device().info(), dispatch::feature_verdicts(queue))
            .empty())
      taking.push_back(variant);
  }
  REQUIRE_FALSE(taking.empty());
  return taking;
}

inline dispatch::Problem attention_problem(const View& q, const View& k, const View& v,
                                           const View& out) {
  const auto operand = [](const View& view) {
    return dispatch::Operand{view.type(), view.layout()};
  };
  dispatch::Problem problem{{operand(q), operand(k), operand(v)}};
  problem.operands[ops::attention::output] = operand(out);
  return problem;
}

/// Checks that each variant gives what the formula says of f16 operands, to two roundings.
inline void check_attention(Queue& queue, const View& q, const View& k, const View& v,
                            AttentionOptions options, const Formula& expected) {
  const Buffer<Half> result{queue.context(), q.layout().count()};
  const View out{result, q.shape()};
  const std::size_t rows = q.shape()[2];
  for (const auto* variant : attention_variants(queue, attention_problem(q, k, v, out))) {
    options.variant = variant->name;
    queue.upload(std::vector<Half>(result.size(), Half{-7.0F}), result);
    attention(queue, q, k, v, out, options);
    const std::vector<Half> found = queue.download(result);
    for (std::size_t i = 0; i < found.size(); ++i) {
      const auto value = static_cast<float>(found[i]);
      const float right = expected(i / head_size / rows, i / head_size % rows, i % head_size);
      if (std::isnan(right) ? std::isnan(value) : std::abs(value - right) <= std::abs(right) / 1024)
        continue;
      FAIL_CHECK(variant->name, ": element ", i, " is ", value, ", not ", right);
      break;
    }
  }
}

}  // namespace weft::test
