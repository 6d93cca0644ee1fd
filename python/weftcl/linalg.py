"""The standard's linear algebra, without decompositions: those raise NotImplementedError."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, Literal, NoReturn

import weftcl as xp

from . import _core, _dtypes
from ._array import Array, Axes, checked_axes, checked_axis, require_array
from ._dtypes import DTypeLike
from ._fuse import traced
from ._manipulation import matrix_transpose
from ._statistics import squared_size, widened
from ._symbols import convert

# fmt: off
__all__ = [
    "cross", "diagonal", "matmul", "matrix_norm", "matrix_power", "matrix_transpose", "outer",
    "tensordot", "trace", "vecdot", "vector_norm",
    "cholesky", "det", "eig", "eigh", "eigvals", "eigvalsh", "inv", "matrix_rank", "pinv", "qr",
    "slogdet", "solve", "svd", "svdvals",
]
# fmt: on


@traced
def _sum_of_products(a: Array, b: Array, /, *, conjugates: bool = False) -> Array:
    products = (xp.conj(a) if conjugates else a) * b
    return xp.sum(products, axis=-1, dtype=products.dtype)


def _product_of_matrices(a: Array, b: Array) -> Array:
    dtype = a.dtype
    if dtype is not b.dtype:
        dtype = xp.result_type(a, b)
        a, b = xp.astype(a, dtype, copy=False), xp.astype(b, dtype, copy=False)
    batch = a.shape[:-2] if b.ndim == 2 else xp.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    if dtype.kind not in "fc":
        return _sum_of_products(a[..., None, :], b.mT[..., None, :, :])
    c = _core.empty(a.device, (*batch, a.shape[-2], b.shape[-1]), dtype.code)
    if dtype.kind == "f":
        _core.gemm(a, b, c, 1, 0, None, None)
        return c
    a_real, a_imag, b_real, b_imag = (x.copy() for x in (a.real, a.imag, b.real, b.imag))
    _core.gemm(a_real, b_real, c.real, 1, 0, None, None)
    _core.gemm(a_imag, b_imag, c.real, -1, 1, None, None)
    _core.gemm(a_real, b_imag, c.imag, 1, 0, None, None)
    _core.gemm(a_imag, b_real, c.imag, 1, 1, None, None)
    return c


def matmul(x1: Array, x2: Array, /, *, out: Array | None = None) -> Array:
    """The product of matrices or vectors. Axes before the last two broadcast."""
    left, right = require_array(x1).shape, require_array(x2).shape
    if not left or not right or left[-1] != right[-min(len(right), 2)]:
        raise ValueError(f"cannot multiply matrices of the shapes {left} and {right}")
    if len(left) == len(right) == 1:
        product = _sum_of_products(x1, x2)
    elif len(left) == 1:
        product = _product_of_matrices(x1[None], x2)[..., 0, :]
    elif len(right) == 1:
        product = _product_of_matrices(x1, x2[:, None])[..., 0]
    else:
        product = _product_of_matrices(x1, x2)
    if out is None:
        return product
    if out.shape != product.shape:
        raise ValueError(f"a product of shape {product.shape} does not fit the shape {out.shape}")
    return xp.add(product, False, out=out)


def tensordot(
    x1: Array, x2: Array, /, *, axes: int | tuple[Sequence[int], Sequence[int]] = 2
) -> Array:
    """Sums products over x1's last axes and x2's first, or over two lists of axes."""
    if isinstance(axes, int):
        if axes < 0:
            raise ValueError(f"tensordot cannot sum over {axes} axes")
        axes = range(-axes, 0), range(axes)
    left, right = checked_axes(axes[0], x1.ndim), checked_axes(axes[1], x2.ndim)
    summed = [x1.shape[axis] for axis in left]
    if summed != [x2.shape[axis] for axis in right]:
        raise ValueError(f"the axes {left} of {x1.shape} and {right} of {x2.shape} differ in size")
    a = xp.moveaxis(x1, left, range(-len(left), 0))
    b = xp.moveaxis(x2, right, range(len(right)))
    rows, columns, depth = a.shape[: a.ndim - len(left)], b.shape[len(right) :], math.prod(summed)
    product = a.reshape(math.prod(rows), depth) @ b.reshape(depth, math.prod(columns))
    return xp.reshape(product, rows + columns)


def _vectors_last(x1: Array, x2: Array, axis: int) -> tuple[Array, Array]:
    a, b = xp.moveaxis(x1, axis, -1), xp.moveaxis(x2, axis, -1)
    if a.shape[-1] != b.shape[-1]:
        raise ValueError(f"the shapes {x1.shape} and {x2.shape} differ along axis {axis}")
    return a, b


def vecdot(x1: Array, x2: Array, /, *, axis: int = -1) -> Array:
    """The dot products along an axis, with x1 conjugated."""
    return _sum_of_products(*_vectors_last(x1, x2, axis), conjugates=x1.dtype.kind == "c")


def outer(x1: Array, x2: Array, /) -> Array:
    """The outer product of two vectors."""
    if require_array(x1).ndim != 1 or require_array(x2).ndim != 1:
        raise ValueError(f"outer takes vectors, not the shapes {x1.shape} and {x2.shape}")
    return x1[:, None] * x2


@traced
def _determinant(a: Array, b: Array, c: Array, d: Array, /) -> Array:
    return a * d - b * c


def cross(x1: Array, x2: Array, /, *, axis: int = -1) -> Array:
    """The cross products of vectors of three along an axis."""
    a, b = _vectors_last(x1, x2, axis)
    if a.shape[-1] != 3:
        raise ValueError(f"cross takes vectors of 3 elements, not {a.shape[-1]}")
    parts = [
        _determinant(a[..., i], a[..., j], b[..., i], b[..., j])
        for i, j in ((1, 2), (2, 0), (0, 1))
    ]
    return xp.stack(parts, axis=axis)


def diagonal(x: Array, /, *, offset: int = 0) -> Array:
    """A view of each matrix's diagonal, which lies above the main one if `offset` is positive."""
    checked_axis(-2, require_array(x).ndim)
    corner = x[..., max(-offset, 0) :, max(offset, 0) :]
    shape, strides = corner.shape, corner._strides
    return corner._view((*shape[:-2], min(shape[-2:])), (*strides[:-2], sum(strides[-2:])), 0)


