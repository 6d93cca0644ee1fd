#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include <weft/argument.hpp>
#include <weft/view.hpp>

#include "dispatch/options.hpp"

namespace weft::dispatch {

inline constexpr std::size_t max_operands = 12;
inline constexpr std::size_t max_scalars = 16;

/// A view without its memory. The offset counts from the start of the allocation, which is what a
/// kernel receives, so it shows how the data is aligned. In a plan's problem it shows only that.
struct Operand {
  Scalar type = Scalar::opaque;
  Layout layout{};

  /// False for an optional operand that the call left out.
  bool is_given() const { return type != Scalar::opaque; }

  friend bool operator==(const Operand&, const Operand&) = default;
};

/// The index of element number `number`, counting in row-major order.
inline Shape index_of(std::size_t number, const Shape& shape) {
  Shape index = shape;
  for (std::size_t i = shape.rank(); i-- > 0; number /= shape[i]) index[i] = number % shape[i];
  return index;
}

/// OpenCL C that comes with a call, such as the user's operator. It is hashed once, when it is
/// made. A subclass may say the same in a handier form, but the text alone identifies it.
struct Code {
  explicit Code(std::string source) : text{std::move(source)} {}
  virtual ~Code() = default;

  const std::string text;
  const std::size_t hash = std::hash<std::string>{}(text);
};

/// Shared code, or none, which compares by its text.
struct CodeRef {
  std::shared_ptr<const Code> code{};

  friend bool operator==(const CodeRef& a, const CodeRef& b) {
    return a.code == b.code || (a.code && b.code && a.code->text == b.code->text);
  }
};

/// All that a plan may depend on. It is a value, and the key to a prepared plan.
struct Problem {
  /// The code that tells what a graph has fused into the call, which leaves its tuned values alone.
  static constexpr std::size_t fused_code = 2;

  std::array<Operand, max_operands> operands{};
  PackedOptions options{};
  std::array<CodeRef, fused_code + 1> code{};

  friend bool operator==(const Problem&, const Problem&) = default;
};

/// An integer or a floating-point number, which keeps its every bit on the way to a kernel.
class Number {
 public:
  Number() = default;
  template <class T>
  requires std::is_arithmetic_v<T> Number(T number) : argument_{number} {}

  const Argument& argument() const { return argument_; }
  double real() const {
    if (const auto* whole = std::get_if<std::int64_t>(&argument_.value))
      return static_cast<double>(*whole);
    if (const auto* whole = std::get_if<std::uint64_t>(&argument_.value))
      return static_cast<double>(*whole);
    return std::get<double>(argument_.value);
  }

 private:
  Argument argument_{};
};

/// Numbers that go to the kernels and leave the plan as it is, such as GEMM's alpha.
using Scalars = std::array<Number, max_scalars>;

}  // namespace weft::dispatch
