#include "ops/sort/sort.hpp"

#include <fmt/core.h>
#include <weft/ops/sort.hpp>

#include "dispatch/executor.hpp"
#include "ops/common/operations.hpp"
#include "ops/common/ordering.hpp"

namespace weft {
namespace ops {
namespace sort {
namespace {

constexpr std::array<std::string_view, 4> operand_names{"keys", "values", "sorted_keys",
                                                        "sorted_values"};

constexpr std::array variants{&nvidia_variant, &cpu_variant, &portable_variant};

/// Beyond what users may ask, it takes keys of 16 bits, and packed rows: `top_k` has those.
void validate(const dispatch::Problem& problem) {
  const dispatch::Operand& keys = problem.operands[keys_in];
  for (const std::size_t i : {values_in, keys_out, values_out}) {
    const dispatch::Operand& operand = problem.operands[i];
    if (operand.is_given() && operand.layout.shape != keys.layout.shape) {
      throw InvalidArgument{
          fmt::format("sort: '{}' has the shape {}, but 'keys' has {}", operand_names[i],
                      to_string(operand.layout.shape), to_string(keys.layout.shape)),
          "give them the same"};
    }
  }
  for (const auto& [in, out] : {std::pair{keys_in, keys_out}, {values_in, values_out}}) {
    if (problem.operands[in].type == problem.operands[out].type) continue;
    throw InvalidArgument{fmt::format("sort: '{}' is {}, but '{}' is {}", operand_names[out],
                                      to_string(problem.operands[out].type), operand_names[in],
                                      to_string(problem.operands[in].type)),
                          "give them one type"};
  }
}

Array array_of(const dispatch::Problem& problem, std::size_t index) {
  const dispatch::Operand& operand = problem.operands[index];
  if (!operand.is_given()) return {};
  return {dispatch::OperandAt{index}, operand.layout.offset,
          operand.layout.strides[operand.layout.shape.rank() - 1]};
}

unsigned order_of(const dispatch::Problem& problem) {
  return key_order(problem.operands[keys_in].type, problem.options.as<Options>().descending);
}

}  // namespace

kernels::PairsParameters Pairs::parameters() const {
  return {.keys = keys.memory,
          .key_offset = offset_in(keys.memory, keys.offset),
          .key_stride = keys.stride,
          .values = values.memory,
          .value_offset = offset_in(values.memory, values.offset),
          .value_stride = values.stride};
}

Sorting::Sorting(const dispatch::Problem& problem)
    : rows{problem.operands[keys_in].layout.shape.rank() == 2
               ? problem.operands[keys_in].layout.shape[0]
               : 1},
      count{problem.operands[keys_in].layout.count() / rows},
      key_bytes{size_of(problem.operands[keys_in].type)},
      value_bytes{size_of(problem.operands[values_in].type)},
      order{order_of(problem)},
      input{array_of(problem, keys_in), array_of(problem, values_in)},
      output{array_of(problem, keys_out), array_of(problem, values_out)} {}

std::vector<Define> Sorting::defines() const {
  std::vector<Define> types{{"KEY", fmt::format("u{}", 8 * key_bytes)}};
  if (value_bytes != 0) types.emplace_back("VALUE", fmt::format("u{}", 8 * value_bytes));
  return types;
}

bool Sorting::is_packed() const {
  return input.keys.stride == 1 && output.keys.stride == 1 &&
         (value_bytes == 0 || (input.values.stride == 1 && output.values.stride == 1));
}

Pairs Sorting::add_spare(dispatch::Plan& plan) const {
  const auto add = [&](std::size_t bytes) {
    return bytes == 0 ? Array{} : Array{plan.add_scratch(rows * count * bytes), 0, 1};
  };
  return {add(key_bytes), add(value_bytes)};
}

std::vector<Pass> Sorting::add_passes(dispatch::Plan& plan) const {
  const std::array sides{add_spare(plan), output};
  std::vector<Pass> passes;
  passes.reserve(key_bytes);
  for (std::size_t i = 0; i < key_bytes; ++i) {
    passes.push_back({.number = i,
                      .from = i == 0 ? input : passes.back().to,
                      .to = sides[i % 2],
                      .from_order = i == 0 ? order : 0,
                      .to_order = i + 1 == key_bytes ? order : 0});
  }
  return passes;
}

}  // namespace sort

extern constinit const dispatch::Operation sort_operation{.name = "sort",
                                                          .operands = sort::operand_names,
                                                          .inputs = 2,
                                                          .works_in_place = true,
                                                          .variants = sort::variants,
                                                          .validate = sort::validate};

}  // namespace ops

namespace {

Event sort_views(Queue& queue, const std::array<const View*, 4>& views,
                 const SortOptions& options) {
  const View& keys = *views[ops::sort::keys_in];
  if (size_of(keys.type()) < 4) {
    throw InvalidArgument{
        fmt::format("sort takes keys of 32 or 64 bits, but 'keys' is {}", to_string(keys.type())),
        "convert them to i32, u32 or f32"};
  }
  if (keys.shape().rank() != 1) {
    throw InvalidArgument{fmt::format("sort: 'keys' has the shape {}, and must have one dimension",
                                      to_string(keys.shape())),
                          "flatten it with reshaped(), or take one row with at()"};
  }
  if (options.axis.value_or(0) != 0) {
    throw InvalidArgument{
        fmt::format("sort: keys of one dimension have no axis {}", *options.axis)};
  }
  return dispatch::execute(queue, {.operation = ops::sort_operation,
                                   .views = views,
                                   .options = ops::sort::Options{.descending = options.descending},
                                   .variant = options.variant});
}

Event sort_along_axis(Queue& queue, const std::array<const View*, 3>& views,
                      const SortOptions& options) {
  return dispatch::execute(queue,
                           {.operation = ops::top_k_operation,
                            .views = views,
                            .options = ops::TopKProblem{options.axis, options.descending, true},
                            .variant = options.variant});
}

}  // namespace

Event argsort(Queue& queue, const View& keys, const View& indices, const SortOptions& options) {
  return sort_along_axis(queue, {&keys, nullptr, &indices}, options);
}

Event sort(Queue& queue, const View& keys, const View& sorted_keys, const SortOptions& options) {
  if (keys.shape().rank() > 1 || size_of(keys.type()) < 4)
    return sort_along_axis(queue, {&keys, &sorted_keys, nullptr}, options);
  return sort_views(queue, {&keys, nullptr, &sorted_keys, nullptr}, options);
}

Event sort_by_key(Queue& queue, const View& keys, const View& values, const View& sorted_keys,
                  const View& sorted_values, const SortOptions& options) {
  return sort_views(queue, {&keys, &values, &sorted_keys, &sorted_values}, options);
}

}  // namespace weft
