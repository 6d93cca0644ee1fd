import copy
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import STANDARD, agree, arrays, each_dtype, long_only, numbers, same, shapes

import weftcl as xp


@pytest.mark.parametrize("dtype", [*STANDARD, "float16"])
def test_numpys_arrays_come_back_from_any_layout(dtype):
    host = numbers((6, 5, 4), dtype)
    swapped = host.astype(host.dtype.newbyteorder())
    record = np.zeros(7, [("flag", "u1"), ("value", dtype)])
    record["value"] = host.ravel()[:7]
    repeated = np.broadcast_to(host[0, 0], (3, 4))
    for each in (
        host,
        host.T,
        host[::-2, 1:, ::3],
        host[:0],
        host[1, 2, 3],
        repeated,
        record["value"],
    ):
        same(xp.asarray(each), np.array(each))
    same(xp.asarray(swapped), host)


def test_a_large_upload_is_a_copy():
    host = np.arange(1 << 18)
    x = xp.asarray(host)
    host[:] = 0
    same(x, np.arange(1 << 18))


def test_python_values_take_the_default_dtypes():
    for value in (True, 3, 2.5, 1j, [[1, 2], [3, 4]], [1, 2.5], []):
        same(xp.asarray(value), np.asarray(value))
    with pytest.raises(OverflowError):
        xp.asarray([300], dtype=xp.int8)
    x = xp.asarray([1.0, 2.0], dtype=xp.float32)
    assert xp.asarray(x) is x and xp.asarray(x, copy=True) is not x
    same(xp.asarray([x, x]), np.float32([[1, 2], [1, 2]]))
    with pytest.raises(ValueError, match="copy"):
        xp.asarray(x, dtype=xp.int8, copy=False)


def test_arrays_print_as_numpys_do():
    for host in (numbers((2, 3), "float32") / 3, np.arange(5000), np.array(True), np.zeros((0, 2))):
        x = xp.asarray(host)
        assert (str(x), repr(x)) == (str(host), repr(host))
    assert f"{xp.asarray(0.125):.2e}" == "1.25e-01"


def test_one_element_becomes_a_python_number():
    x = xp.asarray([2.5, 0])
    assert (float(x[0]), int(x[0]), complex(x[0]), bool(x[1])) == (2.5, 2, 2.5, False)
    assert "abc"[xp.asarray(1)] == "b"
    with pytest.raises(ValueError, match="not one number"):
        bool(x)


def test_copies_and_pickles_have_memory_of_their_own():
    x = xp.asarray([1.0, 2.0], dtype=xp.float32)
    copies = [
        copy.copy(x),
        copy.deepcopy(x),
        pickle.loads(pickle.dumps(x)),
        x.to_device(xp.Device()),
    ]
    x[...] = 0
    same(copies, [np.float32([1, 2])] * 4)


@each_dtype(["float32"], ["int8", "uint64", "float32", "float64"])
@given(data=st.data(), start=st.integers(0, 100), stop=st.integers(0, 100), step=st.integers(-9, 9))
def test_ranges(dtype, data, start, stop, step):
    step = step or 1
    same(xp.arange(start, stop, step, dtype=dtype), np.arange(start, stop, step).astype(dtype))
    if "float" in dtype:
        same(xp.arange(start, stop, step / 4), np.arange(start, stop, step / 4))
        count, endpoint = data.draw(st.integers(0, 9)), data.draw(st.booleans())
        agree(data, lambda xp: xp.linspace(start, stop, count, endpoint=endpoint), tolerance=1e-13)


@long_only
def test_ranges_at_the_edges():
    same(xp.arange(2**64 - 3, 2**64, dtype=xp.uint64), np.uint64([2**64 - 3, 2**64 - 2, 2**64 - 1]))
    same(xp.linspace(0, 1j, 3), np.linspace(0, 1j, 3))
    with pytest.raises(OverflowError):
        xp.arange(200, dtype=xp.int8)


@each_dtype(["float32"])
@given(data=st.data(), shape=shapes(2), k=st.integers(-6, 6))
def test_filled_arrays_and_triangles(dtype, data, shape, k):
    host = data.draw(arrays(dtype, shape[:2]))
    agree(data, lambda xp, x: (xp.ones_like(x), xp.zeros(shape, dtype=x.dtype)), host)
    agree(data, lambda xp, x: (xp.tril(x, k=k), xp.eye(*shape[:2], k=k, dtype=x.dtype)), host)


@long_only
@given(data=st.data(), source=st.sampled_from(STANDARD), target=st.sampled_from(STANDARD))
def test_astype(data, source, target):
    host = abs(data.draw(arrays(source))).astype(source)
    if "complex" in source and "complex" not in target and target != "bool":
        with pytest.raises(TypeError, match="real part"):
            xp.astype(xp.asarray(host), target)
    else:
        agree(data, lambda xp, x: xp.astype(x, getattr(xp, target)), host, reference=np)


@given(data=st.data(), indexing=st.sampled_from(["xy", "ij"]), count=st.integers(1, 3))
def test_meshgrid(data, indexing, count):
    lines = [data.draw(arrays("float32", shapes(1, 1))) for _ in range(count)]
    agree(data, lambda xp, *lines: xp.meshgrid(*lines, indexing=indexing), *lines)


def test_random_arrays_follow_their_seed_and_distribution():
    first, second = (xp.random.default_rng(7) for _ in range(2))
    a, b, c = (xp.asnumpy(each.random(10_000, xp.float32)) for each in (first, first, second))
    assert np.array_equal(a, c) and not np.array_equal(a, b)
    assert 0 <= a.min() and a.max() < 1 and abs(a.mean() - 0.5) < 0.02


@long_only
def test_other_distributions():
    random = xp.random.default_rng(7)
    assert set(random.integers(-2, 3, 1000).tolist()) == {-2, -1, 0, 1, 2}
    assert abs(float(random.standard_normal(10_000).std()) - 1) < 0.05
