"""Making arrays, converting them, and moving them to and from the host."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

import weftcl as xp

from . import _core, _dtypes, _symbols
from ._array import Array, Operand, Shape, as_shape, require_array
from ._device import Device, DeviceLike, as_device
from ._dtypes import DType, DTypeLike, Scalar, as_dtype
from ._fuse import fuse
from ._symbols import Symbol, as_operand, convert, iota, lift, shaped_like


def _dtype_or_default(dtype: DTypeLike, kind: str, device: Device) -> DType:
    return _dtypes.default_for(kind, device.info.has_fp64) if dtype is None else as_dtype(dtype)


def _bytes_of(host: Any) -> Any:
    return host.reshape(-1).view(np.uint8)


def _saturated(host: Any, dtype: DType) -> Any:
    """Floats as integers, as the device converts them."""
    limits = np.iinfo(dtype.dtype)
    wide = np.nan_to_num(host.astype(np.float64))
    is_high = wide >= float(limits.max + 1)
    inside = np.where(is_high, 0, np.maximum(wide, limits.min)).astype(dtype.dtype)
    return np.where(is_high, dtype.dtype.type(limits.max), inside)


def _upload(host: Any, dtype: DType, device: Device) -> Array:
    if host.dtype.kind == "f" and dtype.kind in "iu":
        host = _saturated(host, dtype)
    if dtype is _dtypes.bfloat16 and host.dtype.name != "bfloat16":
        own = _dtypes.float32 if host.dtype.itemsize <= 4 else _dtype_or_default(None, "f", device)
        return astype(_upload(host, own, device), dtype)
    packed = np.asarray(host, host.dtype if dtype is _dtypes.bfloat16 else dtype.dtype, order="C")
    made = _core.empty(device, packed.shape, dtype.code)
    if packed.size > 0:
        _core.upload(_bytes_of(packed), made)
    return made


def asarray(
    obj: Any,
    /,
    *,
    dtype: DTypeLike = None,
    device: DeviceLike = None,
    copy: bool | None = None,
) -> Array:
    """An array of another, of Python numbers, or of anything that NumPy takes, in any layout."""
    if isinstance(obj, Array):
        return _from_array(obj, obj.dtype if dtype is None else as_dtype(dtype), device, copy)
    if copy is False:
        raise ValueError("an upload is a copy; weftcl.from_dlpack may share the host's memory")
    if isinstance(obj, list | tuple) and _holds_arrays(obj):
        home = next((x.device for x in obj if isinstance(x, Array)), None)
        on = home if device is None else device
        return xp.stack([asarray(x, dtype=dtype, device=on) for x in obj])
    target = as_device(device)
    is_plain = type(obj) in (list, tuple, float, int, bool, complex)
    wanted = None if dtype is None else as_dtype(dtype)
    # NumPy checks that Python's integers fit.
    is_checked = is_plain and wanted is not None and wanted is not _dtypes.bfloat16
    host = np.asarray(obj, wanted if is_checked else None)
    if wanted is None:
        takes_default = is_plain and host.dtype.name in ("float64", "complex128")
        wanted = _dtype_or_default(None if takes_default else host.dtype, host.dtype.kind, target)
    if host.dtype.kind == "c" and wanted.kind not in "cb":
        raise TypeError(f"{host.dtype} does not convert to {wanted}: take its real part")
    return _upload(host, wanted, target)


def _from_array(x: Array, dtype: DType, device: DeviceLike, copy: bool | None) -> Array:
    stays = device is None or as_device(device) is x.device
    if copy is False and not (stays and dtype is x.dtype):
        raise ValueError("another dtype or device needs a copy")
    return (
        astype(x, dtype, copy=bool(copy))
        if stays
        else _upload(asnumpy(x), dtype, as_device(device))
    )


def _holds_arrays(nested: Any) -> bool:
    while isinstance(nested, list | tuple) and nested:
        nested = nested[0]
    return isinstance(nested, Array)


def asnumpy(x: Array, /) -> Any:
    """Waits for an array, and gives a row-major `numpy.ndarray` of it. bfloat16 becomes float32."""
    if require_array(x).dtype is _dtypes.bfloat16:
        x = astype(x, _dtypes.float32)
    host = np.empty(x.shape, x.dtype.dtype)
    _core.download(x, _bytes_of(host))
    return host


def unpickle(host: Any, dtype: DType) -> Array:
    return asarray(host, dtype=dtype)


@fuse
def _converted(x: Operand, /, *, dtype: DType) -> Array:
    return shaped_like(convert(x, dtype))


def astype(x: Array, dtype: DTypeLike, /, *, copy: bool = True, device: DeviceLike = None) -> Array:
    """x in another dtype. A float becomes an integer by truncating and saturating."""
    wanted = as_dtype(dtype)
    if device is not None:
        return asarray(x, dtype=wanted, device=device, copy=copy or None)
    if wanted is require_array(x).dtype and not copy:
        return x
    if wanted is not x.dtype or _core.is_tracing():
        return _converted(x, dtype=wanted)
    made = _core.empty(x.device, x.shape, wanted.code)
    _core.copy(x, made)
    return made


def _as_number_of(dtype: DType, number: Any) -> Any:
    """As NumPy stores a Python number in an array of a lower kind."""
    if dtype.kind == "b":
        return bool(number)
    return int(number) if dtype.kind in "iu" and isinstance(number, float) else number


def assign(target: Array, value: Any) -> None:
    """target[...] = value"""
    dtype = target.dtype
    if isinstance(value, Scalar | np.generic):
        _converted(_as_number_of(dtype, as_operand(value)), dtype=dtype, out=target)
    elif not isinstance(value, Array):
        _core.copy(asarray(value, dtype=dtype, device=target.device), target)
    elif value.ndim <= target.ndim and value.dtype is not dtype:
        _converted(value, dtype=dtype, out=target)
    else:
        _core.copy(astype(value, dtype, copy=False), target)


def empty(shape: Shape, *, dtype: DTypeLike = None, device: DeviceLike = None) -> Array:
    """An uninitialised array."""
    target = as_device(device)
    return _core.empty(target, as_shape(shape), _dtype_or_default(dtype, "f", target).code)


def full(
    shape: Shape, fill_value: Scalar, *, dtype: DTypeLike = None, device: DeviceLike = None
) -> Array:
    """An array of one number, whose kind gives the dtype by default."""
    target, value = as_device(device), as_operand(fill_value)
    if dtype is None and hasattr(fill_value, "dtype"):
        dtype = fill_value.dtype
    kind = _symbols.weak_kind(value) or "f"
    made = empty(shape, dtype=_dtype_or_default(dtype, kind, target), device=target)
    assign(made, value)
    return made


def zeros(shape: Shape, *, dtype: DTypeLike = None, device: DeviceLike = None) -> Array:
    return full(shape, 0.0, dtype=dtype, device=device)


def ones(shape: Shape, *, dtype: DTypeLike = None, device: DeviceLike = None) -> Array:
    return full(shape, 1.0, dtype=dtype, device=device)


def empty_like(x: Array, /, *, dtype: DTypeLike = None, device: DeviceLike = None) -> Array:
    own = require_array(x).dtype if dtype is None else dtype
    return empty(x.shape, dtype=own, device=x.device if device is None else device)


def full_like(
    x: Array, /, fill_value: Scalar, *, dtype: DTypeLike = None, device: DeviceLike = None
) -> Array:
    if _core.is_tracing():
        own = as_dtype(x.dtype if dtype is None else dtype)
        return shaped_like(convert(_as_number_of(own, fill_value), own), lift(x))
    made = empty_like(x, dtype=dtype, device=device)
    assign(made, fill_value)
    return made


def zeros_like(x: Array, /, *, dtype: DTypeLike = None, device: DeviceLike = None) -> Array:
    return full_like(x, 0, dtype=dtype, device=device)


def ones_like(x: Array, /, *, dtype: DTypeLike = None, device: DeviceLike = None) -> Array:
    return full_like(x, 1, dtype=dtype, device=device)


@fuse
def _ramp(start: Operand, step: Operand, /, *, dtype: DType) -> Array:
    return convert(iota(0) * step + start, dtype)


def arange(
    start: float,
    /,
    stop: float | None = None,
    step: float = 1,
    *,
    dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Array:
    """start, start + step, and so on before stop. With no stop, from 0 to before start."""
    bounds = (0, start, step) if stop is None else (start, stop, step)
    first, end, stride = (x.item() if isinstance(x, Array | np.generic) else x for x in bounds)
    if stride == 0:
        raise ValueError("arange cannot take a step of 0")
    is_whole = all(isinstance(x, int) for x in (first, end, stride))
    count = max(-((first - end) // stride) if is_whole else math.ceil((end - first) / stride), 0)
    target = as_device(device)
    own = _dtype_or_default(dtype, "i" if is_whole else "f", target)
    if is_whole and own.kind in "iu":
        limits = _dtypes.iinfo(own)
        if count and not all(
            limits.min <= first + i * stride <= limits.max for i in (0, count - 1)
        ):
            raise OverflowError(f"the range from {first} to {end} does not fit {own}")
        first, stride = ((x + 2**63) % 2**64 - 2**63 for x in (first, stride))
    elif not is_whole or max(abs(first), abs(end), abs(stride)) >= 2**62:
        first, stride = float(first), float(stride)
    return _ramp(first, stride, dtype=own, out=empty(int(count), dtype=own, device=target))


@fuse
def _ramp_to(start: Operand, step: Operand, stop: Operand, last: int, /, *, dtype: DType) -> Array:
    ramp = xp.where(iota(0) == last, stop, iota(0) * step + start)
    return convert(xp.floor(ramp) if dtype.kind in "iu" else ramp, dtype)


def linspace(
    start: complex,
    stop: complex,
    /,
    num: int,
    *,
    dtype: DTypeLike = None,
    device: DeviceLike = None,
    endpoint: bool = True,
) -> Array:
    """`num` evenly spaced numbers, of which the last is `stop` if `endpoint`."""
    plain: Any = complex if np.iscomplexobj(start) or np.iscomplexobj(stop) else float
    first, end, target = plain(start), plain(stop), as_device(device)
    own = _dtype_or_default(dtype, _dtypes.kind_of(first), target)
    steps = max(num - 1 if endpoint else num, 1)
    made = empty(num, dtype=own, device=target)
    return _ramp_to(first, end / steps - first / steps, end, steps, dtype=own, out=made)


def _diagonal_number(ndim: int) -> Array:
    return iota(ndim - 1) - iota(ndim - 2)


@fuse
def _identity(k: int, /) -> Array:
    return _diagonal_number(2) == k


def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    *,
    k: int = 0,
    dtype: DTypeLike = None,
    device: DeviceLike = None,
) -> Array:
    """A matrix with ones on diagonal k, which lies above the main one if k is positive."""
    shape = (n_rows, n_rows if n_cols is None else n_cols)
    return _identity(k, out=empty(shape, dtype=dtype, device=device))


@fuse
def _triangle(x: Symbol, k: int, /, *, ndim: int, is_lower: bool) -> Array:
    if ndim < 2:
        raise ValueError("a triangle needs an array of two dimensions or more")
    number = _diagonal_number(ndim)
    return xp.where(number <= k if is_lower else number >= k, x, False)


def tril(x: Array, /, *, k: int = 0) -> Array:
    """Each matrix, with zeros above diagonal k."""
    return _triangle(x, k, ndim=x.ndim, is_lower=True)


def triu(x: Array, /, *, k: int = 0) -> Array:
    """Each matrix, with zeros below diagonal k."""
    return _triangle(x, k, ndim=x.ndim, is_lower=False)


def meshgrid(*arrays: Array, indexing: Literal["xy", "ij"] = "xy") -> tuple[Array, ...]:
    """Coordinate arrays. With "xy", the first two axes are exchanged."""
    if indexing not in ("xy", "ij"):
        raise ValueError(f"indexing is 'xy' or 'ij', not {indexing!r}")
    axes: Sequence[int] = range(len(arrays))
    if indexing == "xy" and len(arrays) > 1:
        axes = [1, 0, *axes[2:]]
    lines = [
        xp.reshape(x, [-1 if other == axis else 1 for other in range(len(arrays))])
        for x, axis in zip(arrays, axes, strict=True)
    ]
    return tuple(grid.copy() for grid in xp.broadcast_arrays(*lines))
