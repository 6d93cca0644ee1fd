#pragma once

#include "dispatch/problem.hpp"

namespace weft::dispatch {

/// Whether two operands in one allocation might share a byte. It errs towards yes, but tells apart
/// the blocks of a matrix and the fields of an interleaved array.
bool may_overlap(const Operand& a, const Operand& b);

/// Whether two indices of a layout might name one element, as with a stride of zero.
bool may_repeat(const Layout& layout);

}  // namespace weft::dispatch
