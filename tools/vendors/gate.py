"""Compiles and judges the plans on standard input, for tools/vendors.sh."""

import argparse
import hashlib
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Any

from compilers import Amd, CompileError, Compiler, Intel, Program, Resources

HERE = Path(__file__).resolve().parent

Row = dict[str, Any]
Kernels = dict[str, Resources]


class Builds:
    """Compiles a program once, and keeps the text and the result under their hash."""

    def __init__(self, folder: Path) -> None:
        self.results = folder / "results"
        self.results.mkdir(exist_ok=True)
        self.readers = [(HERE / name).read_text() for name in ("compilers.py", "loops.py")]
        self.amd, self.intel = Amd(folder / "amd"), Intel(folder / "intel")

    def compiler_for(self, program: Program) -> Compiler:
        return self.amd if program.target.startswith("gfx") else self.intel

    def source_path(self, program: Program) -> Path:
        key = json.dumps([asdict(program), self.compiler_for(program).identity, self.readers])
        return self.results / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.cl"

    def compile(self, program: Program) -> Kernels | CompileError:
        source = self.source_path(program)
        result = source.with_suffix(".json")
        if result.exists():
            return {name: Resources(**r) for name, r in json.loads(result.read_text()).items()}
        source.write_text(program.text)
        try:
            kernels = self.compiler_for(program).compile(program)
        except CompileError as error:
            return error
        unfinished = result.with_suffix(f".{os.getpid()}")
        unfinished.write_text(json.dumps({name: asdict(r) for name, r in kernels.items()}))
        unfinished.replace(result)
        return kernels


def faults_of(kernel: Resources, needs_matrix_unit: bool) -> list[str]:
    faults = []
    if kernel.spill_bytes > 0:
        faults.append(f"it spills {kernel.spill_bytes} bytes")
    if needs_matrix_unit and kernel.matrix_instructions_in_loops == 0:
        faults.append("it has no matrix instruction in a loop")
    return faults


def check_probes(target: str, kernels: Kernels | CompileError) -> None:
    if isinstance(kernels, CompileError):
        sys.exit(f"vendors: probes.cl does not compile for {target}:\n{kernels}")
    # Whether each needs the matrix unit, and whether it is at fault.
    for name, needs_matrix_unit, is_faulty in [
        ("faultless", False, False),
        ("spilling", False, True),
        ("with_private_array", False, True),
        ("multiplying_in_loop", True, False),
        ("multiplying_after_loop", True, True),
    ]:
        if bool(faults_of(kernels[name], needs_matrix_unit)) != is_faulty:
            sys.exit(f"vendors: the probe '{name}' is misjudged on {target}: {kernels[name]}")


def judge(step: Row, kernels: Kernels | CompileError) -> Row:
    if isinstance(kernels, CompileError):
        return {"faults": [f"it does not compile:\n{kernels}"]}
    if step["kernel"] not in kernels:
        return {"faults": ["the program has no such kernel"]}
    kernel = kernels[step["kernel"]]
    return asdict(kernel) | {"faults": faults_of(kernel, "matrix unit" in step["feature"])}


def make_rows(plans: Any, builds: Builds, jobs: int) -> list[Row]:
    """One for each kernel that a benchmark launches, on each target."""

    def program(target: str, text: str, flags: list[str]) -> Program:
        return Program(target, text, tuple(flags), tuple(plans["extensions"][target]))

    probes = [program(t, (HERE / "probes.cl").read_text(), []) for t in plans["extensions"]]
    steps = {
        json.dumps(step): (
            step,
            program(step["target"], plans["texts"][step["text"]], step["flags"]),
        )
        for step in plans["steps"]
    }.values()
    programs = list(dict.fromkeys(built for _, built in steps))
    print(f"vendors: {len(programs)} programs, {jobs} at a time", file=sys.stderr)
    with ThreadPoolExecutor(jobs) as pool:
        for probe, kernels in zip(probes, pool.map(builds.compile, probes), strict=True):
            check_probes(probe.target, kernels)
        compiled = dict(zip(programs, pool.map(builds.compile, programs), strict=True))

    names = ("target", "op", "form", "dtype", "variant", "kernel", "file", "feature")
    unknown = dict.fromkeys(Resources.__annotations__)
    return [
        {name: step[name] for name in names}
        | unknown
        | judge(step, compiled[built])
        | {"source": str(builds.source_path(built))}
        for step, built in steps
    ]


def print_table(rows: list[Row]) -> None:
    labels = ("target", "op", "form", "dtype", "variant", "kernel")
    figures = {
        "sub-group": "sub_group_size",
        "registers": "registers",
        "spill bytes": "spill_bytes",
        "matrix instructions": "matrix_instructions",
    }
    lines = [[*labels, *figures]]
    for row in rows:
        cells = [row[field] for field in (*labels, *figures.values())]
        lines.append(["-" if cell in (None, "") else str(cell) for cell in cells])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    aligns = "<" * len(labels) + ">" * len(figures)
    for line in lines:
        print("  ".join(f"{c:{a}{w}}" for c, a, w in zip(line, aligns, widths, strict=True)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the compilers and the results")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()

    rows = make_rows(json.load(sys.stdin), Builds(arguments.folder), arguments.jobs)
    if arguments.json:
        print(json.dumps(rows, indent=1))
    else:
        print_table(rows)
    failed = [row for row in rows if row["faults"]]
    for row in failed:
        case = " ".join(filter(None, (row["op"], row["form"], row["dtype"])))
        for fault in row["faults"]:
            print(
                f"{row['source']}: {row['kernel']} of {case} on {row['target']}: {fault}",
                file=sys.stderr,
            )
    print(f"vendors: {len(failed)} of {len(rows)} kernels failed", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
