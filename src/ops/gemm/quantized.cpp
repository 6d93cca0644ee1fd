#include "ops/gemm/quantized.hpp"

#include <algorithm>
#include <bit>

#include "base/checked.hpp"
#include "ops/common/operations.hpp"
#include "ops/common/quantized/quantized.hpp"
#include "ops/gemm/fused.hpp"
#include "ops/gemm/pieces.hpp"
#include "ops/gemm/skinny.hpp"
#include "ops/gemm/split_k.hpp"

namespace weft::ops::gemm {
namespace {

dispatch::Plan plan_quantized_skinny(const Product& product, dispatch::Planner& planner) {
  constexpr std::size_t most_rows = 8;
  const geometry::DeviceLimits& limits = planner.limits;
  const std::size_t rows = std::min(std::bit_ceil(product.m), most_rows);
  // Longer runs spread the work of finding a scale, but read more rows of A less well.
  const std::size_t lone_run = block_of(*product.b.format).weights > 32 ? 16 : 8;
  const std::size_t run = planner.tunable("run", rows == 1 ? lone_run : 4, {4, 8, 16});
  const std::size_t columns = planner.tunable("item_columns", 4, {1, 2, 4, 8});
  const std::size_t items = std::bit_floor(
      std::min({planner.tunable("group_items", product.k < 2048 ? 32 : 64, {32, 64, 128, 256}),
                limits.max_group_items, limits.max_group_extent[0],
                limits.local_memory_bytes / (columns * sizeof(float))}));
  const std::size_t groups = base::ceil_div(product.m, rows) * base::ceil_div(product.n, columns);
  // A split is whole blocks.
  const std::size_t step = std::max(items * 2 * run, block_of(*product.b.format).weights);
  const std::size_t splits =
      splits_to_fill(groups * product.batches(), product.k / step, limits.compute_units);
  const std::size_t split_length =
      choose_split_length(splits, product, step, accurate_skinny_steps * step, planner);

  const std::size_t pairs = split_length >= product.k ? pair_run(product, 1, columns) : 0;

  dispatch::Plan plan;
  add_split_k(plan, with_few_row_fusions(product, pairs), split_length, [&](const Product& part) {
    return part.complete(
        {.file = "ops/gemm/quantized_skinny.cl",
         .defines = {{"ROWS", rows},
                     {"ITEM_COLUMNS", columns},
                     {"ITEMS_DEEP", items},
                     {"RUN", run},
                     {"A_HAS_FOURS", part.a.has_vector_rows(part.k, 4)}},
         .kernel = kernels::gemm_quantized_skinny{part.parameters()},
         .geometry = GridBlock{Grid{groups, part.splits(), part.batches()}, Block{items, 1, 1}}});
  });
  return plan;
}

dispatch::Operand transposed(dispatch::Operand operand) {
  const std::size_t last = operand.layout.shape.rank() - 1;
  std::swap(operand.layout.shape[last], operand.layout.shape[last - 1]);
  std::swap(operand.layout.strides[last], operand.layout.strides[last - 1]);
  return operand;
}

}  // namespace

dispatch::Plan plan_quantized(const dispatch::Variant& dense, const dispatch::Problem& problem,
                              dispatch::Planner& planner) {
  constexpr std::size_t few_rows = 32;
  const Product product{problem};
  const bool can_stream = product.batches() <= planner.limits.max_groups[2] &&
                          product.m * product.n <= planner.limits.max_groups[0];
  if (product.m > few_rows || !can_stream) {
    if (auto plan = plan_dequantized(dense, problem, planner)) return std::move(*plan);
  }
  return can_stream ? plan_quantized_skinny(product, planner)
                    : naive_variant.plan(problem, planner);
}

std::optional<dispatch::Plan> plan_dequantized(const dispatch::Variant& dense,
                                               const dispatch::Problem& problem,
                                               dispatch::Planner& planner) {
  // Whole tiles, which also leave each panel aligned as the first is.
  constexpr std::size_t unit_columns = 256;
  constexpr std::size_t scratch_bytes = 128 << 20;
  Options options = problem.options.as<Options>();
  const Quantization format = *std::exchange(options.format, std::nullopt);
  const Scalar type = problem.operands[a_place].type;
  const Shape whole = logical_b(problem).layout.shape;
  const std::size_t last = whole.rank() - 1, n = whole[last];
  const std::size_t column_bytes = Layout::packed(whole.without(last)).count() * size_of(type);
  const std::size_t room = scratch_bytes / column_bytes;
  const std::size_t widest = n <= room ? n : room / unit_columns * unit_columns;
  if (widest == 0) return std::nullopt;
  const std::size_t panels = base::ceil_div(n, widest);
  const std::size_t width = std::min(base::round_up(base::ceil_div(n, panels), unit_columns), n);

  dispatch::Plan plan;
  const dispatch::ScratchAt scratch = plan.add_scratch(width * column_bytes);
  for (std::size_t first = 0; first < n; first += width) {
    const std::size_t count = std::min(width, n - first);
    const dispatch::Operand numbers{type,
                                    Layout::packed(whole.without(last).with(last - 1, count))};
    add_part(plan, planner,
             {.operation = dequantize_operation,
              .problem = {{transposed(slice_from_end(problem.operands[b_place], 0, first, count)),
                           numbers},
                          quantized::Options{format}},
              .operands = {dispatch::OperandAt{b_place}, scratch}});
    const dispatch::Part product{
        .operation = gemm_operation,
        .problem = {{problem.operands[a_place], transposed(numbers),
                     slice_from_end(problem.operands[bias_place], 0, first, count),
                     slice_from_end(problem.operands[c_place], 0, first, count)},
                    options},
        .operands = {dispatch::OperandAt{a_place}, scratch, dispatch::OperandAt{bias_place},
                     dispatch::OperandAt{c_place}},
        .scalars = {dispatch::ScalarAt{alpha_place}, dispatch::ScalarAt{beta_place}}};
    // All panels get the settings, but only the first declares the parameters.
    dispatch::Planner follower = planner;
    add_planned_part(plan, dense.plan(product.problem, first == 0 ? planner : follower), product);
  }
  return plan;
}

WeightTiles::WeightTiles(const Product& product) {
  constexpr std::size_t pack = 16, most_warp_rows = 32;
  const QuantizedBlock block = block_of(*product.a.format);
  const std::size_t bytes = tile_k / block.weights * block.bytes;
  fits = std::max(product.a.row_stride, 2 * product.k) < (std::size_t{1} << 30) / most_warp_rows;
  is_aligned =
      product.k % tile_k == 0 && bytes % pack == 0 && product.a.has_aligned_rows(product.k, pack);
  row_bytes = pack * (base::ceil_div(is_aligned ? bytes : bytes + pack - 2, pack) | 1);
}

}  // namespace weft::ops::gemm
