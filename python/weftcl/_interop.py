"""Sharing memory with other libraries, through DLPack and with PyOpenCL."""

from __future__ import annotations

import enum
import weakref
from typing import Any

import numpy as np

import weftcl as xp

from . import _core, _dtypes
from ._array import Array, Shape
from ._device import Device, DeviceLike, as_device
from ._dtypes import DTypeLike, as_dtype


class DLDeviceType(enum.IntEnum):
    CPU = 1
    OPENCL = 4


_HOST = (DLDeviceType.CPU, 0)


def dlpack_device(device: Device) -> tuple[int, int]:
    return _HOST if device._works_in_host_memory else (DLDeviceType.OPENCL, 0)


def _scalar_bytes(dtype: _dtypes.DType) -> int:
    """The unit of an array's offset and strides."""
    return _dtypes.real_of(dtype).itemsize


class _Mapped:
    """An array's memory, as NumPy takes it."""

    def __init__(self, x: Array) -> None:
        unit = _scalar_bytes(x.dtype)
        self._owner = x
        address, is_read_only = _core.host_address(x)
        self.__array_interface__ = {
            "version": 3,
            "data": (address + x._offset * unit, is_read_only),
            "typestr": x.dtype.dtype.str,
            "shape": x.shape,
            "strides": tuple(stride * unit for stride in x._strides),
        }


def to_dlpack(
    x: Array,
    stream: Any,
    max_version: tuple[int, int] | None,
    dl_device: tuple[int, int] | None,
    copy: bool | None,
) -> Any:
    shares = x.device._works_in_host_memory
    if stream is not None:
        raise ValueError("a Device has one queue, so `stream` must be None")
    if x.dtype is xp.bfloat16:
        raise BufferError("bfloat16 cannot be exported: convert it to float32")
    if (dl_device or dlpack_device(x.device)) != _HOST or (copy is False and not shares):
        raise BufferError(
            f"only a copy on the host can be exported from {x.device.info.name}, since DLPack "
            "cannot name an OpenCL context\n  ask for the CPU device, or use to_pyopencl()"
        )
    host = np.asarray(_Mapped(x)) if shares and not copy and x.size > 0 else xp.asnumpy(x)
    return host.__dlpack__() if max_version is None else host.__dlpack__(max_version=max_version)


def _over_host_memory(host: Any, device: Device) -> Array | None:
    dtype = as_dtype(host.dtype)
    unit = _scalar_bytes(dtype)
    start = host.ctypes.data
    is_aligned = all(each % unit == 0 for each in (start, *host.strides))
    if not (device._works_in_host_memory and is_aligned and host.size > 0):
        return None
    low, high = np.lib.array_utils.byte_bounds(host)
    count, is_read_only = (high - low) // unit, not host.flags.writeable
    flat = _core.over_host_memory(device, low, count, dtype.code, is_read_only, host)
    return flat._view(host.shape, [each // unit for each in host.strides], (start - low) // unit)


def from_dlpack(x: Any, /, *, device: DeviceLike = None, copy: bool | None = None) -> Array:
    """An array of another library's. It shares the host's memory if the device works in that.

    The device's work on it is only enqueued, so synchronize before the other library touches it.
    """
    if isinstance(x, Array):
        return xp.asarray(x, device=device, copy=copy)
    if not hasattr(x, "__dlpack__"):
        raise AttributeError(f"{type(x).__name__} has no __dlpack__: pass it to weftcl.asarray")
    target = as_device(device)
    is_on_host = x.__dlpack_device__()[0] == DLDeviceType.CPU
    host = np.from_dlpack(x) if is_on_host else np.from_dlpack(x, device="cpu", copy=copy)
    shared = None if copy else _over_host_memory(host, target)
    if shared is None and copy is False and host.size > 0:
        raise BufferError(f"{target.info.name} cannot work in that memory without a copy")
    return xp.asarray(host, device=target) if shared is None else shared


class Loan:
    """Keeps a buffer of PyOpenCL's whose memory would go with it: to a pool, or back to the host.

    Arrays over that memory hold the loan, and so do the graphs that are recorded while it lasts.
    """

    live: weakref.WeakSet[Loan] = weakref.WeakSet()

    def __init__(self, buffer: Any, device: Device) -> None:
        self.device = device
        queue = device.to_pyopencl()
        weakref.finalize(self, lambda kept: queue.finish(), buffer).atexit = False
        Loan.live.add(self)


def _over_buffer(buffer: Any, dtype: _dtypes.DType, device: Device) -> Array:
    import pyopencl

    owns_memory = isinstance(buffer, pyopencl.Buffer) and not (
        buffer.flags & pyopencl.mem_flags.USE_HOST_PTR
    )
    lender = buffer if owns_memory else Loan(buffer, device)
    return _core.from_handle(device, buffer.int_ptr, dtype.code, lender)


def from_pyopencl(
    x: Any, /, *, shape: Shape = -1, dtype: DTypeLike = None, device: Device | None = None
) -> Array:
    """The memory of a `pyopencl.array.Array`, on its queue; or of a `pyopencl.Buffer`, which needs
    a dtype, and a Device in its context. Nothing is copied."""
    import pyopencl
    import pyopencl.array

    if isinstance(x, pyopencl.MemoryObjectHolder):
        if dtype is None or device is None:
            raise TypeError("a pyopencl.Buffer needs dtype= and device=Device.from_pyopencl(queue)")
        return xp.reshape(_over_buffer(x, as_dtype(dtype), device), shape)
    if not isinstance(x, pyopencl.array.Array):
        raise TypeError(f"expected an array or a buffer of PyOpenCL's, not {type(x).__name__}")
    target, own = device or Device.from_pyopencl(x.queue), as_dtype(x.dtype)
    if x.size == 0:
        return xp.empty(x.shape, dtype=own, device=target)
    unit = _scalar_bytes(own)
    is_buffer = isinstance(x.base_data, pyopencl.MemoryObjectHolder)
    if not is_buffer or any(each % unit for each in (x.offset, *x.strides)) or not x.dtype.isnative:
        raise ValueError("only an array in a buffer, with aligned elements, can be shared")
    if x.events:
        pyopencl.enqueue_barrier(target.to_pyopencl(), wait_for=x.events)
    flat = _over_buffer(x.base_data, own, target)
    return flat._view(x.shape, [each // unit for each in x.strides], x.offset // unit)


def to_pyopencl(x: Array) -> Any:
    import pyopencl.array

    if x.dtype is xp.bfloat16:
        raise TypeError("PyOpenCL has no bfloat16: convert it to float32")
    queue, unit = x.device.to_pyopencl(), _scalar_bytes(x.dtype)
    if x.size == 0:
        return pyopencl.array.empty(queue, x.shape, x.dtype.dtype)
    data: Any = pyopencl.Buffer.from_int_ptr(x._handle)
    data.lender = x  # Its memory may be the host's, and live only as long as the array.
    return pyopencl.array.Array(
        queue,
        x.shape,
        x.dtype.dtype,
        data=data,
        offset=x._offset * unit,
        strides=[stride * unit for stride in x._strides],
    )
