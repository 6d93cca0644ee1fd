"""Searching for a kernel's fastest parameters. Results are kept in the cache, for later runs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from . import _core
from ._array import Shape
from ._device import DeviceLike, as_device
from ._dtypes import DTypeLike, as_dtype
from ._kernels import (
    Defines,
    Language,
    Path,
    as_arguments,
    as_list,
    as_options,
    as_range,
    as_source,
)


class TuningResult(NamedTuple):
    kernel: str
    best: dict[str, int]
    best_ms: float
    start: dict[str, int]
    start_ms: float
    candidates: int
    is_finished: bool


class TunableKernel:
    """A kernel that runs with the best known values of its parameters.

    Each parameter becomes a define, with its first value until it is tuned. `constraints`, `block`,
    `per_item` and `shared_bytes` are integer expressions in C over the parameters. A launch gives
    the whole problem's size, of which each work-item covers `per_item`.
    """

    def __init__(
        self,
        source: str | Path,
        name: str,
        parameters: Mapping[str, Sequence[int]] | None = None,
        *,
        constraints: Sequence[str] = (),
        block: Sequence[str] = (),
        per_item: Sequence[str] = (),
        shared_bytes: str = "",
        language: Language = None,
        defines: Defines | None = None,
        include_dirs: Sequence[str | Path] = (),
        headers: Mapping[str, str] | None = None,
        flags: Sequence[str] = (),
        device: DeviceLike = None,
    ) -> None:
        self.device = as_device(device)
        self._kernel = _core.TunableKernel(
            self.device,
            as_source(source, language),
            name,
            [(key, list(values)) for key, values in (parameters or {}).items()],
            as_list(constraints),
            as_list(block),
            as_list(per_item),
            shared_bytes,
            as_options(defines, include_dirs, headers, flags),
        )

    def __call__(
        self, *arguments: Any, items: Shape | None = None, at_least: Shape | None = None
    ) -> None:
        kernel, size, _ = self._kernel.choose(self.device, as_range(items, at_least, None, None))
        kernel.launch(self.device, size, as_arguments(kernel, arguments))

    def settings(
        self, *, items: Shape | None = None, at_least: Shape | None = None
    ) -> dict[str, int]:
        """The values that a launch of that size uses."""
        return self._kernel.choose(self.device, as_range(items, at_least, None, None))[2]

    def tune(
        self,
        *arguments: Any,
        items: Shape | None = None,
        at_least: Shape | None = None,
        seconds: float = 60,
        exhaustive: bool = False,
        tolerance: float | None = None,
    ) -> TuningResult:
        """Searches with these arguments, whose contents it leaves as they were. A candidate's
        output must agree with that of the first values, within a relative tolerance."""
        size = as_range(items, at_least, None, None)
        plain = as_arguments(self._kernel.choose(self.device, size)[0], arguments)
        return TuningResult(
            *self._kernel.tune(self.device, size, plain, seconds, exhaustive, tolerance)
        )


def tune(
    operation: str,
    /,
    *,
    shape: Sequence[int] = (),
    dtype: DTypeLike = None,
    form: str = "",
    seconds: float = 60,
    device: DeviceLike = None,
) -> TuningResult:
    """Tunes one of the suite's operations for one of its benchmarks, as `weft tune` does."""
    own = None if dtype is None else as_dtype(dtype)
    if own is not None and own.kind in "bc":
        raise TypeError(f"the suite has no benchmarks of {own}")
    code = None if own is None else own.code
    return TuningResult(
        *_core.tune_operation(as_device(device), operation, list(shape), code, form, seconds)
    )
