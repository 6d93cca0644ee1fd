#include "expressions.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "threads.hpp"

namespace weftcl {
namespace {

using weft::Expression;

/// By squaring, modulo 2^64. A negative exponent gives the integer part of the true power.
Expression integer_power(const Expression& base, const Expression& exponent) {
  static const weft::Function<std::int64_t(std::int64_t, std::int64_t, int)> power{"integer_power",
                                                                                   R"(
      long integer_power(long base, long exponent, int is_inverse) {
        if (is_inverse && base != 1 && base != -1) return 0;
        ulong power = 1, square = base;
        for (ulong bits = exponent; bits != 0; bits >>= 1, square *= square) {
          if (bits & 1) power *= square;
        }
        return power;
      })"};
  return cast(power(base, exponent, exponent < 0), base.type());
}

template <class T>
Expression integer_as(nb::handle number) {
  // A bool is no int to nanobind.
  T value = number.is(Py_True) ? 1 : 0;
  if (PyBool_Check(number.ptr()) || nb::try_cast(number, value)) return weft::cast<T>(value);
  const nb::str message = nb::str{"the Python integer {} is out of bounds for {}int{}"}.format(
      number, std::is_signed_v<T> ? "" : "u", 8 * sizeof(T));
  PyErr_SetObject(PyExc_OverflowError, message.ptr());
  throw nb::python_error{};
}

double part_of(nb::handle number, std::size_t part) {
  const double value =
      part == 0 ? PyComplex_RealAsDouble(number.ptr()) : PyComplex_ImagAsDouble(number.ptr());
  if (value == -1 && PyErr_Occurred() != nullptr) throw nb::python_error{};
  return value;
}

/// From 0 on, and the longest first, so that a reduction's temporaries are small.
std::vector<std::size_t> checked_axes(const weft::Shape& shape, const Axes& given) {
  const auto rank = static_cast<std::int64_t>(shape.rank());
  std::vector<std::size_t> axes;
  for (std::size_t axis = 0; !given && axis < shape.rank(); ++axis) axes.push_back(axis);
  for (const std::int64_t axis : given.value_or(Sizes{})) {
    if (axis < -rank || axis >= rank) {
      const nb::object type = nb::module_::import_("numpy.exceptions").attr("AxisError");
      PyErr_SetObject(type.ptr(), type(axis, rank).ptr());
      throw nb::python_error{};
    }
    const auto place = static_cast<std::size_t>(axis < 0 ? axis + rank : axis);
    if (std::ranges::count(axes, place) > 0) throw nb::value_error("an axis is named twice");
    axes.push_back(place);
  }
  std::ranges::sort(axes, std::greater{}, [&](std::size_t axis) {
    return std::pair{shape[axis], axis};
  });
  return axes;
}

void reduce_along(weft::Queue& queue, std::string_view name, const Expression& x,
                  const weft::View& result, std::optional<std::size_t> axis) {
  if (name == "argmin")
    weft::argmin(queue, x, result, {.axis = axis});
  else if (name == "argmax")
    weft::argmax(queue, x, result, {.axis = axis});
  else
    weft::reduce(queue, x, result, {.op = operator_named(name), .axis = axis});
}

}  // namespace

Primitive primitive_named(std::string_view name) {
#define AS(name, expression)                                       \
  {                                                                \
    name, [](std::span<const Expression> x) { return expression; } \
  }
#define OPERATOR(symbol) AS(#symbol, x[0] symbol x[1])
#define UNARY(name) AS(#name, name(x[0]))
#define BINARY(name) AS(#name, name(x[0], x[1]))
  // clang-format off
  return named<Primitive>("primitive", name, {
      OPERATOR(+), OPERATOR(-), OPERATOR(*), OPERATOR(/), OPERATOR(%), OPERATOR(&), OPERATOR(|),
      OPERATOR(^), OPERATOR(<<), OPERATOR(>>), OPERATOR(<), OPERATOR(<=), OPERATOR(>), OPERATOR(>=),
      OPERATOR(==), OPERATOR(!=), OPERATOR(&&), OPERATOR(||),
      AS("negative", -x[0]), AS("~", ~x[0]), AS("!", !x[0]),
      AS("select", select(x[0], x[1], x[2])),
      UNARY(abs), UNARY(isnan), UNARY(isinf), UNARY(signbit), UNARY(floor), UNARY(ceil),
      UNARY(trunc), UNARY(rint), UNARY(sqrt), UNARY(exp), UNARY(expm1), UNARY(log), UNARY(log2),
      UNARY(log10), UNARY(log1p), UNARY(sin), UNARY(cos), UNARY(tan), UNARY(asin), UNARY(acos),
      UNARY(atan), UNARY(sinh), UNARY(cosh), UNARY(tanh), UNARY(asinh), UNARY(acosh), UNARY(atanh),
      UNARY(erf), UNARY(relu), UNARY(sigmoid), UNARY(gelu),
      BINARY(minimum), BINARY(maximum), BINARY(pow), BINARY(integer_power), BINARY(atan2),
      BINARY(hypot), BINARY(copysign), BINARY(nextafter)});
  // clang-format on
#undef AS
#undef OPERATOR
#undef UNARY
#undef BINARY
}

Expression number_as(nb::handle number, std::size_t part, DType dtype) {
  return visit_scalar(dtype.scalar(), [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      return integer_as<T>(number);
    } else {
      using Value = std::conditional_t<weft::ShortFloat<T>, float, T>;
      return weft::cast<Value>(static_cast<Value>(static_cast<T>(part_of(number, part))));
    }
  });
}

