// Matrices and graphs to test and time with.
#pragma once

#include "ops/common/csr/csr.hpp"
#include "verify/contract.hpp"

namespace weft::verify::csr {

using namespace ops::csr;

/// Where a matrix's entries lie, as formulas.
struct Pattern {
  std::string name;
  std::size_t rows;
  std::size_t columns;
  /// The entries in all rows before this one.
  std::function<std::size_t(std::size_t row)> offset;
  std::function<std::size_t(std::size_t entry)> column;

  std::size_t entries() const { return offset(rows); }
};

/// `length` entries in each row, on diagonals in threes, as from a stencil on a grid.
Pattern regular(std::size_t rows, std::size_t length);
/// Rows of Pareto's distribution with about that mean, the longest with some hundredths of all
/// entries, in random columns.
Pattern power_law(std::size_t rows, std::size_t mean_length);
/// Each vertex has an edge to the one before it and to the one after.
Pattern chain(std::size_t vertices);
/// Rows of these lengths, each repeated so many times, in random columns.
struct Rows {
  std::size_t count;
  std::size_t length;
};
Pattern listed(std::initializer_list<Rows> list, std::size_t columns);

/// A case with the pattern's offsets and indices as its first operands, at odd places in their
/// buffers if `is_shifted`.
Case case_of(const Pattern& pattern, Scalar offset_type, Scalar index_type,
             bool is_shifted = false);

/// The bytes of the offsets and the indices.
double structure_bytes(const dispatch::Problem& problem);

/// Reads a case's offsets or indices.
inline std::size_t integer_at(const HostArray& array, std::size_t index) {
  return size_of(array.operand().type) == 4 ? array.data<std::uint32_t>()[index]
                                            : array.data<std::uint64_t>()[index];
}

}  // namespace weft::verify::csr
