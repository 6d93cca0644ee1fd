#include "ops/attention/attention.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/core.h>
#include <weft/ops/attention.hpp>

#include "dispatch/executor.hpp"

namespace weft {
namespace ops {
namespace attention {
namespace {

constexpr std::array<std::string_view, 4> operand_names{"q", "k", "v", "out"};

constexpr std::array variants{
    &hopper_variant, &mma_variant, &cpu_variant, &portable_variant, &naive_variant,
};

/// The kernels number rows in 32 bits, and elements in 64.
constexpr std::size_t max_rows = std::numeric_limits<std::int32_t>::max();

void validate_each(const dispatch::Problem& problem) {
  const Scalar type = problem.operands[query].type;
  if (type != Scalar::f32 && type != Scalar::f16 && type != Scalar::bf16) {
    throw InvalidArgument{
        fmt::format("attention takes f32, f16 or bf16, but 'q' is {}", to_string(type))};
  }
  for (std::size_t i = 0; i < operand_names.size(); ++i) {
    const dispatch::Operand& operand = problem.operands[i];
    if (operand.type != type) {
      throw InvalidArgument{fmt::format("attention: '{}' is {}, but 'q' is {}", operand_names[i],
                                        to_string(operand.type), to_string(type)),
                            "give all four the same type"};
    }
    if (operand.layout.shape.rank() != 4) {
      throw InvalidArgument{
          fmt::format("attention: '{}' has the shape {}, and must have four dimensions",
                      operand_names[i], to_string(operand.layout.shape)),
          "view it as {batch, heads, length, head size}; permuted() reorders a view's dimensions"};
    }
  }
}

void validate(const dispatch::Problem& problem) {
  validate_each(problem);
  const auto shape = [&](Role role) -> const Shape& { return problem.operands[role].layout.shape; };
  const Shape& q = shape(query);
  const Shape& k = shape(key);
  if (k[batch_axis] != q[batch_axis] || k[head_dim_axis] != q[head_dim_axis] || shape(value) != k ||
      shape(output) != q) {
    throw InvalidArgument{
        fmt::format("attention: q ({}), k ({}), v ({}) and out ({}) do not fit together",
                    to_string(q), to_string(k), to_string(shape(value)), to_string(shape(output))),
        "q and out must be BxHxNxD, and k and v BxGxMxD"};
  }
  if (k[head_axis] == 0 ? q[head_axis] != 0 : q[head_axis] % k[head_axis] != 0) {
    throw InvalidArgument{fmt::format("attention: {} query heads cannot share {} key heads evenly",
                                      q[head_axis], k[head_axis]),
                          "the heads are the second dimension, and k's must divide q's"};
  }
  if (q[head_dim_axis] > max_head_dim) {
    throw InvalidArgument{fmt::format("attention: the head size is {}, and can be at most {}",
                                      q[head_dim_axis], max_head_dim),
                          "it is the last dimension; permuted() reorders a view's dimensions"};
  }
  const std::size_t all_queries = Layout{q.without(head_dim_axis)}.count();
  if (std::max(all_queries, k[row_axis]) > max_rows) {
    throw InvalidArgument{
        fmt::format("attention: there are {} queries in all and {} keys a head, and each can be at "
                    "most {}",
                    all_queries, k[row_axis], max_rows),
        "slice() the views, and make several calls"};
  }
}

double scale_of(const View& q, const AttentionOptions& options) {
  if (!options.scale) {
    // Any other rank is refused with the operands.
    return q.shape().rank() == 4 ? 1 / std::sqrt(static_cast<double>(q.shape()[head_dim_axis])) : 1;
  }
  const double scale = *options.scale;
  // The kernels take it as an f32, after a multiplication by log2(e).
  constexpr double least = std::numeric_limits<float>::min();
  constexpr double most = std::numeric_limits<float>::max() / 2;
  if (scale >= least && scale <= most) return scale;
  throw InvalidArgument{
      fmt::format("attention: the scale is {}, and must be positive, from {:.3g} to {:.3g}", scale,
                  least, most),
      "leave it out for 1 / sqrt(head size)"};
}

}  // namespace

Sizes::Sizes(const dispatch::Problem& problem)
    : type{problem.operands[query].type},
      batches{problem.operands[query].layout.shape[batch_axis]},
      heads{problem.operands[query].layout.shape[head_axis]},
      key_heads{problem.operands[key].layout.shape[head_axis]},
      queries{problem.operands[query].layout.shape[row_axis]},
      keys{problem.operands[key].layout.shape[row_axis]},
      head_dim{problem.operands[query].layout.shape[head_dim_axis]},
      causal{problem.options.as<Options>().causal} {}

std::int64_t Sizes::causal_offset() const {
  const auto all = static_cast<std::int64_t>(keys);
  return causal ? all + 1 - static_cast<std::int64_t>(queries) : all;
}

std::size_t Sizes::keys_seen_by(std::size_t query_index) const {
  return static_cast<std::size_t>(
      std::clamp<std::int64_t>(static_cast<std::int64_t>(query_index) + causal_offset(), 0,
                               static_cast<std::int64_t>(keys)));
}

}  // namespace attention

extern constinit const dispatch::Operation attention_operation{.name = "attention",
                                                               .operands = attention::operand_names,
                                                               .inputs = 3,
                                                               .variants = attention::variants,
                                                               .validate = attention::validate};

}  // namespace ops

Event attention(Queue& queue, const View& q, const View& k, const View& v, const View& out,
                const AttentionOptions& options) {
  const std::array views{&q, &k, &v, &out};
  const double scale = ops::attention::scale_of(q, options);
  return dispatch::execute(queue, {.operation = ops::attention_operation,
                                   .views = views,
                                   .scalars = ops::attention::scalars_for(scale),
                                   .options = ops::attention::Options{.causal = options.causal},
                                   .variant = options.variant});
}

}  // namespace weft
