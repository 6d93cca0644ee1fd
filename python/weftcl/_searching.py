"""Sorting, searching and sets. A result whose size depends on the data waits for the device."""

from __future__ import annotations

import math
import pathlib
from typing import Literal, NamedTuple

import weftcl as xp

from . import _core, _dtypes
from ._array import Array, Operand, checked_axis, require_array
from ._device import Device
from ._dtypes import DType
from ._fuse import traced

_C_TYPES = {1: "char", 2: "short", 4: "int", 8: "long"}


def _require_ordered(name: str, x: Array) -> None:
    if require_array(x).dtype.kind == "c":
        raise TypeError(f"{name} does not take {x.dtype}, which has no order")


def sort(x: Array, /, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Array:
    """A sorted copy, in which NaN is the greatest, and -0.0 is less than 0.0."""
    _require_ordered("sort", x)
    made = xp.empty_like(x)
    _core.sort(x, made, checked_axis(axis, x.ndim), descending)
    return made


@traced
def _sort_keys(x: Array, /) -> Array:
    """The library orders floats by their bits, and so tells apart the zeros, and the NaNs."""
    return xp.where(xp.isnan(x), math.nan, xp.where(x == 0, 0, x))


def argsort(x: Array, /, *, axis: int = -1, descending: bool = False, stable: bool = True) -> Array:
    """The indices that would sort x along an axis. It is always stable."""
    _require_ordered("argsort", x)
    axis = checked_axis(axis, x.ndim)
    keys = _sort_keys(x) if x.dtype.kind == "f" else x
    if x.ndim == 1 and x.dtype.itemsize >= 4:
        indices = xp.arange(x.size, device=x.device)
        _core.sort_by_key(x.copy() if keys is x else keys, indices, descending)
    else:
        indices = xp.empty_like(x, dtype=xp.int64)
        _core.argsort(keys, indices, axis, descending)
    return indices


def flat_nonzero(x: Array) -> Array:
    """The row-major numbers of the elements that are not zero."""
    flags = xp.reshape(xp.astype(x, xp.bool, copy=False), -1)
    numbers = xp.arange(flags.size, device=x.device)
    kept, count = xp.empty_like(numbers), xp.zeros(1, dtype=xp.int64, device=x.device)
    _core.compact(numbers, flags, kept, count)
    return kept[: int(count)]


@traced
def _coordinate(number: Array, stride: int, size: int, /) -> Array:
    return number // stride % size


def nonzero(x: Array, /) -> tuple[Array, ...]:
    """For each axis, the indices of the elements that are not zero, in row-major order."""
    if require_array(x).ndim == 0:
        raise ValueError("nonzero needs an array of one dimension or more")
    numbers = flat_nonzero(x)
    return tuple(
        _coordinate(numbers, math.prod(x.shape[axis + 1 :]), size)
        for axis, size in enumerate(x.shape)
    )


def _search_kernel(device: Device, dtype: DType) -> _core.Kernel:
    key = ("search", dtype)
    if key not in device._own_kernels:
        name = {xp.float32: "float", xp.float64: "double"}.get(dtype)
        name = name or ("" if dtype.kind == "i" else "u") + _C_TYPES[dtype.itemsize]
        source = pathlib.Path(__file__).with_name("search.cl")
        program = xp.build(source, defines={"T": name}, device=device)
        device._own_kernels[key] = program.search._kernel
    return device._own_kernels[key]


def _with_offset(x: Array, dtype: DType) -> tuple[Array, int]:
    """x's buffer up to its end, and where it starts: a kernel takes a slice only if aligned."""
    packed = xp.astype(x, dtype, copy=not x._is_contiguous)
    start = packed._offset if packed.size > 0 else 0
    return packed._view([start + packed.size], [1], -start), start


def _as_array_beside(x: Operand, other: Array) -> Array:
    if isinstance(x, Array):
        return x
    is_whole = other.dtype.kind in "iu" and other.dtype is not xp.uint64 and isinstance(x, int)
    return xp.full(
        (), x, dtype=xp.int64 if is_whole else xp.result_type(other, x), device=other.device
    )


def searchsorted(
    x1: Array,
    x2: Operand,
    /,
    *,
    side: Literal["left", "right"] = "left",
    sorter: Array | None = None,
) -> Array:
    """Where each of x2 would go into the sorted vector x1: before its equals, or after them."""
    if require_array(x1).ndim != 1 or side not in ("left", "right"):
        raise ValueError("searchsorted takes a vector, and the side 'left' or 'right'")
    values = _as_array_beside(x2, x1)
    _require_ordered("searchsorted", x1)
    _require_ordered("searchsorted", values)
    dtype = _dtypes.computed_as(xp.result_type(x1, values))
    table = x1 if sorter is None else xp.take(x1, sorter)
    places = xp.empty_like(values, dtype=xp.int64)
    if places.size > 0:
        arguments = (*_with_offset(table, dtype), table.size, *_with_offset(values, dtype))
        _search_kernel(x1.device, dtype).launch(
            x1.device, _core.Range.items([places.size]), (*arguments, int(side == "right"), places)
        )
    return places


class UniqueAllResult(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCountsResult(NamedTuple):
    values: Array
    counts: Array


class UniqueInverseResult(NamedTuple):
    values: Array
    inverse_indices: Array


def _order_of(flat: Array) -> Array:
    if flat.dtype.kind != "c":
        return argsort(flat)
    by_imaginary = argsort(flat.imag)
    return by_imaginary[argsort(flat.real[by_imaginary])]


def _run_starts(ordered: Array) -> Array:
    """Whether each element differs from the one before it, as any NaN does."""
    starts = xp.ones_like(ordered, dtype=xp.bool)
    xp.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return starts


def _run_lengths(firsts: Array, size: int) -> Array:
    return xp.diff(firsts, append=xp.full(1, size, device=firsts.device))


def _sorted_elements(x: Array) -> Array:
    flat = xp.reshape(x, -1)
    return flat[_order_of(flat)] if x.dtype.kind == "c" else sort(flat)


def unique_values(x: Array, /) -> Array:
    """The distinct elements, sorted. Each NaN is distinct."""
    ordered = _sorted_elements(x)
    return ordered[_run_starts(ordered)]


def unique_counts(x: Array, /) -> UniqueCountsResult:
    """As `unique_values`, and how often each occurs."""
    ordered = _sorted_elements(x)
    firsts = flat_nonzero(_run_starts(ordered))
    return UniqueCountsResult(ordered[firsts], _run_lengths(firsts, x.size))


def unique_all(x: Array, /) -> UniqueAllResult:
    """As `unique_counts`, with where each first occurs, and which one each element is."""
    flat = xp.reshape(x, -1)
    order = _order_of(flat)
    ordered = flat[order]
    starts = _run_starts(ordered)
    firsts = flat_nonzero(starts)
    inverse = xp.empty_like(order)
    inverse[order] = xp.cumulative_sum(starts) - 1
    return UniqueAllResult(
        ordered[firsts], order[firsts], xp.reshape(inverse, x.shape), _run_lengths(firsts, x.size)
    )


def unique_inverse(x: Array, /) -> UniqueInverseResult:
    """As `unique_values`, and which one each element is."""
    found = unique_all(x)
    return UniqueInverseResult(found.values, found.inverse_indices)


def isin(x1: Operand, x2: Operand, /, *, invert: bool = False) -> Array:
    """Whether each element of x1 is among those of x2, or with `invert` is not."""
    elements = _as_array_beside(x1, x2 if isinstance(x2, Array) else require_array(x1))
    members = xp.reshape(_as_array_beside(x2, elements), -1)
    if members.size == 0:
        return xp.full_like(elements, invert, dtype=xp.bool)
    if xp.result_type(elements, members).kind == "c":
        labels = unique_inverse(xp.concat([elements, members], axis=None)).inverse_indices
        own, others = labels[: elements.size], labels[elements.size :]
        return xp.reshape(isin(own, others, invert=invert), elements.shape)
    if {elements.dtype.kind, members.dtype.kind} == {"i", "u"} and xp.uint64 in (
        elements.dtype,
        members.dtype,
    ):
        unsigned = xp.astype(members[members >= 0], xp.uint64)
        found = isin(xp.astype(elements, xp.uint64), unsigned) & (elements >= 0)
        return ~found if invert else found
    table = sort(members)
    nearest = table[xp.minimum(searchsorted(table, elements), table.size - 1)]
    return nearest != elements if invert else nearest == elements
