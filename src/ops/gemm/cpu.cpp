// Chooses the blocking of cpu.cl from the device, and the cores' shares of C from the problem.
#include "ops/gemm/cpu.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "base/checked.hpp"
#include "base/platform.hpp"
#include "ops/gemm/pieces.hpp"
#include "ops/gemm/split_k.hpp"

namespace weft::ops::gemm {
namespace {

/// Whole cache lines, and whole runs of quantised weights.
constexpr std::size_t depth_unit = 32;

/// The kernel's defines. They depend on the device and the type, so one program serves every size.
struct CpuBlocking {
  std::size_t vector_width = 0;
  std::size_t tile_rows = 0;
  std::size_t tile_vectors = 0;
  std::size_t strip_rows = 0;
  std::size_t depth = 0;
  std::size_t columns = 0;

  std::size_t tile_columns() const { return tile_vectors * vector_width; }
};

CpuBlocking choose_cpu_blocking(std::size_t accumulator_bytes, dispatch::Planner& planner) {
  constexpr std::size_t kibibyte = 1024;
  CpuBlocking blocking{.vector_width = vector_width_of(planner.device, accumulator_bytes)};

  // The sums take three quarters of the registers, and a row of the panel most of the rest.
  blocking.tile_rows = planner.tunable("tile_rows", 6, {4, 6, 8, 12});
  blocking.tile_vectors =
      planner.tunable("tile_vectors", has_32_vector_registers(planner.device) ? 4 : 2, {2, 3, 4});
  // A strip stays in L1. A narrow panel does so too, while a wide one streams from L2.
  const bool wide = blocking.tile_columns() * accumulator_bytes > 128;
  blocking.strip_rows = base::round_up(
      planner.tunable("strip_rows", wide ? 6 : 24, {6, 12, 24, 48}), blocking.tile_rows);
  blocking.depth = planner.tunable("depth", 256, {128, 192, 256, 384, 512});

  // OpenCL does not tell the size of L2, but CPU drivers size local memory after it. The block
  // gets half, and leaves the rest to A and C as they stream through.
  const std::size_t local_bytes = planner.limits.local_memory_bytes;
  const std::size_t default_kib = local_bytes >= 1024 * kibibyte ? 512 : 256;
  const std::size_t block_kib = planner.tunable("block_kib", default_kib, {128, 256, 512, 1024});
  const auto strip_bytes = [&] {
    return blocking.strip_rows * (blocking.depth + line_floats) * accumulator_bytes;
  };
  const auto panel_bytes = [&] {
    return blocking.tile_columns() * blocking.depth * accumulator_bytes;
  };
  while (blocking.depth > depth_unit && strip_bytes() + panel_bytes() > local_bytes / 2) {
    blocking.depth = base::round_up(blocking.depth / 2, depth_unit);
  }
  // A driver may count padding between the two arrays.
  const std::size_t spare = local_bytes - std::min(local_bytes, strip_bytes() + kibibyte);
  const std::size_t panels = std::min(block_kib * kibibyte, spare) / panel_bytes();
  blocking.columns = std::max<std::size_t>(panels, 1) * blocking.tile_columns();
  return blocking;
}

struct CpuSplit {
  Product product;
  std::size_t across = 1;
  std::size_t down = 1;
  /// Roughly the cycles that the busiest core needs.
  double cycles = 0;
};

CpuSplit estimate_split(const Product& product, std::size_t across, std::size_t down,
                        const CpuBlocking& blocking) {
  constexpr double vectors_per_cycle = 2;
  constexpr double cycles_to_pack = 0.5;
  constexpr double cycles_to_store_alone = 2;
  const auto share = [](std::size_t size, std::size_t tile, std::size_t splits) {
    return base::ceil_div(base::ceil_div(size, tile), splits) * tile;
  };
  const auto real = [](std::size_t count) { return static_cast<double>(count); };
  const std::size_t rows = share(product.m, blocking.tile_rows, down);
  const std::size_t columns = share(product.n, blocking.tile_columns(), across);
  const std::size_t k = std::max<std::size_t>(product.k, 1);

  const double multiply = real(rows) * real(columns / blocking.vector_width) / vectors_per_cycle;
  const double packed =
      real(columns) + real(rows) * real(base::ceil_div(columns, blocking.columns));
  const bool stores_vectors = product.c.column_stride == 1 && product.n >= blocking.tile_columns();
  const double stored_alone =
      stores_vectors ? 0 : real(std::min(rows, product.m)) * real(std::min(columns, product.n));
  return {product, across, down,
          real(k) * (multiply + packed * cycles_to_pack) +
              real(base::ceil_div(k, blocking.depth)) * stored_alone * cycles_to_store_alone};
}

/// Tries every grid of at most one group a core, on the product and on its transpose.
CpuSplit choose_cpu_split(const Product& given, const CpuBlocking& blocking, std::size_t cores) {
  CpuSplit best = estimate_split(given, 1, 1, blocking);
  for (const Product& product : {given, given.mirrored()}) {
    const std::size_t tiles_across = base::ceil_div(product.n, blocking.tile_columns());
    const std::size_t tiles_down = base::ceil_div(product.m, blocking.tile_rows);
    for (std::size_t across = 1; across <= std::min(cores, tiles_across); ++across) {
      const CpuSplit split =
          estimate_split(product, across, std::min(cores / across, tiles_down), blocking);
      if (split.cycles < best.cycles) best = split;
    }
  }
  return best;
}

dispatch::Plan plan_cpu(const dispatch::Problem& problem, dispatch::Planner& planner) {
  const Product given{problem};
  if (auto skinny = cpu_skinny_step(given, planner)) return {{std::move(*skinny)}};

  const CpuBlocking blocking =
      choose_cpu_blocking(size_of(accumulator_type(given.operand_type())), planner);
  const CpuSplit split =
      choose_cpu_split(given, blocking, cores_for_each(given, planner.limits.compute_units));
  const Product& product = split.product;
  // The kernel adds up blocks of k, so its splits can be longer than a GPU's.
  const std::size_t split_length = base::round_up(
      base::ceil_div(product.k, accurate_splits(product, dispatch::max_serial_terms)), depth_unit);
  dispatch::Plan plan;
  add_split_k(plan, product, split_length, [&](const Product& part) {
    // The sums cannot grow in c if it is shorter, or a fused epilogue may want its old values.
    const bool has_scratch = is_short_float(part.c.type) || part.fusions.has_epilogue;
    const Matrix scratch = has_scratch ? part.add_accumulators(plan) : Matrix{};
    return part.complete(
        {.file = "ops/gemm/cpu.cl",
         .defines = {{"VECTOR_WIDTH", blocking.vector_width},
                     {"TILE_ROWS", blocking.tile_rows},
                     {"TILE_VECTORS", blocking.tile_vectors},
                     {"STRIP_ROWS", blocking.strip_rows},
                     {"BLOCK_DEPTH", blocking.depth},
                     {"BLOCK_COLUMNS", blocking.columns},
                     {"HAS_SCRATCH", has_scratch}},
         .kernel = kernels::gemm_cpu{.product = part.parameters(), .scratch = scratch.parameters()},
         .geometry = GridBlock{Grid{split.across, split.down, part.batches() * part.splits()},
                               Block{1, 1, 1}}},
        blocking.vector_width);
  });
  return plan;
}

}  // namespace

// A CPU device is the host's own processor, so the host's architecture is the kernel's.
bool has_32_vector_registers(const DeviceInfo& device) {
  return base::is_arm64 || device.float_vector_width >= 16;
}

std::size_t vector_width_of(const DeviceInfo& device, std::size_t accumulator_bytes) {
  return std::clamp<std::size_t>(std::bit_floor(device.float_vector_width), 4, 16) * sizeof(float) /
         accumulator_bytes;
}

std::size_t cores_for_each(const Product& product, std::size_t cores) {
  return product.batches() >= 8 * cores ? 1 : cores / std::gcd(cores, product.batches());
}

constinit const dispatch::Variant cpu_variant{"cpu", dispatch::needs_cpu, in_pieces<plan_cpu>};

}  // namespace weft::ops::gemm
