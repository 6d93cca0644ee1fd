"""Indexing with masks and arrays of indices, by NumPy's rules.

The indexed axes move to the front and become one, so that a gather or a scatter does the rest.
"""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np

import weftcl as xp

from . import _core
from ._array import Array, checked_axis, require_array
from ._creation import assign
from ._fuse import traced
from ._manipulation import along

_ALL = slice(None)
_OUTSIDE = -1


@traced
def _wrapped(index: Array, size: int, /) -> Array:
    signed = xp.astype(index, xp.int64)
    place = xp.where(signed < 0, signed + size, signed) if index.dtype.kind == "i" else signed
    return xp.where((place >= 0) & (place < size), place, _OUTSIDE)


@traced
def _folded(rows: Array, index: Array, size: int, /) -> Array:
    place = _wrapped(index, size)
    return xp.where((rows < 0) | (place < 0), _OUTSIDE, rows * size + place)


def checked_rows(indices: list[tuple[Array, int]]) -> Array:
    """The row-major numbers for indices, each along an axis of some size. This waits to check them,
    except in a recording."""
    rows = _wrapped(*indices[0])
    for index, size in indices[1:]:
        rows = _folded(rows, index, size)
    if rows.size > 0 and not rows.device._is_recording and int(xp.min(rows)) == _OUTSIDE:
        sizes = " and ".join(str(size) for _, size in indices)
        raise IndexError(f"an index is out of bounds for an axis with size {sizes}")
    return rows


def _as_item(item: Any, x: Array) -> Any:
    if item is None or item is ... or isinstance(item, slice):
        return item
    if isinstance(item, bool | list | tuple) or hasattr(item, "shape"):
        if not isinstance(item, Array) and getattr(item, "ndim", 1) == 0 and item.dtype != bool:
            return _as_item(item.item(), x)
        is_empty = isinstance(item, list | tuple) and not item
        array = item if isinstance(item, Array) else xp.asarray(item, device=x.device)
        if is_empty or array.dtype.kind in "biu":
            return xp.astype(array, xp.int64) if is_empty else array
    elif hasattr(item, "__index__"):
        return operator.index(item)
    raise IndexError(
        "an index holds integers, slices, None, an ellipsis, and arrays of integers or bools"
    )


def _items_of(key: Any, x: Array) -> list[Any]:
    return [_as_item(item, x) for item in (key if isinstance(key, tuple) else (key,))]


def _is_mask(item: Any) -> bool:
    return isinstance(item, Array) and item.dtype is xp.bool


def _axes_taken(item: Any) -> int:
    return 0 if item is None or item is ... else item.ndim if _is_mask(item) else 1


class _Selection:
    """x[key] is `table[rows]`, once its first `depth` axes are one, with the axes of `rows` then
    moved to `place`."""

    def __init__(self, x: Array, items: list[Any]) -> None:
        spare = max(x.ndim - sum(map(_axes_taken, items)), 0)
        key: list[Any] = []
        selectors: list[tuple[Array, range]] = []
        # Among the items, and among the axes of the view that all but the arrays make.
        positions, places, axis = [], [], 0
        for position, item in enumerate(items):
            if isinstance(item, Array | int):
                positions.append(position)
                places.append(axis)
            if isinstance(item, Array):
                whole: list[Any] = [_ALL] * _axes_taken(item) or [None]
                selectors.append((item, range(axis, axis + len(whole))))
                key += whole
                axis += len(whole)
            else:
                key.append(item)
                axis += spare if item is ... else 0 if isinstance(item, int) else 1

        view = x[tuple(key)]
        indexed = [axis for _, axes in selectors for axis in axes]
        self.table = xp.moveaxis(view, indexed, range(len(indexed)))
        self.depth = len(indexed)
        self.place = places[0] if positions[-1] - positions[0] == len(positions) - 1 else 0
        indices = [
            self._index(item, tuple(view.shape[axis] for axis in axes)) for item, axes in selectors
        ]
        is_one_mask = len(selectors) == 1 and _is_mask(selectors[0][0])
        try:
            xp.broadcast_shapes(*(index.shape for index, _ in indices))
        except ValueError:
            shapes = [index.shape for index, _ in indices]
            raise IndexError(f"index arrays of the shapes {shapes} do not broadcast") from None
        self.rows = indices[0][0] if is_one_mask else checked_rows(indices)
        self.row_shape = self.table.shape[self.depth :]
        self.flat_shape = (math.prod(self.table.shape[: self.depth]), *self.row_shape)

    @staticmethod
    def _index(item: Array, sizes: tuple[int, ...]) -> tuple[Array, int]:
        if not _is_mask(item):
            return item, sizes[0]
        if (item.shape or (1,)) != sizes:
            raise IndexError(f"a mask of shape {item.shape} cannot index axes of sizes {sizes}")
        return xp._searching.flat_nonzero(item), math.prod(sizes)

    def rows_first(self, x: Array) -> Array:
        """Of an array in the shape of x[key]."""
        count = self.rows.ndim
        return xp.moveaxis(x, range(self.place, self.place + count), range(count))

    def shape(self) -> tuple[int, ...]:
        return (*self.row_shape[: self.place], *self.rows.shape, *self.row_shape[self.place :])


