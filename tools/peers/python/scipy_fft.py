"""SciPy's side of weft-peers: the job "fft", as fft/fft_job.hpp has it."""

import importlib
import math
import time
from typing import Any

from bench import OPERAND_A
from protocol import Contender, serve


class SciPy:
    def __init__(self, _device: str, threads: int) -> None:
        # They are optional, so they are imported at run time and their types are unknown here.
        self.numpy: Any = importlib.import_module("numpy")
        self.fft: Any = importlib.import_module("scipy.fft")
        self.threads = threads
        self.floats = self.numpy.empty(0, "float32")

    def details(self) -> str:
        return f"{importlib.import_module('scipy').__version__} with {self.threads} workers"

    def input(self, count: int) -> Any:
        """The values of input_at in inputs.hpp."""
        if self.floats.size < count:
            bits = self.numpy.arange(count, dtype="uint32") + (OPERAND_A * 0x9E3779B9 & 0xFFFFFFFF)
            for _ in range(2):
                bits = (bits ^ (bits >> 16)) * 0x45D9F3B
            bits ^= bits >> 16
            self.floats = (bits >> 8).astype("float32") * 2.0**-23 - 1
        return self.floats[:count]

    def prepare(self, name: str, sizes: list[int]) -> Contender | None:
        if name != "fft":
            return None
        x = self.input(2 * math.prod(sizes))
        y = self.numpy.empty_like(x)
        points = y.view("complex64").reshape(sizes)

        # In place is SciPy's best case: otherwise each call would allocate its output.
        def run() -> float:
            y[:] = x
            start = time.perf_counter()
            self.fft.fftn(points, axes=range(1, len(sizes)), overwrite_x=True, workers=self.threads)
            return (time.perf_counter() - start) * 1e3

        return Contender(run=run, read=lambda indices: y[indices].tolist())


if __name__ == "__main__":
    serve(SciPy)
