#include "ops/attention/job.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <numbers>

#include "base/checked.hpp"

namespace weft::ops::attention {
namespace {

kernels::LengthsFormat format_of(const dispatch::Operand& lengths) {
  return {.stride = stride_of(lengths.layout, column_axis),
          .words = lengths.is_given() ? size_of(lengths.type) / 4 : 0,
          .is_signed = lengths.type == Scalar::i32 || lengths.type == Scalar::i64 ? 1 : 0};
}

kernels::TensorStrides strides_of(const Layout& layout) {
  return {.batch = stride_of(layout, batch_axis),
          .head = stride_of(layout, head_axis),
          .row = stride_of(layout, row_axis),
          .column = stride_of(layout, column_axis)};
}

kernels::TensorParameters tensor_parameters(const dispatch::Problem& problem, Role role) {
  return {.data = dispatch::OperandAt{role},
          .offset = offset_of(problem, role),
          .strides = strides_of(problem.operands[role].layout)};
}

using Varargs = std::vector<dispatch::Vararg>;

Varargs only_if(bool is_needed, std::initializer_list<dispatch::Vararg> arguments) {
  return is_needed ? Varargs{arguments} : Varargs{};
}

}  // namespace

std::size_t stride_of(const Layout& layout, Axis axis) {
  const std::size_t missing = 4 - layout.shape.rank();
  return axis >= missing && layout.shape[axis - missing] > 1 ? layout.strides[axis - missing] : 0;
}

kernels::JobParameters job_parameters(const dispatch::Problem& problem,
                                      const MaskSummary& summary) {
  const Sizes sizes{problem};
  // No key is this far from any query.
  constexpr std::size_t endless = std::numeric_limits<std::uint32_t>::max();
  const std::size_t window = std::min(sizes.window.value_or(endless), endless);
  const std::size_t heads = sizes.batches * sizes.heads;
  const std::size_t keys = std::max<std::size_t>(sizes.keys, 1);
  const bool has_bias = problem.operands[bias].is_given();
  const auto data = [](Role role) { return dispatch::Memory{dispatch::OperandAt{role}}; };
  const auto offset = [&](Role role) { return dispatch::Value{offset_of(problem, role)}; };
  return {.q = tensor_parameters(problem, query),
          .k = tensor_parameters(problem, key),
          .v = tensor_parameters(problem, value),
          .out = tensor_parameters(problem, output),
          .lengths = only_if(sizes.has_bounds(), {data(key_lengths), offset(key_lengths),
                                                  data(query_lengths), offset(query_lengths)}),
          .mask = only_if(problem.operands[mask].is_given(),
                          {data(mask), offset(mask), summary.memory}),
          .bias = only_if(has_bias, {data(bias), offset(bias), dispatch::Value{natural_scale}}),
          .partials = nullptr,
          .sizes = {.mask_strides = strides_of(problem.operands[mask].layout),
                    .summary_strides = strides_of(summary.layout),
                    .bias_strides = strides_of(problem.operands[bias].layout),
                    .key_lengths_format = format_of(problem.operands[key_lengths]),
                    .query_lengths_format = format_of(problem.operands[query_lengths]),
                    .heads = sizes.heads,
                    .gqa_group = sizes.gqa_group(),
                    .queries = sizes.queries,
                    .keys = sizes.keys,
                    .head_dim = sizes.head_dim,
                    .window = window,
                    .lookahead = sizes.causal ? 0 : window - 1,
                    .bundle = 1,
                    .stacks = heads,
                    .section_stacks = heads,
                    .row_tiles = 1,
                    .tile_rows = sizes.queries,
                    .tile_keys = 1,
                    .splits = 1,
                    .split_keys = keys,
                    .tasks = heads},
          .scale = has_bias ? dispatch::Value{std::numbers::log2e} : dispatch::Value{binary_scale}};
}

std::vector<Define> job_defines(const dispatch::Problem& problem) {
  const Sizes sizes{problem};
  std::vector<Define> defines{dispatch::type_define("TYPE", sizes.type)};
  if (sizes.key_type != sizes.type)
    defines.push_back(dispatch::type_define("KEY_TYPE", sizes.key_type));
  if (sizes.has_bounds()) defines.emplace_back("HAS_BOUNDS", 1);
  if (problem.operands[mask].is_given()) defines.emplace_back("HAS_MASK", 1);
  if (problem.operands[bias].is_given())
    defines.push_back(dispatch::type_define("BIAS_TYPE", problem.operands[bias].type));
  return defines;
}

bool has_aligned_rows(const dispatch::Problem& problem, std::size_t width) {
  return std::ranges::all_of(std::array{query, key, value, output}, [&](Role role) {
    const Layout& layout = problem.operands[role].layout;
    const std::size_t starts = layout.offset | stride_of(layout, batch_axis) |
                               stride_of(layout, head_axis) | stride_of(layout, row_axis);
    return layout.strides[head_dim_axis] == 1 &&
           (starts | layout.shape[head_dim_axis]) % width == 0;
  });
}

std::size_t keys_of_a_query(const Sizes& sizes) {
  const std::size_t window = std::min(sizes.window.value_or(sizes.keys), sizes.keys);
  return std::min(sizes.causal ? window : 2 * window, sizes.keys);
}

std::size_t padded_head_dim(const Sizes& sizes) {
  return base::round_up(sizes.head_dim, 64);
}

}  // namespace weft::ops::attention
