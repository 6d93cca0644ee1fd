"""The standard's elementwise functions, as the library's operations on symbols."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

from . import _complex, _dtypes
from ._array import Array, Operand
from ._fuse import fuse, traced
from ._symbols import (
    Parameter,
    Symbol,
    apply,
    common_dtype,
    convert,
    lift,
    on_host,
    pair,
    promote,
    shaped_like,
    weak_kind,
)


class Unary(Protocol):
    def __call__(self, x: Operand, /, *, out: Array | None = None) -> Array: ...


class Binary(Protocol):
    def __call__(self, x1: Operand, x2: Operand, /, *, out: Array | None = None) -> Array: ...


def _named(name: str, function: Callable[..., Array]) -> Any:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"The array API standard's `{name}`, of each element."
    return fuse(function)


def unary(function: Callable[[Operand], Array]) -> Unary:
    made: Unary = _named(function.__name__, function)
    return made


def binary(function: Callable[[Operand, Operand], Array]) -> Binary:
    made: Binary = _named(function.__name__, function)
    return made


def _test(primitive: str, *operands: Symbol) -> Symbol:
    return apply(primitive, *operands, dtype=_dtypes.bool)


def _by_parts(primitive: str, *operands: Symbol) -> Symbol:
    if operands[0].dtype.kind != "c":
        return apply(primitive, *operands)
    return pair(*(apply(primitive, *(x._part(i) for x in operands)) for i in (0, 1)))


# Arithmetic


@binary
def add(x1: Operand, x2: Operand, /) -> Array:
    a, b = promote("add", "biufc", x1, x2)
    return _by_parts("||" if a.dtype.kind == "b" else "+", a, b)


@binary
def subtract(x1: Operand, x2: Operand, /) -> Array:
    return _by_parts("-", *promote("subtract", "iufc", x1, x2))


def _is_complex(x: Operand) -> bool:
    return common_dtype(x).kind == "c"


@binary
def multiply(x1: Operand, x2: Operand, /) -> Array:
    a, b = promote("multiply", "biufc", x1, x2)
    if a.dtype.kind != "c":
        return apply("&&" if a.dtype.kind == "b" else "*", a, b)
    if _is_complex(x1) and _is_complex(x2):
        return _complex.multiply(a, b)
    z, factor = (a, b.real) if _is_complex(x1) else (b, a.real)
    return pair(z.real * factor, z.imag * factor)


@binary
def divide(x1: Operand, x2: Operand, /) -> Array:
    dtype = common_dtype(x1, x2, 1.0)
    a, b = convert(x1, dtype), convert(x2, dtype)
    if dtype.kind != "c":
        return apply("/", a, b)
    return _complex.divide(a, b) if _is_complex(x2) else pair(a.real / b.real, a.imag / b.real)


def _rounds_up(rest: Array, divisor: Array) -> Array:
    """Whether C's division, which left that remainder, is one above Python's."""
    return (rest != 0) & ((rest < 0) != (divisor < 0))


@binary
def floor_divide(x1: Operand, x2: Operand, /) -> Array:
    a, b = promote("floor_divide", "iuf", x1, x2)
    quotient = apply("/", a, b)
    if a.dtype.kind == "u":
        return quotient
    if a.dtype.kind == "i":
        return quotient - (_rounds_up(a - quotient * b, b) & (b != 0))
    rest = apply("%", a, b)
    exact = round((a - rest) / b) - _rounds_up(rest, b)
    is_ordinary = isfinite(quotient) & isfinite(b)
    return where(is_ordinary, copysign(exact, quotient), quotient)


@binary
def remainder(x1: Operand, x2: Operand, /) -> Array:
    a, b = promote("remainder", "iuf", x1, x2)
    rest = apply("%", a, b)
    if a.dtype.kind == "u":
        return rest
    floored = where(_rounds_up(rest, b), rest + b, rest)
    return floored if a.dtype.kind == "i" else copysign(floored, b)


@fuse
def _any_power(x1: Operand, x2: Operand, /) -> Array:
    a, b = promote("pow", "iufc", x1, x2)
    if a.dtype.kind == "c":
        return _complex.pow(a, b)
    return apply("pow" if a.dtype.kind == "f" else "integer_power", a, b)


@fuse
def _common_power(x: Operand, /, *, exponent: float) -> Array:
    base = promote("pow", "iufc", x, exponent)[0]
    if exponent == 0.5:
        return sqrt(base) if _is_complex(base) else where(isinf(base), abs(base), sqrt(base) + 0)
    if exponent == -1:
        return 1 / base
    squared = base * base
    return squared if exponent == 2 else squared * (base if exponent == 3 else squared)


def _whole_exponent(exponent: int) -> int:
    if exponent < 0:
        raise ValueError("an integer has no negative powers: use a float")
    return exponent


def pow(x1: Operand, x2: Operand, /, *, out: Array | None = None) -> Array:
    """The array API standard's `pow`, of each element."""
    is_whole = isinstance(x1, Array) and x1.dtype.kind in "biu"
    if is_whole and isinstance(x2, Parameter) and weak_kind(x2) == "i":
        x2 = on_host(_whole_exponent)(x2)
    elif is_whole and isinstance(x2, int):
        _whole_exponent(x2)
    if isinstance(x1, Array) and isinstance(x2, int | float) and x2 in (2, 3, 4, 0.5, -1):
        return _common_power(x1, exponent=x2, out=out)
    return _any_power(x1, x2, out=out)


