#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <weft/view.hpp>

namespace weft::dispatch {

inline constexpr std::size_t max_operands = 6;

/// A view without its memory. The offset counts from the start of the allocation, which is what a
/// kernel receives, so it shows how the data is aligned.
struct Operand {
  Scalar type = Scalar::opaque;
  Layout layout{};

  friend bool operator==(const Operand&, const Operand&) = default;
};

/// All that a plan may depend on. It is a plain value, and the key to a prepared plan.
struct Problem {
  std::array<Operand, max_operands> operands{};
  /// The operation's own choices, such as an axis.
  std::array<std::int64_t, 4> attributes{};

  friend bool operator==(const Problem&, const Problem&) = default;
};

/// Numbers that go to the kernels and leave the plan as it is, such as GEMM's alpha.
using Scalars = std::array<double, 2>;

}  // namespace weft::dispatch
