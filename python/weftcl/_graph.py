"""Recording and replay."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from . import _core
from ._array import Array
from ._device import Device, DeviceLike, as_device
from ._interop import Loan

R = TypeVar("R")


class Graph(Generic[R]):
    """Recorded calls. Printing it lists its commands, and what was fused into each."""

    def __init__(self, graph: _core.Graph, device: Device, result: R) -> None:
        self._graph = graph
        self._result = result
        self.device = device
        self._loans = [loan for loan in Loan.live if loan.device is device]

    def replay(self) -> R:
        """Enqueues it, and gives what the function returned: the same arrays each time."""
        self.device._replay(self._graph)
        return self._result

    @property
    def commands(self) -> int:
        """The launches and copies that a replay enqueues."""
        return self._graph.commands

    def __str__(self) -> str:
        return str(self._graph)


def _device_for(given: DeviceLike, arguments: tuple[Any, ...]) -> Device:
    own = (x.device for x in arguments if isinstance(x, Array))
    return as_device(next(own, None) if given is None else given)


def record(
    function: Callable[..., R], /, *arguments: Any, fuse: bool = True, device: DeviceLike = None
) -> Graph[R]:
    """Calls `function(*arguments)` to record, fuse and build what it enqueues. Nothing runs yet.

    A replay reads and writes the same arrays, with the same Python numbers and shapes. Arrays that
    the function makes and drops may need no memory. It cannot wait for the device, so its index
    arrays go unchecked: one that is out of bounds reads zeros, and writes nothing.
    """
    target = _device_for(device, arguments)
    results = []

    def call() -> None:
        with target:
            results.append(function(*arguments))

    return Graph(target._record(call, fuse), target, results[0])


def prepare(function: Callable[..., object], /, *arguments: Any, device: DeviceLike = None) -> None:
    """Builds, side by side, all the kernels that `function(*arguments)` needs. Nothing runs."""
    target = _device_for(device, arguments)

    def call() -> None:
        with target:
            function(*arguments)

    target._prepare(call)