@unary
def negative(x: Operand, /) -> Array:
    return _by_parts("negative", *promote("negative", "iufc", x))


@unary
def positive(x: Operand, /) -> Array:
    return shaped_like(*promote("positive", "iufc", x))


@unary
def abs(x: Operand, /) -> Array:
    a = lift(x)
    if a.dtype.kind == "c":
        return hypot(a.real, a.imag)
    return shaped_like(a) if a.dtype.kind in "bu" else apply("abs", a)


@unary
def square(x: Operand, /) -> Array:
    return multiply(x, x)


@unary
def reciprocal(x: Operand, /) -> Array:
    return divide(1, x)


@unary
def sign(x: Operand, /) -> Array:
    (a,) = promote("sign", "iufc", x)
    if a.dtype.kind == "c":
        return where(a == 0, 0, a / abs(a))
    size = where(a > 0, 1, abs(a))
    return size if a.dtype.kind == "u" else where(a < 0, -1, size)


@binary
def maximum(x1: Operand, x2: Operand, /) -> Array:
    return apply("maximum", *promote("maximum", "biuf", x1, x2))


@binary
def minimum(x1: Operand, x2: Operand, /) -> Array:
    return apply("minimum", *promote("minimum", "biuf", x1, x2))


@fuse
def _clip(x: Operand, *bounds: Operand, has_min: bool, has_max: bool) -> Array:
    own = common_dtype(x)
    clipped, *limits = _comparable("clip", "iuf", x, *bounds)
    result: Array = maximum(clipped, limits[0]) if has_min else shaped_like(clipped)
    result = minimum(result, limits[-1]) if has_max else result
    if (own.kind == "f") != (result.dtype.kind == "f"):
        return result
    if own.kind in "iu" and result.dtype is not own:
        fitting = _dtypes.iinfo(own)
        result = minimum(maximum(result, fitting.min), fitting.max)
    return convert(result, own)


def clip(x: Array, /, min: Operand | None = None, max: Operand | None = None) -> Array:
    """Each element, or the bound that it passes: in x's dtype, unless only a bound is floating."""
    if isinstance(x, Array) and x.dtype.kind in "iu":
        fitting = _dtypes.iinfo(x.dtype)
        min = None if isinstance(min, int) and min <= fitting.min else min
        max = None if isinstance(max, int) and max >= fitting.max else max
        for bound in (min, max):
            if isinstance(bound, int) and not fitting.min <= bound <= fitting.max:
                raise OverflowError(f"clip's bound {bound} does not fit {x.dtype}")
    bounds = [bound for bound in (min, max) if bound is not None]
    return _clip(x, *bounds, has_min=min is not None, has_max=max is not None)


@traced
def where(condition: Array, x1: Operand, x2: Operand, /) -> Array:
    """Each element of x1 where the condition holds, and else that of x2."""
    holds = convert(condition, _dtypes.bool)
    a, b = promote("where", "biufc", x1, x2)
    if a.dtype.kind == "c":
        return pair(where(holds, a.real, b.real), where(holds, a.imag, b.imag))
    return apply("select", holds, a, b)


