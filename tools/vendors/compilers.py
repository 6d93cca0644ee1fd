"""AMD's and Intel's compilers, called as their drivers call them, and what they report."""

import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from loops import Syntax, count_matrix_instructions


@dataclass(frozen=True)
class Program:
    target: str
    text: str
    flags: tuple[str, ...]
    extensions: tuple[str, ...]


@dataclass(frozen=True)
class Resources:
    """A compiled kernel. Registers and bytes are for one work-item."""

    sub_group_size: int
    # Intel's compiler tells only how many a thread is given.
    registers: int
    # All that is in scratch memory: spilled registers and private arrays.
    spill_bytes: int
    local_bytes: int
    matrix_instructions: int
    matrix_instructions_in_loops: int
    # AMD's scalar registers that are moved to lanes of vector ones, and never to memory.
    scalar_spills: int = 0


class CompileError(Exception):
    """With the compiler's log."""


class Compiler(Protocol):
    # It changes whenever the compiler does.
    identity: str

    def compile(self, program: Program) -> dict[str, Resources]:
        """By the kernel's name."""


def run(command: list[str], text: str | None = None) -> str:
    done = subprocess.run(command, input=text, capture_output=True, text=True, errors="replace")
    if done.returncode != 0:
        raise CompileError((done.stderr + done.stdout).strip() or f"status {done.returncode}")
    return done.stdout


def number(report: str, field: str) -> int:
    """A field of a kernel's YAML; 0 if it is left out."""
    found = re.search(rf"\b{field}: +(\d+)", report)
    return int(found[1]) if found else 0


class Amd:
    """ROCm 6.4: LLVM 19 with its device libraries."""

    CLANG = "clang-19"
    SYNTAX = Syntax(
        label=re.compile(r"\.LBB\d+_\d+"),
        no_fall_through=re.compile(r"\b(s_branch|s_endpgm)\b"),
        matrix_instruction=re.compile(r"\bv_(mfma|wmma)_"),
    )

    def __init__(self, prefix: Path) -> None:
        self.libraries = prefix / "lib/amdgcn/bitcode"
        packages = sorted(path.stem for path in prefix.glob("conda-meta/*.json"))
        self.identity = " ".join([run([self.CLANG, "--version"]), *packages])

    def compile(self, program: Program) -> dict[str, Resources]:
        extensions = ",".join("+" + name for name in program.extensions)
        command = [
            *(self.CLANG, "-target", "amdgcn-amd-amdhsa", f"-mcpu={program.target}", "-O3"),
            *("-x", "cl", "-cl-std=CL1.2", "-D__OPENCL_VERSION__=200"),
            *("-Xclang", f"-cl-ext={extensions}", f"--rocm-device-lib-path={self.libraries}"),
            *(*program.flags, "-S", "-o", "-", "-"),
        ]
        assembly, _, metadata = run(command, program.text).partition("\namdhsa.kernels:")
        kernels = {}
        for report in metadata.split("\n  - ")[1:]:
            if symbol := re.search(r"\.symbol: +(\w+)\.kd", report):
                kernels[symbol[1]] = self.resources(report, self.listing(assembly, symbol[1]))
        return kernels

    @staticmethod
    def listing(assembly: str, kernel: str) -> list[str]:
        body = assembly.partition(f"\n{kernel}:")[2].partition("\n.Lfunc_end")[0]
        return [line.partition(";")[0] for line in body.splitlines()]

    def resources(self, report: str, listing: list[str]) -> Resources:
        return Resources(
            number(report, "wavefront_size"),
            number(report, "vgpr_count"),
            number(report, "private_segment_fixed_size"),
            number(report, "group_segment_fixed_size"),
            *count_matrix_instructions(listing, self.SYNTAX),
            scalar_spills=number(report, "sgpr_spill_count"),
        )


class Intel:
    """ocloc and IGC, in a folder with the C library that they were built for."""

    SYNTAX = Syntax(
        label=re.compile(r"\bL\d+\b"),
        no_fall_through=re.compile(r"^\(W\)\s+jmpi\b|\bEOT\b"),
        matrix_instruction=re.compile(r"\bdpasw?\."),
    )

    def __init__(self, root: Path) -> None:
        libraries = root / "usr/lib/x86_64-linux-gnu"
        ocloc = max(root.glob("usr/bin/ocloc*"))
        loader = [str(libraries / "ld-linux-x86-64.so.2"), "--library-path", str(libraries)]
        self.ocloc = [*loader, str(ocloc)]
        self.identity = f"{ocloc.name} {max(libraries.glob('libigc.so.*')).name}"

    def compile(self, program: Program) -> dict[str, Resources]:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "program.cl").write_text(program.text)
            device = ["-device", program.target]
            source = ["-file", str(folder / "program.cl"), "-options", " ".join(program.flags)]
            output = ["-out_dir", name, "-output", "program", "-output_no_suffix"]
            run([*self.ocloc, "compile", *device, *source, *output])
            binary = str(folder / "program.bin")
            run([*self.ocloc, "disasm", *device, "-file", binary, "-dump", name])

            reports = (folder / ".ze_info").read_text().partition("\nkernels:")[2]
            reports = re.split(r"\n(?=\w)", reports)[0]
            kernels = {}
            for report in reports.split("\n  - name:")[1:]:
                kernel = report.split()[0]
                if not kernel.startswith("Intel_Symbol_Table"):
                    listing = (folder / f".text.{kernel}.asm").read_text()
                    kernels[kernel] = self.resources(report, listing.splitlines())
            return kernels

    def resources(self, report: str, listing: list[str]) -> Resources:
        width = number(report, "simd_size")
        thread_bytes = number(report, "spill_size") + number(report, "private_size")
        return Resources(
            width,
            number(report, "grf_count"),
            -(-thread_bytes // width),
            number(report, "slm_size"),
            *count_matrix_instructions(listing, self.SYNTAX),
        )
