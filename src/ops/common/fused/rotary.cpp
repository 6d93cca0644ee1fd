#include "ops/common/fused/rotary.hpp"

#include <cmath>
#include <numbers>

#include <fmt/core.h>

namespace weft::ops::fused {
namespace {

/// What each pair turns by for one position, in 2^-64 of a turn, or for f64 in radians.
std::string steps_of(Scalar type, std::size_t pairs, double base) {
  std::string text = "#define ROTARY_STEPS";
  for (std::size_t i = 0; i < pairs; ++i) {
    const double radians = std::pow(base, -static_cast<double>(i) / static_cast<double>(pairs));
    text += type == Scalar::f64
                ? fmt::format(" {:a},", radians)
                : fmt::format(" {}ul,",
                              static_cast<std::uint64_t>(radians / std::numbers::pi * 0x1p63));
  }
  return text + '\n';
}

/// Of positions or slots, which a Rotary may lack.
Scalar integer_type(const dispatch::Operand& operand) {
  return operand.is_given() ? operand.type : Scalar::i32;
}

}  // namespace

void add_rotation(dispatch::Step& step, Scalar type, Scalar position_type, RopePairing pairing,
                  std::size_t pairs, std::optional<double> base) {
  step.defines.insert(step.defines.end(),
                      {dispatch::type_define("HEAD_TYPE", type),
                       {"POSITION", to_string(Type::of(position_type))},
                       {"IS_INTERLEAVED", pairing == RopePairing::interleaved}});
  step.headers.push_back({"steps.cl", base ? steps_of(type, pairs, *base) : ""});
}

void add_rotary(dispatch::Step& step, const dispatch::Problem& problem) {
  const Rotary& rotary = parts_of(problem).rotary.value();
  const dispatch::Operand& heads = problem.operands[result_place];
  const bool has_table = rotary.pairs > 0 && !problem.operands[frequencies_place].is_given();
  add_rotation(step, heads.type, integer_type(problem.operands[positions_place]), rotary.pairing,
               rotary.pairs, has_table ? std::optional{rotary.base} : std::nullopt);
  step.defines.insert(step.defines.end(),
                      {{"HAS_ROTARY", 1},
                       {"SLOT", to_string(Type::of(integer_type(problem.operands[slots_place])))},
                       {"HEAD_PAIRS", heads.layout.shape[2] / 2},
                       {"ROTATED_PAIRS", rotary.pairs}});
}

void add_rotary_arguments(std::vector<dispatch::Vararg>& arguments,
                          const dispatch::Problem& problem) {
  const Rotary& rotary = parts_of(problem).rotary.value();
  const auto stride = [&](Place place, std::size_t axis) {
    return problem.operands[place].layout.strides[axis];
  };
  arguments.emplace_back(dispatch::PerDimension{stride(result_place, 0), stride(result_place, 1),
                                                stride(result_place, 2), stride(positions_place, 0),
                                                stride(frequencies_place, 0), rotary.rotated.first,
                                                rotary.rotated.end});
  arguments.emplace_back(dispatch::PerDimension{stride(cache_place, 0), stride(cache_place, 1),
                                                stride(cache_place, 2), stride(slots_place, 0),
                                                problem.operands[cache_place].layout.shape[0],
                                                rotary.appended.first, rotary.appended.end});
  for (const Place place :
       {result_place, positions_place, frequencies_place, cache_place, slots_place})
    arguments.insert(arguments.end(), {dispatch::OperandAt{place}, offset_of(problem, place)});
}

}  // namespace weft::ops::fused
