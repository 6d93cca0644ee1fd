"""Random arrays, drawn on the device by Philox4x32-10. The standard has none."""

from __future__ import annotations

import itertools
import os

import weftcl as xp

from . import _core
from ._array import Array, Shape
from ._device import DeviceLike, as_device
from ._dtypes import DTypeLike

__all__ = ["Generator", "default_rng"]


class Generator:
    """A few methods of NumPy's. The same seed and calls give the same numbers, but not NumPy's."""

    def __init__(self, seed: int | None = None, *, device: DeviceLike = None) -> None:
        if seed is not None and not 0 <= seed < 2**64:
            raise ValueError(f"a seed is from 0 to 2**64 - 1, not {seed}")
        self._seed = int.from_bytes(os.urandom(8), "little") if seed is None else seed
        self._streams = itertools.count()
        self._device = as_device(device)

    def random(self, size: Shape = (), dtype: DTypeLike = None) -> Array:
        """Floats from 0 up to, but not including, 1."""
        return self._draw(self._empty(size, dtype, "f"), False, 0, None)

    def standard_normal(self, size: Shape = (), dtype: DTypeLike = None) -> Array:
        return self._draw(self._empty(size, dtype, "f"), True, 0, None)

    def integers(
        self, low: int, high: int | None = None, size: Shape = (), dtype: DTypeLike = "int64"
    ) -> Array:
        """From `low` up to, but not including, `high`. With no `high`, from 0 up to `low`."""
        bounds = (0, low) if high is None else (low, high)
        return self._draw(self._empty(size, dtype, "iu"), False, *bounds)

    def _empty(self, size: Shape, dtype: DTypeLike, kinds: str) -> Array:
        if self._device._is_recording:
            raise ValueError("each replay would give the same numbers: draw them outside it")
        made = xp.empty(size, dtype=dtype, device=self._device)
        if made.dtype.kind not in kinds:
            raise TypeError(f"this distribution has no numbers of {made.dtype}")
        return made

    def _draw(self, made: Array, is_normal: bool, low: int, high: int | None) -> Array:
        _core.random(made, self._seed, next(self._streams), is_normal, low, high)
        return made


default_rng = Generator
