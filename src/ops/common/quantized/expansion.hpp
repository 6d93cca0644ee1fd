// The host's side of <weft/ops/common/quantized/expand.cl>, which serves `dequantize` and `gather`.
#pragma once

#include "ops/common/movement/walk.hpp"
#include "ops/common/quantized/quantized.hpp"

namespace weft::ops::quantized {

struct Expansion {
  Quantization format;
  /// Where the numbers go.
  dispatch::Operand to;
  /// Over the blocks.
  movement::Walk walk;
  /// With null indices, the walk alone leads to each block.
  kernels::IndexingParameters arrays;
  bool is_for_cpu;

  /// All but its kernel, and the define INDEX.
  dispatch::Step step(const dispatch::Planner& planner) const;
  /// `status` may be null.
  dispatch::KernelCall kernel(dispatch::Memory status) const;
};

/// A step of `file` for a CPU, each of whose work-items owns a few of the walk's blocks.
std::pair<dispatch::Step, kernels::ShareParameters> block_shares(std::string file,
                                                                 const movement::Walk& walk,
                                                                 Quantization format);

/// A step of `file` with so many work-items.
dispatch::Step item_step(std::string file, const movement::Walk& walk, std::size_t items,
                         const dispatch::Planner& planner);

}  // namespace weft::ops::quantized
