#include "ops/gemm/fused.hpp"

#include <algorithm>
#include <limits>

#include "ops/common/fused/epilogue.hpp"
#include "ops/common/fused/rotary.hpp"
#include "ops/gemm/skinny.hpp"

namespace weft::ops::gemm {
namespace {

dispatch::PerDimension strides_of(const Matrix& matrix) {
  dispatch::PerDimension strides{matrix.row_stride, matrix.column_stride};
  std::ranges::copy(matrix.batch_strides, strides.begin() + 2);
  return strides;
}

fused::EpilogueCode epilogue_code(const Fusions& fusions) {
  fused::EpilogueCode code{*fusions.problem, {}};
  for (const Matrix& array : fusions.arrays) code.strides.push_back(strides_of(array));
  return code;
}

bool suits_norm(const Product& product) {
  // norm.cl adds up a row without compensation.
  constexpr std::size_t longest_row = 1 << 15, run = 8;
  const auto is_aligned = [&](fused::Place place) {
    const dispatch::Operand& vector = product.fusions.problem->operands[place];
    return !vector.is_given() || (vector.layout.strides[0] == 1 && vector.layout.offset % run == 0);
  };
  return product.m <= max_skinny_rows && product.k <= longest_row &&
         product.fusions.source.has_vector_rows(product.k, run) && is_aligned(fused::gain_place) &&
         is_aligned(fused::shift_place);
}

bool suits_rotary(const Product& product) {
  const fused::Rotary& rotary = fused::parts_of(*product.fusions.problem).rotary.value();
  const Shape& heads = product.fusions.problem->operands[fused::result_place].layout.shape;
  return product.batch_rank == 0 &&
         (rotary.pairing == RopePairing::interleaved || 2 * rotary.pairs == heads[2]);
}

void add_norm_defines(dispatch::Step& step, const dispatch::Problem& problem) {
  const dispatch::Operand& source = problem.operands[fused::source_place];
  const dispatch::Operand& gain = problem.operands[fused::gain_place];
  const dispatch::Operand& shift = problem.operands[fused::shift_place];
  const dispatch::Operand& vector = gain.is_given() ? gain : shift.is_given() ? shift : source;
  step.defines.insert(step.defines.end(),
                      {{"HAS_NORM", 1},
                       {"SUBTRACTS_MEAN", fused::parts_of(problem).norm.value().subtracts_mean},
                       dispatch::type_define("SOURCE", source.type),
                       {"HAS_WIDE_RANGE", source.type != Scalar::f16},
                       dispatch::type_define("GAIN", vector.type),
                       {"HAS_GAIN", gain.is_given()},
                       {"HAS_SHIFT", shift.is_given()}});
}

}  // namespace

std::size_t pair_distance_of(const Product& product) {
  if (product.fusions.problem == nullptr) return 0;
  const fused::Parts& parts = fused::parts_of(*product.fusions.problem);
  if (parts.epilogue) return parts.epilogue->pair_distance;
  if (!parts.rotary) return 0;
  return parts.rotary->pairing == RopePairing::interleaved ? 1 : parts.rotary->pairs;
}

std::size_t pair_run(const Product& product, std::size_t neighbours, std::size_t columns) {
  const std::size_t distance = pair_distance_of(product), run = distance == 1 ? 1 : neighbours;
  return distance % run == 0 && columns % (2 * run) == 0 ? run : 0;
}

Product with_few_row_fusions(Product product, std::size_t run) {
  Fusions& fusions = product.fusions;
  if (fusions.problem == nullptr || fusions.is_mirrored) return product;
  const fused::Parts& parts = fused::parts_of(*fusions.problem);
  if (parts.norm && suits_norm(product)) {
    fusions.has_norm = true;
    product.a.memory = nullptr;
  }
  if (pair_distance_of(product) > 0 && run > 0 && (!parts.rotary || suits_rotary(product)) &&
      product.n <= std::numeric_limits<std::uint32_t>::max()) {
    fusions.pair_run = run;
    fusions.has_epilogue = parts.epilogue.has_value();
    product.c = parts.epilogue ? fusions.result : Matrix{.type = product.c.type};
  }
  return product;
}

std::vector<dispatch::Vararg> fused_arguments(const Product& product) {
  const Fusions& fusions = product.fusions;
  std::vector<dispatch::Vararg> arguments;
  if (fusions.has_epilogue) {
    epilogue_code(fusions).add_arguments(arguments);
  } else if (fusions.pair_run > 0) {
    fused::add_rotary_arguments(arguments, *fusions.problem);
  }
  if (!fusions.has_norm) return arguments;
  arguments.emplace_back(strides_of(fusions.source));
  for (const fused::Place place : {fused::source_place, fused::gain_place, fused::shift_place}) {
    arguments.insert(arguments.end(),
                     {dispatch::OperandAt{place}, offset_of(*fusions.problem, place)});
  }
  arguments.emplace_back(dispatch::ScalarAt{fused::epsilon_place});
  return arguments;
}

void add_fused_code(dispatch::Step& step, const Product& product, std::size_t vector_width) {
  const Fusions& fusions = product.fusions;
  if (fusions.has_norm) add_norm_defines(step, *fusions.problem);
  if (fusions.has_epilogue) epilogue_code(fusions).add_to(step, vector_width, "c");
  if (fusions.pair_run == 0) return;
  step.defines.insert(step.defines.end(), {{"PAIR_DISTANCE", pair_distance_of(product)},
                                           {"PAIR_RUN", fusions.pair_run}});
  if (!fusions.has_epilogue) fused::add_rotary(step, *fusions.problem);
}

}  // namespace weft::ops::gemm
