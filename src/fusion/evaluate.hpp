// What operations have in common that take an expression.
#pragma once

#include "dispatch/executor.hpp"
#include "fusion/formula.hpp"

namespace weft::fusion {

/// The names of such an operation's operands.
constexpr std::array<std::string_view, dispatch::max_operands> operand_names(
    std::string_view output) {
  return {"view 1", "view 2", "view 3", "view 4",  "view 5",  "view 6",
          "view 7", "view 8", "view 9", "view 10", "view 11", output};
}

/// The shape of a problem's expression.
Shape shape_of(const dispatch::Problem& problem);

/// Throws InvalidArgument unless the shape has the axis of each iota.
void require_iota_axes(const Formula& formula, const Shape& shape);

/// For `Variant::why_not`: as `runs_anywhere` and `needs_cpu`, if the device has the formula's
/// types.
std::string needs_types(const dispatch::Problem& problem, const DeviceInfo& device);
std::string needs_types_and_cpu(const dispatch::Problem& problem, const DeviceInfo& device);

/// Completes a call with an expression's views, numbers and formula, and executes it. If that is
/// too much for one kernel, the operation `assign` first writes parts of it to temporaries. Iotas
/// count along the axes of `shape`.
Event evaluate(Queue& queue, const dispatch::Call& call, const dispatch::Operation& assign,
               const Expression& expression, const Shape& shape, const View& output);

}  // namespace weft::fusion
