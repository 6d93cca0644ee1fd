// What the operations on a CsrMatrix share. Their first two operands are its offsets and indices,
// and the kernels' side is <weft/ops/common/csr.cl>.
#pragma once

#include "dispatch/operation.hpp"
#include "kernels/common.hpp"

namespace weft::ops::csr {

inline constexpr std::size_t offsets_operand = 0;
inline constexpr std::size_t indices_operand = 1;

/// For an operation that must know the width of the matrix, which its operands do not show.
struct Options {
  std::size_t columns = 0;

  auto fields() { return std::tie(columns); }
};

struct Sizes {
  explicit Sizes(const dispatch::Problem& problem)
      : rows{problem.operands[offsets_operand].layout.count() - 1},
        entries{problem.operands[indices_operand].layout.count()} {}

  std::size_t rows;
  std::size_t entries;
};

/// These throw InvalidArgument unless the operands can be a matrix's offsets and indices, or its
/// values. They do not see the contents.
void validate(const dispatch::Problem& problem);
void validate_values(const dispatch::Problem& problem, const dispatch::Operand& values);

kernels::CsrParameters parameters(const dispatch::Problem& problem);

/// A step with the defines of csr.cl. It has no kernel or geometry yet.
dispatch::Step step(const dispatch::Problem& problem, std::string file);

}  // namespace weft::ops::csr
