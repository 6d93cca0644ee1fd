"""Arrays by the Python array API standard, and cached kernels, on any OpenCL device."""

# fmt: off
# ruff: noqa: I001
from math import e, inf, nan, pi

from . import _core, fft, linalg, nn, random
from ._array import Array
from ._creation import (
    arange, asarray, asnumpy, astype, empty, empty_like, eye, full, full_like, linspace, meshgrid,
    ones, ones_like, tril, triu, zeros, zeros_like,
)
from ._device import Device, default_device, device, devices, synchronize
from ._dtypes import (
    DType, bfloat16, bool, can_cast, complex64, complex128, finfo, float16, float32, float64, iinfo,
    int8, int16, int32, int64, isdtype, result_type, uint8, uint16, uint32, uint64,
)
from ._elementwise import (
    abs, acos, acosh, add, asin, asinh, atan, atan2, atanh, bitwise_and, bitwise_invert,
    bitwise_left_shift, bitwise_or, bitwise_right_shift, bitwise_xor, ceil, clip, conj, copysign,
    cos, cosh, divide, equal, erf, exp, expm1, floor, floor_divide, greater, greater_equal, hypot,
    imag, isfinite, isinf, isnan, less, less_equal, log, log1p, log2, log10, logaddexp, logical_and,
    logical_not, logical_or, logical_xor, maximum, minimum, multiply, negative, nextafter,
    not_equal, positive, pow, real, reciprocal, remainder, round, sign, signbit, sin, sinh, sqrt,
    square, subtract, tan, tanh, trunc, where,
)
from ._errors import (
    BuildError, DriverError, Error, FileError, InvalidArgument, KernelError, NoDeviceError,
)
from ._fuse import fuse
from ._graph import Graph, prepare, record
from ._indexing import take, take_along_axis
from ._info import __array_namespace_info__
from ._interop import from_dlpack, from_pyopencl
from ._kernels import Kernel, Local, Program, build
from ._manipulation import (
    broadcast_arrays, broadcast_shapes, broadcast_to, concat, expand_dims, flip, matrix_transpose,
    moveaxis, permute_dims, repeat, reshape, roll, squeeze, stack, tile, unstack,
)
from ._searching import (
    argsort, isin, nonzero, searchsorted, sort, unique_all, unique_counts, unique_inverse,
    unique_values,
)
from ._statistics import (
    all, any, argmax, argmin, count_nonzero, cumulative_prod, cumulative_sum, diff, max, mean, min,
    prod, std, sum, var,
)
from ._tuning import TunableKernel, tune
from .linalg import matmul, tensordot, vecdot

__all__ = [
    "Array", "BuildError", "DType", "Device", "DriverError", "Error", "FileError", "Graph",
    "InvalidArgument", "Kernel", "KernelError", "Local", "NoDeviceError", "Program",
    "TunableKernel", "__array_namespace_info__", "abs", "acos", "acosh", "add", "all", "any",
    "arange", "argmax", "argmin", "argsort", "asarray", "asin", "asinh", "asnumpy", "astype",
    "atan", "atan2", "atanh", "bfloat16", "bitwise_and", "bitwise_invert", "bitwise_left_shift",
    "bitwise_or", "bitwise_right_shift", "bitwise_xor", "bool", "broadcast_arrays",
    "broadcast_shapes", "broadcast_to", "build", "can_cast", "ceil", "clip", "complex128",
    "complex64", "concat", "conj", "copysign", "cos", "cosh", "count_nonzero", "cumulative_prod",
    "cumulative_sum", "default_device", "device", "devices", "diff", "divide", "e", "empty",
    "empty_like", "equal", "erf", "exp", "expand_dims", "expm1", "eye", "fft", "finfo", "flip",
    "float16", "float32", "float64", "floor", "floor_divide", "from_dlpack", "from_pyopencl",
    "full", "full_like", "fuse", "greater", "greater_equal", "hypot", "iinfo", "imag", "inf",
    "int16", "int32", "int64", "int8", "isdtype", "isfinite", "isin", "isinf", "isnan", "less",
    "less_equal", "linalg", "linspace", "log", "log10", "log1p", "log2", "logaddexp", "logical_and",
    "logical_not", "logical_or", "logical_xor", "matmul", "matrix_transpose", "max", "maximum",
    "mean", "meshgrid", "min", "minimum", "moveaxis", "multiply", "nan", "negative", "newaxis",
    "nextafter", "nn", "nonzero", "not_equal", "ones", "ones_like", "permute_dims", "pi",
    "positive", "pow", "prepare", "prod", "random", "real", "reciprocal", "record", "remainder",
    "repeat", "reshape", "result_type", "roll", "round", "searchsorted", "sign", "signbit", "sin",
    "sinh", "sort", "sqrt", "square", "squeeze", "stack", "std", "subtract", "sum", "synchronize",
    "take", "take_along_axis", "tan", "tanh", "tensordot", "tile", "tril", "triu", "trunc", "tune",
    "uint16", "uint32", "uint64", "uint8", "unique_all", "unique_counts", "unique_inverse",
    "unique_values", "unstack", "var", "vecdot", "where", "zeros", "zeros_like",
]
# fmt: on

__version__ = _core.version
__array_api_version__ = "2025.12"

newaxis = None
