"""Data types, and how they promote: by the standard's rules, and where it has none by NumPy's."""

from __future__ import annotations

import builtins
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

import weftcl

Scalar: TypeAlias = builtins.bool | int | float | complex
# A DType, or whatever names one to NumPy.
DTypeLike: TypeAlias = Any


class DType:
    """A type of element. It equals NumPy's of the same name, and NumPy takes it for that."""

    __slots__ = ("code", "itemsize", "kind", "name")

    def __init__(self, code: int, name: str, kind: str, itemsize: int) -> None:
        self.code = code
        self.name = name
        self.kind = kind
        self.itemsize = itemsize

    @property
    def dtype(self) -> Any:
        """NumPy's own. For bfloat16, which it lacks, that is float32."""
        return np.dtype("float32" if self is bfloat16 else self.name)

    def __eq__(self, other: object) -> builtins.bool:
        if isinstance(other, DType):
            return self is other
        return isinstance(other, str | type | np.dtype) and _find(other) is self

    def __hash__(self) -> int:
        return _HASHES[self.code]

    def __reduce__(self) -> tuple[Any, ...]:
        return as_dtype, (self.name,)

    def __repr__(self) -> str:
        return f"weftcl.{self.name}"

    def __str__(self) -> str:
        return self.name


bool = DType(0, "bool", "b", 1)
int8 = DType(1, "int8", "i", 1)
uint8 = DType(2, "uint8", "u", 1)
int16 = DType(3, "int16", "i", 2)
uint16 = DType(4, "uint16", "u", 2)
int32 = DType(5, "int32", "i", 4)
uint32 = DType(6, "uint32", "u", 4)
int64 = DType(7, "int64", "i", 8)
uint64 = DType(8, "uint64", "u", 8)
float16 = DType(9, "float16", "f", 2)
float32 = DType(10, "float32", "f", 4)
float64 = DType(11, "float64", "f", 8)
bfloat16 = DType(12, "bfloat16", "f", 2)
complex64 = DType(13, "complex64", "c", 8)
complex128 = DType(14, "complex128", "c", 16)

# By their codes, which the extension shares.
ALL = (
    *(bool, int8, uint8, int16, uint16, int32, uint32, int64, uint64),
    *(float16, float32, float64, bfloat16, complex64, complex128),
)

_BY_NAME = {dtype.name: dtype for dtype in ALL}
_HASHES = [hash(dtype.name if dtype is bfloat16 else dtype.dtype) for dtype in ALL]
_KINDS = {
    "bool": "b",
    "signed integer": "i",
    "unsigned integer": "u",
    "integral": "iu",
    "real floating": "f",
    "complex floating": "c",
    "numeric": "iufc",
}
# A Python number yields to any array of its own rank or above.
RANKS = {"b": 0, "u": 1, "i": 1, "f": 2, "c": 3}


def _find(given: DTypeLike) -> DType | None:
    if isinstance(given, str) and given in _BY_NAME:
        return _BY_NAME[given]
    try:
        return _BY_NAME.get(np.dtype(given).name)
    except TypeError:
        return None


def as_dtype(given: DTypeLike) -> DType:
    found = given if isinstance(given, DType) else _find(given)
    if found is None:
        raise TypeError(f"weftcl has no dtype {given!r}: it has {', '.join(_BY_NAME)}")
    return found


def kind_of(number: Scalar) -> str:
    if isinstance(number, int):
        return "b" if isinstance(number, builtins.bool) else "i"
    return "f" if isinstance(number, float) else "c"


def default_for(kind: str, has_fp64: builtins.bool) -> DType:
    if kind in "fc":
        real = float64 if has_fp64 else float32
        return real if kind == "f" else complex_of(real)
    return {"b": bool, "i": int64, "u": uint64}[kind]


def real_of(dtype: DType) -> DType:
    return (float32 if dtype is complex64 else float64) if dtype.kind == "c" else dtype


def complex_of(real: DType) -> DType:
    return complex128 if real is float64 else complex64


def computed_as(dtype: DType) -> DType:
    """The short floats are only stored."""
    return float32 if dtype.kind == "f" and dtype.itemsize == 2 else dtype


