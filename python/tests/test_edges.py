"""Values at the ends of their ranges, which random draws seldom reach."""

import operator

import numpy as np
import pytest
from support import same

import weftcl as xp


def test_signed_and_unsigned_64_bits_compare_exactly():
    signed = np.int64([2**63 - 1, 2**53 + 1, -1, -1, 5])
    unsigned = np.uint64([2**63, 2**53, 2**64 - 1, 0, 5])
    a, b = xp.asarray(signed), xp.asarray(unsigned)
    for compare in (operator.eq, operator.lt, operator.gt):
        same(compare(a, b), compare(signed, unsigned))
    same(xp.isin(a, b), np.array([False, False, False, False, True]))


def test_clip_never_wraps_around():
    x = xp.asarray(np.int8([1, -100]))
    with pytest.raises(OverflowError, match="300"):
        xp.clip(x, 300)
    same(xp.clip(x, -300, 0), np.int8([0, -100]))
    same(xp.clip(x, xp.asarray([300])), np.int8([127, 127]))


def test_floats_become_integers_alike_on_their_way_to_the_device():
    host = np.array([1e20, -1e20, np.nan, -2.7, 2.0**63])
    same(xp.asarray(host, dtype=xp.int64), np.int64([2**63 - 1, -(2**63), 0, -2, 2**63 - 1]))
    same(xp.linspace(-5, 0, 4, dtype=xp.int64), np.linspace(-5, 0, 4, dtype=np.int64))


def test_complex_roots_and_logarithms_neither_overflow_nor_vanish():
    host = np.complex64([3e38 + 3e38j, 2e-38 + 2e-38j, -4, 0.25j])
    for name in ("sqrt", "log"):
        got = xp.asnumpy(getattr(xp, name)(xp.asarray(host)))
        np.testing.assert_allclose(got, getattr(np, name)(host.astype(complex)), rtol=1e-6)


def test_a_list_is_refused_and_not_compared_by_identity():
    with pytest.raises(TypeError, match="asarray"):
        operator.eq(xp.asarray([0, 1]), [0, 1])


def test_fuse_tells_equal_settings_apart_and_lets_parts_follow_their_array():
    x = xp.asarray(np.float32([1]))
    divide = xp.fuse(lambda x, *, by: x / by[0])
    assert [divide(x, by=(zero,)).item() for zero in (0.0, -0.0)] == [np.inf, -np.inf]

    @xp.fuse
    def changed(x):
        y = x * 2
        part = y.real
        y += 1
        return part

    assert changed(x).item() == 3


def test_a_fused_function_refuses_a_negative_power_of_integers_at_every_call():
    x = xp.asarray([2, 3])
    power = xp.fuse(lambda x, p: x**p)
    same(power(x, 5), np.int64([32, 243]))
    with pytest.raises(ValueError, match="negative"):
        power(x, -1)
