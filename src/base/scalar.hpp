#pragma once

#include <weft/type.hpp>

namespace weft {

constexpr bool is_signed_integer(Scalar type) {
  return type == Scalar::i8 || type == Scalar::i16 || type == Scalar::i32 || type == Scalar::i64;
}

}  // namespace weft
