#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "source/cuda/types.hpp"

namespace weft::source::cuda {

/// A number that is known while translating.
struct Constant {
  Type type{};
  /// An integer, extended to 64 bits as its type demands.
  std::uint64_t bits = 0;
  double real = 0;

  bool is_true() const { return type.is_floating() ? real != 0 : bits != 0; }
  bool is_negative() const { return type.is_signed && static_cast<std::int64_t>(bits) < 0; }
};

/// Both wrap or round the value to the type.
Constant integer_constant(std::uint64_t bits, const Type& type = int_type());
Constant floating_constant(double real, const Type& type);

/// Converts as a CUDA device does: a float that is out of an integer's range saturates.
Constant convert_constant(const Constant& value, const Type& type);

/// Applies a binary operator to operands that have been converted for it. Gives nothing where the
/// result is not defined.
std::optional<Constant> fold(std::string_view operation, const Constant& a, const Constant& b);

Constant parse_number(std::string_view text, Position at);
/// The bytes of a string or character literal, given with its quotes.
std::string parse_quoted(std::string_view text, Position at);

/// Literals in OpenCL C, of the same type and value.
std::string opencl_literal(const Constant& value);
std::string opencl_literal(std::string_view bytes);

}  // namespace weft::source::cuda
