// What the operations that move elements share. The kernels' side is <weft/ops/common/walk.cl>.
#pragma once

#include <utility>
#include <vector>

#include "dispatch/plan.hpp"
#include "kernels/common.hpp"

namespace weft::ops::movement {

/// An offset or a stride for each of the arrays that are walked together.
struct PerArray {
  std::size_t to = 0;
  std::size_t from = 0;
  std::size_t indices = 0;

  friend bool operator==(const PerArray&, const PerArray&) = default;
};

struct Dimension {
  std::size_t size = 1;
  PerArray strides{};
};

/// The elements of one shape, in an order that suits the memory. A unit is an element, or several
/// neighbours that move as one; `to` and `from` count in units.
struct Walk {
  /// The fastest first. The first is called the columns, and the second the rows.
  std::vector<Dimension> dimensions{};
  PerArray offsets{};
  std::size_t unit_bytes = 0;
  std::size_t unit_elements = 1;
  /// How far one step of an index leads in the array that it indexes.
  std::size_t index_stride = 0;

  /// A dimension of size 1 stands for those beyond the last.
  Dimension operator[](std::size_t dimension) const {
    return dimension < dimensions.size() ? dimensions[dimension] : Dimension{};
  }
  std::size_t count() const;
  /// Whether each row is one stretch of memory in both `to` and `from`.
  bool has_packed_rows() const { return (*this)[0].strides == PerArray{1, 1, 0}; }

  /// Where `from` and `to` start, if they are these operands.
  dispatch::OffsetAt from_offset(std::size_t operand) const {
    return {operand, offsets.from, unit_elements};
  }
  dispatch::OffsetAt to_offset(std::size_t operand) const {
    return {operand, offsets.to, unit_elements};
  }

  /// Sorts the dimensions by one array's strides, drops those of size 1, and joins those that
  /// continue each other.
  void simplify(std::size_t PerArray::*leader);
  /// Makes the units as large as the rows' length and alignment allow, up to `max_bytes`.
  void widen(std::size_t max_bytes);
  /// Makes a later dimension the rows.
  void take_as_rows(std::size_t dimension);
};

/// Over the first `rank` dimensions of two operands of one shape, simplified for `to`.
Walk walk_of(const dispatch::Operand& from, const dispatch::Operand& to, std::size_t rank);

/// Over all dimensions but one of three layouts, which agree in the others. It is not yet
/// simplified.
Walk walk_around(std::size_t axis, const Layout& to, const Layout& from, const Layout& indices);

/// Over a layout, as `to`, so that an element's number is its row-major position.
Walk row_major_walk(const Layout& layout);

/// A walk is dealt out in blocks of `width` columns by `height` rows.
struct Blocking {
  std::size_t width = 1;
  std::size_t height = 1;
};

std::size_t count_blocks(const Walk& walk, const Blocking& blocking);

/// The unsigned OpenCL C type of 1 to 16 bytes.
std::string_view unit_type(std::size_t bytes);

kernels::WalkParameters walk_parameters(const Walk& walk, const Blocking& blocking = {});

/// A step with the define of walk.cl. It has no kernel or geometry yet.
dispatch::Step walk_step(std::string file, const Walk& walk);

/// For a kernel of one unit type, in which each work-item owns UNITS units, a group's size apart.
dispatch::Step unit_step(std::string file, const Walk& walk, std::size_t default_units,
                         dispatch::Planner& planner);

/// For a CPU's kernel, in which each work-item owns as many whole blocks as make about `share`
/// units. Gives the step and the kernel's WEFT_SHARE_PARAMETERS.
std::pair<dispatch::Step, kernels::ShareParameters> share_step(std::string file, const Walk& walk,
                                                               const Blocking& blocking,
                                                               std::size_t share);

/// Blocks of about `units` units that take whole rows, or else part of one.
Blocking whole_rows(const Walk& walk, std::size_t units);

/// Whether a CPU should write `to` past its caches, since they could not hold it anyway.
bool should_stream(const Walk& walk, dispatch::Planner& planner);

}  // namespace weft::ops::movement
