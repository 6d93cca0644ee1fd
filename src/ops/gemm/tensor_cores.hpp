// What the hopper and mma variants have in common. Both move operands in aligned pieces of 16
// bytes.
#pragma once

#include "ops/gemm/split_k.hpp"

namespace weft::ops::gemm {

/// Whether an operand with a row for each k (B, or the transpose of A) has its neighbouring entries
/// along k. Otherwise, once it is aligned, they lie along m or n.
bool is_k_major(const Matrix& operand, std::size_t k);

/// The largest distance of which every matrix's place in the batch is a multiple.
std::size_t plane_stride(const Matrix& matrix);

/// Whether the copy engine can take rows of so many columns where they are.
bool suits_copy_engine(const Matrix& matrix, std::size_t rows, std::size_t columns,
                       const Product& product);

/// For such an operand that is k x width: the most numbers, up to a pack's, that divide the start
/// of each row.
std::size_t row_alignment(const Matrix& operand, std::size_t width, std::size_t k);
/// Whether c has rows of 16-bit numbers that are not whole packs.
bool has_ragged_result(const Product& product);

struct TensorKernel {
  std::span<const Tiling> tilings;
  CostModel costs;
  bool (*fits)(const Tiling&, const Product&, const dispatch::Planner&);
  /// All but the defines of jobs.cl and what `Product::complete` adds.
  dispatch::Step (*step)(const Tiling&, const Product&, dispatch::Plan&, dispatch::Planner&);
  /// Whether a, even in TF32, may have its neighbouring entries along m.
  bool transposes_any_a = false;
  /// Whether it takes rows of 16-bit numbers that start anywhere.
  bool shifts_operands = false;
};

/// For products that are mirrored so that a is quantised.
extern const TensorKernel quantized_mma_kernel;
extern const TensorKernel quantized_hopper_kernel;

inline constexpr std::size_t warpgroup_items = 128;
inline constexpr std::size_t map_bytes = 128;
/// What Hopper's local memory leaves for tiles, beside the barriers and the maps' drafts.
inline constexpr std::size_t hopper_tile_bytes = 225 * 1024;

/// An operand that the kernel cannot take as it lies is copied to scratch first, if it is used
/// often enough to repay that. Otherwise a variant that can takes over, unless there are settings
/// for this one. Products that gain nothing from tensor cores get the portable plan.
dispatch::Plan plan_on_tensor_cores(const TensorKernel& kernel, const dispatch::Problem& problem,
                                    dispatch::Planner& planner);

/// A job is one split of one tile.
inline std::size_t job_count(const Tiling& tiling, const Product& product) {
  return tiling.tiles(product) * product.splits() * product.batches();
}

}  // namespace weft::ops::gemm
