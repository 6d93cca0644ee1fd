#include "ops/common/fused/epilogue.hpp"

#include <fmt/core.h>

#include "fusion/source.hpp"

namespace weft::ops::fused {
namespace {

bool is_array(Epilogue::Input input) {
  return input == Epilogue::Input::array || input == Epilogue::Input::old_result;
}

/// A bit for each of the first four axes that an array varies along.
unsigned axes_of(const dispatch::PerDimension& strides) {
  unsigned axes = 0;
  for (unsigned axis = 0; axis < 4; ++axis) axes |= strides.at(axis) != 0 ? 1U << axis : 0;
  return axes;
}

}  // namespace

std::vector<std::size_t> array_places(const dispatch::Problem& problem) {
  std::vector<std::size_t> places;
  const auto& epilogue = parts_of(problem).epilogue;
  if (!epilogue) return places;
  for (const Epilogue::Input input : epilogue->inputs) {
    if (is_array(input)) places.push_back(first_array_place + places.size());
  }
  return places;
}

void EpilogueCode::add_to(dispatch::Step& step, std::size_t vector_width,
                          std::string_view result) const {
  const Epilogue& epilogue = parts_of(problem).epilogue.value();
  std::string text = "#include \"formula\"\n", arrays;
  for (std::size_t i = 0, array = 0; i < epilogue.inputs.size(); ++i) {
    const Epilogue::Input input = epilogue.inputs[i];
    if (!is_array(input)) {
      text += fmt::format("#define INPUT_{} {}\n", i,
                          input == Epilogue::Input::sum ? "sums" : "partners");
      continue;
    }
    const bool is_result = input == Epilogue::Input::old_result && !result.empty();
    text += fmt::format("#define INPUT_{} values_{}\n", i, array);
    arrays += fmt::format(" f({}, {}, {}, {})", array,
                          to_string(problem.operands.at(first_array_place + array).type),
                          axes_of(strides.at(array)),
                          is_result ? std::string{result} : fmt::format("array_{}", array));
    ++array;
  }
  const std::vector<Header> formula = fusion::headers_of(
      fusion::Formula::of(epilogue.formula), problem.operands[result_place].type, vector_width);
  step.headers.insert(step.headers.end(), formula.begin(), formula.end());
  step.headers.push_back({"epilogue", text + "#define EACH_ARRAY(f)" + arrays + '\n'});
  step.defines.emplace_back("HAS_EPILOGUE", 1);
}

void EpilogueCode::add_arguments(std::vector<dispatch::Vararg>& arguments) const {
  arguments.insert(arguments.end(), strides.begin(), strides.end());
  for (const std::size_t place : array_places(problem))
    arguments.insert(arguments.end(), {dispatch::OperandAt{place}, offset_of(problem, place)});
  const auto& formula = fusion::Formula::of(parts_of(problem).epilogue.value().formula);
  for (std::size_t i = 0; i < formula.count(fusion::Instruction::Kind::number); ++i)
    arguments.emplace_back(dispatch::ScalarAt{first_number_place + i});
}

}  // namespace weft::ops::fused
