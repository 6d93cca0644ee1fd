"""What PyTorch's jobs share. Each module of jobs/ has prepare(bench, *sizes) -> Job."""

from __future__ import annotations

import importlib
import math
import time
from collections.abc import Callable
from typing import Any

# PyTorch is optional, so it is imported at run time and its types are unknown here.
Tensor = Any
# A call to time, and its output.
Job = tuple[Callable[[], object], Tensor]

OPERAND_A, OPERAND_B, OPERAND_C = 1, 2, 3


class Bench:
    """Makes inputs and times calls on one device."""

    def __init__(self, device: str, threads: int) -> None:
        self.torch: Any = importlib.import_module("torch")
        self.device = self.torch.device(device)
        self.torch.set_float32_matmul_precision("highest")  # True f32, not TF32.
        if self.device.type == "cpu":
            self.torch.set_num_threads(threads)
        elif not self.torch.cuda.is_available():
            raise ImportError("this PyTorch has no CUDA")

    def bits(self, operand: int, count: int) -> Tensor:
        """The values of bits_at in inputs.hpp."""
        bits = self.torch.arange(count, device=self.device)
        bits = (bits + operand * 0x9E3779B9) & 0xFFFFFFFF
        for _ in range(2):
            bits = ((bits ^ (bits >> 16)) * 0x45D9F3B) & 0xFFFFFFFF
        return bits ^ (bits >> 16)

    def input(self, operand: int, *shape: int) -> Tensor:
        """The values of input_at."""
        bits = self.bits(operand, math.prod(shape))
        return ((bits >> 8).float() * 2.0**-23 - 1).reshape(shape)

    def poison(self, *shape: int) -> Tensor:
        return self.torch.full(shape, math.nan, device=self.device)

    def finish(self) -> None:
        if self.device.type == "cuda":
            self.torch.cuda.synchronize(self.device)

    def milliseconds(self, call: Callable[[], object]) -> float:
        self.finish()
        start = time.perf_counter()
        call()
        self.finish()
        return (time.perf_counter() - start) * 1e3
