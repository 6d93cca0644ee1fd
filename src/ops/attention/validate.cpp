// What attention refuses.
#include <algorithm>
#include <cstdint>
#include <limits>

#include <fmt/core.h>

#include "ops/attention/attention.hpp"

namespace weft::ops::attention {
namespace {

/// The kernels number rows in 32 bits, and elements in 64.
constexpr std::size_t max_rows = std::numeric_limits<std::int32_t>::max();

bool is_half_precision(Scalar type) {
  return type == Scalar::f16 || type == Scalar::bf16;
}

void validate_types(const dispatch::Problem& problem) {
  const auto type = [&](Role role) { return problem.operands[role].type; };
  if (type(query) != Scalar::f32 && !is_half_precision(type(query))) {
    throw InvalidArgument{
        fmt::format("attention takes f32, f16 or bf16, but 'q' is {}", to_string(type(query)))};
  }
  const auto match = [&](Role role, Role other) {
    if (type(role) == type(other)) return;
    throw InvalidArgument{
        fmt::format("attention: '{}' is {}, but '{}' is {}", operand_names[role],
                    to_string(type(role)), operand_names[other], to_string(type(other))),
        "give all four the same type, or make q and out f32, and k and v both f16 or both bf16"};
  };
  if (type(query) != Scalar::f32 || !is_half_precision(type(key))) match(key, query);
  match(value, key);
  match(output, query);
}

void validate_ranks(const dispatch::Problem& problem) {
  for (const Role role : {query, key, value, output}) {
    const Shape& shape = problem.operands[role].layout.shape;
    if (shape.rank() == 4) continue;
    throw InvalidArgument{
        fmt::format("attention: '{}' has the shape {}, and must have four dimensions",
                    operand_names[role], to_string(shape)),
        "view it as {batch, heads, length, head size}; permuted() reorders a view's dimensions"};
  }
}

void validate_shapes(const dispatch::Problem& problem) {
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

void check_broadcast(const dispatch::Problem& problem, Role role, const Shape& to,
                     const char* advice) {
  const Shape& from = problem.operands[role].layout.shape;
  bool fits = from.rank() <= to.rank();
  for (std::size_t i = 0; fits && i < from.rank(); ++i)
    fits = from[i] == 1 || from[i] == to[to.rank() - from.rank() + i];
  if (fits) return;
  throw InvalidArgument{
      fmt::format("attention: '{}' has the shape {}, which does not broadcast to {}",
                  operand_names[role], to_string(from), to_string(to)),
      advice};
}

void validate_mask_and_bias(const dispatch::Problem& problem, const Sizes& sizes) {
  const dispatch::Operand &shown = problem.operands[mask], &added = problem.operands[bias];
  if (shown.is_given() && shown.type != Scalar::u8) {
    throw InvalidArgument{
        fmt::format("attention: 'mask' is {}, and must be u8", to_string(shown.type)),
        "numbers to add to the scores go in 'bias'"};
  }
  if (added.is_given() && added.type != Scalar::f32 && added.type != sizes.type) {
    throw InvalidArgument{fmt::format("attention: 'bias' is {}, but 'q' is {}",
                                      to_string(added.type), to_string(sizes.type)),
                          "make it f32 or q's type; a boolean mask goes in 'mask'"};
  }
  for (const Role role : {mask, bias}) {
    check_broadcast(problem, role, {sizes.batches, sizes.heads, sizes.queries, sizes.keys},
                    "the scores are BxHxNxM; with_axis(1) twice makes a BxM view Bx1x1xM");
  }
}

void validate_lengths(const dispatch::Problem& problem, const Sizes& sizes) {
  for (const Role role : {key_lengths, query_lengths}) {
    const dispatch::Operand& lengths = problem.operands[role];
    if (!lengths.is_given()) continue;
    if (!is_integer(lengths.type) || size_of(lengths.type) < 4) {
      throw InvalidArgument{fmt::format("attention: '{}' is {}, and must be i32, u32, i64 or u64",
                                        operand_names[role], to_string(lengths.type))};
    }
    check_broadcast(problem, role, Shape{sizes.batches},
                    "give one length for each sequence of the batch");
  }
}

}  // namespace

void validate(const dispatch::Problem& problem) {
  validate_types(problem);
  validate_ranks(problem);
  validate_shapes(problem);
  const Sizes sizes{problem};
  validate_mask_and_bias(problem, sizes);
  validate_lengths(problem, sizes);
  if (sizes.window == std::size_t{0}) {
    throw InvalidArgument{"attention: the window is 0, and must hold at least the query's own key",
                          "leave it out for no window"};
  }
}

}  // namespace weft::ops::attention
