"""Races weftcl against PyOpenCL, CuPy and NumPy. A ratio is the peer's time over weftcl's.

Usage: compare.py [add] [start] [programs | PROGRAM...] [small]
WEFT_DEVICE chooses the device. With `small`, the programs have a sixteenth of the data.
"""

import functools
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from programs import PROGRAMS, Run

import weftcl

ROUNDS = 7

START_WEFTCL = """
import numpy as np, weftcl
a = weftcl.asarray(np.ones(1000, np.float32))
assert weftcl.asnumpy(a + a)[0] == 2
"""
START_PYOPENCL = """
import numpy as np, pyopencl as cl, pyopencl.array
device = next(d for p in cl.get_platforms() for d in p.get_devices() if d.name.strip() == {name!r})
a = cl.array.to_device(cl.CommandQueue(cl.Context([device])), np.ones(1000, np.float32))
assert (a + a).get()[0] == 2
"""

Contender = tuple[Run, Callable[[], object]]


def race(contenders: list[Contender], calls: int) -> list[float]:
    """Each one's median seconds for a call, over rounds that end in a wait. They take turns."""
    times: list[list[float]] = [[] for _ in contenders]
    for _ in range(1 + ROUNDS):
        for (run, wait), own in zip(contenders, times, strict=True):
            start = time.perf_counter()
            for _ in range(calls):
                run()
            wait()
            own.append((time.perf_counter() - start) / calls)
    return [statistics.median(own[1:]) for own in times]


def is_nvidia() -> bool:
    return "NVIDIA" in weftcl.default_device().info.vendor


def compare_add() -> None:
    import pyopencl
    import pyopencl.array
    import pyopencl.tools

    host = np.arange(1000, dtype=np.float32)
    queue = pyopencl.CommandQueue(pyopencl.Context([weftcl.device().to_pyopencl().device]))
    pool = pyopencl.tools.MemoryPool(pyopencl.tools.ImmediateAllocator(queue))
    libraries: dict[str, tuple[Any, Callable[[], object]]] = {
        "weftcl": (weftcl.asarray, weftcl.synchronize),
        "PyOpenCL": (functools.partial(pyopencl.array.to_device, queue), queue.finish),
        "PyOpenCL with a pool": (
            functools.partial(pyopencl.array.to_device, queue, allocator=pool),
            queue.finish,
        ),
    }
    if is_nvidia():
        import cupy

        libraries["CuPy"] = cupy.asarray, cupy.cuda.Device().synchronize
    contenders: list[Contender] = []
    for upload, wait in libraries.values():
        a, b = upload(host), upload(2 * host)
        np.testing.assert_array_equal(to_host(a + b), 3 * host)
        contenders.append((functools.partial(type(a).__add__, a, b), wait))
    times = race(contenders, 2000)
    for name, seconds in zip(libraries, times, strict=True):
        print(f"a + b, {name}: {seconds * 1e6:.1f} us, ratio {seconds / times[0]:.2f}")


def compare_start() -> None:
    def python(code: str) -> Contender:
        return lambda: subprocess.run([sys.executable, "-c", code], check=True), lambda: None

    name = weftcl.default_device().info.name
    own, theirs = race([python(START_WEFTCL), python(START_PYOPENCL.format(name=name))], 1)
    print(
        f"import and a first result: {own:.3f} s, PyOpenCL {theirs:.3f} s, ratio {theirs / own:.2f}"
    )


def to_host(x: Any) -> Any:
    return x.get() if hasattr(x, "get") else np.asarray(x)


def check(name: str, result: Any, expected: Any) -> None:
    """Rounding may move a few of Mandelbrot's points across the bound, and no more."""
    errors = abs(to_host(result).astype(float) - expected)
    if np.mean(~(errors <= 2e-3 * abs(expected).max())) > 1e-4:
        sys.exit(f"{name}: the result is wrong by up to {errors.max()}")


def compare_programs(names: list[str], scale: int) -> None:
    peer: Any = np
    wait_for_peer: Callable[[], object] = time.perf_counter
    if is_nvidia():
        import cupy

        peer, wait_for_peer = cupy, cupy.cuda.Device().synchronize
    calls = 1 if weftcl.default_device().info.type == "cpu" else 4
    modes = ["plain", "fuse", "replay", "both"]
    print(f"{'':20} {peer.__name__ + ', ms':>10}", *(f"{mode:>7}" for mode in modes))
    rows = []
    for program in PROGRAMS:
        if program.__name__ not in names:
            continue
        theirs = program(peer, lambda function: function, scale)
        runs = [program(weftcl, fuse, scale) for fuse in (lambda function: function, weftcl.fuse)]
        runs += [weftcl.record(run).replay for run in runs]
        expected = to_host(theirs()).astype(float)
        for mode, run in zip(modes, runs, strict=True):
            check(f"{program.__name__}, {mode}", run(), expected)
        contenders = [(theirs, wait_for_peer), *((run, weftcl.synchronize) for run in runs)]
        peers, *own = race(contenders, calls)
        rows.append([peers / seconds for seconds in own])
        print(f"{program.__name__:20} {peers * 1e3:10.3f}", *(f"{r:7.2f}" for r in rows[-1]))
    means = map(statistics.geometric_mean, zip(*rows, strict=True))
    print(f"{'geometric mean':31}", *(f"{mean:7.2f}" for mean in means))


def main() -> None:
    programs = [program.__name__ for program in PROGRAMS]
    asked = sys.argv[1:] or ["add", "start", "programs"]
    if not set(asked) <= {"add", "start", "programs", "small", *programs}:
        sys.exit(f"{__doc__}The programs are {', '.join(programs)}.")
    print(weftcl.default_device().info.name)
    np.seterr(all="ignore")
    if "add" in asked:
        compare_add()
    if "start" in asked:
        compare_start()
    if chosen := [name for name in programs if name in asked or "programs" in asked]:
        compare_programs(chosen, 1 if "small" in asked else 4)


if __name__ == "__main__":
    main()
