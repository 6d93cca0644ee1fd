#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "source/cuda/tree.hpp"

namespace weft::source::cuda {

/// One of CUDA's device functions, and the OpenCL C for it on one target.
struct BuiltinUse {
  /// A letter for the result, then one for each parameter:
  ///   v b i u l m f d  void, bool, int, unsigned, long, unsigned long, float, double
  ///   D  float if the name ends in an extra `f`, else double
  ///   R  the same, but also float if all such arguments are
  ///   N  the common type of all such arguments
  ///   T  the type of the first such argument, or the type that A, B, U, P or C points to
  ///   V  int or unsigned, as the first such argument is; a vector of four bytes may stand for it
  ///   A B U  a pointer for an atomic: to any number of 32 or 64 bits, to an integer, to unsigned
  ///   P Q I F Z p  a pointer: to any value, to R, to int, to float, to bool, to anything at all
  ///   C  as P, for an access with a cache operator, which is made each time that it is reached
  ///   w M  optional: a width that is 32 if it is left out, a mask that is then full
  /// The type that D, R, N, T or V stands for is the call's generic type.
  std::string signature{};
  /// As Expression::pattern, but each argument is evaluated once however often it is named. Also:
  ///   $F  the stem    $G  the generic type    $t  its name in PTX    $U  `u` if it is unsigned
  /// One without a parenthesis is the name of a PTX instruction that takes the arguments.
  std::string pattern{};
  std::optional<Support> support{};
  Cooperation cooperation = Cooperation::none;
  /// The name, without an extra `f` or an atomic's scope.
  std::string_view stem{};
  /// Whether it was called by the name that ends in `f`.
  bool is_single = false;
  /// Whether each argument goes through a variable. Clang folds a constant word that is taken for a
  /// vector into a vector of one element, on which Rusticl's SPIR-V translator aborts.
  bool needs_variables = false;
};

/// Looks in the table of builtins.cpp, then in the families whose names follow a scheme.
std::optional<BuiltinUse> find_builtin(std::string_view name, const Target& target);

/// `__fadd_rz`, `__float2int_rn` and all others whose names end in a rounding mode.
std::optional<BuiltinUse> find_rounded(std::string_view name, const Target& target);
/// `__vadd4`, `__vimax3_s16x2`, `__dp4a` and all others that see a word as a vector.
std::optional<BuiltinUse> find_packed(std::string_view name, const Target& target);

/// The macros and type names that a CUDA file has from the headers that it includes, in CUDA.
std::string_view runtime_header();

/// Why a name from one of CUDA's libraries, or a C++ keyword, is refused. Empty for other names.
std::string_view why_unsupported(std::string_view name);

}  // namespace weft::source::cuda
