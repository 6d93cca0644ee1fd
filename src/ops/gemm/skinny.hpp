#pragma once

#include "ops/gemm/product.hpp"

namespace weft::ops::gemm {

inline constexpr std::size_t max_skinny_rows = 4;
/// Shorter sums leave most of a group idle.
inline constexpr std::size_t min_skinny_k = 64;
/// The steps that a work-item adds up in sequence, if k is very long.
inline constexpr std::size_t accurate_skinny_steps = 512;

/// Enough groups for every compute unit, as long as each work-item still has a few steps to take.
std::size_t splits_to_fill(std::size_t groups, std::size_t steps, std::size_t units);

/// The product or its mirror image, whichever has so few rows that its time is that of reading B
/// once; nothing if neither has.
std::optional<Product> as_skinny(const Product& product);

/// A GPU's plan for such a product, with cl_kernels/ops/gemm/skinny.cl; nothing for another one.
std::optional<dispatch::Plan> plan_skinny(const Product& product, bool uses_ptx,
                                          dispatch::Planner& planner);

}  // namespace weft::ops::gemm
