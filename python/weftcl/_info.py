"""The standard's inspection API."""

from __future__ import annotations

from typing import Any

from . import _device, _dtypes
from ._device import Device, DeviceLike, as_device
from ._dtypes import DType


class Info:
    def capabilities(self) -> dict[str, Any]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 8}

    def default_device(self) -> Device:
        return _device.default_device()

    def devices(self) -> tuple[Device, ...]:
        return _device.devices()

    def default_dtypes(self, *, device: DeviceLike = None) -> dict[str, DType]:
        has_fp64 = as_device(device).info.has_fp64
        kinds = {"real floating": "f", "complex floating": "c", "integral": "i", "indexing": "i"}
        return {name: _dtypes.default_for(kind, has_fp64) for name, kind in kinds.items()}

    def dtypes(
        self, *, device: DeviceLike = None, kind: str | tuple[str, ...] | None = None
    ) -> dict[str, DType]:
        """Those of the standard that the device computes with."""
        absent = [_dtypes.float16, _dtypes.bfloat16]
        if not as_device(device).info.has_fp64:
            absent += [_dtypes.float64, _dtypes.complex128]
        return {
            dtype.name: dtype
            for dtype in _dtypes.ALL
            if dtype not in absent and (kind is None or _dtypes.isdtype(dtype, kind))
        }


def __array_namespace_info__() -> Info:
    return Info()
