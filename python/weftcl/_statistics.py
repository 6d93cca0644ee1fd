"""Reductions and scans."""

from __future__ import annotations

import math

import weftcl as xp

from . import _core, _dtypes
from ._array import Array, Axes, checked_axes, checked_axis, require_array
from ._dtypes import DType, DTypeLike, as_dtype, computed_as
from ._fuse import traced
from ._manipulation import along
from ._symbols import Symbol, common_dtype, convert, count, lift, pair, promote, reduce


def _accumulator(x: Array, dtype: DTypeLike) -> DType:
    if dtype is not None:
        return as_dtype(dtype)
    return x.dtype if x.dtype.kind in "fc" else xp.uint64 if x.dtype.kind == "u" else xp.int64


@traced
def sum(
    x: Array, /, *, axis: Axes = None, dtype: DTypeLike = None, keepdims: bool = False
) -> Array:
    """The sum along some axes, by default all. Integers are summed in 64 bits."""
    own = _accumulator(lift(x), dtype)
    terms = convert(x, own)
    if own.kind == "c":
        return pair(*(sum(z, axis=axis, keepdims=keepdims) for z in (terms.real, terms.imag)))
    return reduce("any" if own.kind == "b" else "sum", terms, axis, keepdims, own)


@traced
def _real_product(x: Array, /, *, axis: Axes, dtype: DType, keepdims: bool) -> Array:
    return reduce("prod", convert(x, dtype), axis, keepdims, dtype)


def prod(
    x: Array, /, *, axis: Axes = None, dtype: DTypeLike = None, keepdims: bool = False
) -> Array:
    """The product along some axes, by default all. Integers are multiplied in 64 bits."""
    own = _accumulator(require_array(x), dtype)
    if own.kind != "c":
        return _real_product(x, axis=axis, dtype=own, keepdims=keepdims)
    product = xp.astype(x, own)
    axes = tuple(range(x.ndim)) if axis is None else checked_axes(axis, x.ndim)
    for i in axes:
        product = cumulative_prod(product, axis=i, include_initial=True)[along(i, slice(-1, None))]
    return (product if keepdims else xp.squeeze(product, axes)).copy()


