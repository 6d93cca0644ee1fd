import shutil

import numpy as np
import pytest
from support import ROOT, long_only, same

import weftcl as xp

SOURCE = """
#include "pair.h"

kernel void affine(global float* x, global const float2* z, float3 scale, Pair pair, int shift,
                   global const float* absent, local float* room) {
  const size_t i = get_global_id(0);
  room[get_local_id(0)] = x[i] * scale.z + z[i].y;
  x[i] = room[get_local_id(0)] + pair.b + shift + BASE + (absent == 0);
}
"""
OPTIONS = {
    "headers": {"pair.h": "typedef struct { int a; float b; } Pair;"},
    "defines": {"BASE": 100},
}
PAIR = np.array((1, 0.5), [("a", "i4"), ("b", "f4")])[()]


def arguments():
    z = xp.asarray(np.complex64([10j, 20j]))
    return [
        xp.asarray(np.float32([1, 2])),
        z,
        (0, 0, 3),
        PAIR,
        np.int16(1000),
        None,
        xp.Local("float32", 2),
    ]


def test_a_launch_takes_every_kind_of_argument_and_a_second_build_is_a_hit():
    program = xp.build(SOURCE, **OPTIONS)
    for size in ({"items": 2}, {"grid": 1, "block": (2, 1)}):
        given = arguments()
        program.affine(*given, **size)
        same(given[0], np.float32([1114.5, 1127.5]))
    assert program.kernel_names == ["affine"] and xp.build(SOURCE, **OPTIONS).from_cache


@pytest.mark.parametrize(
    "index, wrong, error, words",
    [
        (0, lambda: xp.empty(2, dtype=xp.int32), ValueError, "was given a buffer of int"),
        (0, lambda: xp.empty((2, 2), dtype=xp.float32).T, ValueError, "not row-major"),
        (0, lambda: np.float32([1, 2]), TypeError, "ndarray"),
        (0, lambda: xp.empty(2, dtype=xp.float32, device=xp.Device()), ValueError, "one Device"),
        (2, lambda: (1, 2), ValueError, "float2"),
        (4, lambda: 2**31, ValueError, "does not fit"),
        (4, lambda: 2**70, ValueError, "no kernel takes"),
        (4, lambda: 1.5, ValueError, "floating-point"),
    ],
)
def test_wrong_arguments_are_named(index, wrong, error, words):
    given = arguments()
    given[index] = wrong()
    with pytest.raises(error, match=words):
        xp.build(SOURCE, **OPTIONS)["affine"](*given, items=2)


def test_wrong_sizes_and_names_are_refused():
    program = xp.build(SOURCE, **OPTIONS)
    for size in ({}, {"grid": 1}, {"items": 2, "block": 2}):
        with pytest.raises(TypeError, match="items="):
            program.affine(*arguments(), **size)
    for size in ({"grid": 1, "block": 1 << 20}, {"items": -1}, {"items": (1, 1, 1, 1)}):
        with pytest.raises(ValueError):
            program.affine(*arguments(), **size)
    with pytest.raises(AttributeError, match="affine"):
        program.afine  # noqa: B018
    with pytest.raises(OSError, match="absent.cl"):
        xp.build("absent.cl")


def test_a_build_error_shows_the_users_line():
    with pytest.raises(xp.BuildError, match=r"(?s)<source>:2:.*x\[0\] = missing;") as caught:
        xp.build("kernel void f(global int* x) {\n  x[0] = missing;\n}")
    assert caught.value.diagnostics[0].line == 2


def test_cuda_style_source():
    source = """__global__ void twice(float* x, int n) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) x[i] *= 2;
    }"""
    x = xp.asarray(np.float32([1, 2, 3]))
    xp.build(source, language="cuda").twice(x, 2, grid=1, block=32)
    same(x, np.float32([2, 4, 3]))


def test_spirv():
    a, c = xp.asarray(np.float32([1, 2])), xp.empty(2, dtype=xp.float32)
    path = ROOT / "spirv/add.spvasm"
    for module in (path, path.read_bytes()):
        xp.build(module).add(a, a, c, items=2)
        same(c, np.float32([2, 4]))


@pytest.mark.skipif(
    not any(map(shutil.which, ["clang-22", "llvm-spirv-15"])), reason="no Clang for SPIR-V"
)
def test_cpp_for_opencl(tmp_path):
    path = tmp_path / "cube.clcpp"
    path.write_text("""template <class T> T cubed(T x) { return x * x * x; }
        kernel void cube(global int* x) { x[get_global_id(0)] = cubed(x[get_global_id(0)]); }""")
    x = xp.asarray(np.int32([2, 3]))
    xp.build(str(path)).cube(x, items=2)
    same(x, np.int32([8, 27]))


def test_tuning_keeps_the_best_candidate_that_is_right(tmp_path, monkeypatch):
    monkeypatch.setenv("WEFT_CACHE_DIR", str(tmp_path))
    source = """kernel void count(global int* x) {
      uint chain = get_global_id(0);
      for (int i = 0; i < WORK; ++i) chain = chain * chain + 3;  // Never 1 or 2.
      x[get_global_id(0)] = WORK > 0 && chain != x[get_global_id(0)] + 1;
    }"""
    with xp.Device():
        kernel = xp.TunableKernel(source, "count", {"WORK": [20_000, 0, 1]})
        x = xp.asarray(np.zeros(256, np.int32))
    result = kernel.tune(x, items=256, exhaustive=True)
    assert result.best == kernel.settings(items=256) == {"WORK": 1} and not x.tolist()[0]
    kernel(x, items=256)
    same(x, np.ones(256, np.int32))


@long_only
def test_the_suite_is_tuned(tmp_path, monkeypatch):
    monkeypatch.setenv("WEFT_CACHE_DIR", str(tmp_path))
    result = xp.tune("add", shape=[4096], dtype=xp.float32, seconds=2, device=xp.Device())
    assert result.kernel.startswith("add") and result.candidates > 0
