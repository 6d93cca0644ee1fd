import itertools
import operator

import array_api_strict as strict
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from support import STANDARD, agree, arrays, each_dtype, long_only, numbers, on_device, same
from test_namespace import ELEMENTWISE

import weftcl as xp


def operands(dtype):
    """All pairs of some unusual numbers, and some ordinary ones."""
    kind, random = np.dtype(dtype).kind, np.random.default_rng(1)
    if kind == "b":
        unusual, ordinary = [False, True], np.zeros((2, 0))
    elif kind in "iu":
        limits = np.iinfo(dtype)
        near = [0, 1, 2, 3, 7, -1, -2, -7, limits.bits - 1, limits.bits]
        unusual = [n for n in near if n >= limits.min] + [limits.min, limits.max]
        ordinary = random.integers(limits.min, limits.max, (2, 200), dtype)
    elif kind == "f":
        sizes = [0.0, 0.5, 1.0, 1.5, 2.5, 3.0, 7.0, 1e-20, 1e20, np.inf]
        unusual, ordinary = [np.nan, *sizes, *(-n for n in sizes)], random.normal(0, 3, (2, 200))
    else:
        parts = [0.0, -0.0, 0.5, -2.0, 25.0, 1e-9]
        unusual = [complex(*pair) for pair in itertools.product(parts, repeat=2)]
        ordinary = random.normal(0, 2, (2, 200)) + 1j * random.normal(0, 2, (2, 200))
    pairs = np.array(list(itertools.product(unusual, repeat=2)), dtype).T
    return np.concatenate([pairs, ordinary.astype(dtype)], axis=1)


def expected_of(name, a, b):
    """None if the standard does not define it. The mask leaves out what it leaves open."""
    is_defined = np.ones(a.shape, bool)
    if "shift" in name or (a.dtype.kind == "i" and name == "pow"):
        is_defined = b >= 0
    elif a.dtype.kind == "c" and name in ("pow", "divide", "reciprocal"):
        is_defined = (abs(b) < 10) & (abs(a) > 0.1) if name == "pow" else (a != 0) & (b != 0)
    b = np.where(is_defined, b, np.ones_like(b))
    try:
        with np.errstate(all="ignore"):
            inputs = [strict.asarray(x) for x in (a, b)[: ELEMENTWISE[name]]]
            result = np.from_dlpack(getattr(strict, name)(*inputs))
            if name == "floor_divide" and a.dtype.kind == "f":
                # NumPy departs from the standard's special cases.
                result = np.where(np.isinf(a) | np.isinf(b), a / b, result)
    except TypeError:
        return None
    return result, is_defined


def check(name, got, expected, is_defined):
    got, expected = got[is_defined], expected[is_defined]
    if expected.dtype.kind not in "fc":
        return np.testing.assert_array_equal(got, expected, err_msg=name)
    limits = np.finfo(expected.dtype)
    if expected.dtype.kind == "c":
        # NumPy's own log1p is that coarse near 0.
        floor = limits.eps if name in ("log", "log2", "log10", "log1p") else limits.tiny
        return np.testing.assert_allclose(got, expected, 200 * limits.eps, 4 * floor, err_msg=name)
    floor = 4 * limits.eps if name == "logaddexp" else limits.tiny
    np.testing.assert_allclose(got, expected, 16 * limits.eps, floor, err_msg=name)
    if name not in ("sign", "maximum", "minimum", "logaddexp"):
        is_zero = expected == 0
        assert np.array_equal(np.signbit(got[is_zero]), np.signbit(expected[is_zero])), name


@xp.fuse
def table(row, a, b, *, names):
    """Many functions in one kernel, since its build is what takes the time."""
    result = xp.zeros_like(a)
    for i, name in enumerate(names):
        value = getattr(xp, name)(*(a, b)[: ELEMENTWISE[name]])
        result = xp.where(row == i, xp.astype(value, a.dtype), result)
    return result


@each_dtype(["bool", "int8", "uint64", "float32"])
def test_fused_functions_give_the_results_of_the_standard(dtype):
    a, b = operands(dtype)
    cases = {name: case for name in ELEMENTWISE if (case := expected_of(name, a, b))}
    rows = xp.asarray(np.arange(len(cases), dtype=np.int8)[:, None])
    results = xp.asnumpy(table(rows, xp.asarray(a), xp.asarray(b), names=tuple(cases)))
    for got, (name, (expected, is_defined)) in zip(results, cases.items(), strict=True):
        check(name, got, expected.astype(dtype), is_defined)


def check_function(name, dtype):
    a, b = operands(dtype)
    if case := expected_of(name, a, b):
        got = getattr(xp, name)(*[xp.asarray(x) for x in (a, b)[: ELEMENTWISE[name]]])
        check(name, xp.asnumpy(got), *case)
    return case is not None


@pytest.mark.parametrize("name", ["multiply", "divide", "sqrt"])
def test_complex_arithmetic_gives_the_results_of_the_standard(name):
    assert check_function(name, "complex64")


