"""PyTorch's side of weft-peers, which starts this script with a device and a thread count.

Each request is one line on standard input, and is answered by one line on standard output:

    gemm M N K | add COUNT | copy COUNT    prepares that job                    ok
    run                                    does it once                         milliseconds
    read INDEX...                          reads entries of its output          values

Before the first request comes "ready DETAILS" or "absent REASON".
"""

from __future__ import annotations

import importlib
import math
import sys
import time
from collections.abc import Callable
from typing import Any

# PyTorch is optional, so it is imported at run time and its types are unknown here.
Tensor = Any
Job = tuple[Callable[[], object], Tensor]

OPERAND_A, OPERAND_B = 1, 2


class Bench:
    """Prepares and times jobs on one device."""

    def __init__(self, device: str, threads: int) -> None:
        self.torch: Any = importlib.import_module("torch")
        self.device = self.torch.device(device)
        self.torch.set_float32_matmul_precision("highest")  # True f32, not TF32.
        if self.device.type == "cpu":
            self.torch.set_num_threads(threads)
        elif not self.torch.cuda.is_available():
            raise ImportError("this PyTorch has no CUDA")

    def input(self, operand: int, *shape: int) -> Tensor:
        """The values of input_at in inputs.hpp."""
        bits = 2 * self.torch.arange(math.prod(shape), device=self.device) + operand
        for _ in range(2):
            bits = ((bits ^ (bits >> 16)) * 0x45D9F3B) & 0xFFFFFFFF
        return ((bits >> 8).float() * 2.0**-23 - 1).reshape(shape)

    def poison(self, *shape: int) -> Tensor:
        return self.torch.full(shape, math.nan, device=self.device)

    def gemm(self, m: int, n: int, k: int) -> Job:
        a, b = self.input(OPERAND_A, m, k), self.input(OPERAND_B, k, n)
        c = self.poison(m, n)
        return lambda: self.torch.mm(a, b, out=c), c

    def add(self, count: int) -> Job:
        a, b = self.input(OPERAND_A, count), self.input(OPERAND_B, count)
        c = self.poison(count)
        return lambda: self.torch.add(a, b, out=c), c

    def copy(self, count: int) -> Job:
        a, c = self.input(OPERAND_A, count), self.poison(count)
        return lambda: c.copy_(a), c

    def finish(self) -> None:
        if self.device.type == "cuda":
            self.torch.cuda.synchronize(self.device)

    def milliseconds(self, call: Callable[[], object]) -> float:
        self.finish()
        start = time.perf_counter()
        call()
        self.finish()
        return (time.perf_counter() - start) * 1e3


def main() -> None:
    try:
        bench = Bench(sys.argv[1], int(sys.argv[2]))
    except (ImportError, OSError) as error:
        print("absent", *str(error).split(), flush=True)
        return
    print(f"ready {bench.torch.__version__} on {bench.device}", flush=True)

    for line in sys.stdin:
        request, *words = line.split()
        numbers = [int(word) for word in words]
        if request not in ("run", "read"):
            call, output = getattr(bench, request)(*numbers)
            print("ok", flush=True)
        elif request == "run":
            print(bench.milliseconds(call), flush=True)
        else:
            print(*output.flatten()[numbers].tolist(), flush=True)


if __name__ == "__main__":
    main()
