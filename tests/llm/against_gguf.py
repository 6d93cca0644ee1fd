"""The C API's quantised operations against gguf. Usage: against_gguf.py PATH/libweft.so

examples/c_api must be on PYTHONPATH.
"""

from ctypes import byref, c_size_t, c_void_p
from itertools import product
from typing import Any

import gguf
import numpy as np
from from_python import Array, View, check, weft

# From weft.h.
FORMATS = {"Q8_0": 32, "Q4_0": 33, "Q4_K": 34, "Q6_K": 35}
TYPES = {"F32": 10, "F16": 9, "BF16": 12}
# Where a block has its scales in f16.
SCALES = {"Q8_0": [0], "Q4_0": [0], "Q4_K": [0, 2], "Q6_K": [208]}
ROWS, COLUMNS = 203, 768

random = np.random.default_rng(1)
context, queue = c_void_p(), c_void_p()


def encoded(numbers: np.ndarray, kind: str) -> Any:
    return gguf.quantize(numbers.astype("f4", "C"), gguf.GGMLQuantizationType[kind]).view("u1")


def decoded(data: np.ndarray, kind: str) -> Any:
    return gguf.dequantize(data, gguf.GGMLQuantizationType[kind])


def rounded(numbers: np.ndarray, kind: str) -> Any:
    return decoded(encoded(numbers, kind), kind)


class Matrix:
    """Rows of bytes on the device, which ctypes passes as a view of one of GGUF's types."""

    def __init__(self, data: np.ndarray, kind: str) -> None:
        self.array, self.kind = Array(context, data), kind
        self.shape = gguf.quant_shape_from_byte_shape(data.shape, gguf.GGMLQuantizationType[kind])
        self._as_parameter_ = self.view(self.shape, (self.shape[1], 1))

    def view(self, shape: tuple[int, ...], strides: tuple[int, ...]) -> Any:
        pair, type_number = c_size_t * 2, (FORMATS | TYPES)[self.kind]
        return byref(View(self.array.memory, type_number, 2, pair(*shape), pair(*strides)))

    def transposed(self) -> Any:
        return self.view(self.shape[::-1], (1, self.shape[1]))

    def numbers(self) -> Any:
        return decoded(self.array.download(queue), self.kind)


def output(rows: int, columns: int, kind: str) -> Matrix:
    """Full of NaNs."""
    return Matrix(np.full_like(encoded(np.zeros((rows, columns)), kind), 0xFF), kind)


def random_blocks(kind: str) -> Any:
    """Any bytes, but for scales that keep the weights within f16."""
    weights, size = gguf.GGML_QUANT_SIZES[gguf.GGMLQuantizationType[kind]]
    blocks = random.integers(0, 256, (ROWS * COLUMNS // weights, size), dtype="u1")
    for place in SCALES[kind]:
        scales = random.uniform(-0.01, 0.01, (len(blocks), 1))
        blocks[:, place : place + 2] = scales.astype("f2").view("u1")
    return blocks.reshape(ROWS, -1)


def check_quantize(kind: str, source: str) -> None:
    numbers = random.normal(size=(4096, COLUMNS)) * 10 ** random.uniform(-7, 3, (4096, 1))
    numbers[0] = 0
    numbers[1] = -0.0
    # Ties: between levels, and between extremes of either sign.
    numbers[2:50] = random.integers(-16, 17, (48, COLUMNS)) / 2
    numbers[50:100] = random.integers(-254, 255, (50, COLUMNS)) / 2
    numbers[50:100, ::32] = 127
    given, result = Matrix(encoded(numbers, source), source), output(len(numbers), COLUMNS, kind)
    check(weft.weft_quantize(queue, given, result, None, None))
    np.testing.assert_array_equal(result.array.download(queue), encoded(given.numbers(), kind))


def check_rows(kind: str, target: str) -> None:
    table = Matrix(random_blocks(kind), kind)
    expected = rounded(table.numbers(), target)
    result = output(ROWS, COLUMNS, target)
    check(weft.weft_dequantize(queue, table, result, None, None))
    np.testing.assert_array_equal(result.numbers(), expected)

    indices = np.array([ROWS - 1, 0, 7, 7, 100], "i4")
    result = output(len(indices), COLUMNS, target)
    check(weft.weft_gather(queue, table, Array(context, indices), result, None, None))
    np.testing.assert_array_equal(result.numbers(), expected[indices])


def check_gemm(kind: str, activations: str) -> None:
    weights = Matrix(random_blocks(kind), kind)
    b = weights.numbers().astype("f8").T
    for rows in 1, 5, 150:
        x = Matrix(encoded(random.normal(size=(rows, COLUMNS)), activations), activations)
        a, y = x.numbers().astype("f8"), output(rows, ROWS, "F32")
        check(weft.weft_gemm(queue, x, weights.transposed(), y, None, None))
        # The weights count as exact, or as rounded to the activations' type.
        bound = np.sqrt(COLUMNS) * 2.0**-24 * (np.abs(a) @ np.abs(b))
        errors = [np.abs(y.numbers() - a @ each) / bound for each in (b, rounded(b, activations))]
        error = min(np.max(each) for each in errors)
        assert error <= 1, f"with {rows} rows, an error is {error:.3g} times its bound"


def main() -> None:
    device = c_void_p()
    check(weft.weft_select_device(None, byref(device)))
    check(weft.weft_context_create(device, None, byref(context)))
    check(weft.weft_queue_create(context, device, None, byref(queue)))

    checks = {check_quantize: ["Q8_0", "Q4_0"], check_rows: [*FORMATS], check_gemm: [*FORMATS]}
    failures = 0
    for function, kinds in checks.items():
        for kind, other in product(kinds, TYPES):
            try:
                function(kind, other)
                print(f"{function.__name__}: {kind} with {other} agrees", flush=True)
            except AssertionError as error:
                print(f"{function.__name__}: {kind} with {other} FAILED: {error}", flush=True)
                failures += 1

    weft.weft_queue_release(queue)
    weft.weft_context_release(context)
    raise SystemExit(failures > 0)


if __name__ == "__main__":
    main()
