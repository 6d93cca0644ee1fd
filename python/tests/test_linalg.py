import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from support import agree, arrays, each_dtype, long_only, numbers, same, shapes

import weftcl as xp

NUMBERS = ["int8", "int64", "float32", "float64", "complex64"]
PRODUCTS = hnp.mutually_broadcastable_shapes(
    signature=np.matmul.signature, max_dims=2, min_side=0, max_side=4
)


@long_only
@pytest.mark.parametrize("dtype", NUMBERS)
@given(data=st.data(), shapes=PRODUCTS)
def test_matmul_of_any_shapes_and_layouts(dtype, data, shapes):
    a, b = (data.draw(arrays(dtype, shape)) for shape in shapes.input_shapes)
    agree(data, lambda xp, a, b: a @ b, a, b)


@each_dtype(["float32", "int32"], NUMBERS)
def test_products(dtype):
    a, b = numbers((2, 9, 7), dtype), numbers((7, 7), dtype, 1)
    x, y = xp.asarray(a), xp.asarray(b)
    same([x @ y, xp.tensordot(x, y, axes=1), y[0] @ y[1]], [a @ b, a @ b, b[0] @ b[1]])
    x @= y
    same(x, a @ b)
    with pytest.raises(ValueError, match=r"\(7, 7\) and \(2, 9, 7\)"):
        y @ x


@long_only
@pytest.mark.parametrize("dtype", ["int64", "float64", "complex128"])
@given(data=st.data(), k=st.integers(-4, 4))
def test_other_products(dtype, data, k):
    a, b = data.draw(arrays(dtype, (2, 3, 3))), data.draw(arrays(dtype, (3, 3)))
    for function in (
        lambda xp, a, b: (xp.vecdot(a, b), xp.vecdot(a, b, axis=-2)),
        lambda xp, a, b: (xp.tensordot(a, b), xp.tensordot(a, b, axes=((2, 1), (0, 1)))),
        lambda xp, a, b: (xp.linalg.cross(a, b), xp.linalg.cross(a, b, axis=-2)),
        lambda xp, a, b: (xp.linalg.outer(a[0, 0, :], b[:, 1]), xp.linalg.trace(a, offset=k)),
        lambda xp, a, b: (xp.linalg.diagonal(a, offset=k), xp.linalg.matrix_power(a, abs(k))),
    ):
        agree(data, function, a, b, reference=np)


@long_only
@given(data=st.data(), shape=shapes(2, 3, min_side=1), keepdims=st.booleans())
def test_norms(data, shape, keepdims):
    host = data.draw(arrays(data.draw(st.sampled_from(["float64", "complex128"])), shape))
    order = data.draw(st.sampled_from([0, 1, 2, 3, -1, np.inf, -np.inf]))
    axis = data.draw(st.none() | hnp.valid_tuple_axes(len(shape), min_size=1))
    options = {"ord": order, "keepdims": keepdims}
    agree(data, lambda xp, x: xp.linalg.vector_norm(x, axis=axis, **options), host, tolerance=1e-12)
    options["ord"] = order if abs(order) in (1, np.inf) else "fro"
    agree(data, lambda xp, x: xp.linalg.matrix_norm(x, **options), host, tolerance=1e-12)


def test_what_needs_a_decomposition_says_so():
    x = xp.empty((2, 2))
    for call in (lambda: xp.linalg.matrix_power(x, -1), lambda: xp.linalg.matrix_norm(x, ord=2)):
        with pytest.raises(NotImplementedError, match="no decompositions"):
            call()
