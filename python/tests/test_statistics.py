import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from support import COMPLEX, LONG, REALS, STANDARD, agree, arrays, long_only, same, shapes

import weftcl as xp

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

FLOATS = ["float32", "float64"]


def cases(quick, long):
    pairs = [(name, dtype) for names, dtypes in long for name in names.split() for dtype in dtypes]
    return pytest.mark.parametrize("name, dtype", pairs if LONG else quick)


@cases(
    [("sum", "float32"), ("max", "int8"), ("all", "bool"), ("var", "float32")],
    [
        ("sum prod", REALS + COMPLEX),
        ("min max", REALS),
        ("any all count_nonzero", ["bool", "int16", "float32", "complex64"]),
        ("mean", FLOATS + COMPLEX),
        ("var std", FLOATS),
    ],
)
@given(data=st.data(), shape=shapes(0, 3), keepdims=st.booleans())
def test_reductions(name, dtype, data, shape, keepdims):
    ndim = len(shape)
    axis = data.draw(
        st.none() | hnp.valid_tuple_axes(ndim) | (st.integers(-ndim, ndim) if ndim else st.none())
    )
    host = data.draw(arrays(dtype, shape))
    if name == "prod" and host.dtype.kind in "fc":
        host = (host / 4 + 0.125).astype(dtype)
    options = {"axis": axis, "keepdims": keepdims}
    agree(data, lambda xp, x: getattr(xp, name)(x, **options), host, tolerance=2e-5)


@cases([("argmax", "float32")], [("argmin argmax", REALS)])
@given(data=st.data(), shape=shapes(1, 3), keepdims=st.booleans())
def test_indices_of_extremes(name, dtype, data, shape, keepdims):
    options = {
        "axis": data.draw(st.none() | st.integers(-len(shape), len(shape))),
        "keepdims": keepdims,
    }
    agree(data, lambda xp, x: getattr(xp, name)(x, **options), data.draw(arrays(dtype, shape)))


@cases([("cumulative_sum", "float32")], [("cumulative_sum cumulative_prod", REALS + COMPLEX)])
@given(data=st.data(), shape=shapes(1, 3), include_initial=st.booleans(), keeps_dtype=st.booleans())
def test_scans(name, dtype, data, shape, include_initial, keeps_dtype):
    def scan(xp, x):
        own = x.dtype if keeps_dtype else None
        return getattr(xp, name)(x, axis=axis, dtype=own, include_initial=include_initial)

    axis = data.draw(st.integers(-len(shape), len(shape) - 1))
    agree(data, scan, data.draw(arrays(dtype, shape)))


@long_only
@given(data=st.data(), dtype=st.sampled_from(STANDARD), shape=shapes(1, 2), n=st.integers(0, 3))
def test_diff(data, dtype, shape, n):
    host = data.draw(arrays(dtype, shape))
    agree(data, lambda xp, x: xp.diff(x, n=n + 1, axis=0, append=x), host, reference=np)


@long_only
def test_means_do_not_overflow_or_cancel():
    same(xp.mean(xp.full(100_000, 3, dtype=xp.float16)), np.float16(3))
    same(xp.mean(xp.full(3, 2**62)), np.float64(2**62))
    near = np.float32([1e6, 1e6 + 1, 1e6 + 2])
    same(xp.var(xp.asarray(near), correction=1), np.float32(1), 1e-6)
    assert np.isnan(float(xp.std(xp.asarray(near), correction=3)))
