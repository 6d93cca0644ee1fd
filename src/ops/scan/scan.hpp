#pragma once

#include <algorithm>

#include "dispatch/operation.hpp"
#include "kernels/scan.hpp"

namespace weft::ops::scan {

/// The operator is the problem's first code.
struct Options {
  std::size_t axis = 0;
  bool exclusive = false;

  auto fields() { return std::tie(axis, exclusive); }
};

/// A valid problem as `count` rows of `length` elements, each of which is scanned alone.
struct Rows {
  explicit Rows(const dispatch::Problem& problem);

  kernels::RowsParameters parameters() const;
  /// A step that knows the operator.
  dispatch::Step step(std::string file, dispatch::KernelCall kernel,
                      const Geometry& geometry) const;

  /// The room for a value beside a mark, in words, by which groups pass it on.
  std::size_t notice_bytes() const { return 2 * std::max<std::size_t>(size_of(value_type), 4); }

  const dispatch::Problem& problem;
  Scalar type;
  /// What the elements are combined as.
  Scalar value_type;
  std::size_t axis;
  std::size_t length;
  std::size_t count;
  /// The other dimensions of more than one index, the output's fastest first.
  std::vector<std::size_t> across;
  /// Where the input and the output lie.
  std::array<dispatch::Memory, 2> memory{dispatch::OperandAt{0}, dispatch::OperandAt{1}};
};

extern const dispatch::Variant nvidia_variant;
extern const dispatch::Variant cpu_variant;
extern const dispatch::Variant portable_variant;
extern const dispatch::Variant kogge_stone_variant;
extern const dispatch::Variant brent_kung_variant;

}  // namespace weft::ops::scan
