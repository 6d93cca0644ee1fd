import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from support import agree, arrays, each_dtype, numbers, on_device, same, shapes

import weftcl as xp

WIDTHS = ["bool", "int16", "float32", "uint64", "complex64", "complex128"]


@st.composite
def advanced_keys(draw, shape):
    """Integers, slices, None, an ellipsis, masks and index arrays, mixed. Some are wrong."""
    key, axis, random = [], 0, np.random.default_rng(draw(st.integers(0, 1000)))
    rows = draw(st.sampled_from([(), (1,), (3,), (2, 1), (0,)]))
    while axis < len(shape):
        kind = draw(st.sampled_from(["array", "array", "mask", "int", "slice", "new", "rest"]))
        size, taken = shape[axis], 1
        if kind == "array":
            # NumPy checks an index of no dimensions even if nothing is selected.
            excess = draw(st.sampled_from([0, 0, 0, 1])) if rows else 0
            key.append(np.asarray(random.integers(-size, size + excess, rows)))
        elif kind == "mask":
            taken = draw(st.integers(0, len(shape) - axis))
            key.append(np.asarray(random.random(shape[axis : axis + taken]) < 0.6))
        elif kind == "rest":
            taken = draw(st.integers(0, len(shape) - axis))
            key += [slice(None)] * taken if any(each is ... for each in key) else [...]
        else:
            taken = kind != "new"
            key.append(
                {"int": draw(st.integers(-size, size - 1)), "slice": draw(st.slices(size))}.get(
                    kind
                )
            )
        axis += taken
        if len(key) >= len(shape) + 1:
            break
    return tuple(key)


def key_for(module, key):
    return tuple(module.asarray(each) if isinstance(each, np.ndarray) else each for each in key)


@each_dtype(["float32"], WIDTHS)
@given(data=st.data())
def test_slices_are_views(dtype, data):
    host = data.draw(arrays(dtype))
    key = data.draw(hnp.basic_indices(host.shape, allow_newaxis=True, max_dims=6))
    x = data.draw(on_device(host))
    view = x[key]
    same(view, np.asarray(host[key]))
    host[key] = values = numbers(view.shape, dtype, 5)
    view[...] = data.draw(on_device(values))
    same(x, host)


@each_dtype(["float32"], WIDTHS)
@given(data=st.data(), shape=shapes(1, 3, min_side=1))
def test_masks_and_index_arrays_read_as_in_numpy(dtype, data, shape):
    key = data.draw(advanced_keys(shape))
    agree(data, lambda xp, x: x[key_for(xp, key)], data.draw(arrays(dtype, shape)), reference=np)


@each_dtype(["float32"], WIDTHS)
@given(data=st.data(), shape=shapes(1, 3, min_side=1), is_number=st.booleans())
def test_masks_and_index_arrays_write_as_in_numpy(dtype, data, shape, is_number):
    def write(xp, x, source):
        own = key_for(xp, key)
        # Equal indices get equal values, since any of them may win.
        x[own] = 1 if is_number else source[own]
        return x

    key = data.draw(advanced_keys(shape))
    agree(data, write, numbers(shape, dtype, 1), numbers(shape, dtype, 2), reference=np)


@given(data=st.data(), shape=shapes(1, 3, min_side=1))
def test_take(data, shape):
    host, axis = (
        data.draw(arrays("float32", shape)),
        data.draw(st.integers(-len(shape), len(shape) - 1)),
    )
    indices = np.argsort(numbers(shape, "int64"), axis=axis) - shape[axis] // 2
    agree(data, lambda xp, x, i: xp.take_along_axis(x, i, axis=axis), host, indices)
    agree(data, lambda xp, x, i: xp.take(x, i, axis=axis), host, indices.ravel())


def test_assignments_take_overlapping_arrays_and_host_values():
    host = numbers((4, 4), "float32")
    x = xp.asarray(host)
    for each in (host, x):
        each[1:] = each[:-1]
        each[...] = each.T
        each[[1, 0]] = each[:2]
        each[0] = [1, 2, 3, 4]
        each[each > 2] = -1
        each[np.int32(2), ::-1] = np.arange(4)
    same(x, host)


def test_wrong_indices_are_refused_and_change_nothing():
    x = xp.asarray(numbers((3, 2), "float32"))
    for key in (
        3,
        -4,
        2**70,
        (0, 0, 0),
        (..., ...),
        1.5,
        [0, 3],
        ([0], [2]),
        [True, False],
        xp.empty(0),
        "a",
    ):
        with pytest.raises(IndexError):
            x[key]
        with pytest.raises(IndexError):
            x[key] = 9
    same(x, numbers((3, 2), "float32"))
    with pytest.raises(ValueError, match="at most 8"):
        x[(None,) * 7]
