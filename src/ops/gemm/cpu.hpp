// What the plans for CPUs share.
#pragma once

#include "ops/gemm/product.hpp"

namespace weft::ops::gemm {

/// The sums in a cache line, at most.
inline constexpr std::size_t line_floats = 16;

bool has_32_vector_registers(const DeviceInfo& device);

/// The sums in a vector register.
std::size_t vector_width_of(const DeviceInfo& device, std::size_t accumulator_bytes);

/// Among how many cores to share each matrix, so that a small batch still comes out even.
std::size_t cores_for_each(const Product& product, std::size_t cores);

/// A step of cpu_skinny.cl. Nothing unless the product or its mirror image has few rows, and B can
/// be read as vectors where it is.
std::optional<dispatch::Step> cpu_skinny_step(const Product& product, dispatch::Planner& planner);

}  // namespace weft::ops::gemm
