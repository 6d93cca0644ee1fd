#pragma once

#include <functional>
#include <span>
#include <vector>

#include <weft/expression.hpp>
#include <weft/handle.hpp>

namespace weft {

namespace fusion {
struct PatternState;
}

/// An expression's form, to apply again and again to other views and numbers. That costs the host
/// as little for a long formula as for a short one. Threads may share it.
///
///     const Pattern axpy{{{Scalar::f32, true}, {Scalar::f32}, {Scalar::f32}},
///                        [](auto p) { return p[0] * p[1] + p[2]; }};
///     evaluate(queue, axpy({2, x, y}), y);
class WEFT_API Pattern : public detail::Handle<const fusion::PatternState> {
 public:
  struct Parameter {
    Scalar type;
    /// Whether it takes a host number, which is cast to the type. Otherwise it takes a view.
    bool is_number = false;
  };
  using Body = std::function<Expression(std::span<const Expression>)>;

  /// `body` is kept, and any thread may call it again. It must depend on its arguments alone, and
  /// use each of their views.
  Pattern(std::vector<Parameter> parameters, Body body);

  /// What `body` would give. Throws InvalidArgument unless the arguments suit the parameters.
  Expression operator()(std::vector<Expression> arguments) const;
};

}  // namespace weft
