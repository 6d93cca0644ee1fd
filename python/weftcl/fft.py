"""The standard's discrete Fourier transforms, of any length."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Literal, TypeAlias

import weftcl as xp

from . import _core, _dtypes
from ._array import Array, Axes, checked_axes, require_array
from ._device import DeviceLike
from ._dtypes import DType, DTypeLike
from ._fuse import fuse
from ._symbols import convert, iota

# fmt: off
__all__ = [
    "fft", "ifft", "fftn", "ifftn", "rfft", "irfft", "rfftn", "irfftn", "hfft", "ihfft",
    "fftfreq", "rfftfreq", "fftshift", "ifftshift",
]
# fmt: on

Norm: TypeAlias = Literal["backward", "ortho", "forward"]
Sizes: TypeAlias = Sequence[int] | None


def _lengths(x: Array, s: Sizes, axes: Sizes, is_halved: bool) -> dict[int, int]:
    """The signal's length along each axis to transform. `is_halved` is for irfft's input."""
    count = require_array(x).ndim if s is None else len(s)
    checked = checked_axes(range(-count, 0) if axes is None else axes, x.ndim)
    if s is not None and len(s) != len(checked):
        raise ValueError(f"the sizes {tuple(s)} do not match the axes {checked}")
    lengths = {}
    for axis, given in zip(checked, s or [-1] * len(checked), strict=True):
        own = 2 * (x.shape[axis] - 1) if is_halved and axis == checked[-1] else x.shape[axis]
        lengths[axis] = own if given == -1 else given
        if lengths[axis] < 1:
            raise ValueError(f"there is no transform of {lengths[axis]} points")
    return lengths


def _fitted(x: Array, shape: list[int], dtype: DType) -> Array:
    """Cut, or padded with zeros."""
    common = tuple(slice(min(own, size)) for own, size in zip(x.shape, shape, strict=True))
    if x[common].shape == tuple(shape):
        return xp.astype(x[common], dtype, copy=False)
    padded = xp.zeros(shape, dtype=dtype, device=x.device)
    padded[common] = x[common]
    return padded


def _transform(name: str, x: Array, s: Sizes, axes: Sizes, norm: Norm | None) -> Array:
    lengths = _lengths(x, s, axes, name == "irfft")
    if name == "rfft" and x.dtype.kind == "c":
        raise TypeError(f"a transform of real numbers does not take {x.dtype}")
    pairs = xp.result_type(x, 1j)
    if not lengths:
        if "r" in name:
            raise ValueError("a transform of real numbers needs an axis")
        return xp.astype(x, pairs)
    signal = [lengths.get(axis, size) for axis, size in enumerate(x.shape)]
    spectrum = signal.copy()
    if "r" in name:
        halved = list(lengths)[-1]
        spectrum[halved] = signal[halved] // 2 + 1
    own = (signal, _dtypes.real_of(pairs) if "r" in name else pairs)
    source, (shape, dtype) = (
        ((spectrum, pairs), own) if name[0] == "i" else (own, (spectrum, pairs))
    )
    y = _core.empty(x.device, shape, dtype.code)
    _core.fft(name, _fitted(x, *source), y, list(lengths), norm or "backward")
    return y


def _one(n: int | None) -> Sizes:
    return None if n is None else [n]


def fft(x: Array, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The transform along an axis, which is first cut or padded to n points."""
    return _transform("fft", x, _one(n), [axis], norm)


def ifft(x: Array, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The inverse of `fft`."""
    return _transform("ifft", x, _one(n), [axis], norm)


def rfft(x: Array, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The first n // 2 + 1 terms of a real array's transform."""
    return _transform("rfft", x, _one(n), [axis], norm)


def irfft(x: Array, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The inverse of `rfft`, with n real points: by default an even number."""
    return _transform("irfft", x, _one(n), [axis], norm)


def fftn(x: Array, /, *, s: Sizes = None, axes: Sizes = None, norm: Norm = "backward") -> Array:
    """The transform along some axes, by default all, which are first cut or padded to `s`."""
    return _transform("fft", x, s, axes, norm)


def ifftn(x: Array, /, *, s: Sizes = None, axes: Sizes = None, norm: Norm = "backward") -> Array:
    """The inverse of `fftn`."""
    return _transform("ifft", x, s, axes, norm)


def rfftn(x: Array, /, *, s: Sizes = None, axes: Sizes = None, norm: Norm = "backward") -> Array:
    """As `fftn` of a real array, with the last of the axes halved."""
    return _transform("rfft", x, s, axes, norm)


def irfftn(x: Array, /, *, s: Sizes = None, axes: Sizes = None, norm: Norm = "backward") -> Array:
    """The inverse of `rfftn`, with the real sizes `s`."""
    return _transform("irfft", x, s, axes, norm)


def _opposite(norm: Norm | None) -> Norm:
    return "backward" if norm == "forward" else "forward" if norm in (None, "backward") else norm


def hfft(x: Array, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The real transform of a signal with Hermitian symmetry, of which x is the first half."""
    return irfft(xp.conj(x), n=n, axis=axis, norm=_opposite(norm))


def ihfft(x: Array, /, *, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Array:
    """The inverse of `hfft`."""
    return xp.conj(rfft(x, n=n, axis=axis, norm=_opposite(norm)))


@fuse
def _frequencies(first_negative: int, n: int, spacing: float, /, *, dtype: DType) -> Array:
    return convert(xp.where(iota(0) < first_negative, iota(0), iota(0) - n) * spacing, dtype)


def _frequency_table(n: int, d: float, first_negative: int, made: Array) -> Array:
    if n < 1 or d == 0:
        raise ValueError(f"{n} samples that lie {d} apart have no frequencies")
    if made.dtype.kind != "f":
        raise ValueError(f"frequencies are real floats, not {made.dtype}")
    return _frequencies(first_negative, n, 1 / (n * float(d)), dtype=made.dtype, out=made)


def fftfreq(
    n: int, /, *, d: float = 1.0, dtype: DTypeLike = None, device: DeviceLike = None
) -> Array:
    """The frequency of each term of `fft`, for n samples that lie d apart."""
    return _frequency_table(n, d, math.ceil(n / 2), xp.empty(n, dtype=dtype, device=device))


def rfftfreq(
    n: int, /, *, d: float = 1.0, dtype: DTypeLike = None, device: DeviceLike = None
) -> Array:
    """The same for `rfft`."""
    return _frequency_table(n, d, n, xp.empty(n // 2 + 1, dtype=dtype, device=device))


def _shifted(x: Array, axes: Axes, direction: int) -> Array:
    checked = tuple(range(x.ndim)) if axes is None else checked_axes(axes, x.ndim)
    return xp.roll(x, [direction * (x.shape[axis] // 2) for axis in checked], axis=checked)


def fftshift(x: Array, /, *, axes: Axes = None) -> Array:
    """Moves the term of frequency 0 to the middle of some axes, by default all."""
    return _shifted(x, axes, 1)


def ifftshift(x: Array, /, *, axes: Axes = None) -> Array:
    """The inverse of `fftshift`."""
    return _shifted(x, axes, -1)
