#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace weft::spirv {

/// An instruction of the OpenCL.std set, and the OpenCL C function that does the same.
struct StdFunction {
  std::uint32_t number;
  std::string_view name;
  /// A letter for the result, then one for each operand. `s`: the function takes the integer, or
  /// the one pointed to, as signed. `-`: as it is. `r`: a rounding mode, which goes into the
  /// function's name. Missing letters are `-`.
  std::string_view signature{};
};

/// In the order of their numbers.
std::span<const StdFunction> std_functions();

}  // namespace weft::spirv
