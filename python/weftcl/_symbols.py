"""What a fused function computes with while it is traced. Each operation adds a step to a tape."""

from __future__ import annotations

import operator
import threading
from collections.abc import Callable
from typing import Any, NoReturn

from . import _core, _dtypes
from ._array import Array, Axes, Number, Operand, as_shape, require_array
from ._dtypes import DType, Scalar

Arguments = tuple[Any, ...]


class Tracer:
    """The state of one trace."""

    def __init__(self, arity: int, has_fp64: bool) -> None:
        self.tape = _core.Tape()
        self.has_fp64 = has_fp64
        self.arity = arity
        # Numbers that each call works out on the host, and appends to its arguments.
        self.derived: list[Callable[[Arguments], Scalar]] = []
        self._places: dict[str, int] = {}
        self._captured: dict[int, tuple[Array, int]] = {}

    def add(self, step: str, *arguments: Any) -> int:
        """A step of the tape, or an equal one from before: a kernel takes only so many."""
        key = repr((step, arguments))
        if key not in self._places:
            self._places[key] = getattr(self.tape, step)(*arguments)
        return self._places[key]

    def capture(self, x: Array) -> int:
        if id(x) not in self._captured:
            self._captured[id(x)] = x, self.tape.capture(x)
        return self._captured[id(x)][1]


state = threading.local()


def tracer() -> Tracer:
    if not _core.is_tracing():
        raise TypeError("a value of a fused function was used outside that function")
    current: Tracer = state.tracer
    return current


class Symbol(Array):
    """An array of which only the dtype is known.

    It lies in memory, as the tape's array `_array`, or it has `_values` for its real and imaginary
    parts, or both. Its shape is what the arrays `_sources` broadcast to.
    """

    __slots__ = ("_array", "_dtype", "_is_aliased", "_parts", "_sources", "_values")

    def __init__(
        self,
        dtype: DType,
        values: tuple[int, ...] = (),
        sources: frozenset[int] = frozenset(),
        *,
        array: int | None = None,
        is_aliased: bool = False,
    ) -> None:
        self._dtype = dtype
        self._values = values
        self._sources = sources if array is None else frozenset([array])
        self._array = array
        # Whether it shares memory with an argument or a slice.
        self._is_aliased = is_aliased
        # Its real and imaginary parts that were given out, which follow its changes.
        self._parts: list[tuple[int, Symbol]] = []

    @property
    def dtype(self) -> DType:
        return self._dtype

    def _refuse(self, *call: object) -> NoReturn:
        raise TypeError(
            "a fused function knows only the dtypes of its arrays: it can compute element by "
            "element, slice and reduce\n  do the rest outside it, or use weftcl.record"
        )

    shape = ndim = size = device = _strides = property(_refuse)
    __setitem__ = _view = _reshaped = _refuse

    @property
    def _has_fp64(self) -> bool:
        return tracer().has_fp64

    def __repr__(self) -> str:
        return f"<{self.dtype} array in a fused function>"

    __str__ = __repr__

    @property
    def values(self) -> tuple[int, ...]:
        if not self._values and self._array is not None:
            add, code = tracer().add, self.dtype.code
            self._values = tuple(add("load", self._array, i, code) for i in parts_of(self.dtype))
        return self._values

    def stored(self) -> int:
        """Its place among the tape's arrays, which may take a kernel."""
        if self._array is None:
            self._array = tracer().tape.store(self.values, self.dtype.code, sorted(self._sources))
        return self._array

    def _part(self, which: int) -> Symbol:
        dtype = _dtypes.real_of(self.dtype)
        part = Symbol(dtype, (self.values[which],), self._sources, is_aliased=True)
        self._parts.append((which, part))
        return part

    def __getitem__(self, key: Any, /) -> Symbol:
        def fixed(item: Any) -> Any:
            if isinstance(item, slice):
                return slice(fixed(item.start), fixed(item.stop), fixed(item.step))
            if isinstance(item, bool | Array):
                self._refuse()
            return item if item is None or item is ... else operator.index(item)

        items = tuple(map(fixed, key if isinstance(key, tuple) else (key,)))
        self._is_aliased = True
        return Symbol(
            self.dtype, array=tracer().add("slice", self.stored(), items), is_aliased=True
        )

    def _update(self, function: Callable[..., Array], other: Operand) -> Array:
        if self._is_aliased:
            raise TypeError(
                "a fused function cannot change its arguments or slices in place\n"
                "  return the result, and call it with out="
            )
        result = convert_for(function(self, other), self.dtype)
        self._become(result.values, result._sources)
        return self

    def _become(self, values: tuple[int, ...], sources: frozenset[int]) -> None:
        self._values, self._sources, self._array = values, sources, None
        for which, part in self._parts:
            part._become((values[which],), sources)


