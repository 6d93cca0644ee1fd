"""Other shapes and orders of the same elements: views where strides allow, and else copies."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

import weftcl as xp

from ._array import Array, Axes, Shape, as_shape, checked_axes, checked_axis, require_array


def along(axis: int, item: slice | int | Array | None) -> tuple[object, ...]:
    """The key that indexes one axis, which counts from 0."""
    return (*[slice(None)] * axis, item)


def broadcast_shapes(*shapes: Sequence[int]) -> tuple[int, ...]:
    """The shape that several broadcast to."""
    common: tuple[int, ...] = np.broadcast_shapes(*shapes)
    return common


def broadcast_to(x: Array, /, shape: Shape) -> Array:
    """A view that repeats x's elements."""
    sizes = as_shape(shape)
    added = len(sizes) - require_array(x).ndim
    if added < 0 or any(own not in (1, n) for own, n in zip(x.shape, sizes[added:], strict=True)):
        raise ValueError(f"cannot broadcast an array of shape {x.shape} to {sizes}")
    strides = [0 if size == 1 else step for size, step in zip(x.shape, x._strides, strict=True)]
    return x._view(sizes, [0] * added + strides, 0)


def broadcast_arrays(*arrays: Array) -> tuple[Array, ...]:
    """Views of one shape."""
    shape = broadcast_shapes(*(x.shape for x in arrays))
    return tuple(broadcast_to(x, shape) for x in arrays)


def permute_dims(x: Array, /, axes: Sequence[int]) -> Array:
    """A view whose axis i is x's `axes[i]`."""
    shape, strides = require_array(x).shape, x._strides
    order = checked_axes(axes, len(shape))
    if len(order) != len(shape):
        raise ValueError(f"{tuple(axes)} is no order of {len(shape)} axes")
    return x._view([shape[axis] for axis in order], [strides[axis] for axis in order], 0)


def matrix_transpose(x: Array, /) -> Array:
    """A view with the last two axes exchanged."""
    shape, strides = require_array(x).shape, x._strides
    if len(shape) < 2:
        raise ValueError(f"an array of shape {shape} holds no matrices")
    return x._view((*shape[:-2], *shape[:-3:-1]), (*strides[:-2], *strides[:-3:-1]), 0)


def moveaxis(x: Array, source: Shape, destination: Shape, /) -> Array:
    """A view with some axes in new places, and the others in their order."""
    moved, places = checked_axes(source, x.ndim), checked_axes(destination, x.ndim)
    if len(moved) != len(places):
        raise ValueError("moveaxis needs a destination for each source")
    order = [axis for axis in range(x.ndim) if axis not in moved]
    for place, axis in sorted(zip(places, moved, strict=True)):
        order.insert(place, axis)
    return permute_dims(x, order)


def expand_dims(x: Array, /, axis: Shape = 0) -> Array:
    """A view with new axes of size 1."""
    ndim = require_array(x).ndim + len(as_shape(axis))
    added = checked_axes(axis, ndim)
    return x[tuple(None if i in added else slice(None) for i in range(ndim))]


def squeeze(x: Array, /, axis: Shape) -> Array:
    """A view without some axes of size 1."""
    removed = checked_axes(axis, require_array(x).ndim)
    if any(x.shape[i] != 1 for i in removed):
        raise ValueError(f"axis {axis} of the shape {x.shape} does not have size 1")
    return x[tuple(0 if i in removed else slice(None) for i in range(x.ndim))]


def flip(x: Array, /, *, axis: Axes = None) -> Array:
    """A view with some axes reversed, by default all."""
    axes = range(require_array(x).ndim) if axis is None else checked_axes(axis, x.ndim)
    return x[tuple(slice(None, None, -1 if i in axes else 1) for i in range(x.ndim))]