@long_only
@pytest.mark.parametrize("name", ELEMENTWISE)
def test_each_function_gives_the_results_of_the_standard(name):
    assert sum(check_function(name, dtype) for dtype in STANDARD) > 0


@long_only
@pytest.mark.parametrize(
    "name", "abs sqrt exp log sinh cosh tanh sin cos tan asin acos atan asinh acosh atanh".split()
)
def test_complex_infinities_and_nans_are_as_in_c(name):
    parts = [0.0, -0.0, 0.5, -2.0, np.inf, -np.inf, np.nan]
    z = np.array([complex(*pair) for pair in itertools.product(parts, repeat=2)])
    with np.errstate(all="ignore"):
        expected = getattr(np, name)(z)
    got = xp.asnumpy(getattr(xp, name)(xp.asarray(z)))
    # C leaves many signs open where an operand is infinite or NaN.
    is_open = ~np.isfinite(z.imag) | np.isnan(z.real) | (name in ("sin", "cos", "tan", "atan"))
    for part in (np.real, np.imag):
        own, theirs = (np.where(is_open, abs(part(x)), part(x)) for x in (got, expected))
        assert list(z[~np.isclose(own, theirs, equal_nan=True)]) == []


@each_dtype(["float32"])
@given(
    data=st.data(), shapes=hnp.mutually_broadcastable_shapes(num_shapes=2, max_dims=4, min_side=0)
)
def test_operands_broadcast_in_any_layout(dtype, data, shapes):
    a, b = (data.draw(arrays(dtype, shape)) for shape in shapes.input_shapes)
    agree(data, lambda xp, a, b: a + b, a, b, reference=np)


@given(data=st.data(), size=st.integers(1, 40))
def test_in_place_operators_read_before_they_write(data, size):
    host = numbers((size,), "float32")
    x = data.draw(on_device(host))
    cut = data.draw(st.integers(0, size))
    for each in (host, x):
        each[cut:] += each[: size - cut]
        each += each[::-1]
        each += each[0]
    same(x, host)


def test_complex_products_work_in_place():
    a, b = numbers((9,), "complex64", 1), numbers((9,), "complex64", 2)
    x = xp.asarray(a)
    x *= xp.asarray(b)
    same(x, a * b)


@long_only
@pytest.mark.parametrize("dtype", ["int16", "float32", "float16", "complex64"])
def test_operators_take_python_numbers_on_either_side(dtype):
    host = abs(numbers((20,), dtype)).astype(dtype) + 1
    names = "add sub mul truediv pow eq ne" + (
        " floordiv mod lt ge" if dtype != "complex64" else ""
    )
    for name, number in itertools.product(names.split(), [2, 3, 0.5, 1.5, True, np.int64(4)]):
        function, plain = getattr(operator, name), np.asarray(number).item()
        tolerance = 2e-3 if dtype == "float16" else 1e-5
        same(function(xp.asarray(host), number), function(host, plain), tolerance)
        same(function(number, xp.asarray(host)), function(plain, host), tolerance)


def test_python_numbers_at_the_edges():
    x = xp.asarray([0, 200], dtype=xp.uint8)
    assert (x > -1).tolist() == [True, True] and (x > 300).tolist() == [False, False]
    with pytest.raises(OverflowError, match="256 is out of bounds for uint8"):
        x + 256
    assert (xp.asarray([1], dtype=xp.float32) + 1e300).item() == np.inf
    with pytest.raises(ValueError, match="negative powers"):
        x**-1


@long_only
def test_clip_keeps_the_dtype():
    x = np.array([-100, 0, 100], np.int8)
    same(xp.clip(xp.asarray(x), -1000, 5), np.clip(x, -1000, 5))
    same(
        xp.clip(xp.asarray(x), max=xp.asarray([[1], [-1]], dtype=xp.int8)),
        np.clip(x, None, np.int8([[1], [-1]])),
    )
    same(xp.clip(xp.asarray([np.nan, 2, -3]), min=0), np.array([np.nan, 2, 0]))


def test_mistakes_are_named():
    whole, real = xp.empty((0, 3), dtype=xp.int32), xp.empty((0, 4))
    with pytest.raises(ValueError, match=r"do not broadcast: \(0, 3\) \(0, 4\)"):
        whole + real
    with pytest.raises(TypeError, match="float64 cannot be written to an array of int32"):
        whole += 0.5
    with pytest.raises(TypeError, match="bitwise_and does not take float64"):
        real & real
    with pytest.raises(ValueError, match="does not fit an array of shape"):
        real += real[None]
    with pytest.raises(ValueError, match="one Device"):
        real + xp.empty((0, 4), device=xp.Device())
    with pytest.raises(ValueError, match="overlaps itself|same element|repeat"):
        xp.broadcast_to(xp.empty(1), (3,))[...] = 1