def trace(x: Array, /, *, offset: int = 0, dtype: DTypeLike = None) -> Array:
    """The sum of each matrix's diagonal."""
    return xp.sum(diagonal(x, offset=offset), axis=-1, dtype=dtype)


@traced
def vector_norm(x: Array, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2) -> Array:
    """The norm of some order along some axes, by default all."""
    a, dtype = widened(x)
    if ord == 2:
        norm = xp.sqrt(xp.sum(squared_size(a), axis=axis, keepdims=keepdims))
    elif ord == 0:
        norm = xp.count_nonzero(a, axis=axis, keepdims=keepdims)
    elif ord == 1:
        norm = xp.sum(abs(a), axis=axis, keepdims=keepdims)
    elif math.isinf(ord):
        norm = (xp.max if ord > 0 else xp.min)(abs(a), axis=axis, keepdims=keepdims)
    else:
        norm = xp.sum(abs(a) ** ord, axis=axis, keepdims=keepdims) ** (1 / ord)
    return convert(norm, _dtypes.real_of(dtype))


def matrix_norm(
    x: Array, /, *, keepdims: bool = False, ord: float | Literal["fro", "nuc"] = "fro"
) -> Array:
    """Each matrix's Frobenius norm, or its greatest or least sum of a column (±1) or row (±inf)."""
    if ord == "fro":
        return vector_norm(x, axis=(-2, -1), keepdims=keepdims)
    if ord in (2, -2, "nuc"):
        _refuse(f"matrix_norm with ord={ord!r}")
    if isinstance(ord, str) or abs(ord) not in (1, math.inf):
        raise ValueError(f"a matrix has no norm of order {ord!r}")
    sums = vector_norm(x, axis=-2 if abs(ord) == 1 else -1, keepdims=True, ord=1)
    return (xp.max if ord > 0 else xp.min)(sums, axis=(-2, -1), keepdims=keepdims)


def matrix_power(x: Array, n: int, /) -> Array:
    """Each square matrix to a power of 0 or more, by squaring."""
    if require_array(x).ndim < 2 or x.shape[-1] != x.shape[-2]:
        raise ValueError(f"an array of shape {x.shape} holds no square matrices")
    if n < 0:
        _refuse("matrix_power with a negative exponent")
    if n <= 1:
        base = x if n == 1 else xp.eye(x.shape[-1], dtype=x.dtype, device=x.device)
        return xp.broadcast_to(base, x.shape).copy()
    even = matrix_power(x @ x, n // 2)
    return even @ x if n % 2 else even


def _refuse(what: str) -> NoReturn:
    raise NotImplementedError(
        f"weftcl has no decompositions, and so no {what}\n"
        "  numpy.linalg takes weftcl.asnumpy(x), on the host"
    )


def _left_out(name: str) -> Callable[..., NoReturn]:
    def function(*arguments: Any, **options: Any) -> NoReturn:
        _refuse(f"linalg.{name}")

    return function


cholesky, det, eig, eigh, eigvals, eigvalsh, inv = map(
    _left_out, ("cholesky", "det", "eig", "eigh", "eigvals", "eigvalsh", "inv")
)
matrix_rank, pinv, qr, slogdet, solve, svd, svdvals = map(
    _left_out, ("matrix_rank", "pinv", "qr", "slogdet", "solve", "svd", "svdvals")
)