class Parameter(Number):
    """A Python number among the arguments, or arithmetic on such, which the host then does."""

    def __init__(
        self, compute: Callable[[Arguments], Any], sample: Scalar, index: int | None = None
    ) -> None:
        self._compute = compute
        self.sample = sample
        self._index = index

    def index(self) -> int:
        """Its place among the arguments."""
        if self._index is None:
            self._index = tracer().arity + len(tracer().derived)
            tracer().derived.append(self._compute_checked)
        return self._index

    def _compute_checked(self, arguments: Arguments) -> Scalar:
        number: Scalar = self._compute(arguments)
        if type(number) is not type(self.sample):
            raise TypeError(
                f"a fused function worked out {number!r} where it first had {self.sample!r}\n"
                "  pass it numbers that keep their type, such as floats"
            )
        return number

    def _refuse(self) -> NoReturn:
        raise TypeError(
            "a fused function does not know the values of its numbers\n"
            "  pass that one by keyword, which builds a kernel for each value"
        )

    __bool__ = __index__ = __int__ = __float__ = __complex__ = _refuse
    __hash__ = None  # type: ignore[assignment]


def on_host(function: Callable[..., Any], is_reflected: bool = False) -> Callable[..., Any]:
    def method(*given: Any) -> Any:
        if not all(isinstance(each, Parameter | Scalar) for each in given):
            return NotImplemented
        operands = [
            each if isinstance(each, Parameter) else Parameter(lambda _, n=each: n, each)  # type: ignore[misc]
            for each in (given[::-1] if is_reflected else given)
        ]
        return Parameter(
            lambda arguments: function(*[each._compute(arguments) for each in operands]),
            function(*[each.sample for each in operands]),
        )

    return method


for _name in "add sub mul truediv floordiv mod pow and or xor lshift rshift".split():
    setattr(Parameter, f"__{_name}__", on_host(getattr(operator, f"__{_name}__")))
    setattr(Parameter, f"__r{_name}__", on_host(getattr(operator, f"__{_name}__"), True))
for _name in "neg pos abs invert lt le gt ge eq ne".split():
    setattr(Parameter, f"__{_name}__", on_host(getattr(operator, f"__{_name}__")))


def parts_of(dtype: DType) -> range:
    return range(2 if dtype.kind == "c" else 1)


def weak_kind(x: Any) -> str | None:
    """The kind of a Python number, which has no dtype of its own. None for an array."""
    if isinstance(x, Array):
        return None
    return _dtypes.kind_of(x.sample if isinstance(x, Parameter) else as_operand(x))  # type: ignore[arg-type]


def as_operand(x: Any) -> Operand:
    """An array, or a plain Python number for any other kind of number."""
    if isinstance(x, Array):
        return x
    number = x.item() if getattr(x, "shape", None) == () and hasattr(x, "item") else x
    if isinstance(number, int):
        return number if isinstance(number, bool) else int(number)
    if isinstance(number, float | complex):
        return float(number) if isinstance(number, float) else complex(number)
    return require_array(x)


def common_dtype(*operands: Operand) -> DType:
    dtypes = [x.dtype for x in operands if isinstance(x, Array)]
    return _dtypes.promote_types(dtypes, filter(None, map(weak_kind, operands)), tracer().has_fp64)


