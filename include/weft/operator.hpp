#pragma once

#include <string_view>

#include <weft/attributes.h>
#include <weft/handle.hpp>

namespace weft {

namespace ops {
struct OperatorCode;
}

/// An associative way to combine two numbers, for `reduce` and `scan`.
class WEFT_API Operator : public detail::Handle<const ops::OperatorCode> {
 public:
  /// Integers wrap around.
  static Operator sum();
  /// As in NumPy, a NaN wins.
  // The parentheses keep <windows.h>'s macros off.
  static Operator(min)();
  static Operator(max)();

  /// The user's own, as OpenCL C expressions in which `T` is the elements' type, or float
  /// for f16 and bf16:
  /// `Operator{"a * b", "1"}`. It need not be commutative: `a` always stands for earlier elements
  /// than `b`. `definitions` may hold functions for them to call. Make it once and keep it, so that
  /// calls find their plan without reading its text.
  Operator(std::string_view combine, std::string_view identity, std::string_view definitions = {});

 private:
  using Handle::Handle;
};

}  // namespace weft
