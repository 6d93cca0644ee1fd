#include "ops/gemm/skinny.hpp"

#include <algorithm>
#include <bit>

#include "base/checked.hpp"
#include "ops/gemm/fused.hpp"
#include "ops/gemm/split_k.hpp"

namespace weft::ops::gemm {
namespace {

/// The PACKS_ values of skinny.cl.
enum class Packs { none, along_k, along_n };

/// The defines of skinny.cl.
struct Sweep {
  Packs packs = Packs::none;
  std::size_t item_columns = 4;
  std::size_t item_depth = 1;
  std::size_t items_across = 1;
  std::size_t items_deep = 1;
  std::size_t stages = 1;
};

Sweep choose_sweep(const Product& product, dispatch::Planner& planner) {
  const geometry::DeviceLimits& limits = planner.limits;
  const std::size_t pack = 16 / size_of(product.b.type);
  // With groups enough for several rounds, it pays to make each do more. With fewer, to end soon.
  const bool is_wide = product.n * product.batches() >= 96 * limits.compute_units;
  Sweep sweep;
  if (product.b.transposed().has_vector_rows(product.k, pack) &&
      (pack <= 4 || product.a.has_vector_rows(product.k, pack))) {
    const std::size_t columns = is_wide && product.m == 1 ? 8 : 4;
    sweep = {Packs::along_k, planner.tunable("item_columns", columns, {1, 2, 4, 8}), pack};
  } else if (product.b.has_vector_rows(product.n, pack)) {
    sweep = {Packs::along_n, pack, 1};
  }
  const bool runs_along_k = product.b.row_stride == 1 || product.n == 1;
  const std::size_t steps = product.k / sweep.item_depth;
  const std::size_t deep_items = is_wide
                                     ? std::clamp<std::size_t>(std::bit_floor(steps / 2), 32, 128)
                                 : steps >= 1024 ? 256
                                                 : 128;
  const std::size_t item_bytes = sweep.item_columns * size_of(accumulator_type(product.b.type));
  const std::size_t items = std::bit_floor(std::min(
      {planner.tunable("group_items", runs_along_k ? deep_items : 256, {32, 64, 128, 256, 512}),
       limits.max_group_items, limits.max_group_extent[0],
       limits.local_memory_bytes / item_bytes}));
  if (!runs_along_k) {
    // Rows that start anywhere waste less at the ends of a longer stretch.
    const std::size_t across = sweep.packs == Packs::none && product.n > 64 ? 32 : 8;
    sweep.items_across =
        std::min(items, planner.tunable("items_across", across, {2, 4, 8, 16, 32}));
  }
  sweep.items_deep = items / sweep.items_across;
  sweep.stages =
      planner.tunable("blocks_ahead", sweep.packs == Packs::along_k ? 1 : 8, {1, 2, 4, 8});
  return sweep;
}

}  // namespace

std::size_t splits_to_fill(std::size_t groups, std::size_t steps, std::size_t units) {
  constexpr std::size_t most = 256;
  if (4 * groups >= 3 * units) return 1;
  return std::bit_floor(std::clamp<std::size_t>(std::min(4 * units / groups, steps / 8), 1, most));
}

std::optional<Product> as_skinny(const Product& product) {
  if (std::min(product.m, product.n) > max_skinny_rows || product.k < min_skinny_k) return {};
  return product.m <= product.n ? product : product.mirrored();
}

std::optional<dispatch::Plan> plan_skinny(const Product& product, bool uses_ptx,
                                          dispatch::Planner& planner) {
  const std::optional<Product> skinny = as_skinny(product);
  if (!skinny || skinny->batches() > planner.limits.max_groups[2] ||
      skinny->n > planner.limits.max_groups[0])
    return {};
  const Sweep sweep = choose_sweep(*skinny, planner);
  const std::size_t groups = base::ceil_div(skinny->n, sweep.items_across * sweep.item_columns);
  const std::size_t lines = sweep.items_deep * sweep.item_depth;
  const std::size_t splits =
      splits_to_fill(groups * skinny->batches(), skinny->k / lines, planner.limits.compute_units);

  const std::size_t split_length =
      choose_split_length(splits, *skinny, lines, accurate_skinny_steps * lines, planner);
  const std::size_t run = pair_run(*skinny, sweep.packs == Packs::along_n ? sweep.item_columns : 1,
                                   sweep.items_across * sweep.item_columns);

  dispatch::Plan plan;
  add_split_k(
      plan, with_few_row_fusions(*skinny, split_length >= skinny->k ? run : 0), split_length,
      [&](const Product& part) {
        dispatch::Step step = part.complete(
            {.file = "ops/gemm/skinny.cl",
             .defines = {{"ROWS", std::bit_ceil(part.m)},
                         {"PACKS", static_cast<int>(sweep.packs)},
                         {"A_HAS_PACKS", sweep.packs == Packs::along_k &&
                                             part.a.has_vector_rows(part.k, sweep.item_depth)},
                         {"ITEM_COLUMNS", sweep.item_columns},
                         {"ITEM_DEPTH", sweep.item_depth},
                         {"ITEMS_ACROSS", sweep.items_across},
                         {"ITEMS_DEEP", sweep.items_deep},
                         {"STAGES", sweep.stages}},
             .kernel = kernels::gemm_skinny{part.parameters()},
             .geometry = GridBlock{Grid{groups, part.splits(), part.batches()},
                                   Block{sweep.items_across * sweep.items_deep, 1, 1}}});
        if (uses_ptx) step.defines.emplace_back("WEFT_USE_PTX");
        return step;
      });
  return plan;
}

}  // namespace weft::ops::gemm
