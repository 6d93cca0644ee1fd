"""Ten array programs, each the same code for NumPy, CuPy and weftcl.

Each takes the namespace, a decorator for the functions that weftcl may fuse, and a scale, with
whose square its work grows. It gives a function that runs it, and leaves its inputs as they were.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

Array = Any
Run = Callable[[], Array]
Fuse = Callable[[Callable[..., Any]], Callable[..., Any]]


def uniform(xp: Any, low: float, high: float, *shape: int) -> Array:
    numbers = np.random.default_rng([*shape, int(high)]).random(shape, np.float32)
    return xp.asarray(low + (high - low) * numbers)


def stencil(xp: Any, fuse: Fuse, scale: int) -> Run:
    """Ten Jacobi sweeps of the heat equation."""
    start = uniform(xp, 0, 1, 512 * scale, 512 * scale)

    @fuse
    def average(u: Array) -> Array:
        return 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])

    def run() -> Array:
        u = start.copy()
        for _ in range(10):
            u[1:-1, 1:-1] = average(u)
        return u

    return run


def k_means(xp: Any, fuse: Fuse, scale: int) -> Run:
    """Three of Lloyd's iterations, with 16 centres in 16 dimensions."""
    points = uniform(xp, 0, 1, 16384 * scale**2, 16)
    numbers = xp.arange(16)

    @fuse
    def nearest(points: Array, centres: Array) -> Array:
        return xp.argmin(xp.sum((points[:, None] - centres) ** 2, axis=2), axis=1)

    @fuse
    def one_hot(labels: Array, numbers: Array) -> Array:
        return (labels[:, None] == numbers).astype(xp.float32)

    def run() -> Array:
        centres = points[:16]
        for _ in range(3):
            members = one_hot(nearest(points, centres), numbers)
            centres = members.T @ points / xp.sum(members, axis=0)[:, None]
        return centres

    return run


def black_scholes(xp: Any, fuse: Fuse, scale: int) -> Run:
    """The prices of European calls."""
    count = 262144 * scale**2
    spot, strike, years = (uniform(xp, *span, count) for span in ((5, 30), (1, 100), (0.25, 10)))

    def normal_distribution(d: Array) -> Array:
        k = 1 / (1 + 0.2316419 * xp.abs(d))
        series = k * (
            0.3193815 + k * (-0.3565638 + k * (1.781478 + k * (-1.821256 + k * 1.330274)))
        )
        tail = 0.3989423 * xp.exp(-0.5 * d * d) * series
        return xp.where(d > 0, 1 - tail, tail)

    @fuse
    def price(spot: Array, strike: Array, years: Array, rate: float, sigma: float) -> Array:
        spread = sigma * xp.sqrt(years)
        d = (xp.log(spot / strike) + (rate + 0.5 * sigma * sigma) * years) / spread
        discounted = strike * xp.exp(-rate * years)
        return spot * normal_distribution(d) - discounted * normal_distribution(d - spread)

    return lambda: price(spot, strike, years, 0.02, 0.3)


def n_body(xp: Any, fuse: Fuse, scale: int) -> Run:
    """One step's change of velocity, over all pairs."""
    x, y, z, mass = uniform(xp, 0, 1, 4, 1024 * scale)

    @fuse
    def accelerations(x: Array, y: Array, z: Array, mass: Array) -> tuple[Array, ...]:
        dx, dy, dz = x - x[:, None], y - y[:, None], z - z[:, None]
        squared = dx * dx + dy * dy + dz * dz + 0.01
        pull = mass / (squared * xp.sqrt(squared))
        return xp.sum(pull * dx, axis=1), xp.sum(pull * dy, axis=1), xp.sum(pull * dz, axis=1)

    return lambda: 0.001 * xp.stack(accelerations(x, y, z, mass))


def mandelbrot(xp: Any, fuse: Fuse, scale: int) -> Run:
    """Each point's iterations, up to 16."""
    side = 512 * scale
    real = xp.linspace(-2, 0.5, side, dtype=xp.float32)[None]
    imaginary = xp.linspace(-1.25, 1.25, side, dtype=xp.float32)[:, None]

    @fuse
    def iterations(real: Array, imaginary: Array) -> Array:
        x, y, count = real, imaginary, xp.zeros_like(real)
        for _ in range(16):
            xx, yy = x * x, y * y
            count = count + (xx + yy < 4)
            x, y = xx - yy + real, 2 * x * y + imaginary
        return count

    return lambda: iterations(real, imaginary)


