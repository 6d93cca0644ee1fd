import numpy as np
import pytest
from support import each_dtype, long_only, same

import weftcl as xp
from weftcl import nn

SHORT = ["float16", "bfloat16", "float32"]


def normal(dtype, *shape):
    """On the device, and exactly those numbers in double precision."""
    x = xp.asarray(np.random.default_rng(sum(shape)).normal(size=shape).astype("f4"), dtype=dtype)
    return x, xp.asnumpy(x).astype(float)


def close(actual, expected, dtype):
    assert actual.dtype == dtype
    bound = max(4 * xp.finfo(dtype).eps, 1e-5) * abs(expected).max()
    np.testing.assert_allclose(xp.asnumpy(actual), expected, rtol=0, atol=bound, strict=False)
    assert actual.shape == expected.shape


def softmax(x, axis=-1):
    powers = np.exp(x - x.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


@each_dtype(["bfloat16"], SHORT)
def test_attention(dtype):
    (q, hq), (k, hk), (v, hv) = (normal(dtype, 1, *shape, 16) for shape in ((5, 4), (2, 7), (2, 8)))
    mask = np.arange(7) != 1
    heads_first = xp.permute_dims(q, (0, 2, 1, 3))
    result = nn.attention(heads_first, k, v[:, :, :7], causal=True, mask=xp.asarray(mask))
    scores = hq.transpose(0, 2, 1, 3) @ hk.repeat(2, 1).mT / 4
    seen = np.tri(5, 7, 2, bool) & mask
    close(result, softmax(np.where(seen, scores, -np.inf)) @ hv[:, :, :7].repeat(2, 1), dtype)


@each_dtype(["float16"], SHORT)
def test_convolution(dtype):
    (x, hx), (w, hw), (b, hb) = (
        normal(dtype, 2, 6, 7, 3),
        normal(dtype, 4, 3, 3, 3),
        normal(dtype, 4),
    )
    result = nn.conv2d(xp.moveaxis(x, 3, 1), w, b, stride=(2, 1), padding=1, activation="relu")
    padded = np.pad(np.moveaxis(hx, 3, 1), [(0, 0), (0, 0), (1, 1), (1, 1)])
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (2, 3))[:, :, ::2]
    close(
        result,
        np.maximum(np.einsum("ncpqrs,kcrs->nkpq", windows, hw) + hb[:, None, None], 0),
        dtype,
    )


@each_dtype(["float16"], SHORT)
def test_norms(dtype):
    (x, hx), (w, hw) = normal(dtype, 3, 32), normal(dtype, 32)
    centred = hx - hx.mean(1, keepdims=True)
    close(
        nn.layer_norm(x, w, w), centred / np.sqrt(hx.var(1, keepdims=True) + 1e-5) * hw + hw, dtype
    )
    close(nn.rms_norm(x, w, eps=1), hx / np.sqrt((hx * hx).mean(1, keepdims=True) + 1) * hw, dtype)


@each_dtype(["float16"], SHORT)
def test_quantised_products(dtype):
    (x, hx), (w, hw) = normal(dtype, 2, 1, 64), normal(dtype, 8, 64)
    weights = nn.quantize(w, "q8_0")
    blocks = xp.asnumpy(weights.data).view([("scale", "f2"), ("codes", "i1", 32)])
    rounded = (blocks["scale"][:, None].astype(float) * blocks["codes"]).reshape(8, 64)
    assert abs(rounded - hw).max() < abs(hw).max() / 200
    close(nn.linear(x, weights), hx @ rounded.T, dtype)


@long_only
@pytest.mark.parametrize("dtype", SHORT)
def test_other_layers(dtype):
    (x, hx), (w, hw) = normal(dtype, 2, 4, 4, 32), normal(dtype, 4, 32)
    close(nn.linear(x, w, w[:, 0], activation="relu"), np.maximum(hx @ hw.T + hw[:, 0], 0), dtype)
    close(nn.softmax(x, axis=1), softmax(hx, 1), dtype)
    close(nn.silu(x), hx / (1 + np.exp(-hx)), dtype)
    blocks = hx.reshape(2, 4, 2, 2, 16, 2)
    close(nn.max_pool2d(x, 2), blocks.max((3, 5)), dtype)
    close(nn.avg_pool2d(x, 2), blocks.mean((3, 5)), dtype)
    mean, variance = (f(hx, axis=(0, 2, 3), keepdims=True) for f in (np.mean, np.var))
    close(nn.batch_norm(x), (hx - mean) / np.sqrt(variance + 1e-5), dtype)
    given = (hx - hw[:, :1, None]) / np.sqrt(abs(hw[:, 1:2, None]) + 1)
    close(nn.batch_norm(x, w[:, 0], abs(w[:, 1]), eps=1), given, dtype)
    turned = (hx[..., :16] + 1j * hx[..., 16:]) * np.exp(
        1j * np.outer(range(4), 1e4 ** -(np.arange(16) / 16))
    )
    close(nn.rope(x, xp.arange(4)), np.concatenate([turned.real, turned.imag], -1), dtype)
    same(nn.top_k(w, 3).indices, np.argsort(-hw, stable=True)[:, :3])
    same(nn.sample(w, seed=0, temperature=0), hw.argmax(1))
    table = nn.quantize(w, "q4_0")
    same(nn.embedding(table, xp.asarray([3, 0])), xp.asnumpy(table.dequantize())[[3, 0]])


def test_mistakes_are_named():
    x = xp.empty((2, 32), dtype=xp.float32)
    with pytest.raises(ValueError, match="no activation 'rellu'"):
        nn.linear(x, x, activation="rellu")
    with pytest.raises(TypeError, match="weftcl.asarray"):
        nn.rms_norm(x, np.ones(32))
    with pytest.raises(ValueError, match="do not take"):
        nn.linear(x, x.T)
    with pytest.raises(ValueError):
        nn.Quantized(xp.empty(5, dtype=xp.uint8), "q4_0", (2, 32))
    with pytest.raises(ValueError):
        nn.conv2d(x, x)
