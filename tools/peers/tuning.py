"""How close a timed search from poor values comes to the best of a full sweep.

Usage: tuning.py WEFT BUDGET_SECONDS [gemm] [blur]
WEFT_DEVICE=gpu takes a GPU, and larger sizes.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Settings = dict[str, int]

ON_GPU = os.environ.get("WEFT_DEVICE") == "gpu"
ROUNDS = 5 if ON_GPU else 25  # A GPU's times are steady.
BLUR = str(Path(__file__).resolve().parents[2] / "examples" / "blur.cl")


@dataclass
class Job:
    """The tool's arguments to tune it, and to time it with given values."""

    tune: list[str]
    time: Callable[[Settings], list[str]]


def gemm_job() -> Job:
    problem = [
        "gemm",
        "--variant=portable",
        f"--shape={'x'.join(['2048' if ON_GPU else '384'] * 3)}",
    ]

    def given(settings: Settings) -> list[str]:
        return [*problem, *(f"--set={name}={value}" for name, value in settings.items())]

    return Job(
        given({"tile_m": 16, "tile_n": 16, "k_splits": 64}),
        lambda settings: ["bench", *given(settings), "--no-roofs", "--repeats=21"],
    )


def blur_job() -> Job:
    side = 4096 if ON_GPU else 1024
    kernel = [
        BLUR,
        "blur",
        f"in=random:{side**2}",
        f"out=zeros:{side**2}",
        f"w={side}",
        f"h={side}",
    ]
    space = ["X=2,8,32,128,256", "Y=1,2,4,8", "WIDE=4,2,1", "ROWS=1,2,4,8,16"]
    shape = [f"--at-least={side},{side}", "--block=X,Y", "--per-item=WIDE,ROWS"]

    def time(s: Settings) -> list[str]:
        grid = f"{side // (s['X'] * s['WIDE'])},{side // (s['Y'] * s['ROWS'])}"
        launch = [f"--grid={grid}", f"--block={s['X']},{s['Y']}"]
        work = [f"--flops={25 * side**2}", f"--bytes={8 * side**2}"]
        return ["run", *kernel, f"-DWIDE={s['WIDE']}", f"-DROWS={s['ROWS']}", *launch, *work]

    return Job([*kernel, *shape, *(f"--param={values}" for values in space)], time)


def ask(weft: str, arguments: list[str], cache: str) -> Any:
    done = subprocess.run(
        [weft, *arguments, "--json", f"--cache-dir={cache}"],
        stdout=subprocess.PIPE,
        check=True,
        # The search gets no help from Weft's own values, nor from a driver's cache.
        env=os.environ | {"WEFT_TUNING": "off", "POCL_CACHE_DIR": cache, "CUDA_CACHE_PATH": cache},
    )
    answer = json.loads(done.stdout)
    return answer[0] if isinstance(answer, list) else answer


def compare(weft: str, budget: str, name: str, job: Job) -> None:
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        search = ask(weft, ["tune", *job.tune, f"--budget={budget}"], first)
        sweep = ask(weft, ["tune", *job.tune, "--exhaustive", "--budget=1e6"], second)
        contenders = [search["start"], search["best"], sweep["best"]]
        rounds = [
            [ask(weft, job.time(settings), second)["median_ms"] for settings in contenders]
            for _ in range(ROUNDS)
        ]
    start_ms, found_ms, best_ms = map(statistics.median, zip(*rounds, strict=True))
    ratio = statistics.median(best / found for _, found, best in rounds)
    tried = [candidate["settings"] for candidate in search["candidates"]]
    print(f"{name}: start {start_ms:.3f} ms")
    print(
        f"  search {found_ms:.3f} ms {search['best']}: candidate {tried.index(search['best']) + 1}"
        f" of {len(tried)}, in {search['seconds']:.0f} s"
    )
    print(
        f"  sweep {best_ms:.3f} ms {sweep['best']}: {len(sweep['candidates'])} candidates,"
        f" in {sweep['seconds']:.0f} s"
    )
    print(f"  ratio {ratio:.2f}, for a target of 0.95", flush=True)


def main() -> None:
    jobs = {"gemm": gemm_job, "blur": blur_job}
    if len(sys.argv) < 3 or not set(sys.argv[3:]) <= jobs.keys():
        sys.exit(__doc__)
    weft, budget, *names = sys.argv[1:]
    for name in names or jobs:
        compare(weft, budget, name, jobs[name]())


if __name__ == "__main__":
    main()
