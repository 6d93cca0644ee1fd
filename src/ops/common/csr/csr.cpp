#include "ops/common/csr/csr.hpp"

#include <fmt/core.h>

namespace weft::ops::csr {
namespace {

void validate_array(std::string_view name, const Layout& layout) {
  if (layout.shape.rank() != 1) {
    throw InvalidArgument{
        fmt::format("a CSR matrix's {} have the shape {}, and must have one dimension", name,
                    to_string(layout.shape))};
  }
  if (!layout.is_packed()) {
    throw InvalidArgument{
        fmt::format("a CSR matrix's {} have the stride {}, and must have no gaps, "
                    "since its kernels stream through them",
                    name, layout.strides[0]),
        "copy them with contiguous()"};
  }
}

void validate_integers(std::string_view name, const dispatch::Operand& operand) {
  validate_array(name, operand.layout);
  if (!is_integer(operand.type) || size_of(operand.type) < 4) {
    throw InvalidArgument{
        fmt::format("a CSR matrix's {} are {}, and must be integers of 32 or 64 bits", name,
                    to_string(operand.type))};
  }
}

}  // namespace

void validate(const dispatch::Problem& problem) {
  validate_integers("offsets", problem.operands[offsets_operand]);
  validate_integers("indices", problem.operands[indices_operand]);
  if (problem.operands[offsets_operand].layout.count() == 0) {
    throw InvalidArgument{"a CSR matrix has no offsets", "give it one more than it has rows"};
  }
}

void validate_values(const dispatch::Problem& problem, const dispatch::Operand& values) {
  validate_array("values", values.layout);
  if (const std::size_t entries = Sizes{problem}.entries; values.layout.count() != entries) {
    throw InvalidArgument{
        fmt::format("a CSR matrix has {} indices, but {} values", entries, values.layout.count())};
  }
}

kernels::CsrParameters parameters(const dispatch::Problem& problem) {
  const Sizes sizes{problem};
  return {.offsets = dispatch::OperandAt{offsets_operand},
          .offsets_start = offset_of(problem, offsets_operand),
          .indices = dispatch::OperandAt{indices_operand},
          .indices_start = offset_of(problem, indices_operand),
          .rows = sizes.rows,
          .entries = sizes.entries};
}

dispatch::Step step(const dispatch::Problem& problem, std::string file) {
  const auto unsigned_like = [&](std::size_t operand) {
    return size_of(problem.operands[operand].type) == 4 ? Scalar::u32 : Scalar::u64;
  };
  return {.file = std::move(file),
          .defines = {dispatch::type_define("OFFSET_TYPE", unsigned_like(offsets_operand)),
                      dispatch::type_define("INDEX_TYPE", unsigned_like(indices_operand))}};
}

}  // namespace weft::ops::csr
