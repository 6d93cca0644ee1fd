#pragma once

#include <weft/operator.hpp>

#include "dispatch/plan.hpp"

namespace weft::ops {

/// What an Operator holds. <weft/ops/common/operator.cl> turns it into functions.
struct OperatorCode : dispatch::Code {
  enum class Kind { sum, min, max, custom };

  OperatorCode(Kind kind, std::string source) : Code{std::move(source)}, kind{kind} {}

  /// The operator in a problem, which must have one there.
  static const OperatorCode& in(const dispatch::CodeRef& code) {
    return static_cast<const OperatorCode&>(*code.code);
  }

  /// Lets a step's file include <weft/ops/common/operator.cl>, for numbers of this type.
  void add_to(dispatch::Step& step, Scalar type) const;

  Kind kind;
};

}  // namespace weft::ops