def get(x: Array, key: Any) -> Array:
    items = _items_of(key, x)
    if not any(isinstance(item, Array) for item in items):
        return x[tuple(items)]
    selection = _Selection(x, items)
    made = _core.empty(x.device, selection.shape(), x.dtype.code)
    if made.size > 0:
        table = xp.reshape(selection.table, selection.flat_shape)
        _core.gather(table, selection.rows, selection.rows_first(made))
    return made


def put(x: Array, key: Any, value: Any) -> None:
    items = _items_of(key, x)
    if not any(isinstance(item, Array) for item in items):
        return assign(x[tuple(items)], value)
    if not isinstance(value, Array):
        host, value = value, xp.empty(np.shape(value), dtype=x.dtype, device=x.device)
        assign(value, host)
    updates = xp.astype(value, x.dtype, copy=False)
    if len(items) == 1 and _is_mask(items[0]) and items[0].shape == x.shape and updates.ndim == 0:
        return assign(x, xp.where(items[0], updates, x))

    selection = _Selection(x, items)
    shape = selection.shape()
    while updates.ndim > len(shape) and updates.shape[0] == 1:
        updates = updates[0]
    if _core.may_overlap(updates, x):
        updates = updates.copy()
    updates = selection.rows_first(xp.broadcast_to(updates, shape))
    if updates.size == 0:
        return
    flat = selection.table._reshaped(selection.flat_shape)
    target = xp.reshape(selection.table, selection.flat_shape) if flat is None else flat
    _core.scatter(updates, selection.rows, target)
    if flat is None:
        assign(selection.table, xp.reshape(target, selection.table.shape))


def _require_indices(indices: Array) -> Array:
    if require_array(indices).dtype.kind not in "iu":
        raise TypeError(f"indices must be integers, not {indices.dtype}")
    return indices


def take(x: Array, indices: Array, /, *, axis: int | None = None) -> Array:
    """The elements at some indices along an axis, or with None among all elements."""
    if axis is None:
        x, axis = xp.reshape(x, -1), 0
    return x[along(checked_axis(axis, x.ndim), _require_indices(indices))]


def take_along_axis(x: Array, indices: Array, /, *, axis: int = -1) -> Array:
    """For each line of x along an axis, its elements at that line's own indices."""
    if _require_indices(indices).ndim != x.ndim:
        raise ValueError(f"indices of shape {indices.shape} do not suit the shape {x.shape}")
    axis = checked_axis(axis, x.ndim)
    key = [
        indices
        if i == axis
        else xp.arange(size, device=x.device)[(..., *[None] * (x.ndim - 1 - i))]
        for i, size in enumerate(x.shape)
    ]
    return x[tuple(key)]