# Complex parts


def real(x: Array, /) -> Array:
    """The real parts, as a view."""
    return x.real


def imag(x: Array, /) -> Array:
    """The imaginary parts, as a view."""
    return x.imag


@unary
def conj(x: Operand, /) -> Array:
    a = lift(x)
    return pair(a.real, -a.imag) if a.dtype.kind == "c" else shaped_like(a)


# Rounding


def _rounding(name: str, primitive: str, kinds: str = "biuf") -> Unary:
    made: Unary = _named(name, lambda x, /: _by_parts(primitive, *promote(name, kinds, x)))
    return made


floor = _rounding("floor", "floor")
ceil = _rounding("ceil", "ceil")
trunc = _rounding("trunc", "trunc")
round = _rounding("round", "rint", "biufc")


# Functions of floating numbers


def _floating(name: str, on_complex: Callable[[Array], Array] | None = None) -> Unary:
    def function(x: Operand, /) -> Array:
        (a,) = promote(name, "fc" if on_complex else "f", x)
        return on_complex(a) if on_complex and a.dtype.kind == "c" else apply(name, a)

    made: Unary = _named(name, function)
    return made


sqrt = _floating("sqrt", _complex.sqrt)
exp = _floating("exp", _complex.exp)
expm1 = _floating("expm1", _complex.expm1)
log = _floating("log", _complex.log)
log1p = _floating("log1p", _complex.log1p)
log2 = _floating("log2", _complex.log2)
log10 = _floating("log10", _complex.log10)
sin = _floating("sin", _complex.sin)
cos = _floating("cos", _complex.cos)
tan = _floating("tan", _complex.tan)
asin = _floating("asin", _complex.asin)
acos = _floating("acos", _complex.acos)
atan = _floating("atan", _complex.atan)
sinh = _floating("sinh", _complex.sinh)
cosh = _floating("cosh", _complex.cosh)
tanh = _floating("tanh", _complex.tanh)
asinh = _floating("asinh", _complex.asinh)
acosh = _floating("acosh", _complex.acosh)
atanh = _floating("atanh", _complex.atanh)


@traced
def erf(x: Operand, /) -> Array:
    """The error function of each element. The standard lacks it."""
    return apply("erf", *promote("erf", "f", x))


@binary
def atan2(x1: Operand, x2: Operand, /) -> Array:
    return apply("atan2", *promote("atan2", "f", x1, x2))


@binary
def hypot(x1: Operand, x2: Operand, /) -> Array:
    return apply("hypot", *promote("hypot", "f", x1, x2))


@binary
def copysign(x1: Operand, x2: Operand, /) -> Array:
    return apply("copysign", *promote("copysign", "f", x1, x2))


@binary
def nextafter(x1: Operand, x2: Operand, /) -> Array:
    a, b = promote("nextafter", "f", x1, x2)
    if a.dtype.itemsize == 2:
        raise NotImplementedError(f"weftcl has no nextafter of {a.dtype}")
    return apply("nextafter", a, b)


@binary
def logaddexp(x1: Operand, x2: Operand, /) -> Array:
    a, b = promote("logaddexp", "f", x1, x2)
    return maximum(a, b) + log1p(exp(where(a == b, 0, -abs(a - b))))


# Tests and comparisons


@unary
def isnan(x: Operand, /) -> Array:
    a = lift(x)
    return isnan(a.real) | isnan(a.imag) if a.dtype.kind == "c" else _test("isnan", a)


@unary
def isinf(x: Operand, /) -> Array:
    a = lift(x)
    return isinf(a.real) | isinf(a.imag) if a.dtype.kind == "c" else _test("isinf", a)


@unary
def isfinite(x: Operand, /) -> Array:
    return ~(isnan(x) | isinf(x))


@unary
def signbit(x: Operand, /) -> Array:
    return _test("signbit", *promote("signbit", "biuf", x))


def _comparable(name: str, kinds: str, *operands: Operand) -> list[Symbol]:
    """A Python integer need not fit an array of under 64 bits that it is compared with."""
    dtype = common_dtype(*operands)
    is_narrow = dtype.kind in "iu" and dtype.itemsize < 8
    if is_narrow and any(_may_exceed(x, dtype) for x in operands):
        return [convert(x, _dtypes.int64) for x in operands]
    return promote(name, kinds, *operands)


