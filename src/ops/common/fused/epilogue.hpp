// The host's side of <weft/ops/common/epilogue.cl>.
#pragma once

#include <span>

#include "dispatch/plan.hpp"
#include "ops/common/fused/fused.hpp"

namespace weft::ops::fused {

/// The places of the operands that a problem's epilogue reads.
std::vector<std::size_t> array_places(const dispatch::Problem& problem);

/// An Epilogue as one kernel indexes it.
struct EpilogueCode {
  const dispatch::Problem& problem;
  /// For each array, along the kernel's own axes.
  std::vector<dispatch::PerDimension> strides;

  /// `result` is the kernel's name for its output's memory, if that is `restrict`.
  void add_to(dispatch::Step& step, std::size_t vector_width, std::string_view result = {}) const;
  /// Those of EPILOGUE_VARARGS.
  void add_arguments(std::vector<dispatch::Vararg>& arguments) const;
};

}  // namespace weft::ops::fused
