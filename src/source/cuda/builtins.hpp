#pragma once

#include <optional>
#include <string_view>

#include "source/cuda/tree.hpp"

namespace weft::source::cuda {

/// Some of CUDA's device functions, and the OpenCL C for them.
struct Builtin {
  /// Separated by spaces.
  std::string_view names;
  /// A letter for the result, then one for each parameter:
  ///   v b i u l m f d  void, bool, int, unsigned, long, unsigned long, float, double
  ///   R  float if the name ends in an extra `f` or all such arguments are floats, else double
  ///   N  the common type of all such arguments
  ///   T  the type of the first such argument, or the type that A, B, U or P points to
  ///   A B U  a pointer for an atomic: to any number of 32 or 64 bits, to an integer, to unsigned
  ///   P Q I p  a pointer: to any value, to R, to int, to anything at all
  ///   w M  optional: a width that is 32 if it is left out, a mask that is then full
  std::string_view signature;
  /// As Expression::pattern, with `$F` for the function's name.
  std::string_view pattern;
  std::optional<Support> support{};
  Cooperation cooperation = Cooperation::none;
};

struct BuiltinUse {
  const Builtin* builtin = nullptr;
  /// The name as the table has it.
  std::string_view stem{};
  /// Whether it was called by the name that ends in `f`.
  bool is_single = false;
};

std::optional<BuiltinUse> find_builtin(std::string_view name);

/// The macros and type names that a CUDA file has from the headers that it includes, in CUDA.
std::string_view runtime_header();

/// Why a name from one of CUDA's libraries, or a C++ keyword, is refused. Empty for other names.
std::string_view why_unsupported(std::string_view name);

}  // namespace weft::source::cuda
