// Weft's expressions and reductions, by name and with Python's numbers.
#pragma once

#include "array.hpp"

namespace weftcl {

using Primitive = weft::Expression (*)(std::span<const weft::Expression> operands);

Primitive primitive_named(std::string_view name);

/// One part of a Python number, in a dtype. An integer that does not fit raises OverflowError, and
/// a float becomes infinite.
weft::Expression number_as(nb::handle number, std::size_t part, DType dtype);

/// The axes that a reduction removes, or with none all of them.
using Axes = std::optional<Sizes>;

/// How many elements make each result.
std::size_t count_along(const weft::Shape& shape, const Axes& axes);

struct Reduction {
  /// One of sum, prod, min, max, any, all, argmin and argmax.
  Reduction(std::string name, Axes axes, bool keeps_dimensions, DType dtype);

  Array operator()(nb::handle device, const weft::Expression& x) const;

  std::string name;
  Axes axes;
  bool keeps_dimensions;
  DType dtype;
};

const weft::Operator& operator_named(std::string_view name);

}  // namespace weftcl
