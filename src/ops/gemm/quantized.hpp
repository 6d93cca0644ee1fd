// The plans for quantised weights that all of a GPU's variants can fall back on.
#pragma once

#include "ops/gemm/product.hpp"

namespace weft::ops::gemm {

/// Few rows use cl_kernels/ops/gemm/quantized_skinny.cl, and more are `plan_dequantized`.
dispatch::Plan plan_quantized(const dispatch::Variant& dense, const dispatch::Problem& problem,
                              dispatch::Planner& planner);

/// Dequantises one panel of columns after another to scratch of a bounded size, in a's type, and
/// has the variant `dense` multiply by it. Nothing if even the narrowest panel is too large.
std::optional<dispatch::Plan> plan_dequantized(const dispatch::Variant& dense,
                                               const dispatch::Problem& problem,
                                               dispatch::Planner& planner);

/// For a matrix unit, and a product that is mirrored so that a is quantised. b must be K-major and
/// aligned by the time of the second.
bool suits_quantized_gemv(const Product& product, dispatch::Planner& planner);
void add_quantized_gemv(dispatch::Plan& plan, const Product& product, dispatch::Planner& planner);

/// For a product as it was given, whose weights are aligned tiles. False if it does not suit.
bool add_nibble_gemv(dispatch::Plan& plan, const Product& product, dispatch::Planner& planner);

/// The host's side of cl_kernels/ops/gemm/weight_tiles.cl, for a product whose a is quantised.
struct WeightTiles {
  static constexpr std::size_t tile_k = 256;

  explicit WeightTiles(const Product& product);

  /// Whether the kernel can count a warp's rows in 31 bits.
  bool fits;
  bool is_aligned;
  /// What a row of one k-tile takes of local memory.
  std::size_t row_bytes;

  Define define() const { return {"WEIGHTS_ARE_ALIGNED", is_aligned}; }
};

}  // namespace weft::ops::gemm
