"""Each new kernel costs a build, so the quick form keeps to few dtypes."""

import os
import pathlib
import subprocess
import sys
import textwrap

import array_api_strict
import numpy as np
import pytest
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

import weftcl

LONG = os.environ.get("WEFT_TEST_LONG") == "1"
ROOT = pathlib.Path(__file__).parents[2]

INTEGERS = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
REALS = [*INTEGERS, "float32", "float64"]
COMPLEX = ["complex64", "complex128"]
STANDARD = ["bool", *REALS, *COMPLEX]

long_only = pytest.mark.skipif(not LONG, reason="WEFT_TEST_LONG is not 1")


def each_dtype(quick, long=STANDARD):
    return pytest.mark.parametrize("dtype", long if LONG else quick)


def shapes(min_dims=0, max_dims=4, min_side=0):
    return hnp.array_shapes(min_dims=min_dims, max_dims=max_dims, min_side=min_side, max_side=5)


def numbers(shape, dtype, seed=0):
    """Small whole ones, on which sums are exact in any order."""
    random = np.random.default_rng(seed)
    kind = np.dtype(dtype).kind
    real, imaginary = random.integers(
        0 if kind in "bu" else -4, 2 if kind == "b" else 5, (2, *shape)
    )
    return np.asarray(real + 1j * imaginary if kind == "c" else real).astype(dtype)


@st.composite
def arrays(draw, dtype, shape=None):
    shape = shapes() if shape is None else shape
    sizes = shape if isinstance(shape, tuple) else draw(shape)
    return numbers(sizes, dtype, draw(st.integers(0, 1000)))


@st.composite
def on_device(draw, host):
    """The same numbers in any layout: with permuted, reversed and gapped axes."""
    order = draw(st.permutations(range(host.ndim)))
    steps = draw(st.tuples(*[st.sampled_from([1, 1, 2, -1, -3])] * host.ndim))
    sizes = [host.shape[axis] * abs(step) for axis, step in zip(order, steps, strict=True)]
    whole = np.zeros(sizes, host.dtype)
    key = tuple(slice(None, None, step) for step in steps)
    whole[key] = host.transpose(order)
    return weftcl.permute_dims(weftcl.asarray(whole)[key], np.argsort(order).tolist())


def same(actual, expected, tolerance=0.0):
    if isinstance(expected, tuple | list):
        assert len(actual) == len(expected)
        for pair in zip(actual, expected, strict=True):
            same(*pair, tolerance)
        return
    wanted = np.from_dlpack(expected) if hasattr(expected, "__dlpack__") else np.asarray(expected)
    got = weftcl.asnumpy(actual)
    assert (got.shape, got.dtype) == (wanted.shape, wanted.dtype)
    if tolerance and got.dtype.kind in "fc":
        np.testing.assert_allclose(got, wanted, rtol=tolerance, atol=tolerance)
    else:
        np.testing.assert_array_equal(got, wanted)


def agree(data, function, *hosts, tolerance=0.0, reference=array_api_strict):
    """`function(xp, *arrays)` gives the reference's result, or fails where that does."""
    own = [data.draw(on_device(host)) for host in hosts]
    try:
        with np.errstate(all="ignore"):
            expected = function(reference, *[reference.asarray(host, copy=True) for host in hosts])
    except (ValueError, IndexError) as error:
        with pytest.raises(ValueError if isinstance(error, ValueError) else IndexError):
            function(weftcl, *own)
    else:
        same(function(weftcl, *own), expected, tolerance)


def start_python(code, **environment):
    return subprocess.Popen(
        [sys.executable, "-c", textwrap.dedent(code)],
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def run_python(code, **environment):
    """Its output. It must end well, and quietly."""
    process = start_python(code, **environment)
    try:
        output, errors = process.communicate(timeout=120)
    finally:
        process.kill()
    assert (process.returncode, errors) == (0, "")
    return output
