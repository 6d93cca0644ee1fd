#include "ops/common/movement/indexing.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>
#include <weft/planners.hpp>

#include "base/scalar.hpp"
#include "base/text.hpp"

namespace weft::ops::movement {
namespace {

constexpr std::size_t index_group_items = 256;

/// The indices in row-major order, so that a unit's number is its position.
Walk positions_of(const Layout& indices) {
  const Layout packed = Layout::packed(indices.shape);
  Walk walk;
  for (std::size_t i = 0; i < indices.shape.rank(); ++i)
    walk.dimensions.push_back({indices.shape[i], {packed.strides[i], 0, indices.strides[i]}});
  walk.simplify(&PerArray::to);
  return walk;
}

/// What `describe_bad_index` found, as "indices[2, 0] is -1".
std::string bad_index_text(const dispatch::Status& status, const dispatch::Operand& indices) {
  const auto whole = [&](std::size_t word) {
    return std::uint64_t{status[word + 1]} << 32 | status[word];
  };
  const auto text = [](std::size_t at) { return std::to_string(at); };
  return fmt::format("indices[{}] is {}",
                     base::join(dispatch::index_of(whole(2), indices.layout.shape), ", ", text),
                     is_signed_integer(indices.type)
                         ? std::to_string(static_cast<std::int64_t>(whole(4)))
                         : std::to_string(whole(4)));
}

}  // namespace

Shape list_shape(const Shape& table, Shape indices) {
  for (std::size_t i = 1; i < table.rank(); ++i) indices = indices.with(indices.rank(), table[i]);
  return indices;
}

void Indexing::validate(const dispatch::Problem& problem) const {
  const dispatch::Operand& rows = problem.operands[table];
  const dispatch::Operand& picks = problem.operands[indices];
  const dispatch::Operand& listed = problem.operands[list()];
  if (!is_integer(picks.type) || size_of(picks.type) < 4) {
    throw InvalidArgument{fmt::format("{} takes indices of i32, u32, i64 or u64, not {}", name,
                                      to_string(picks.type))};
  }
  if (rows.type != listed.type) {
    throw InvalidArgument{fmt::format("{}: '{}' is {}, but '{}' is {}", name, operands[table],
                                      to_string(rows.type), operands[list()],
                                      to_string(listed.type))};
  }
  if (rows.layout.shape.rank() == 0) {
    throw InvalidArgument{fmt::format("{}: '{}' has no dimension to index", name, operands[table])};
  }
  const Shape wanted = list_shape(rows.layout.shape, picks.layout.shape);
  if (listed.layout.shape != wanted) {
    throw InvalidArgument{
        fmt::format("{}: with '{}' of {} and 'indices' of {}, '{}' must be {}, not {}", name,
                    operands[table], to_string(rows.layout.shape), to_string(picks.layout.shape),
                    operands[list()], to_string(wanted), to_string(listed.layout.shape)),
        "its shape is that of the indices, followed by that of a row"};
  }
  // With an empty output no kernel runs that could say so.
  if (table != 0 && rows.layout.shape[0] == 0 && listed.layout.count() > 0 &&
      checks_indices(problem)) {
    throw InvalidArgument{
        fmt::format("{}: '{}' has 0 rows, so every index is out of range", name, operands[table])};
  }
}

Walk Indexing::walk(const dispatch::Problem& problem) const {
  const Layout& rows = problem.operands[table].layout;
  const Layout& picks = problem.operands[indices].layout;
  const Layout& listed = problem.operands[list()].layout;
  const auto in_table = table == 0 ? &PerArray::from : &PerArray::to;
  const auto in_list = table == 0 ? &PerArray::to : &PerArray::from;

  Walk walk{.offsets = {.indices = picks.offset},
            .unit_bytes = size_of(problem.operands[table].type),
            .index_stride = rows.strides[0]};
  walk.offsets.*in_table = rows.offset;
  walk.offsets.*in_list = listed.offset;
  for (std::size_t i = 0; i < listed.shape.rank(); ++i) {
    PerArray strides;
    strides.*in_list = listed.strides[i];
    if (i < picks.shape.rank())
      strides.indices = picks.strides[i];
    else
      strides.*in_table = rows.strides[i - picks.shape.rank() + 1];
    walk.dimensions.push_back({listed.shape[i], strides});
  }
  walk.simplify(in_list);
  return walk;
}

Define Indexing::index_define(const dispatch::Problem& problem) {
  return {"INDEX", to_string(Type::of(problem.operands[indices].type))};
}

kernels::IndexingParameters Indexing::parameters(const dispatch::Problem& problem,
                                                 const Walk& walk) const {
  return {.from = dispatch::OperandAt{0},
          .from_offset = walk.from_offset(0),
          .indices = dispatch::OperandAt{indices},
          .indices_offset = offset_of(problem, indices),
          .to = dispatch::OperandAt{2},
          .to_offset = walk.to_offset(2),
          .index_stride = walk.index_stride,
          .table_rows = problem.operands[table].layout.shape[0]};
}

std::pair<dispatch::Step, kernels::EachIndexParameters> Indexing::over_indices(
    std::string file, const dispatch::Problem& problem, const dispatch::Planner& planner) const {
  const Layout& picks = problem.operands[indices].layout;
  const std::size_t group = std::min(index_group_items, planner.limits.max_group_items);
  const Walk positions = positions_of(picks);
  dispatch::Step step = walk_step(std::move(file), positions);
  step.geometry = geometry::cover_tiles(Extent{picks.count()}, Extent{group}, Block{group});
  return {step,
          {.walk = walk_parameters(positions),
           .count = picks.count(),
           .indices = dispatch::OperandAt{indices},
           .indices_offset = offset_of(problem, indices),
           .table_rows = problem.operands[table].layout.shape[0]}};
}

void Indexing::add_check(dispatch::Plan& plan, const dispatch::Step& bound,
                         dispatch::ScratchAt status, const dispatch::Problem& problem,
                         const dispatch::Planner& planner) const {
  const dispatch::Operand& picks = problem.operands[indices];
  const std::size_t table_rows = problem.operands[table].layout.shape[0];
  const auto shift = std::bit_width(picks.layout.count() >> 31);

  auto [find, each_index] = over_indices(bound.file, problem, planner);
  const kernels::CheckParameters check{.each_index = each_index, .shift = shift, .status = status};
  find.defines = bound.defines;
  find.kernel = kernels::find_bad_index{check};
  dispatch::Step describe = find;

  find.readback =
      dispatch::Readback{status, [after = plan.steps.size() + 2](const dispatch::Status& found) {
                           return found[0] == 0 ? std::optional{after} : std::nullopt;
                         }};

  describe.kernel = kernels::describe_bad_index{check};
  describe.geometry = GridBlock{};
  const auto refuse = [*this, picks,
                       table_rows](const dispatch::Status& found) -> std::optional<std::size_t> {
    throw InvalidArgument{fmt::format("{}: {}, but '{}' has {} rows", name,
                                      bad_index_text(found, picks), operands[table], table_rows),
                          "an index must be at least 0, and less than the number of rows"};
  };
  describe.readback = dispatch::Readback{status, refuse};
  plan.steps.insert(plan.steps.end(), {find, describe});
}

}  // namespace weft::ops::movement
