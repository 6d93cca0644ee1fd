import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import agree, arrays, long_only, numbers, same, shapes

import weftcl as xp

NORMS = st.sampled_from(["backward", "ortho", "forward"])


def test_transforms_and_their_inverses():
    host = numbers((3, 8), "float32")
    spectrum = xp.fft.rfft(xp.asarray(host), norm="ortho")
    same(spectrum, np.fft.rfft(host, norm="ortho"), 1e-5)
    same(xp.fft.irfft(spectrum, norm="ortho"), host, 1e-5)
    with pytest.raises(ValueError, match="no norm 'both'"):
        xp.fft.fft(spectrum, norm="both")
    with pytest.raises(ValueError, match="0 points"):
        xp.fft.fft(spectrum, n=0)


# Each length builds kernels of its own.
@long_only
@pytest.mark.parametrize("name", ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"])
@settings(max_examples=15)
@given(data=st.data(), shape=shapes(1, 2, min_side=2), n=st.none() | st.integers(1, 7), norm=NORMS)
def test_one_axis(name, data, shape, n, norm):
    host = data.draw(arrays("float32" if name in ("rfft", "ihfft") else "complex64", shape))
    options = {"n": n, "axis": data.draw(st.integers(-1, 0)), "norm": norm}
    agree(data, lambda xp, x: getattr(xp.fft, name)(x, **options), host, tolerance=1e-5)


@long_only
@pytest.mark.parametrize("name", ["fftn", "ifftn", "rfftn", "irfftn"])
@settings(max_examples=15)
@given(data=st.data(), shape=shapes(2, 3, min_side=2), norm=NORMS)
def test_several_axes(name, data, shape, norm):
    host = data.draw(arrays("float64" if name == "rfftn" else "complex128", shape))
    axes, s = data.draw(st.sampled_from([(None, None), ((1, 0), None), ((0, -1), (3, 4))]))
    options = {"s": s, "axes": axes, "norm": norm}
    agree(data, lambda xp, x: getattr(xp.fft, name)(x, **options), host, tolerance=1e-12)


@given(data=st.data(), n=st.integers(1, 9))
def test_frequencies_and_shifts(data, n):
    agree(data, lambda xp: (xp.fft.fftfreq(n, d=0.3), xp.fft.rfftfreq(n)), tolerance=1e-14)
    host = data.draw(arrays("float32", shapes(1, 3)))
    agree(data, lambda xp, x: (xp.fft.fftshift(x), xp.fft.ifftshift(x, axes=0)), host)
