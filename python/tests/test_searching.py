import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import LONG, REALS, agree, arrays, each_dtype, long_only, shapes


def with_unusual(host):
    if host.dtype.kind == "f":
        for plain, unusual in ((1, np.nan), (-1, -np.nan), (2, -0.0), (4, np.inf)):
            host[host == plain] = unusual
    return host


@each_dtype(["float32"], REALS)
@given(data=st.data(), shape=shapes(1 if LONG else 2, 3))
def test_sorts_are_stable(dtype, data, shape):
    host = with_unusual(data.draw(arrays(dtype, shape)))
    options = {
        "axis": data.draw(st.integers(-len(shape), len(shape) - 1)),
        "descending": data.draw(st.booleans()),
    }
    agree(data, lambda xp, x: (xp.sort(x, **options), xp.argsort(x, **options)), host)


@each_dtype(["float32"], REALS)
@given(data=st.data(), side=st.sampled_from(["left", "right"]))
def test_searchsorted(dtype, data, side):
    table = np.sort(with_unusual(data.draw(arrays(dtype))), axis=None)
    values = with_unusual(data.draw(arrays(dtype)))
    agree(data, lambda xp, a, b: xp.searchsorted(a[1:], b, side=side), table, values, reference=np)


@each_dtype(["bool"])
@given(data=st.data())
def test_nonzero(dtype, data):
    agree(data, lambda xp, x: xp.nonzero(x), data.draw(arrays(dtype)))


@long_only
@pytest.mark.parametrize("dtype", ["bool", "int8", "uint64", "float32", "complex64"])
@given(data=st.data())
def test_sets(dtype, data):
    def unique(xp, x):
        # Which NaN comes first is left open, as is the order of NumPy's `unique_values`.
        values, inverse = xp.unique_inverse(x)
        sizes = xp.sort(xp.abs(xp.unique_values(x)))
        return (*xp.unique_all(x), *xp.unique_counts(x), values[inverse], sizes)

    host = with_unusual(data.draw(arrays(dtype, shapes(0, 3))))
    agree(data, unique, host, reference=np, tolerance=1e-6)
    others, invert = with_unusual(data.draw(arrays(dtype, shapes(0, 1)))), data.draw(st.booleans())
    agree(
        data,
        lambda xp, a, b: (xp.isin(a, b, invert=invert), xp.isin(a, 3)),
        host,
        others,
        reference=np,
    )
