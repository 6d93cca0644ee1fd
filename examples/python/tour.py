"""The samples of docs/python.md, in one program."""

import numpy as np

import weftcl as xp
from weftcl import Array, nn

# Arrays

a = xp.asarray(np.arange(12, dtype=np.float32).reshape(3, 4))
b = a[::-1, 1:] * 2 + a[0, :3]  # enqueued
b[b > 20] = 0
print(xp.asnumpy(a.T @ b))  # waits

# Fusing


@xp.fuse
def nearest(points: Array, centres: Array, scale: float) -> Array:
    return xp.argmin(xp.sum((points[:, None] - scale * centres) ** 2, axis=2), axis=1)


assert nearest(a, a[::-1] / 2, 2.0).tolist() == [2, 1, 0]

# Replay


def sweep(u: Array) -> Array:
    u[1:-1] += 0.25 * (u[:-2] - 2 * u[1:-1] + u[2:])
    return xp.max(u)


u = xp.asarray([0.0, 8.0, 0.0], dtype=xp.float32)
graph = xp.record(sweep, u)
while graph.replay() > 1:
    pass
assert u.tolist() == [0, 1, 0]

# Your own kernels

program = xp.build("""
    kernel void scale(global float* x, float factor) { x[get_global_id(0)] *= factor; }
""")
program.scale(a, 2.0, items=a.size)
assert a[2, 3] == 22

# Tuning

source = """
    kernel void negate(global float* x, uint n) {
      for (uint i = get_global_id(0) * RUN, end = min(i + RUN, n); i < end; ++i) x[i] = -x[i];
    }
"""
negate = xp.TunableKernel(source, "negate", {"RUN": [1, 4, 16]}, per_item=["RUN"])
print(negate.tune(a, a.size, at_least=a.size, seconds=10).best)
negate(a, a.size, at_least=a.size)
assert a[2, 3] == -22

# Tracing

with xp.Device(trace=True) as device, device.trace.range("sums"):
    xp.ones(1000).sum()
print(device.trace.totals())

# Networks

x = xp.random.default_rng(1).standard_normal((1, 4, 16, 64), xp.float16)
weights = nn.quantize(xp.eye(64, dtype=xp.float16), "q8_0")
y = nn.linear(nn.rms_norm(nn.attention(x, x, x, causal=True)), weights, activation="gelu")
assert xp.max(abs(y[:, :, 0] - nn.gelu(nn.rms_norm(x[:, :, 0])))) < 0.02
