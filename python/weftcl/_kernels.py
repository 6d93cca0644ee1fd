"""The user's own kernels."""

from __future__ import annotations

import os
import pathlib
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np

from . import _core, _dtypes
from ._array import Array, Shape, as_shape
from ._device import Device, DeviceLike, as_device
from ._dtypes import DTypeLike

Path: TypeAlias = os.PathLike[str]
Language: TypeAlias = Literal["opencl", "cuda", "cpp"] | None
Defines: TypeAlias = Mapping[str, str | int | float]

_SPIRV_SUFFIXES = (".spv", ".spvasm")
_SUFFIXES = (".cl", ".clcpp", ".cu", ".hip", *_SPIRV_SUFFIXES)


class Local(_core.Local):
    """The argument for a `local` pointer: `count` elements for each work-group."""

    def __init__(self, dtype: DTypeLike, count: int) -> None:
        if count < 0:
            raise ValueError(f"local memory cannot have {count} elements")
        super().__init__(_dtypes.as_dtype(dtype).code, count)


_PLAIN_ARGUMENTS = frozenset((Array, int, float, Local, type(None)))


def _as_argument(kernel: _core.Kernel, index: int, given: Any) -> Any:
    if isinstance(given, np.void):
        return _core.Packed(given.tobytes(), None)
    if isinstance(given, np.generic):
        given = given.item()
    if isinstance(given, complex):
        given = given.real, given.imag
    if isinstance(given, int | float):
        return int(given) if isinstance(given, int) else float(given)
    if isinstance(given, tuple) and len(given) in (2, 3, 4, 8, 16):
        codes = kernel.parameter_types[index : index + 1]
        lane = _dtypes.ALL[codes[0]] if codes and codes[0] else _dtypes.float32
        if lane.kind in "iu" and not all(isinstance(each, int | np.integer) for each in given):
            raise TypeError(f"argument {index} is a vector of {lane}, and was given {given}")
        return _core.Packed(np.asarray(given, lane).tobytes(), lane.code)
    raise TypeError(
        f"argument {index} is a {type(given).__name__}: a kernel takes weftcl's arrays, numbers, "
        "tuples for vectors, NumPy's records for structs, Local and None"
    )


def as_arguments(kernel: _core.Kernel, given: tuple[Any, ...]) -> tuple[Any, ...]:
    if _PLAIN_ARGUMENTS.issuperset(map(type, given)):
        return given
    return tuple(
        each if type(each) in _PLAIN_ARGUMENTS else _as_argument(kernel, index, each)
        for index, each in enumerate(given)
    )


def as_range(
    items: Shape | None,
    at_least: Shape | None,
    grid: Shape | None,
    block: Shape | None,
    shared_bytes: int = 0,
) -> _core.Range:
    if grid is None and block is None and shared_bytes == 0:
        if items is not None and at_least is None:
            return _core.Range.items(as_shape(items))
        if items is None and at_least is not None:
            return _core.Range.at_least(as_shape(at_least))
    elif items is None and at_least is None and grid is not None and block is not None:
        return _core.Range.grid(as_shape(grid), as_shape(block), shared_bytes)
    raise TypeError("a launch takes items=, or at_least=, or grid= and block=")


class Kernel:
    """An entry point of a Program. Calling it enqueues a launch."""

    def __init__(self, kernel: _core.Kernel, device: Device) -> None:
        self._kernel = kernel
        self.device = device

    def __call__(
        self,
        *arguments: Any,
        items: Shape | None = None,
        at_least: Shape | None = None,
        grid: Shape | None = None,
        block: Shape | None = None,
        shared_bytes: int = 0,
    ) -> None:
        """Runs exactly `items` work-items, or `at_least` so many in whole groups, or CUDA's `grid`
        of `block`s. Sizes have the fastest-varying dimension first, as in OpenCL."""
        size = as_range(items, at_least, grid, block, shared_bytes)
        self._kernel.launch(self.device, size, as_arguments(self._kernel, arguments))


class Program:
    """Built kernels, each as an attribute and as an item: `program.add` or `program["add"]`."""

    def __init__(self, program: _core.Program, device: Device) -> None:
        self._program = program
        self._kernels: dict[str, Kernel] = {}
        self.device = device

    @property
    def kernel_names(self) -> list[str]:
        return self._program.names

    @property
    def build_log(self) -> str:
        """What the compiler said, also if the program came from the cache."""
        return self._program.log

    @property
    def from_cache(self) -> bool:
        return self._program.cache == "hit"

    def __getitem__(self, name: str) -> Kernel:
        if name not in self._kernels:
            self._kernels[name] = Kernel(self._program.kernel(name), self.device)
        return self._kernels[name]

    def __getattr__(self, name: str) -> Kernel:
        if name.startswith("_"):
            raise AttributeError(name)
        try:
            return self[name]
        except ValueError as error:
            raise AttributeError(str(error)) from None


def _path_in(source: str | bytes | Path) -> pathlib.Path | None:
    """No program is one line that ends as a file's name does."""
    is_name = isinstance(source, str) and "\n" not in source and source.endswith(_SUFFIXES)
    return pathlib.Path(source) if is_name or isinstance(source, os.PathLike) else None  # type: ignore[arg-type]


def as_source(source: str | Path, language: Language) -> _core.Source:
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"a program's source is text or a path, not {type(source).__name__}")
    return _core.Source(_path_in(source) or source, "<source>", language)


def as_options(
    defines: Defines | None,
    include_dirs: Sequence[str | Path],
    headers: Mapping[str, str] | None,
    flags: Sequence[str],
) -> _core.BuildOptions:
    def plain(value: Any) -> Any:
        value = value.item() if isinstance(value, np.generic) else value
        if not isinstance(value, str | int | float):
            raise TypeError(f"a define's value is a number or text, not {value!r}")
        return int(value) if isinstance(value, bool) else value

    values = {name: plain(value) for name, value in (defines or {}).items()}
    return _core.BuildOptions(values, as_list(include_dirs), dict(headers or {}), as_list(flags))


def as_list(items: Any) -> list[Any]:
    """One string is not a sequence of letters."""
    return [items] if isinstance(items, str | os.PathLike) else list(items)


def build(
    source: str | bytes | Path,
    /,
    *,
    language: Language = None,
    defines: Defines | None = None,
    include_dirs: Sequence[str | Path] = (),
    headers: Mapping[str, str] | None = None,
    flags: Sequence[str] = (),
    constants: Mapping[str | int, bool | int | float] | None = None,
    device: DeviceLike = None,
) -> Program:
    """Builds a program through the cache, or raises BuildError.

    `source` is text, by default in OpenCL C; or the bytes of a SPIR-V module; or a file's path,
    whose suffix tells the language. `constants` specialise a module, by name or by id.
    """
    target, path = as_device(device), _path_in(source)
    if isinstance(source, bytes) or (path is not None and path.suffix in _SPIRV_SUFFIXES):
        if language or defines or include_dirs or headers:
            raise ValueError("a SPIR-V module takes only constants and flags")
        built = _core.build_spirv(target, path or source, dict(constants or {}), as_list(flags))  # type: ignore[arg-type]
    elif constants:
        raise ValueError("only a SPIR-V module has constants: give source its defines")
    else:
        options = as_options(defines, include_dirs, headers, flags)
        built = _core.build(target, as_source(source, language), options)
    return Program(built, target)
