"""A device's timeline."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from . import _core

if TYPE_CHECKING:
    from ._device import Device


class TraceTotal(NamedTuple):
    """All that went by one name. `kind` is "kernel", "transfer", "build" or "range"."""

    kind: str
    name: str
    calls: int
    total_ms: float
    min_ms: float
    max_ms: float
    bytes: int


class Trace:
    """It records only for a `Device(trace=...)`, or if WEFT_TRACE names a file."""

    def __init__(self, device: Device) -> None:
        self._device = device

    @contextlib.contextmanager
    def range(self, name: str) -> Iterator[None]:
        """Names a stretch of this thread's time. Ranges may nest."""
        held = _core.TraceRange(self._device, name)
        try:
            yield
        finally:
            del held

    def totals(self) -> list[TraceTotal]:
        """Waits for the device. The kernels come first, by their total time."""
        return [TraceTotal(*fields) for fields in self._finished()._trace_totals()]

    def json(self) -> str:
        """Waits for the device, and gives the latest events in Chrome's trace format."""
        return self._finished()._trace_json()

    def _finished(self) -> Device:
        if not self._device._is_traced:
            raise RuntimeError("this device is not traced: make a Device(trace=True)")
        self._device.synchronize()
        return self._device
