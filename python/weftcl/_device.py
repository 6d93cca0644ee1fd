"""Devices, the default one, and what becomes of them at a fork and at the exit."""

from __future__ import annotations

import atexit
import contextlib
import contextvars
import functools
import os
import threading
import weakref
from typing import Any, NamedTuple, TypeAlias

from . import _core
from ._tracing import Trace

DeviceLike: TypeAlias = "Device | str | int | None"


class PoolBytes(NamedTuple):
    used: int
    idle: int
    peak: int


class Device(_core.Device):
    """An OpenCL context with one in-order queue. The arrays and kernels of a call share one.

    Each Device is a context of its own, whereas `weftcl.device` gives the same one again. The
    selector is a type such as "gpu", an index, or part of a name. `trace` is True, or a file for
    Chrome's trace format. Within `with device:`, it is the default.
    """

    def __init__(
        self, selector: str | int = "", *, trace: bool | str | os.PathLike[str] = False
    ) -> None:
        super().__init__(str(selector), None if isinstance(trace, bool) else trace, bool(trace))
        _open.add(self)

    @classmethod
    def from_pyopencl(cls, queue: Any) -> Device:
        """Shares a `pyopencl.CommandQueue` and its context, so both libraries run in one order."""
        import pyopencl

        if not isinstance(queue, pyopencl.CommandQueue):
            raise TypeError(f"from_pyopencl takes a pyopencl.CommandQueue, not {type(queue)}")
        if queue.properties & pyopencl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE:
            raise ValueError("arrays need an in-order queue: make another in the same context")
        with _lock:
            for known in _open:
                if known._queue_handle == queue.int_ptr:
                    return known
            made = cls.__new__(cls)
            _core.Device.__init__(made, queue.context.int_ptr, queue.int_ptr)
            _open.add(made)
            return made

    def to_pyopencl(self) -> Any:
        """Its queue, as a `pyopencl.CommandQueue`."""
        import pyopencl

        return pyopencl.CommandQueue.from_int_ptr(self._queue_handle)

    @property
    def trace(self) -> Trace:
        """What it has done, and when."""
        return Trace(self)

    def synchronize(self) -> None:
        """Waits for all its work."""
        self._synchronize()

    def pool_bytes(self) -> PoolBytes:
        """The memory that arrays come from."""
        return PoolBytes(*self._pool_bytes())

    def trim_pool(self) -> None:
        """Gives the pool's idle memory back to the driver."""
        self._trim_pool()

    @functools.cached_property
    def _works_in_host_memory(self) -> bool:
        return _core.works_in_host_memory(self)

    @functools.cached_property
    def _own_kernels(self) -> dict[Any, _core.Kernel]:
        """The package's own, by what they were built for."""
        return {}

    def __enter__(self) -> Device:
        _entered.set((*_entered.get(), self))
        return self

    def __exit__(self, *error: object) -> None:
        _entered.set(_entered.get()[:-1])

    def __repr__(self) -> str:
        return f"<weftcl.Device {self.info.name!r}>"


_lock = threading.RLock()
_open: weakref.WeakSet[Device] = weakref.WeakSet()
_by_selector: dict[str, Device] = {}
_entered: contextvars.ContextVar[tuple[Device, ...]] = contextvars.ContextVar("device", default=())


def device(selector: str | int = "") -> Device:
    """The shared Device for a selector. By default WEFT_DEVICE's, or else the strongest."""
    name = str(selector)
    if name not in _by_selector:
        with _lock:
            index = str(_core.index_of_device(name))
            if index not in _by_selector:
                _by_selector[index] = Device(index)
            _by_selector[name] = _by_selector[index]
    return _by_selector[name]


def devices() -> tuple[Device, ...]:
    """The shared Device of each that is installed, the strongest first."""
    return tuple(device(index) for index in range(_core.count_devices()))


def default_device() -> Device:
    """That of the innermost `with device:` of this thread or task, or else `device()`."""
    entered = _entered.get()
    return entered[-1] if entered else device()


def as_device(given: DeviceLike) -> Device:
    if isinstance(given, Device):
        return given
    if given is not None and not isinstance(given, str | int):
        raise TypeError(f"a device is a weftcl.Device or a selector, not {given!r}")
    return default_device() if given is None else device(given)


def synchronize(device: DeviceLike = None) -> None:
    """Waits for all the work of a device, by default the default one."""
    as_device(device).synchronize()


@atexit.register
def _finish_before_exit() -> None:
    # A process that exits while a driver's threads still work may crash.
    _core.stop_other_threads()
    with contextlib.ExitStack() as steps:
        for each in list(_open):
            steps.callback(each._abandon)
            if not each._was_interrupted:
                steps.callback(each.synchronize)


def _leave_to_parent() -> None:
    global _lock
    _lock = threading.RLock()
    _open.clear()
    _core.forget_other_threads()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_to_parent)
