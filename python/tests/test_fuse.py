"""Fused functions, graphs and traces."""

import json

import numpy as np
import pytest
from support import numbers, same

import weftcl as xp


def launches(device):
    return sum(total.calls for total in device.trace.totals() if total.kind == "kernel")


def builds(device):
    return sum(total.calls for total in device.trace.totals() if total.kind == "build")


def test_a_function_is_one_kernel_for_any_shapes_and_numbers():
    def polynomial(x, y, scale):
        total = (2 * scale) ** 2 * y[..., None]
        for power in range(30):
            total *= 0.5
            total = total * x[:, 1:] + 1 / (power + 1) + scale
        return total

    fused = xp.fuse(lambda x, y, scale: polynomial(x, y, scale))
    with xp.Device(trace=True) as device:
        for count, (rows, scale) in enumerate([(3, 0.5), (40, 1.5)], 1):
            x, y = numbers((rows, 9), "float32") / 4, numbers((rows,), "float32")
            same(fused(xp.asarray(x), xp.asarray(y), scale), polynomial(x, y, scale), 1e-5)
            assert (launches(device), builds(device)) == (count, 1)


def test_results_may_be_reductions_or_several_or_go_to_out():
    @xp.fuse
    def centred(x, *, axis):
        return x - xp.max(x, axis=axis, keepdims=True), x

    host = numbers((4, 5), "float32")
    x = xp.asarray(host)
    for axis in (0, 1):
        same(centred(x, axis=axis), (host - host.max(axis, keepdims=True), host))
    centred(x, axis=0)[1][...] = 0
    same(x, host)
    xp.fuse(lambda x: x[:-1] + x[1:])(x, out=x[1:])
    same(x[1:], host[:-1] + host[1:])


def test_an_array_from_outside_is_read_by_each_call():
    weights = xp.asarray(np.float32([1, 2]))
    scaled = xp.fuse(lambda x: x + (weights + weights[0]))
    x = xp.asarray(np.float32([10, 20]))
    same(scaled(x), np.float32([12, 23]))
    weights[...] = 5
    same(scaled(x), np.float32([20, 30]))


def test_a_result_has_the_shape_of_all_that_it_came_from():
    z, y = xp.empty((0, 1), dtype=xp.complex64), xp.empty(3, dtype=xp.float32)
    assert xp.fuse(lambda z, y: xp.imag(z + y))(z, y).shape == (0, 3)
    assert xp.fuse(lambda z, y: xp.sum(xp.zeros_like(z * y), axis=1))(z, y).shape == (0,)


def test_what_cannot_be_fused_is_refused():
    def update(x, n):
        x += 1

    x, leaked = xp.empty((2, 2)), []
    for function, words in [
        (lambda x, n: x @ x, "knows only the dtypes"),
        (lambda x, n: x if x > 0 else -x, "knows only the dtypes"),
        (lambda x, n: x[x > 0], "knows only the dtypes"),
        (lambda x, n: x if n > 0 else -x, "by keyword"),
        (lambda y, n: y + x @ x, "element by element"),
        (update, "in place"),
        (lambda x, n: leaked.append(x), "must return"),
    ]:
        with pytest.raises(TypeError, match=words):
            xp.fuse(function)(x, 1)
    with pytest.raises(TypeError, match="outside"):
        leaked[0] + 1
    with pytest.raises(TypeError, match="by position"):
        xp.fuse(lambda x, y: x + y)(x, y=x)


def test_a_replay_runs_the_recorded_calls_fused():
    def step(x):
        x += (x + x) + x
        return x + x

    x = xp.asarray(np.float32([1, 2]))
    graph = xp.record(step, x)
    same(x, np.float32([1, 2]))
    graph.replay()
    same([graph.replay(), x], [np.float32([32, 64]), np.float32([16, 32])])
    assert graph.commands == 2 and "fused" in str(graph)
    assert xp.record(step, x, fuse=False).commands == 4


def test_a_recording_refuses_to_wait_and_passes_on_exceptions():
    x = xp.asarray(np.float32([1, 2]))
    with pytest.raises(ValueError, match="cannot record a call that waits"):
        xp.record(lambda: float(x[0]))
    with pytest.raises(ZeroDivisionError):
        xp.record(lambda: 1 / 0)
    same(xp.record(lambda: x[[1, 0, 7]]).replay(), np.float32([2, 1, 0]))


def test_prepare_builds_and_runs_nothing():
    with xp.Device(trace=True) as device:
        x = xp.asarray(np.float32([1, 2]))
        xp.prepare(lambda: x.__iadd__(x))
        assert (launches(device), builds(device)) == (0, 1)
        x += x
        assert (launches(device), builds(device)) == (1, 1)


def test_a_trace_has_ranges_and_needs_to_be_asked_for(tmp_path):
    device = xp.Device(trace=tmp_path / "trace.json")
    with device.trace.range("uploading"):
        xp.asarray([1], device=device)
    assert "uploading" in [
        event.get("name") for event in json.loads(device.trace.json())["traceEvents"]
    ]
    assert "uploading" in (tmp_path / "trace.json").read_text()
    with pytest.raises(RuntimeError, match="not traced"):
        xp.Device().trace.totals()
