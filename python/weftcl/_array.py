"""The array object. Its methods only lead to the package's functions."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

import weftcl

from . import _core, _dtypes
from ._dtypes import DTypeLike, Scalar

if TYPE_CHECKING:
    from types import ModuleType

    from ._device import DeviceLike

Operand: TypeAlias = "Array | Scalar"
Axes: TypeAlias = int | tuple[int, ...] | None
Shape: TypeAlias = int | Sequence[int]

API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")

_Method: TypeAlias = Callable[["Array", Operand], "Array"]


def _operators(name: str) -> tuple[_Method, _Method, _Method]:
    """A function of the package as an operator: plain, reflected and in place."""
    functions = vars(weftcl)

    def plain(self: Array, other: Operand, /) -> Any:
        return functions[name](self, other) if isinstance(other, _OPERANDS) else NotImplemented

    def reflected(self: Array, other: Operand, /) -> Any:
        return functions[name](other, self) if isinstance(other, _OPERANDS) else NotImplemented

    def in_place(self: Array, other: Operand, /) -> Any:
        if not isinstance(other, _OPERANDS):
            return NotImplemented
        return self._update(functions[name], other)

    return plain, reflected, in_place


class Number:
    """The base of what stands for a Python number in a fused function."""


class Array(_core.Array):
    """An array in a device's memory. Operations are enqueued, and only reading it waits."""

    __slots__ = ()

    # NumPy's functions refuse it, rather than download it unasked.
    __array_ufunc__ = None

    def __array_function__(self, *call: object) -> Any:
        return NotImplemented

    def __init__(self) -> None:
        raise TypeError("make an array with weftcl.asarray, or a function such as weftcl.zeros")

    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        if api_version is not None and api_version not in API_VERSIONS:
            raise ValueError(f"the array API {api_version!r} is none of {API_VERSIONS}")
        return weftcl

    __add__, __radd__, __iadd__ = _operators("add")
    __sub__, __rsub__, __isub__ = _operators("subtract")
    __mul__, __rmul__, __imul__ = _operators("multiply")
    __truediv__, __rtruediv__, __itruediv__ = _operators("divide")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _operators("floor_divide")
    __mod__, __rmod__, __imod__ = _operators("remainder")
    __pow__, __rpow__, __ipow__ = _operators("pow")
    __matmul__, __rmatmul__, __imatmul__ = _operators("matmul")
    __and__, __rand__, __iand__ = _operators("bitwise_and")
    __or__, __ror__, __ior__ = _operators("bitwise_or")
    __xor__, __rxor__, __ixor__ = _operators("bitwise_xor")
    __lshift__, __rlshift__, __ilshift__ = _operators("bitwise_left_shift")
    __rshift__, __rrshift__, __irshift__ = _operators("bitwise_right_shift")
    __lt__, __gt__, _ = _operators("less")
    __le__, __ge__, _ = _operators("less_equal")
    __eq__ = _operators("equal")[0]  # type: ignore[assignment]
    __ne__ = _operators("not_equal")[0]  # type: ignore[assignment]
    del _

    def _update(self, function: Callable[..., Array], other: Operand) -> Array:
        return function(self, other, out=self)

    def __neg__(self) -> Array:
        return weftcl.negative(self)

    def __pos__(self) -> Array:
        return weftcl.positive(self)

    def __abs__(self) -> Array:
        return weftcl.abs(self)

    def __invert__(self) -> Array:
        return weftcl.bitwise_invert(self)

    def __getitem__(self, key: Any, /) -> Array:
        view = self._at(key)
        return weftcl._indexing.get(self, key) if view is None else view

    def __setitem__(self, key: Any, value: Any, /) -> None:
        view = self._at(key)
        if view is None:
            weftcl._indexing.put(self, key, value)
        else:
            weftcl._creation.assign(view, value)

    def __len__(self) -> int:
        if self.ndim == 0:
            raise TypeError("an array of no dimensions has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Array]:
        return map(self.__getitem__, range(len(self)))

    def item(self) -> Any:
        """Waits for its one element, as a Python number."""
        if self.size != 1:
            raise ValueError(f"an array of shape {self.shape} is not one number")
        return weftcl.asnumpy(self).item()

    def tolist(self) -> Any:
        return weftcl.asnumpy(self).tolist()

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def __index__(self) -> int:
        if self.dtype.kind not in "iu" or self.ndim != 0:
            raise TypeError("only an integer array of no dimensions can be an index")
        return operator.index(self.item())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        if copy is False:
            raise ValueError("reading an array copies it; numpy.from_dlpack may share it")
        return np.asarray(weftcl.asnumpy(self), dtype)

    def __dlpack__(
        self,
        /,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        return weftcl._interop.to_dlpack(self, stream, max_version, dl_device, copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        return weftcl._interop.dlpack_device(self.device)

    def __reduce__(self) -> tuple[Any, ...]:
        return weftcl._creation.unpickle, (weftcl.asnumpy(self), self.dtype)

    def __copy__(self) -> Array:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Array:
        return self.copy()

    def __str__(self) -> str:
        return str(weftcl.asnumpy(self))

    def __repr__(self) -> str:
        text = repr(weftcl.asnumpy(self))
        return text.replace("float32", "bfloat16") if self.dtype is _dtypes.bfloat16 else text

    def __format__(self, specification: str) -> str:
        return format(weftcl.asnumpy(self), specification)

    def to_device(self, device: DeviceLike, /, *, stream: Any = None) -> Array:
        """The array itself if it is there, and else a copy that goes through the host."""
        if stream is not None:
            raise ValueError("a Device has one queue, so `stream` must be None")
        return weftcl.asarray(self, device=device)

    def to_pyopencl(self) -> Any:
        """The same memory as a `pyopencl.array.Array`, on the same queue."""
        return weftcl._interop.to_pyopencl(self)

    @property
    def _has_fp64(self) -> bool:
        return self.device.info.has_fp64

    @property
    def T(self) -> Array:
        return weftcl.permute_dims(self, range(self.ndim)[::-1])

    @property
    def mT(self) -> Array:
        return weftcl.matrix_transpose(self)

    @property
    def real(self) -> Array:
        return self._part(0)

    @property
    def imag(self) -> Array:
        return self._part(1) if self.dtype.kind == "c" else weftcl.zeros_like(self)

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    # NumPy's most used methods, which the standard has as functions.

    def astype(self, dtype: DTypeLike, *, copy: bool = True) -> Array:
        return weftcl.astype(self, dtype, copy=copy)

    def copy(self) -> Array:
        """A row-major copy."""
        return weftcl.astype(self, self.dtype)

    def reshape(self, shape: Shape, /, *more: int) -> Array:
        return weftcl.reshape(self, (shape, *more) if more else shape)  # type: ignore[arg-type]

    def ravel(self) -> Array:
        return weftcl.reshape(self, -1)

    def conj(self) -> Array:
        return weftcl.conj(self)

    def sum(self, axis: Axes = None, *, dtype: DTypeLike = None, keepdims: bool = False) -> Array:
        return weftcl.sum(self, axis=axis, dtype=dtype, keepdims=keepdims)

    def mean(self, axis: Axes = None, *, keepdims: bool = False) -> Array:
        return weftcl.mean(self, axis=axis, keepdims=keepdims)

    def std(self, axis: Axes = None, *, ddof: float = 0, keepdims: bool = False) -> Array:
        return weftcl.std(self, axis=axis, correction=ddof, keepdims=keepdims)

    def min(self, axis: Axes = None, *, keepdims: bool = False) -> Array:
        return weftcl.min(self, axis=axis, keepdims=keepdims)

    def max(self, axis: Axes = None, *, keepdims: bool = False) -> Array:
        return weftcl.max(self, axis=axis, keepdims=keepdims)

    def argmin(self, axis: int | None = None, *, keepdims: bool = False) -> Array:
        return weftcl.argmin(self, axis=axis, keepdims=keepdims)

    def argmax(self, axis: int | None = None, *, keepdims: bool = False) -> Array:
        return weftcl.argmax(self, axis=axis, keepdims=keepdims)

    def any(self, axis: Axes = None, *, keepdims: bool = False) -> Array:
        return weftcl.any(self, axis=axis, keepdims=keepdims)

    def all(self, axis: Axes = None, *, keepdims: bool = False) -> Array:
        return weftcl.all(self, axis=axis, keepdims=keepdims)


# NumPy's arrays and sequences are let through, for the function to say why it refuses them.
_OPERANDS = (Array, float, int, complex, Number, np.generic, np.ndarray, list, tuple)

_core.register(Array, _dtypes.ALL)


def require_array(x: object) -> Array:
    if isinstance(x, Array):
        return x
    raise TypeError(f"expected a weftcl.Array, not {type(x).__name__}: pass it to weftcl.asarray")


def as_shape(shape: Shape) -> tuple[int, ...]:
    if isinstance(shape, Sequence):
        return tuple(map(operator.index, shape))
    return (operator.index(shape),)


def checked_axis(axis: int, ndim: int) -> int:
    """From 0 on."""
    if not -ndim <= operator.index(axis) < ndim:
        raise np.exceptions.AxisError(axis, ndim)
    return axis % ndim


def checked_axes(axes: Shape, ndim: int) -> tuple[int, ...]:
    checked = tuple(checked_axis(axis, ndim) for axis in as_shape(axes))
    if len(set(checked)) != len(checked):
        raise ValueError(f"an axis is named twice in {axes}")
    return checked
