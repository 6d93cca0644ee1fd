"""Weft from Python, with ctypes and NumPy alone. Usage: from_python.py [PATH/libweft.so]"""

import sys
import weakref
from ctypes import (
    CDLL,
    POINTER,
    Structure,
    Union,
    addressof,
    byref,
    c_char_p,
    c_double,
    c_int32,
    c_int64,
    c_size_t,
    c_uint32,
    c_uint64,
    c_void_p,
)
from typing import Any

import numpy as np

weft = CDLL(sys.argv[1] if len(sys.argv) > 1 else "libweft.so")
weft.weft_error_message.restype = c_char_p
weft.weft_context_native.restype = weft.weft_queue_native.restype = c_void_p
opencl = CDLL("libOpenCL.so.1")
opencl.clCreateBuffer.restype = c_void_p

# From weft.h. A weft_type is a place in this list.
TYPES = "void int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64".split()
WEFT_INT, WEFT_REAL, WEFT_TEXT, WEFT_ARRAY = 1, 3, 4, 5


class View(Structure):
    _fields_ = [
        ("memory", c_void_p),
        ("type", c_int32),
        ("rank", c_uint32),
        ("shape", POINTER(c_size_t)),
        ("strides", POINTER(c_size_t)),
        ("offset", c_size_t),
    ]


class Payload(Union):
    _fields_ = [("i", c_int64), ("real", c_double), ("text", c_char_p), ("pointer", c_void_p)]


class Value(Structure):
    _fields_ = [("kind", c_int32), ("type", c_int32), ("count", c_size_t), ("payload", Payload)]


class Named(Structure):
    _fields_ = [("name", c_char_p), ("value", Value)]


def check(status: int) -> None:
    if status != 0:
        raise RuntimeError(weft.weft_error_message().decode(errors="replace"))


def check_opencl(status: int) -> None:
    if status != 0:
        raise RuntimeError(f"OpenCL gave the status {status}")


class Array:
    """A copy of a NumPy array on the device, which ctypes passes as a weft_view*."""

    def __init__(self, context: c_void_p, host: np.ndarray) -> None:
        host = np.asarray(host, order="C")
        self.shape, self.dtype = host.shape, host.dtype
        native = c_void_p(weft.weft_context_native(context))
        copy_host_ptr, size, status = c_uint64(1 << 5), c_size_t(host.nbytes), c_int32()
        self.memory = c_void_p(
            opencl.clCreateBuffer(native, copy_host_ptr, size, host.ctypes, byref(status))
        )
        check_opencl(status.value)
        weakref.finalize(self, opencl.clReleaseMemObject, self.memory)
        shape = (c_size_t * host.ndim)(*host.shape)
        self.view = View(self.memory, TYPES.index(host.dtype.name), host.ndim, shape)
        self._as_parameter_ = byref(self.view)

    def download(self, queue: c_void_p) -> np.ndarray:
        host = np.empty(self.shape, self.dtype)
        native = c_void_p(weft.weft_queue_native(queue))
        region = c_size_t(0), c_size_t(host.nbytes)
        check_opencl(
            opencl.clEnqueueReadBuffer(native, self.memory, 1, *region, host.ctypes, 0, None, None)
        )
        return host


def value_of(thing: int | float | str | Array) -> Value:
    if isinstance(thing, Array):
        return Value(WEFT_ARRAY, payload=Payload(pointer=addressof(thing.view)))
    if isinstance(thing, str):
        return Value(WEFT_TEXT, payload=Payload(text=thing.encode()))
    if isinstance(thing, int | np.integer):
        return Value(WEFT_INT, payload=Payload(i=thing))
    return Value(WEFT_REAL, payload=Payload(real=thing))


def named(**things: int | float | str | Array) -> Any:
    """Options or variables. The entry that is left as zeros ends the list."""
    entries = [Named(name.encode(), value_of(thing)) for name, thing in things.items()]
    listed: Any = (Named * (len(entries) + 1))(*entries)
    listed.things = things  # The entries hold only the arrays' addresses.
    return listed


def main() -> None:
    device, context, queue = c_void_p(), c_void_p(), c_void_p()
    check(weft.weft_select_device(None, byref(device)))
    check(weft.weft_context_create(device, None, byref(context)))
    check(weft.weft_queue_create(context, device, None, byref(queue)))

    random = np.random.default_rng(1)
    host_a, host_b = random.normal(size=(2, 3)), random.normal(size=(3, 2))
    a, b = Array(context, host_a.astype("f4")), Array(context, host_b.astype("f4"))
    c = Array(context, np.zeros((2, 2), "f4"))

    check(weft.weft_gemm(queue, a, b, c, named(alpha=2, activation="relu"), None))
    variables = named(x=c, gain=0.5, mask=Array(context, np.ones(2, "f4")))
    check(weft.weft_evaluate(queue, b"tanh(x) * gain * mask", variables, c, None, None))
    expected = np.tanh(np.maximum(2 * host_a @ host_b, 0)) * 0.5
    np.testing.assert_allclose(c.download(queue), expected, atol=1e-5)
    print(f"{expected.size} results, {np.count_nonzero(expected)} not zero, agree with NumPy")

    try:
        check(weft.weft_gemm(queue, a, b, c, named(alfa=2), None))
    except RuntimeError as error:
        print(error)

    weft.weft_queue_release(queue)
    weft.weft_context_release(context)


if __name__ == "__main__":
    main()
