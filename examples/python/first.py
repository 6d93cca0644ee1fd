import weftcl as xp

x = xp.linspace(0, 1, 1_000_000, dtype=xp.float32)
wave = xp.fuse(lambda x, k: xp.sin(k * x) * xp.exp(-x))  # one kernel, built once and cached
print(wave(x, 40.0).reshape(4, -1).mean(axis=1))