def life(xp: Any, fuse: Fuse, scale: int) -> Run:
    """Ten generations of Conway's game."""
    start = (uniform(xp, 0, 1, 512 * scale, 512 * scale) < 0.3).astype(xp.uint8)

    @fuse
    def next_generation(cells: Array) -> Array:
        columns = cells[:-2] + cells[1:-1] + cells[2:]
        block = columns[:, :-2] + columns[:, 1:-1] + columns[:, 2:]
        return (block == 3) | ((block == 4) & (cells[1:-1, 1:-1] == 1))

    def run() -> Array:
        cells = start.copy()
        for _ in range(10):
            cells[1:-1, 1:-1] = next_generation(cells)
        return cells

    return run


def logistic_regression(xp: Any, fuse: Fuse, scale: int) -> Run:
    """Ten steps of gradient descent, with 64 features."""
    count = 16384 * scale**2
    features = uniform(xp, -1, 1, count, 64)
    labels = (features[:, 0] > features[:, 1]).astype(xp.float32)

    @fuse
    def errors(scores: Array, labels: Array) -> Array:
        return 1 / (1 + xp.exp(-scores)) - labels

    @fuse
    def descend(weights: Array, gradient: Array, rate: float) -> Array:
        return 0.999 * weights - rate * gradient

    def run() -> Array:
        weights = xp.zeros(64, dtype=xp.float32)
        for _ in range(10):
            weights = descend(weights, errors(features @ weights, labels) @ features, 1 / count)
        return weights

    return run


def cross_entropy(xp: Any, fuse: Fuse, scale: int) -> Run:
    """Of each row of 1000 logits, against a distribution."""
    logits = uniform(xp, -5, 5, 512 * scale**2, 1000)
    targets = uniform(xp, 0, 0.002, 512 * scale**2, 1000)

    @fuse
    def losses(logits: Array, targets: Array) -> Array:
        shifted = logits - xp.max(logits, axis=1, keepdims=True)
        scale = xp.log(xp.sum(xp.exp(shifted), axis=1, keepdims=True))
        return xp.sum(targets * (scale - shifted), axis=1)

    return lambda: losses(logits, targets)


def haversine(xp: Any, fuse: Fuse, scale: int) -> Run:
    """Each place's distance over the globe to the nearest of some others."""
    places, others = uniform(xp, -1, 1, 2, 2048 * scale), uniform(xp, -1, 1, 2, 512 * scale)

    @fuse
    def nearest(places: Array, others: Array) -> Array:
        north, east = places[0, :, None], places[1, :, None]
        across = xp.cos(north) * xp.cos(others[0]) * xp.sin((east - others[1]) / 2) ** 2
        chord = xp.sqrt(xp.min(xp.sin((north - others[0]) / 2) ** 2 + across, axis=1))
        return 2 * 6371 * xp.asin(chord)

    return lambda: nearest(places, others)


def conjugate_gradients(xp: Any, fuse: Fuse, scale: int) -> Run:
    """Twenty iterations on Poisson's equation."""
    side = 256 * scale
    source = uniform(xp, -1, 1, side, side)

    @fuse
    def laplacian(p: Array) -> Array:
        return 4 * p[1:-1, 1:-1] - p[:-2, 1:-1] - p[2:, 1:-1] - p[1:-1, :-2] - p[1:-1, 2:]

    @fuse
    def dot(a: Array, b: Array) -> Array:
        return xp.sum(a * b)

    @fuse
    def moved(start: Array, above: Array, below: Array, direction: Array) -> Array:
        return start + above / below * direction

    def run() -> Array:
        padded = xp.zeros((side + 2, side + 2), dtype=xp.float32)
        x, residual, direction = xp.zeros_like(source), source, padded[1:-1, 1:-1]
        direction[...] = residual
        size = dot(residual, residual)
        for _ in range(20):
            image = laplacian(padded)
            curvature = dot(direction, image)
            x = moved(x, size, curvature, direction)
            residual = moved(residual, -size, curvature, image)
            size, before = dot(residual, residual), size
            direction[...] = moved(residual, size, before, direction)
        return x

    return run


PROGRAMS = [
    stencil,
    k_means,
    black_scholes,
    n_body,
    mandelbrot,
    life,
    logistic_regression,
    cross_entropy,
    haversine,
    conjugate_gradients,
]