@traced
def min(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    """The least element along some axes, by default all. A NaN wins."""
    (a,) = promote("min", "biuf", x)
    return reduce("min", a, axis, keepdims, a.dtype)


@traced
def max(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    """The greatest element along some axes, by default all. A NaN wins."""
    (a,) = promote("max", "biuf", x)
    return reduce("max", a, axis, keepdims, a.dtype)


def _index_of_best(name: str, x: Array, axis: int | None, keepdims: bool) -> Array:
    if isinstance(axis, tuple):
        raise TypeError(f"{name} takes one axis, or None for all")
    return reduce(name, promote(name, "biuf", x)[0], axis, keepdims, xp.int64)


@traced
def argmin(x: Array, /, *, axis: int | None = None, keepdims: bool = False) -> Array:
    """The index of the first least element along an axis, or among all."""
    return _index_of_best("argmin", x, axis, keepdims)


@traced
def argmax(x: Array, /, *, axis: int | None = None, keepdims: bool = False) -> Array:
    """The index of the first greatest element along an axis, or among all."""
    return _index_of_best("argmax", x, axis, keepdims)


@traced
def any(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    """Whether any element along some axes is not zero."""
    return reduce("any", convert(x, xp.bool), axis, keepdims, xp.bool)


@traced
def all(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    """Whether no element along some axes is zero."""
    return reduce("all", convert(x, xp.bool), axis, keepdims, xp.bool)


@traced
def count_nonzero(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    """How many elements along some axes are not zero."""
    return sum(convert(x, xp.bool), axis=axis, keepdims=keepdims)


def widened(x: Array) -> tuple[Symbol, DType]:
    """x as floats that sums do not overflow, and the dtype for a result."""
    dtype = common_dtype(x, 1.0)
    return convert(x, computed_as(dtype)), dtype


@traced
def mean(x: Array, /, *, axis: Axes = None, keepdims: bool = False) -> Array:
    """The mean along some axes, by default all."""
    a, dtype = widened(x)
    terms = convert(count(a, axis), _dtypes.real_of(a.dtype))
    return convert(sum(a, axis=axis, keepdims=keepdims) / terms, dtype)


def squared_size(x: Array) -> Array:
    return xp.square(x.real) + xp.square(x.imag) if x.dtype.kind == "c" else xp.square(x)


@traced
def var(x: Array, /, *, axis: Axes = None, correction: float = 0, keepdims: bool = False) -> Array:
    """The variance along some axes, in two passes. It divides by the count less `correction`."""
    a, dtype = widened(x)
    total = sum(squared_size(a - mean(a, axis=axis, keepdims=True)), axis=axis, keepdims=keepdims)
    freedom = convert(count(a, axis), total.dtype) - correction
    return convert(xp.where(freedom > 0, total / freedom, math.nan), _dtypes.real_of(dtype))


@traced
def std(x: Array, /, *, axis: Axes = None, correction: float = 0, keepdims: bool = False) -> Array:
    """The square root of `var`."""
    a, dtype = widened(x)
    variance = var(a, axis=axis, correction=correction, keepdims=keepdims)
    return convert(xp.sqrt(variance), _dtypes.real_of(dtype))


def _scan_complex_products(x: Array, axis: int) -> None:
    """Hillis and Steele's scan, in place: the library's operators take real numbers."""
    distance = 1
    while distance < x.shape[axis]:
        x[along(axis, slice(distance, None))] *= x[along(axis, slice(-distance))]
        distance *= 2


def _scan(name: str, x: Array, axis: int | None, dtype: DTypeLike, has_initial: bool) -> Array:
    if axis is None and require_array(x).ndim > 1:
        raise ValueError(f"an array of shape {x.shape} needs an axis to accumulate along")
    x = x[None] if x.ndim == 0 else x
    axis = checked_axis(axis or 0, x.ndim)
    own = _accumulator(x, dtype)
    work = computed_as(own) if own.kind in "fc" or own.itemsize >= 4 else xp.int32
    terms = xp.astype(xp.astype(x, own, copy=False), work, copy=False)

    shape = [size + (has_initial and i == axis) for i, size in enumerate(x.shape)]
    whole = _core.empty(x.device, shape, work.code)
    rest = whole[along(axis, slice(int(has_initial), None))]
    if has_initial:
        whole[along(axis, 0)] = 0 if name == "sum" else 1
    if work.kind == "c" and name == "prod":
        rest[...] = terms
        _scan_complex_products(rest, axis)
    else:
        _core.scan(name, terms, rest, axis)
    return xp.astype(whole, own, copy=False)


def cumulative_sum(
    x: Array, /, *, axis: int | None = None, dtype: DTypeLike = None, include_initial: bool = False
) -> Array:
    """The running sums along an axis, which only a vector may leave out."""
    return _scan("sum", x, axis, dtype, include_initial)


def cumulative_prod(
    x: Array, /, *, axis: int | None = None, dtype: DTypeLike = None, include_initial: bool = False
) -> Array:
    """The running products along an axis, which only a vector may leave out."""
    return _scan("prod", x, axis, dtype, include_initial)


def diff(
    x: Array,
    /,
    *,
    axis: int = -1,
    n: int = 1,
    prepend: Array | None = None,
    append: Array | None = None,
) -> Array:
    """The differences between neighbours along an axis, taken n times."""
    if n < 0:
        raise ValueError(f"diff cannot be taken {n} times")
    axis = checked_axis(axis, require_array(x).ndim)
    pieces = [piece for piece in (prepend, x, append) if piece is not None]
    result = xp.concat(pieces, axis=axis) if len(pieces) > 1 or n == 0 else x
    difference = xp.not_equal if result.dtype is xp.bool else xp.subtract
    for _ in range(n):
        result = difference(result[along(axis, slice(1, None))], result[along(axis, slice(-1))])
    return result
