"""PyTorch's side of weft-peers. The job NAME is in jobs/NAME.py."""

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
        if importlib.util.find_spec(f"jobs.{name}") is None:
            return None
        job: Job | None = importlib.import_module(f"jobs.{name}").prepare(self.bench, *sizes)
        if job is None:
            return None
        call, output = job
        return Contender(
            run=lambda: self.bench.milliseconds(call),
            read=lambda indices: output.flatten()[indices].tolist(),
        )


if __name__ == "__main__":
    serve(PyTorch)
