"""PyTorch's side of weft-peers. The job NAME is `prepare` in jobs/NAME.py, and NAME.F is F."""

import importlib
import importlib.util

from bench import Bench, Job
from protocol import Contender, serve


class PyTorch:
    def __init__(self, device: str, threads: int) -> None:
        self.bench = Bench(device, threads)

    def details(self) -> str:
        return f"{self.bench.torch.__version__} on {self.bench.device}"

    def prepare(self, name: str, sizes: list[int]) -> Contender | None:
        module, _, function = name.partition(".")
        if importlib.util.find_spec(f"jobs.{module}") is None:
            return None
        prepare = getattr(importlib.import_module(f"jobs.{module}"), function or "prepare")
        job: Job | None = prepare(self.bench, *sizes)
        if job is None:
            return None
        call, output = job
        return Contender(
            run=lambda: self.bench.milliseconds(call),
            read=lambda indices: output.flatten()[indices].tolist(),
        )


if __name__ == "__main__":
    serve(PyTorch)