def _promote_pair(a: DType, b: DType, has_fp64: builtins.bool) -> DType:
    if (RANKS[a.kind], a.itemsize) < (RANKS[b.kind], b.itemsize):
        a, b = b, a
    if a is b or b is bool:
        return a
    if a.kind == "c":
        return complex_of(_promote_pair(real_of(a), real_of(b), has_fp64))
    if a.itemsize > b.itemsize and (a.kind, b.kind) != ("u", "i"):
        return a
    if a.kind == "f":
        fits_single = b.itemsize <= 2 or not (has_fp64 or a is float64)
        return float32 if fits_single else float64
    unsigned = a if a.kind == "u" else b
    if unsigned is uint64:
        return default_for("f", has_fp64)
    return _BY_NAME[f"int{16 * unsigned.itemsize}"]


def promote_types(dtypes: Iterable[DType], kinds: Iterable[str], has_fp64: builtins.bool) -> DType:
    """The common type of arrays of some dtypes, and of Python numbers of some kinds."""
    common = bool
    for dtype in sorted(dtypes, key=lambda each: -RANKS[each.kind]):
        common = _promote_pair(common, dtype, has_fp64)
    kind = max(kinds, key=RANKS.__getitem__, default="b")
    if RANKS[kind] <= RANKS[common.kind]:
        return common
    return complex_of(common) if common.kind == "f" else default_for(kind, has_fp64)


def _dtype_in(given: weftcl.Array | DTypeLike) -> DType:
    return given.dtype if isinstance(given, weftcl.Array) else as_dtype(given)


def result_type(*arrays_and_dtypes: weftcl.Array | Scalar | DTypeLike) -> DType:
    """The dtype that arrays, dtypes and Python numbers promote to."""
    numbers = [each for each in arrays_and_dtypes if isinstance(each, Scalar)]
    typed = [each for each in arrays_and_dtypes if not isinstance(each, Scalar)]
    if not typed:
        raise ValueError("result_type needs an array or a dtype")
    has_fp64 = all(each._has_fp64 for each in typed if isinstance(each, weftcl.Array))
    return promote_types(map(_dtype_in, typed), map(kind_of, numbers), has_fp64)


def can_cast(from_: weftcl.Array | DTypeLike, to: DTypeLike, /) -> builtins.bool:
    """Whether the standard's rules promote one type to the other. They never change the kind."""
    source, target = _dtype_in(from_), as_dtype(to)
    is_related = any(source.kind in kinds and target.kind in kinds for kinds in ("b", "iu", "fc"))
    return is_related and _promote_pair(source, target, True) is target


def isdtype(dtype: DType, kind: DType | str | tuple[DType | str, ...]) -> builtins.bool:
    """Whether a dtype is another, or of a kind such as "integral", or any of several."""
    if isinstance(kind, tuple):
        return any(isdtype(dtype, each) for each in kind)
    if not isinstance(kind, str):
        return as_dtype(dtype) is as_dtype(kind)
    if kind not in _KINDS:
        raise ValueError(f"there is no kind {kind!r}: choose from {list(_KINDS)}")
    return as_dtype(dtype).kind in _KINDS[kind]


class FloatInfo(NamedTuple):
    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: DType


class IntegerInfo(NamedTuple):
    bits: int
    max: int
    min: int
    dtype: DType


def finfo(type: weftcl.Array | DTypeLike, /) -> FloatInfo:
    """The limits of a floating type, or of a complex one's parts."""
    dtype = real_of(_dtype_in(type))
    if dtype.kind != "f":
        raise ValueError(f"finfo takes a floating type, not {dtype}")
    fraction, exponent = {float16: (10, 15), bfloat16: (7, 127), float32: (23, 127)}.get(
        dtype, (52, 1023)
    )
    largest = (2 - 2.0**-fraction) * 2.0**exponent
    least = 2.0 ** (1 - exponent)
    return FloatInfo(8 * dtype.itemsize, 2.0**-fraction, largest, -largest, least, dtype)


def iinfo(type: weftcl.Array | DTypeLike, /) -> IntegerInfo:
    """The limits of an integer type."""
    dtype = _dtype_in(type)
    if dtype.kind not in "iu":
        raise ValueError(f"iinfo takes an integer type, not {dtype}")
    bits = 8 * dtype.itemsize
    least = -(1 << (bits - 1)) if dtype.kind == "i" else 0
    return IntegerInfo(bits, least + (1 << bits) - 1, least, dtype)
