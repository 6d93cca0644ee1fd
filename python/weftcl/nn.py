"""The layers of neural networks, in float16, bfloat16 or float32, and with quantised weights."""

from __future__ import annotations

import math
from typing import Literal, NamedTuple, TypeAlias

import weftcl as xp

from . import _core
from ._array import Array, Shape, as_shape, require_array
from ._dtypes import DTypeLike
from ._fuse import traced
from ._indexing import checked_rows
from ._symbols import apply, promote

# fmt: off
__all__ = [
    "Quantized", "quantize", "linear", "embedding", "conv2d", "max_pool2d", "avg_pool2d",
    "softmax", "layer_norm", "rms_norm", "batch_norm",
    "attention", "rope", "sample", "top_k", "relu", "gelu", "sigmoid", "silu",
]
# fmt: on

Activation: TypeAlias = Literal["relu", "gelu", "gelu_tanh", "silu"] | None
Format: TypeAlias = Literal["q8_0", "q4_0", "q4_k", "q6_k"]
Size2d: TypeAlias = int | tuple[int, int]


@traced
def relu(x: Array, /) -> Array:
    return apply("relu", *promote("relu", "iuf", x))


@traced
def gelu(x: Array, /) -> Array:
    """The exact form, not that of tanh."""
    return apply("gelu", *promote("gelu", "f", x))


@traced
def sigmoid(x: Array, /) -> Array:
    return apply("sigmoid", *promote("sigmoid", "f", x))


@traced
def silu(x: Array, /) -> Array:
    return x * sigmoid(x)


class Quantized:
    """Weights in one of GGUF's block formats, with the blocks along the last axis.

    `data` is their bytes, as a GGUF file holds them, and `shape` counts weights.
    """

    def __init__(self, data: Array, format: Format, shape: Shape) -> None:
        self.data = require_array(data)
        self.format = format
        self.shape = as_shape(shape)
        self._view = _core.QuantizedView(data, format, self.shape)

    def dequantize(self, dtype: DTypeLike = "float32") -> Array:
        """The numbers that it stands for."""
        made = xp.empty(self.shape, dtype=dtype, device=self.data.device)
        _core.dequantize(self._view, made)
        return made

    def __repr__(self) -> str:
        return f"<weftcl.nn.Quantized {self.format} of shape {self.shape}>"


def quantize(x: Array, format: Literal["q8_0", "q4_0"], /) -> Quantized:
    """Rounds weights as GGUF's own tools do. A row must be a multiple of 32."""
    size = _core.quantized_bytes(format, require_array(x).shape)
    made = Quantized(xp.empty(size, dtype=xp.uint8, device=x.device), format, x.shape)
    _core.quantize(x, made._view)
    return made


def linear(
    x: Array,
    weight: Array | Quantized,
    bias: Array | None = None,
    /,
    *,
    activation: Activation = None,
) -> Array:
    """activation(x @ weight.T + bias) in one kernel, in x's dtype.

    Weights in float16 or bfloat16, or quantised ones, also go with an x in float32.
    """
    if len(weight.shape) != 2 or require_array(x).shape[-1:] != weight.shape[1:]:
        raise ValueError(f"weights of shape {weight.shape} do not take the shape {x.shape}")
    rows = xp.reshape(x, (math.prod(x.shape[:-1]), x.shape[-1]))
    y = _core.empty(x.device, (rows.shape[0], weight.shape[0]), x.dtype.code)
    matrix = weight._view if isinstance(weight, Quantized) else _real(weight).mT
    _core.gemm(_real(rows), matrix, y, 1, 0, _optional(bias), activation)
    return xp.reshape(y, (*x.shape[:-1], weight.shape[0]))


def embedding(table: Array | Quantized, indices: Array, /, *, dtype: DTypeLike = None) -> Array:
    """The table's rows at some indices. Those of a quantised one are by default float32."""
    if not isinstance(table, Quantized):
        return xp.asarray(xp.take(table, indices, axis=0), dtype=dtype)
    if require_array(indices).dtype.kind not in "iu":
        raise TypeError(f"indices must be integers, not {indices.dtype}")
    shape = (*indices.shape, *table.shape[1:])
    made = xp.empty(shape, dtype=xp.float32 if dtype is None else dtype, device=indices.device)
    _core.gather_quantized(table._view, checked_rows([(indices, table.shape[0])]), made)
    return made


def _real(x: Array) -> Array:
    if require_array(x).dtype.kind == "c":
        raise TypeError(f"weftcl.nn takes real numbers, not {x.dtype}")
    return x


def _optional(x: Array | None) -> Array | None:
    return None if x is None else _real(x)


def _pair(size: Size2d) -> tuple[int, int]:
    return (size, size) if isinstance(size, int) else size


def conv2d(
    x: Array,
    weight: Array,
    bias: Array | None = None,
    /,
    *,
    stride: Size2d = 1,
    padding: Size2d = 0,
    dilation: Size2d = 1,
    groups: int = 1,
    activation: Activation = None,
) -> Array:
    """Slides filters of shape (K, C / groups, R, S) over images of shape (N, C, H, W).

    If x has its channels last in memory, as a GPU prefers, so has the result.
    """
    sizes = _pair(stride), _pair(padding), _pair(dilation)
    return _core.conv2d(_real(x), _real(weight), _optional(bias), *sizes, groups, activation)


