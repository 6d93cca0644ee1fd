"""Holds the code to the layers that docs/architecture.md describes."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A layer may include those before it. With each go the public headers that first belong there.
LAYERS: dict[str, set[str]] = {
    "base": set(),
    "geometry": {"planners", "occupancy"},
    "source": {"source", "resources"},
    "spirv": {"spirv"},
    "cache": {"cache"},
    "device": {"device", "doctor"},
    "runtime": {
        "access",
        "argument",
        "buffer",
        "context",
        "event",
        "graph",
        "host_memory",
        "image",
        "pipeline",
        "queue",
        "rect",
        "trace",
        "user_event",
    },
    "program": {"embedded", "program"},
    "tuning": {"tunable_kernel", "tuning"},
    "dispatch": {"view"},
    "fusion": {"expression", "pattern"},
    "ops": {"csr", "image_batch", "operator"},
    "graph": set(),
    "verify": {"suite", "weft"},
    "profile": {"costs", "roofline"},
    "c_api": set(),
    "exec": {"exec"},
    "layer": set(),
}
ORDER = list(LAYERS)
CALLS_OPENCL = {"device", "runtime", "program", "c_api", "layer"}

INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]')
OPENCL_CALL = re.compile(r"\bcl[A-Z]\w+\(|\bcl::")
SYSTEM_HEADER = re.compile(
    r"sys/|mach-o/|base/(posix|linux|macos|windows)/"
    r"|(unistd|fcntl|dirent|dlfcn|spawn|signal|poll|pthread|windows|io)\.h"
)
SYSTEM_FOLDERS = {"posix", "linux", "macos", "windows"}
# Outside comments and strings, where these are kernels' text.
NOT_CODE = re.compile(
    r'R"(\w*)\(.*?\)\1"|//[^\n]*|"(\\.|[^"\\\n])*"|\'(\\.|[^\'\\\n])\'', re.DOTALL
)
EXTENSION = re.compile(r"\b(__builtin_\w+|__attribute__|__declspec|__int128|gnu::\w+)")
ATTRIBUTES = Path("include/weft/attributes.h")
LAYER_EXPORTS = Path("src/layer/exports.cpp")  # It defines functions of OpenCL's.


def layer_of(header: str) -> str | None:
    folder, _, rest = header.partition("/")
    if folder != "weft":
        return folder if folder in LAYERS and rest else None
    if rest.startswith("ops/"):
        return "ops"
    return next((layer for layer, names in LAYERS.items() if Path(rest).stem in names), "base")


def is_own_or_common(path: Path, header: str) -> bool:
    return header.split("/")[1] in {"common", path.parts[2]}


def include_fault(path: Path, header: str) -> str | None:
    """What is wrong with a file, given relative to the checkout, that includes this header."""
    target = layer_of(header)
    is_internal = target is not None and not header.startswith("weft/")
    if path.parts[0] == "include":
        is_standard = "." not in header or header in {"stddef.h", "stdint.h"}
        return None if is_standard or header.startswith("weft/") else "a public header includes"
    if path.is_relative_to("tools/peers"):  # It compares Weft's insides with their peers too.
        return None
    is_for_one_system = not SYSTEM_FOLDERS.isdisjoint(path.parts) and (
        path.is_relative_to("src/base") or path.is_relative_to("tools/cli")
    )
    if SYSTEM_HEADER.match(header) and not is_for_one_system:
        return "only a system's own folder calls the operating system:"
    if path.is_relative_to("tools/vendors"):  # It plans without a device.
        return None
    if path.is_relative_to("tools/worker"):  # It is the library's other half.
        return None
    if path.parts[0] != "src":
        return "only the public API may be used here, not" if is_internal else None

    layer = path.parts[1]
    if target is not None and ORDER.index(target) > ORDER.index(layer):
        return f"the layer {layer} includes the later {target}:"
    if is_internal and target == layer == "ops" and not is_own_or_common(path, header):
        return "an operation's own header is included from outside it:"
    if header.startswith("CL/") and layer != "device" and path != LAYER_EXPORTS:
        return "OpenCL comes through device/opencl.hpp, not"
    return None


def faults_in(path: Path, text: str) -> Iterator[str]:
    may_call_opencl = path.parts[0] != "src" or path.parts[1] in CALLS_OPENCL
    for number, line in enumerate(text.splitlines(), start=1):
        if match := INCLUDE.match(line):
            if fault := include_fault(path, match[1]):
                yield f"{path}:{number}: {fault} {match[1]}"
        elif not may_call_opencl and OPENCL_CALL.search(line.partition("//")[0]):
            yield f"{path}:{number}: the layer {path.parts[1]} calls OpenCL"
    if path != ATTRIBUTES and not path.is_relative_to("tools/peers"):
        for word in EXTENSION.findall(NOT_CODE.sub("", text)):
            yield f"{path}: {word} is not standard C++, so it belongs in {ATTRIBUTES}"


def check_the_check() -> None:
    for path, line in [
        ("src/cache/a.cpp", '#include "runtime/queue.hpp"'),
        ("src/source/a.cpp", "#include <weft/queue.hpp>"),
        ("src/cache/a.cpp", "#include <unistd.h>"),
        ("src/base/a.cpp", "#include <windows.h>"),
        ("src/device/a.cpp", '#include "base/windows/win32.hpp"'),
        ("tools/cli/a.cpp", "#include <unistd.h>"),
        ("src/base/linux/a.cpp", "[[gnu::noinline]] void f();"),
        ("src/source/a.cpp", 'f("a", __builtin_clz(x), "b");'),
        ("src/ops/add/a.cpp", '#include "ops/gemm/gemm.hpp"'),
        ("src/ops/common/a.cpp", '#include "ops/gemm/gemm.hpp"'),
        ("src/ops/add/a.cpp", '#include "verify/contract.hpp"'),
        ("src/dispatch/a.cpp", '#include "fusion/formula.hpp"'),
        ("src/dispatch/a.cpp", "clFinish(queue);"),
        ("include/weft/a.hpp", "#include <spdlog/spdlog.h>"),
        ("tools/cli/a.cpp", '#include "base/text.hpp"'),
    ]:
        if not any(faults_in(Path(path), line)):
            sys.exit(f"the layer check lets '{line}' through in {path}")


def place_of(path: Path, root: Path) -> Path:
    """The worked example is laid out as it would go into the tree."""
    example = root / "examples/new_operation"
    return path.relative_to(example if path.is_relative_to(example) else root)


def main() -> int:
    check_the_check()
    root = Path(__file__).resolve().parent.parent
    faults = [
        fault
        for folder in ("include", "src", "tools", "examples", "python")
        for path in sorted((root / folder).rglob("*"))
        if path.suffix in {".c", ".cpp", ".hpp", ".h"}
        for fault in faults_in(place_of(path, root), path.read_text(encoding="utf-8"))
    ]
    print("\n".join(faults) or "the layers hold")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
