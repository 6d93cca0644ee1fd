// The host's side of cl_kernels/ops/attention/job.cl: a problem as the kernels take it.
#pragma once

#include <cstddef>
#include <vector>

#include "kernels/attention.hpp"
#include "ops/attention/attention.hpp"

namespace weft::ops::attention {

/// The stride along an axis of BxHxNxM, or of BxHxNxD, that a layout is broadcast to. One that
/// leads nowhere is 0, and so suits any alignment.
std::size_t stride_of(const Layout& layout, Axis axis);

/// What mask_summary.cl writes: a byte for each tile that has a part of the mask to itself.
struct MaskSummary {
  Layout layout = Layout::packed({0, 0, 0, 0});
  dispatch::Memory memory = nullptr;
};

/// With each head as one task. `Tasks` cuts it finer.
kernels::JobParameters job_parameters(const dispatch::Problem& problem,
                                      const MaskSummary& summary = {});

std::vector<Define> job_defines(const dispatch::Problem& problem);

/// Whether every row of q, k, v and out is whole, aligned pieces of `width` neighbouring elements,
/// which is a power of two.
bool has_aligned_rows(const dispatch::Problem& problem, std::size_t width);

/// The most that one query sees.
std::size_t keys_of_a_query(const Sizes& sizes);

/// The head dimension that a GPU's kernel is built for: rounded up to a multiple of 64.
std::size_t padded_head_dim(const Sizes& sizes);

}  // namespace weft::ops::attention