std::size_t count_along(const weft::Shape& shape, const Axes& axes) {
  std::size_t count = 1;
  for (const std::size_t axis : checked_axes(shape, axes)) count *= shape[axis];
  return count;
}

const weft::Operator& operator_named(std::string_view name) {
  static const weft::Operator sum = weft::Operator::sum(), least = (weft::Operator::min)(),
                              most = (weft::Operator::max)(), product{"a * b", "1"},
                              all{"a & b", "1"};
  return *named<const weft::Operator*>("reduction", name,
                                       {{"sum", &sum},
                                        {"prod", &product},
                                        {"min", &least},
                                        {"max", &most},
                                        {"any", &most},
                                        {"all", &all}});
}

Reduction::Reduction(std::string name, Axes axes, bool keeps_dimensions, DType dtype)
    : name{std::move(name)},
      axes{std::move(axes)},
      keeps_dimensions{keeps_dimensions},
      dtype{dtype} {}

Array Reduction::operator()(nb::handle device, const Expression& x) const {
  const weft::Shape from = x.shape();
  const std::vector<std::size_t> along = checked_axes(from, axes);
  weft::Shape with_ones = from, without{};
  for (std::size_t axis = 0; axis < from.rank(); ++axis) {
    if (std::ranges::count(along, axis) == 0) {
      without = without.with(without.rank(), from[axis]);
    } else if (std::exchange(with_ones[axis], 1) == 0 &&
               (name.ends_with("min") || name.ends_with("max"))) {
      throw weft::InvalidArgument{name + ": the shape " + describe(from) +
                                  " leaves no element to choose"};
    }
  }
  Array result = Array::empty(device, keeps_dimensions ? with_ones : without, dtype);
  unlocked([&] {
    weft::Queue& queue = result.queue();
    const weft::View last{result.buffer, with_ones};
    if (along.size() == from.rank()) return reduce_along(queue, name, x, last, std::nullopt);
    if (along.empty()) return static_cast<void>(weft::evaluate(queue, x, last));

    const weft::Type carried = weft::Type::of(dtype.computed_as());
    Expression rest = x;
    for (const std::size_t axis : std::span{along}.first(along.size() - 1)) {
      weft::Shape shape = rest.shape();
      shape[axis] = 1;
      const weft::View partial{queue.allocate(carried, weft::Layout{shape}.count()), shape};
      reduce_along(queue, name, rest, partial, axis);
      rest = partial;
    }
    reduce_along(queue, name, rest, last, along.back());
  });
  return result;
}

}  // namespace weftcl
