import gc
import weakref

import numpy as np
import pytest
from support import numbers, same

import weftcl as xp

shares = xp.empty(0).__dlpack_device__() == (1, 0)


@pytest.mark.skipif(not shares, reason="the device has memory of its own")
def test_dlpack_shares_memory_in_both_directions():
    whole = numbers((5, 7), "float32")
    before, host = whole.copy(), whole[1:, ::-2]
    x = xp.from_dlpack(host, copy=False)
    x += x
    xp.synchronize()
    before[1:, ::-2] *= 2
    np.testing.assert_array_equal(whole, before)

    y = xp.asarray(numbers((3, 4), "complex64"))
    view = np.from_dlpack(y[::-1, 1], copy=False)
    view[0] = 9j
    assert y[2, 1].item() == 9j
    del y
    xp.asarray(np.zeros((3, 4), "complex64"))
    xp.synchronize()
    assert view[0] == 9j


@pytest.mark.skipif(not shares, reason="the device has memory of its own")
def test_shared_memory_lives_as_long_as_it_is_used_and_keeps_its_access():
    host = np.float32([1, 2])
    host.flags.writeable = False
    x, alive = xp.from_dlpack(host), weakref.ref(host)
    del host
    same(x + x, np.float32([2, 4]))
    with pytest.raises(ValueError, match="read-only"):
        x += x
    assert alive() is not None
    del x
    gc.collect()
    for _ in range(2):
        xp.synchronize()
    assert alive() is None


def test_dlpack_copies_when_asked():
    host = np.float32([1, 2])
    x = xp.from_dlpack(host, copy=True)
    copy = np.from_dlpack(x, device="cpu", copy=True)
    host[0] = copy[1] = 7
    same(x, np.float32([1, 2]))
    with pytest.raises(BufferError):
        x.__dlpack__(dl_device=(2, 0))


def test_pyopencls_objects_are_shared():
    cl = pytest.importorskip("pyopencl")
    arrays = pytest.importorskip("pyopencl.array")
    context = cl.Context(xp.default_device().to_pyopencl().context.devices)
    queue = cl.CommandQueue(context)
    host = np.asfortranarray(numbers((3, 4), "float32"))
    theirs = arrays.to_device(queue, host)
    x = xp.from_pyopencl(theirs[:, 1:])
    assert x.device is xp.Device.from_pyopencl(queue)
    x += x
    host[:, 1:] *= 2
    np.testing.assert_array_equal(theirs.get(), host)
    same(xp.from_pyopencl(theirs.data, dtype="float32", device=x.device), host.ravel("F"))
    np.testing.assert_array_equal((x + x).to_pyopencl().get(), 2 * host[:, 1:])
    with pytest.raises(ValueError, match="another context"):
        xp.from_pyopencl(theirs.data, dtype="float32", device=xp.default_device())


def test_pyopencls_pool_cannot_reuse_memory_that_a_view_or_a_graph_has():
    cl = pytest.importorskip("pyopencl")
    arrays, tools = pytest.importorskip("pyopencl.array"), pytest.importorskip("pyopencl.tools")
    queue = cl.CommandQueue(cl.Context(xp.default_device().to_pyopencl().context.devices))
    pool = tools.MemoryPool(tools.ImmediateAllocator(queue))

    def pooled(number):
        return arrays.to_device(queue, np.full(64, number, np.float32), allocator=pool)

    view = xp.from_pyopencl(pooled(1)).reshape(8, 8)[::-1, 0]
    pooled(7)
    same(view, np.ones(8, np.float32))
    graph = xp.record(lambda x: x + x, view)
    del view
    pooled(7)
    same(graph.replay(), np.full(8, 2, np.float32))
    del graph
    gc.collect()
    assert pool.active_blocks == 0


@pytest.mark.skipif(not shares, reason="the device has memory of its own")
def test_pyopencls_array_keeps_host_memory_alive():
    pytest.importorskip("pyopencl")
    host = np.ones(1000, np.float32)
    theirs, alive = xp.from_dlpack(host).to_pyopencl()[1:], weakref.ref(host)
    del host
    for _ in range(2):
        xp.synchronize()
    assert alive() is not None and theirs.get().sum() == 999
