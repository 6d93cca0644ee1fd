#include "ops/common/operator.hpp"

#include <fmt/core.h>

#include "base/destroyed_last.hpp"
#include "base/text.hpp"

namespace weft {
namespace {

using OperatorKind = ops::OperatorCode::Kind;

/// Kernels know these by a define, so their text is only a name.
template <OperatorKind kind>
std::shared_ptr<const ops::OperatorCode> built_in_operator(const char* name) {
  static const auto& code =
      base::destroyed_last(std::make_shared<const ops::OperatorCode>(kind, name));
  return code;
}

/// The expressions get lines of their own, so that a comment in one ends with it.
std::string operator_source(std::string_view combine, std::string_view identity,
                            std::string_view definitions) {
  if (base::trim(combine).empty() || base::trim(identity).empty()) {
    throw InvalidArgument{"an Operator needs an expression in a and b, and its identity",
                          R"(a product is Operator{"a * b", "1"})"};
  }
  return fmt::format(
      "{}\n\nstatic inline T combine(T a, T b) {{\n  return (\n{}\n  );\n}}\n"
      "static inline T identity(void) {{\n  return (\n{}\n  );\n}}\n",
      definitions, combine, identity);
}

}  // namespace

Operator Operator::sum() {
  return Operator{built_in_operator<OperatorKind::sum>("SUM")};
}

Operator Operator::min() {
  return Operator{built_in_operator<OperatorKind::min>("MIN")};
}

Operator Operator::max() {
  return Operator{built_in_operator<OperatorKind::max>("MAX")};
}

Operator::Operator(std::string_view combine, std::string_view identity,
                   std::string_view definitions)
    : Handle{std::make_shared<const ops::OperatorCode>(
          OperatorKind::custom, operator_source(combine, identity, definitions))} {}

void ops::OperatorCode::add_to(dispatch::Step& step, Scalar type) const {
  step.defines.push_back(dispatch::type_define("OPERATOR_TYPE", type));
  if (kind == Kind::custom) {
    step.headers.push_back({"operator", text});
  } else {
    step.defines.emplace_back("OPERATOR_IS_" + text);
  }
}

}  // namespace weft
