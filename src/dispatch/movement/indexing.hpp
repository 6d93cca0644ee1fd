// What gather and scatter_add share. The kernels' side is <weft/common/indices.cl>.
#pragma once

#include "dispatch/movement/walk.hpp"
#include "dispatch/operation.hpp"

namespace weft::dispatch::movement {

/// An operation whose operands are (from, indices, to). One of `from` and `to` is a table, whose
/// first dimension the indices count along, and the other is a list, with a row for each index.
struct Indexing {
  enum Attribute { skips_check };
  static constexpr std::size_t indices = 1;

  std::string_view name;
  std::array<std::string_view, 3> operands;
  std::size_t table;

  constexpr std::size_t list() const { return 2 - table; }

  void validate(const Problem& problem) const;

  /// Over the list's elements, in the order of its memory. The table's strides are 0 along the
  /// indices' dimensions, and the other way round.
  Walk walk(const Problem& problem) const;

  /// Adds WEFT_INDEXING_PARAMETERS and the indices' type to a step.
  void bind(Step& step, const Problem& problem, const Walk& walk) const;

  /// A step with a work-item for each index, which starts with WEFT_EACH_INDEX_PARAMETERS.
  Step over_indices(std::string file, std::string kernel, const Problem& problem,
                    const Planner& planner) const;

  /// Adds steps that wait for the device, and throw if an index is out of range. They come from
  /// the program of `bound`, and need a Status whose first word is 0.
  void add_check(Plan& plan, const Step& bound, ScratchAt status, const Problem& problem,
                 const Planner& planner) const;

  /// Packed operands, and random indices that are in range.
  Case packed_case(const Shape& table_shape, Scalar type, const Shape& indices_shape,
                   Scalar index_type) const;
  /// For a shape of NxKxW: N indices into K rows of W elements.
  Case bench_case(const Benchmark& asked) const;
};

}  // namespace weft::dispatch::movement
