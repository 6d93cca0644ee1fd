import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from support import agree, arrays, each_dtype, long_only, numbers, same, shapes

import weftcl as xp

dtypes = each_dtype(["float32"], ["bool", "float32", "complex128"])


@dtypes
@given(data=st.data(), shape=shapes(1, 3), axis=st.integers(-4, 3))
def test_views(dtype, data, shape, axis):
    host = data.draw(arrays(dtype, shape))
    order = tuple(data.draw(st.permutations(range(host.ndim))))
    sizes = tuple(data.draw(st.permutations([-1, *shape[1:], 1])))
    for function in (
        lambda xp, x: xp.permute_dims(x, order),
        lambda xp, x: xp.moveaxis(x, axis, 0),
        lambda xp, x: (xp.flip(x), xp.flip(x, axis=axis)),
        lambda xp, x: xp.squeeze(x, axis=axis),
        lambda xp, x: xp.unstack(x, axis=axis),
        lambda xp, x: xp.reshape(x, sizes),
        lambda xp, x: xp.broadcast_to(x, (2, 3, *shape[1:])),
        lambda xp, x: x.mT,
    ):
        agree(data, function, host)
    agree(data, lambda xp, x: xp.expand_dims(x, axis=axis), host, reference=np)


@dtypes
@given(data=st.data(), shape=shapes(1, 3), shift=st.integers(-7, 7))
def test_copies(dtype, data, shape, shift):
    host = data.draw(arrays(dtype, shape))
    axis = data.draw(st.integers(-host.ndim, host.ndim - 1))
    axes = data.draw(hnp.valid_tuple_axes(host.ndim, min_size=1))
    counts = tuple(data.draw(st.lists(st.integers(0, 3), max_size=4)))
    for function in (
        lambda xp, x: (xp.concat([x, x], axis=axis), xp.concat([x, x[None, ...]], axis=None)),
        lambda xp, x: xp.stack([x, xp.flip(x)], axis=axis),
        lambda xp, x: (xp.roll(x, shift), xp.roll(x, shift, axis=axes)),
        lambda xp, x: xp.tile(x, counts),
        lambda xp, x: (xp.repeat(x, 2), xp.repeat(x, abs(shift) % 4, axis=axis)),
    ):
        agree(data, function, host)


@long_only
@given(data=st.data(), shape=shapes(1, 2))
def test_repeat_takes_an_array_of_counts(data, shape):
    counts = abs(data.draw(arrays("int64", shape[:1])))
    agree(data, lambda xp, x, n: xp.repeat(x, n, axis=0), numbers(shape, "float32"), counts)


def test_reshape_copies_only_if_it_must_or_is_told_to():
    x = xp.asarray(numbers((4, 6), "float32"))
    view, copy = xp.reshape(x[:, ::2], (2, 6), copy=False), xp.reshape(x, -1, copy=True)
    x[...] = 7
    same([view, copy], [np.full((2, 6), 7, "float32"), numbers((4, 6), "float32").ravel()])
    with pytest.raises(ValueError, match="without a copy"):
        xp.reshape(x.T, -1, copy=False)