def reshape(x: Array, /, shape: Shape, *, copy: bool | None = None) -> Array:
    """The same elements in row-major order. One size may be -1."""
    sizes = as_shape(shape)
    count = require_array(x).size
    if sizes.count(-1) == 1 and (known := -math.prod(sizes)) > 0:
        sizes = tuple(count // known if size == -1 else size for size in sizes)
    if math.prod(sizes) != count or min(sizes, default=0) < 0:
        raise ValueError(f"cannot reshape an array of shape {x.shape} to {as_shape(shape)}")
    view = None if copy else x._reshaped(sizes)
    if view is not None:
        return view
    if copy is False:
        raise ValueError(f"these strides cannot have the shape {sizes} without a copy")
    return reshape(x.copy(), sizes)


def concat(arrays: Sequence[Array], /, *, axis: int | None = 0) -> Array:
    """Joins arrays along an axis, or with None all their elements."""
    pieces = [require_array(x) if axis is not None else reshape(x, -1) for x in arrays]
    if not pieces:
        raise ValueError("there are no arrays to join")
    axis = checked_axis(axis or 0, pieces[0].ndim)
    before, after = pieces[0].shape[:axis], pieces[0].shape[axis + 1 :]
    for x in pieces:
        if x.ndim != pieces[0].ndim or (x.shape[:axis], x.shape[axis + 1 :]) != (before, after):
            raise ValueError(f"cannot join {pieces[0].shape} and {x.shape} along axis {axis}")
    shape = (*before, sum(x.shape[axis] for x in pieces), *after)
    joined = xp.empty(shape, dtype=xp.result_type(*pieces), device=pieces[0].device)
    start = 0
    for x in pieces:
        joined[along(axis, slice(start, start + x.shape[axis]))] = x
        start += x.shape[axis]
    return joined


def stack(arrays: Sequence[Array], /, *, axis: int = 0) -> Array:
    """Joins arrays of one shape along a new axis."""
    return concat([expand_dims(x, axis) for x in arrays], axis=axis)


def unstack(x: Array, /, *, axis: int = 0) -> tuple[Array, ...]:
    """A view for each index along an axis."""
    return tuple(moveaxis(x, axis, 0))


def roll(x: Array, /, shift: Shape, *, axis: Axes = None) -> Array:
    """Shifts elements along axes, and brings those that leave round to the other end."""
    if axis is None:
        return reshape(roll(reshape(x, -1), sum(as_shape(shift)), axis=0), x.shape)
    shifts, axes = np.broadcast_arrays(as_shape(shift), as_shape(axis))
    rolled = x
    for distance, given in zip(shifts.tolist(), axes.tolist(), strict=True):
        i = checked_axis(given, x.ndim)
        cut = -distance % max(x.shape[i], 1)
        halves = rolled[along(i, slice(cut, None))], rolled[along(i, slice(cut))]
        rolled = concat(halves, axis=i)
    return x.copy() if rolled is x else rolled


def _repeated(x: Array, axis: int, count: int, is_inner: bool) -> Array:
    """A copy with each element along the axis, or else the whole axis, so many times in a row."""
    before, size, after = x.shape[:axis], x.shape[axis], x.shape[axis + 1 :]
    rows = reshape(x, (math.prod(before), size, math.prod(after)))
    place = 2 if is_inner else 1
    wide = broadcast_to(expand_dims(rows, place), (*rows.shape[:place], count, *rows.shape[place:]))
    return reshape(wide, (*before, size * count, *after), copy=True)


def tile(x: Array, repetitions: Shape, /) -> Array:
    """The whole of x, so many times along each of the last axes."""
    counts = as_shape(repetitions)
    tiled = view = x[(None,) * (len(counts) - x.ndim)]
    for axis, count in enumerate(counts, view.ndim - len(counts)):
        if count != 1:
            tiled = _repeated(tiled, axis, count, is_inner=False)
    return view.copy() if tiled is view else tiled


def repeat(x: Array, repeats: int | Array, /, *, axis: int | None = None) -> Array:
    """Each element along an axis, so many times. With an array of counts, this waits."""
    if axis is None:
        x, axis = reshape(x, -1), 0
    axis = checked_axis(axis, x.ndim)
    if not isinstance(repeats, Array):
        return _repeated(x, axis, repeats, is_inner=True)
    if repeats.dtype.kind not in "iu":
        raise TypeError(f"repeats must be integers, not {repeats.dtype}")
    counts = broadcast_to(repeats, x.shape[axis])
    if xp.any(counts < 0):
        raise ValueError("repeats cannot be negative")
    ends = xp.cumulative_sum(counts, dtype=xp.int64, include_initial=True)
    places = xp.arange(int(ends[-1]), device=x.device)
    return xp.take(x, xp.searchsorted(ends[1:], places, side="right"), axis=axis)
