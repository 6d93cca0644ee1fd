// The host's side of cl_kernels/ops/gemm/cpu_skinny.cl.
#include <algorithm>
#include <bit>
#include <numeric>

#include <weft/quantized.hpp>

#include "base/checked.hpp"
#include "ops/gemm/cpu.hpp"
#include "ops/gemm/fused.hpp"
#include "ops/gemm/skinny.hpp"

namespace weft::ops::gemm {
namespace {

/// A span is whole blocks of any quantised format.
constexpr std::size_t span_unit = 256;
/// The products that one accumulator adds in sequence.
constexpr std::size_t serial_products = 512;

/// With more rows, packing B costs less than it saves. A short k leaves too little to pay for the
/// end of each sum.
bool has_few_rows(const Product& product, bool along_k) {
  constexpr std::size_t k_for_each_row = 32;
  const std::size_t most_rows = along_k ? 48 : 16;
  return product.k >= min_skinny_k &&
         product.m <= std::clamp(product.k / k_for_each_row, max_skinny_rows, most_rows);
}

/// A sleeping thread may join a launch after much of a GEMV is done. With more groups than cores,
/// those that are awake take more of them.
std::size_t gemv_groups(const Product& product, std::size_t cores) {
  constexpr std::size_t least_group_bytes = 96 << 10, most_for_each_core = 8;
  const std::size_t column_bytes = product.b.format
                                       ? quantized_bytes(*product.b.format, {product.k})
                                       : product.k * size_of(product.b.type);
  const std::size_t least_columns = base::ceil_div(least_group_bytes, column_bytes);
  return std::clamp(product.n / least_columns, cores, most_for_each_core * cores);
}

}  // namespace

std::optional<dispatch::Step> cpu_skinny_step(const Product& given, dispatch::Planner& planner) {
  const Product product = given.b.format || given.m <= given.n ? given : given.mirrored();
  const bool along_k = product.b.row_stride == 1;
  if (!has_few_rows(product, along_k) || (!along_k && product.b.column_stride != 1)) return {};

  // The rows are shared evenly among the fewest tiles that fit in the registers.
  const bool is_roomy = has_32_vector_registers(planner.device);
  const std::size_t most_tile_rows = is_roomy ? 6 : 3 + std::size_t{along_k};
  const std::size_t tiles = base::ceil_div(product.m, most_tile_rows);
  const std::size_t tile_rows = base::ceil_div(product.m, tiles), rows = tiles * tile_rows;
  // Dequantising takes registers too.
  const std::size_t tight_streams = product.b.format ? 2 : 3;
  const std::size_t streams =
      planner.tunable("streams", is_roomy || tile_rows <= 2 ? 4 : tight_streams, {2, 3, 4, 6, 8});

  // The sums stay in the L1 cache, and the span of A in L2.
  const std::size_t accumulator_bytes = size_of(accumulator_type(product.operand_type()));
  const std::size_t width = vector_width_of(planner.device, accumulator_bytes);
  const std::size_t local_cells = planner.limits.local_memory_bytes / accumulator_bytes;
  const std::size_t cells = std::min(16 * 1024 / accumulator_bytes, local_cells / 4);
  const std::size_t a_cells = std::min(128 * 1024 / accumulator_bytes, local_cells / 2) + cells / 4;
  const std::size_t row_cells = a_cells / rows;
  if (row_cells < span_unit + line_floats || cells / rows < width) return {};
  const std::size_t span = std::min((row_cells - line_floats) / span_unit * span_unit,
                                    serial_products * (along_k ? width : 1));

  // A chunk holds whole pairs: as neighbours, or if they span the product, in two halves.
  const std::size_t distance = pair_distance_of(product);
  const bool has_halves = distance > 1 && 2 * distance == product.n;
  const std::size_t unit =
      has_halves ? 2 * width : std::lcm(width, std::max<std::size_t>(2 * distance, 1));
  const Product taken = with_few_row_fusions(product, unit <= cells / rows ? 1 : 0);
  const bool has_pairs = taken.fusions.pair_run > 0;
  const std::size_t chunk_unit = has_pairs ? unit : width;

  const std::size_t cores = cores_for_each(product, planner.limits.compute_units);
  const std::size_t groups =
      std::min(product.m == 1 && along_k ? gemv_groups(product, cores) : cores,
               base::ceil_div(product.n, chunk_unit));
  return taken.complete(
      {.file = "ops/gemm/cpu_skinny.cl",
       .defines = {{"VECTOR_WIDTH", width},
                   {"TILE_ROWS", tile_rows},
                   {"STREAMS", streams},
                   {"CELLS", cells},
                   {"A_CELLS", a_cells},
                   {"ALONG_K", along_k},
                   {"HAS_ONE_ROW", product.m == 1},
                   {"HALVES", has_pairs && has_halves ? 2 : 1},
                   {"CHUNK_UNIT", chunk_unit}},
       .kernel = kernels::gemm_cpu_skinny{.product = taken.parameters(),
                                          .span_length = span,
                                          .chunk_columns = cells / rows / chunk_unit * chunk_unit},
       .geometry = GridBlock{Grid{groups, 1, product.batches()}, Block{1, 1, 1}}},
      width);
}

}  // namespace weft::ops::gemm