def _number(x: Any, dtype: DType) -> Symbol:
    step, given = ("number", x.index()) if isinstance(x, Parameter) else ("literal", as_operand(x))
    return Symbol(dtype, tuple(tracer().add(step, given, i, dtype.code) for i in parts_of(dtype)))


def lift(x: Operand) -> Symbol:
    """An array that the function did not get as an argument is read anew by each call."""
    if isinstance(x, Symbol):
        return x
    if isinstance(x, Array):
        return Symbol(x.dtype, array=tracer().capture(x), is_aliased=True)
    return _number(x, common_dtype(x))


def convert(x: Operand, dtype: DType) -> Symbol:
    kind = weak_kind(x)
    if kind is not None and _dtypes.RANKS[kind] <= _dtypes.RANKS[dtype.kind]:
        return _number(x, dtype)
    x = lift(x)
    if x.dtype is dtype:
        return x
    if dtype.kind == "b":
        return lift(x != 0)
    if dtype.kind == "c":
        real = _dtypes.real_of(dtype)
        return pair(convert(x.real, real), convert(x.imag if x.dtype.kind == "c" else 0, real))
    if x.dtype.kind == "c":
        raise TypeError(f"{x.dtype} does not convert to {dtype}: take its real part, or its abs")
    return Symbol(dtype, (tracer().add("cast", x.values[0], dtype.code),), x._sources)


def convert_for(result: Operand, dtype: DType) -> Symbol:
    """For an array that it is written to, which may be narrower but not of a lower kind."""
    own = common_dtype(result)
    if "buifc".index(own.kind) > "buifc".index(dtype.kind):
        raise TypeError(f"a result of {own} cannot be written to an array of {dtype}")
    return convert(result, dtype)


def promote(name: str, kinds: str, *operands: Operand) -> list[Symbol]:
    """The operands of the function `name` in their common dtype, which must be of some kinds.

    Where those have "f" and not "i", integers and bools become floats, as in NumPy.
    """
    dtype = common_dtype(*operands)
    if "f" in kinds and "i" not in kinds and dtype.kind in "biu":
        dtype = _dtypes.promote_types([dtype, _dtypes.float16], [], tracer().has_fp64)
    if dtype.kind not in kinds:
        raise TypeError(f"{name} does not take {dtype}")
    return [convert(x, dtype) for x in operands]


def sources_of(*operands: Symbol) -> frozenset[int]:
    return frozenset().union(*(x._sources for x in operands))


def apply(primitive: str, *operands: Symbol, dtype: DType | None = None) -> Symbol:
    """One of the library's operations on real numbers. By default it has the last one's dtype."""
    value = tracer().add("apply", primitive, [x.values[0] for x in operands])
    return Symbol(dtype or operands[-1].dtype, (value,), sources_of(*operands))


def pair(real: Array, imaginary: Array) -> Symbol:
    """A complex array, of parts that have one dtype."""
    a, b = lift(real), lift(imaginary)
    return Symbol(_dtypes.complex_of(a.dtype), a.values + b.values, sources_of(a, b))


def shaped_like(x: Symbol, *others: Symbol) -> Symbol:
    return Symbol(x.dtype, x.values, sources_of(x, *others))


def iota(axis: int) -> Symbol:
    """Each element's index along an axis of the result."""
    return Symbol(_dtypes.int64, (tracer().add("iota", axis),))


def _listed(axes: Axes) -> tuple[int, ...] | None:
    return None if axes is None else as_shape(axes)


def count(x: Symbol, axes: Axes) -> Symbol:
    """How many elements of x a reduction has for each result."""
    return Symbol(_dtypes.int64, (tracer().add("count", sorted(x._sources), _listed(axes)),))


def reduce(name: str, x: Symbol, axes: Axes, keepdims: bool, dtype: DType) -> Symbol:
    """Of a real array, whose elements are first cast to the result's dtype."""
    reduction = _core.Reduction(name, _listed(axes), bool(keepdims), dtype.code)
    array = tracer().tape.reduce(reduction, x.values[0], x.dtype.code, sorted(x._sources))
    return Symbol(dtype, array=array)