def _compared(primitive: str, name: str, kinds: str, x1: Operand, x2: Operand) -> Array:
    """Exact also for uint64 beside a signed integer, which no dtype holds both of."""
    dtypes = [x.dtype for x in (x1, x2) if isinstance(x, Array)]
    is_signed = [x.dtype.kind == "i" if isinstance(x, Array) else False for x in (x1, x2)]
    if _dtypes.uint64 not in dtypes or not any(is_signed):
        a, b = _comparable(name, kinds, x1, x2)
        if a.dtype.kind == "c":
            return _test("==", a._part(0), b._part(0)) & _test("==", a._part(1), b._part(1))
        return _test(primitive, a, b)
    holds = _test(primitive, convert(x1, _dtypes.uint64), convert(x2, _dtypes.uint64))
    is_negative = lift(x1 if is_signed[0] else x2) < 0
    return holds | is_negative if is_signed[0] and primitive != "==" else holds & ~is_negative


def _may_exceed(x: Operand, dtype: _dtypes.DType) -> bool:
    limits = _dtypes.iinfo(dtype)
    return weak_kind(x) == "i" and not (isinstance(x, int) and limits.min <= x <= limits.max)


@binary
def equal(x1: Operand, x2: Operand, /) -> Array:
    return _compared("==", "equal", "biufc", x1, x2)


@binary
def not_equal(x1: Operand, x2: Operand, /) -> Array:
    return ~_compared("==", "not_equal", "biufc", x1, x2)


@binary
def less(x1: Operand, x2: Operand, /) -> Array:
    return _compared("<", "an ordering", "biuf", x1, x2)


@binary
def less_equal(x1: Operand, x2: Operand, /) -> Array:
    return _compared("<=", "an ordering", "biuf", x1, x2)


@binary
def greater(x1: Operand, x2: Operand, /) -> Array:
    return less(x2, x1)


@binary
def greater_equal(x1: Operand, x2: Operand, /) -> Array:
    return less_equal(x2, x1)


# Logic and bits


def _truths(*operands: Operand) -> list[Symbol]:
    return [convert(x, _dtypes.bool) for x in operands]


@binary
def logical_and(x1: Operand, x2: Operand, /) -> Array:
    return apply("&&", *_truths(x1, x2))


@binary
def logical_or(x1: Operand, x2: Operand, /) -> Array:
    return apply("||", *_truths(x1, x2))


@binary
def logical_xor(x1: Operand, x2: Operand, /) -> Array:
    return apply("^", *_truths(x1, x2))


@unary
def logical_not(x: Operand, /) -> Array:
    return apply("!", *_truths(x))


@binary
def bitwise_and(x1: Operand, x2: Operand, /) -> Array:
    a, b = promote("bitwise_and", "biu", x1, x2)
    return apply("&&" if a.dtype.kind == "b" else "&", a, b)


@binary
def bitwise_or(x1: Operand, x2: Operand, /) -> Array:
    a, b = promote("bitwise_or", "biu", x1, x2)
    return apply("||" if a.dtype.kind == "b" else "|", a, b)


@binary
def bitwise_xor(x1: Operand, x2: Operand, /) -> Array:
    return apply("^", *promote("bitwise_xor", "biu", x1, x2))


@unary
def bitwise_invert(x: Operand, /) -> Array:
    (a,) = promote("bitwise_invert", "biu", x)
    return apply("!" if a.dtype.kind == "b" else "~", a)


def _shifts_all_out(count: Array) -> Array:
    """The library takes a count modulo the type's bits."""
    return (count < 0) | (count >= 8 * count.dtype.itemsize)


@binary
def bitwise_left_shift(x1: Operand, x2: Operand, /) -> Array:
    a, b = promote("bitwise_left_shift", "iu", x1, x2)
    return where(_shifts_all_out(b), 0, apply("<<", a, b))


@binary
def bitwise_right_shift(x1: Operand, x2: Operand, /) -> Array:
    a, b = promote("bitwise_right_shift", "iu", x1, x2)
    if a.dtype.kind == "u":
        return where(_shifts_all_out(b), 0, apply(">>", a, b))
    return apply(">>", a, lift(where(_shifts_all_out(b), 8 * a.dtype.itemsize - 1, b)))
