"""Functions of complex symbols, in real arithmetic. The inverse ones use Kahan's formulas."""

from __future__ import annotations

import math

import weftcl as xp

from ._array import Array
from ._symbols import pair


def _times_i(z: Array) -> Array:
    return pair(-z.imag, z.real)


def _over_i(z: Array) -> Array:
    return pair(z.imag, -z.real)


def _scaled(z: Array, factor: Array | float) -> Array:
    return pair(z.real * factor, z.imag * factor)


def _product_or_zero(small: Array, large: Array) -> Array:
    """Where `small` is 0, an infinite or NaN `large` only gives the sign."""
    return xp.where(small == 0, small * xp.copysign(1, large), small * large)


def multiply(a: Array, b: Array) -> Array:
    return pair(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real)


def divide(a: Array, b: Array) -> Array:
    """Smith's method, in which no square can overflow."""
    is_flat = xp.abs(b.real) >= xp.abs(b.imag)
    large, small = xp.where(is_flat, b.real, b.imag), xp.where(is_flat, b.imag, b.real)
    first, second = xp.where(is_flat, a.real, a.imag), xp.where(is_flat, a.imag, a.real)
    ratio = xp.where(large == 0, 0, small / large)
    scale = xp.where(large == 0, 0, large + small * ratio)
    imaginary = (second - first * ratio) / scale
    return pair((first + second * ratio) / scale, xp.where(is_flat, imaginary, -imaginary))


def pow(a: Array, b: Array) -> Array:
    return xp.where(b == 0, 1, xp.where((a == 0) & (b.real > 0), 0, exp(b * log(a))))


def sqrt(z: Array) -> Array:
    x, y = z.real, z.imag
    # Scaled by an even power of two, so that the sum neither overflows nor vanishes.
    is_great = xp.maximum(xp.abs(x), xp.abs(y)) > 1
    u, v = (xp.where(is_great, part / 8, part * 2.0**31) for part in (x, y))
    scaled = xp.sqrt(xp.abs(u) + xp.hypot(u, v))
    large = xp.where(is_great, scaled * 2, scaled * 2.0**-16)
    small = xp.where(large == 0, 0, xp.abs(y) / (2 * large))
    root = pair(xp.where(x < 0, small, large), xp.copysign(xp.where(x < 0, large, small), y))
    return xp.where(xp.isinf(y), pair(xp.abs(y), y), root)


def exp(z: Array) -> Array:
    x, y = z.real, z.imag
    size = xp.exp(x)
    is_endless = (x == math.inf) & ~xp.isfinite(y)
    real = xp.where(is_endless, x, _product_or_zero(size, xp.cos(y)))
    return pair(real, xp.where(y == 0, y, _product_or_zero(size, xp.sin(y))))


def expm1(z: Array) -> Array:
    x, y = z.real, z.imag
    near_zero = xp.expm1(x) * xp.cos(y) - 2 * xp.square(xp.sin(y / 2))
    power = exp(z)
    return pair(xp.where(xp.abs(x) < 1, near_zero, power.real - 1), power.imag)


def log(z: Array) -> Array:
    size = xp.abs(z)
    overflows = xp.isinf(size)
    real = xp.log(xp.where(overflows, xp.hypot(z.real / 2, z.imag / 2), size))
    return pair(xp.where(overflows, real + math.log(2), real), xp.atan2(z.imag, z.real))


def log1p(z: Array) -> Array:
    x, y = z.real, z.imag
    plain = log(pair(1 + x, y))
    near_zero = xp.log1p(x * (2 + x) + y * y) / 2
    return pair(xp.where(xp.abs(z) < 0.5, near_zero, plain.real), plain.imag)


def log2(z: Array) -> Array:
    return _scaled(log(z), 1 / math.log(2))


def log10(z: Array) -> Array:
    return _scaled(log(z), 1 / math.log(10))


def _endless_where(is_endless: Array, z: Array) -> Array:
    return pair(xp.where(is_endless, math.inf, z.real), z.imag)


def sinh(z: Array) -> Array:
    x, y = z.real, z.imag
    plain = pair(_product_or_zero(xp.sinh(x), xp.cos(y)), _product_or_zero(xp.sin(y), xp.cosh(x)))
    return _endless_where(xp.isinf(x) & ~xp.isfinite(y), plain)


def cosh(z: Array) -> Array:
    x, y = z.real, z.imag
    growth, sine = xp.sinh(x), xp.sin(y)
    imaginary = xp.where(y == 0, _product_or_zero(sine, growth), _product_or_zero(growth, sine))
    return _endless_where(xp.isinf(x) & ~xp.isfinite(y), pair(xp.cosh(x) * xp.cos(y), imaginary))


def tanh(z: Array) -> Array:
    x, y = z.real, z.imag
    tangent, growth = xp.tan(y), xp.sinh(x)
    beta = 1 + tangent * tangent
    scale = 1 + beta * growth * growth
    near = pair(
        xp.where(x == 0, x, beta * xp.cosh(x) * growth / scale),
        xp.where(y == 0, y, tangent / scale),
    )
    far = pair(xp.copysign(1, x), _product_or_zero(xp.exp(-2 * xp.abs(x)), 4 * tangent / beta))
    return xp.where(xp.abs(x) > 20, far, near)


def sin(z: Array) -> Array:
    return _over_i(sinh(_times_i(z)))


def cos(z: Array) -> Array:
    return cosh(_times_i(z))


def tan(z: Array) -> Array:
    return _over_i(tanh(_times_i(z)))


# Where z is not finite, the products below would be of 0 and infinity.
def asin(z: Array) -> Array:
    x, y = z.real, z.imag
    a, b = sqrt(pair(1 - x, -y)), sqrt(pair(1 + x, y))
    near = pair(
        xp.atan2(x, a.real * b.real - a.imag * b.imag), xp.asinh(a.real * b.imag - a.imag * b.real)
    )
    far = pair(xp.where(x == 0, x, xp.atan2(x, xp.abs(y))), xp.copysign(xp.abs(z), y))
    return xp.where(xp.isfinite(z), near, far)


def acos(z: Array) -> Array:
    x, y = z.real, z.imag
    a, b = sqrt(pair(1 - x, -y)), sqrt(pair(1 + x, y))
    near = pair(2 * xp.atan2(a.real, b.real), xp.asinh(b.real * a.imag - b.imag * a.real))
    angle = xp.where(x == 0, math.pi / 2, xp.atan2(xp.abs(y), x))
    return xp.where(xp.isfinite(z), near, pair(angle, xp.copysign(xp.abs(z), -y)))


def acosh(z: Array) -> Array:
    angle = acos(z)
    return pair(xp.abs(angle.imag), xp.copysign(angle.real, z.imag))


def asinh(z: Array) -> Array:
    return _over_i(asin(_times_i(z)))


def atanh(z: Array) -> Array:
    x, y = xp.abs(z.real), z.imag
    distance = xp.hypot(1 - x, y)
    real = xp.log1p(4 * (x / distance) / distance) / 4
    real = xp.where(xp.isinf(z) | (x == 0), 0, real)
    angle = xp.atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2
    angle = xp.where(xp.isinf(y), xp.copysign(math.pi / 2, y), angle)
    return pair(xp.copysign(real, z.real), angle)


def atan(z: Array) -> Array:
    return _over_i(atanh(_times_i(z)))
