"""Threads, signals, forks and the exit, most of them in an interpreter of their own."""

import concurrent.futures
import signal
import sys
import textwrap

import numpy as np
import pytest
from support import ROOT, long_only, run_python, same, start_python

import weftcl as xp

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")

# A launch that takes about so many seconds.
BUSY = '''
import time
import numpy as np, weftcl as xp
spin = xp.build("""kernel void spin(global float* x, long n) {
  float y = *x;
  while (n-- > 0) y = y * y + 0.1f;
  *x = y;
}""").spin
x = xp.asarray(np.float32([0]))
def keep_busy(seconds):
    for _ in range(2):
        start = time.perf_counter()
        spin(x, 3_000_000, items=1)
        xp.synchronize()
    spin(x, int(3e6 * seconds / (time.perf_counter() - start)), items=1)
'''


def test_threads_share_a_device_and_a_fused_function():
    doubled = xp.fuse(lambda x: x + x)

    def work(number):
        x = xp.asarray(np.full(100, number, "float32"))
        for _ in range(20):
            x = doubled(x)
            xp.asnumpy(x)
        return x

    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        same(list(pool.map(work, range(8))), [np.full(100, n << 20, "float32") for n in range(8)])


def test_a_wait_lets_other_threads_run():
    code = """
        import threading
        keep_busy(0.5)
        waiter = threading.Thread(target=x.item)
        waiter.start()
        turns = 0
        while waiter.is_alive():
            time.sleep(0.001)
            turns += 1
        print(turns)
    """
    assert int(run_python(BUSY + textwrap.dedent(code))) > 10


@posix_only
@pytest.mark.skipif(xp.default_device().info.type != "cpu", reason="it would block a GPU")
@pytest.mark.parametrize("catches", [False, True])
def test_ctrl_c_ends_a_wait_and_the_exit_does_not_wait_again(catches):
    code = f"""
        keep_busy(1000)
        try:
            print("waiting", flush=True)
            x.item()
        except {"KeyboardInterrupt" if catches else "()"}:
            print("interrupted")
    """
    setup = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    process = start_python(setup + BUSY + textwrap.dedent(code))
    try:
        assert process.stdout.readline() == "waiting\n"
        with pytest.raises(Exception, match="timed out"):
            process.wait(0.3)
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate(timeout=60)
    finally:
        process.kill()
    if catches:
        assert (process.returncode, output, errors) == (0, "interrupted\n", "")
    else:
        assert process.returncode == -signal.SIGINT and errors.endswith("KeyboardInterrupt\n")


@posix_only
@pytest.mark.skipif(xp.default_device().info.type != "cpu", reason="it would block a GPU")
def test_a_signal_ends_the_wait_at_the_exit():
    code = """
        import signal
        keep_busy(1000)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.5)
    """
    process = start_python(BUSY + textwrap.dedent(code))
    try:
        assert "KeyboardInterrupt" in process.communicate(timeout=60)[1]
    finally:
        process.kill()
    assert process.returncode == 0


def test_the_exit_is_clean_with_work_under_way_and_busy_daemon_threads():
    code = """
        import threading
        def work(reads):
            while True:
                y = x + x
                y.item() if reads else time.sleep(0.001)
        (x + x).item()
        for reads in (True, False):
            threading.Thread(target=work, args=[reads], daemon=True).start()
        keep_busy(0.2)
    """
    assert run_python(BUSY + textwrap.dedent(code)) == ""


@posix_only
def test_multiprocessing_works_unless_a_fork_follows_the_first_use():
    code = """
        import multiprocessing, operator, warnings
        import numpy as np, weftcl as xp
        warnings.simplefilter("ignore", DeprecationWarning)
        def doubled(number):
            x = xp.asarray(np.float32(number))
            return float(x + x)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(pool.map(doubled, [1, 2]))
        x = xp.asarray(np.float32(3))
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            print(pool.apply(operator.add, [x, x]))
        with multiprocessing.get_context("fork").Pool(1) as pool:
            try:
                pool.apply(doubled, [1])
            except xp.Error as error:
                print(error)
    """
    lines = run_python(code).splitlines()
    assert lines[:2] == ["[2.0, 4.0]", "6.0"] and "fork" in lines[2] and "spawn" in lines[3]


@pytest.mark.skipif(sys.platform != "linux", reason="hides drivers from Linux's loaders")
def test_without_a_driver_the_first_use_says_what_to_install(tmp_path):
    code = """
        import os
        os.environ.pop("OCL_ICD_FILENAMES", None)
        import weftcl
        try:
            weftcl.ones(3)
        except weftcl.NoDeviceError as error:
            print(weftcl.devices(), error)
    """
    output = run_python(code, OCL_ICD_VENDORS=f"{tmp_path}/")
    assert output.startswith("()") and "install" in output


@pytest.mark.parametrize("name", ["first.py", pytest.param("tour.py", marks=long_only)])
def test_the_examples_run(name):
    assert run_python((ROOT / "examples/python" / name).read_text()) != ""
