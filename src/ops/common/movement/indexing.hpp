// What gather and the scatters share. The kernels' side is <weft/ops/common/indices.cl>.
#pragma once

#include "dispatch/operation.hpp"
#include "ops/common/movement/walk.hpp"

namespace weft::ops::movement {

/// The indices' shape, followed by that of a table's row.
Shape list_shape(const Shape& table, Shape indices);

/// An operation whose operands are (from, indices, to). One of `from` and `to` is a table, whose
/// first dimension the indices count along, and the other is a list, with a row for each index.
struct Indexing {
  struct Options {
    bool skips_check = false;

    auto fields() { return std::tie(skips_check); }
  };

  static constexpr std::size_t indices = 1;

  std::string_view name;
  std::array<std::string_view, 3> operands;
  std::size_t table;

  constexpr std::size_t list() const { return 2 - table; }

  static bool checks_indices(const dispatch::Problem& problem) {
    return !problem.options.as<Options>().skips_check;
  }

  void validate(const dispatch::Problem& problem) const;

  /// Over the list's elements, in the order of its memory. The table's strides are 0 along the
  /// indices' dimensions, and the other way round.
  Walk walk(const dispatch::Problem& problem) const;

  /// INDEX, the indices' type.
  static Define index_define(const dispatch::Problem& problem);
  kernels::IndexingParameters parameters(const dispatch::Problem& problem, const Walk& walk) const;

  /// A step with a work-item for each index, and its kernel's WEFT_EACH_INDEX_PARAMETERS.
  std::pair<dispatch::Step, kernels::EachIndexParameters> over_indices(
      std::string file, const dispatch::Problem& problem, const dispatch::Planner& planner) const;

  /// Adds steps that wait for the device, and throw if an index is out of range. They come from
  /// the program of `bound`, and need a Status whose first word is 0.
  void add_check(dispatch::Plan& plan, const dispatch::Step& bound, dispatch::ScratchAt status,
                 const dispatch::Problem& problem, const dispatch::Planner& planner) const;
};

}  // namespace weft::ops::movement