def max_pool2d(x: Array, window: Size2d, /, *, stride: Size2d = 0, padding: Size2d = 0) -> Array:
    """The maximum of each window of (N, C, H, W). A stride of 0 stands for the window's size."""
    return _core.pool2d(False, _real(x), _pair(window), _pair(stride), _pair(padding))


def avg_pool2d(x: Array, window: Size2d, /, *, stride: Size2d = 0, padding: Size2d = 0) -> Array:
    """As `max_pool2d`, for the mean. The padding counts as zeros."""
    return _core.pool2d(True, _real(x), _pair(window), _pair(stride), _pair(padding))


def softmax(x: Array, /, *, axis: int = -1) -> Array:
    y = xp.empty_like(_real(x))
    _core.softmax(xp.moveaxis(x, axis, -1), xp.moveaxis(y, axis, -1))
    return y


def layer_norm(
    x: Array, weight: Array | None = None, bias: Array | None = None, /, *, eps: float = 1e-5
) -> Array:
    """(x - mean) / sqrt(variance + eps) * weight + bias, along the last axis."""
    y = xp.empty_like(_real(x))
    _core.row_norm(True, x, y, _optional(weight), _optional(bias), eps)
    return y


def rms_norm(x: Array, weight: Array | None = None, /, *, eps: float = 1e-5) -> Array:
    """x / sqrt(mean(x * x) + eps) * weight, along the last axis."""
    y = xp.empty_like(_real(x))
    _core.row_norm(False, x, y, _optional(weight), None, eps)
    return y


def batch_norm(
    x: Array,
    mean: Array | None = None,
    variance: Array | None = None,
    weight: Array | None = None,
    bias: Array | None = None,
    /,
    *,
    eps: float = 1e-5,
) -> Array:
    """As `layer_norm`, for each channel of axis 1: by given statistics, or else by the batch's."""
    y = xp.empty_like(_real(x))
    is_of_batch = mean is None and variance is None
    if is_of_batch:
        short = weight if weight is not None else bias
        dtype = short.dtype if short is not None else xp.result_type(x, xp.float32)
        mean, variance = xp.empty((2, *x.shape[1:2]), dtype=dtype, device=x.device)
    if mean is None or variance is None:
        raise ValueError("batch_norm takes both a mean and a variance, or neither")
    _core.batch_norm(
        x, is_of_batch, _real(mean), _real(variance), y, _optional(weight), _optional(bias), eps
    )
    return y


def attention(
    q: Array,
    k: Array,
    v: Array,
    /,
    *,
    causal: bool = False,
    scale: float | None = None,
    mask: Array | None = None,
    bias: Array | None = None,
    window: int | None = None,
    key_lengths: Array | None = None,
) -> Array:
    """softmax(scale * q @ k.mT + bias) @ v for each head, in memory that is linear in the lengths.

    q is (B, H, N, D), and k and v are (B, G, M, D), where G divides H. The last query stands at the
    last key. A query sees the keys where `mask` is true, that lie within `window` of it, and that
    come before its sequence's entry of `key_lengths`.
    """
    if _real(q).ndim != 4:
        raise ValueError(f"attention takes queries of four dimensions, not the shape {q.shape}")
    batch, heads, queries, size = q.shape
    # Where q's heads lie side by side, so do the result's, and joining them takes no copy.
    is_interleaved = q._strides[1] < q._strides[2]
    shape = (batch, queries, heads, size) if is_interleaved else q.shape
    out = _core.empty(q.device, shape, q.dtype.code)
    out = xp.permute_dims(out, (0, 2, 1, 3)) if is_interleaved else out
    mask, bias, key_lengths = map(_optional, (mask, bias, key_lengths))
    _core.attention(q, _real(k), _real(v), out, causal, scale, mask, bias, window, key_lengths)
    return out


def rope(
    x: Array,
    positions: Array,
    /,
    *,
    base: float = 10000,
    interleaved: bool = False,
    out: Array | None = None,
) -> Array:
    """Rotary position embedding along the last axis. `positions` broadcast to the other axes.

    Columns i and i + D / 2 turn together, or with `interleaved` 2i and 2i + 1. `out` may be x.
    """
    y = xp.empty_like(x) if out is None else out
    _core.rope(_real(x), _real(positions), _real(y), base, interleaved)
    return y


def sample(
    logits: Array,
    /,
    *,
    seed: int,
    step: Array | None = None,
    temperature: float = 1,
    top_k: int = 0,
    top_p: float = 1,
) -> Array:
    """Draws an index along the last axis by its softmax, or at a temperature of 0 the likeliest.

    The same seed and `step`, which is one int32 on the device, give the same draw.
    """
    tokens = _core.empty(_real(logits).device, logits.shape[:-1], xp.int64.code)
    _core.sample(logits, tokens, seed, _optional(step), temperature, top_k, top_p)
    return tokens


class TopK(NamedTuple):
    values: Array
    indices: Array


def top_k(x: Array, k: int, /, *, largest: bool = True) -> TopK:
    """The k largest elements along the last axis, the largest first, or else the smallest."""
    values = _core.empty(_real(x).device, (*x.shape[:-1], k), x.dtype.code)
    found = TopK(values, xp.empty_like(values, dtype=xp.int64))
    _core.top_k(x, *found, largest)
    return found
