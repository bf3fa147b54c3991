"""Threads, forks and interpreter shutdown."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import heddle
import numpy as np
import pytest

PRELUDE = """
import os, threading, numpy as np, heddle
image = np.random.default_rng(0).random((400, 400), np.float32)
def blur(device="cpu"): return heddle.filter(image, "gaussian sigma=2", device=device)
def blur_for_ever(started):
    while True:
        blur()
        started.set()
def start_daemon():
    started = threading.Event()
    threading.Thread(target=blur_for_ever, args=[started], daemon=True).start()
    started.wait()
"""


def run_script(script):
    subprocess.run([sys.executable, "-c", PRELUDE + script], check=True, timeout=120)


@pytest.mark.parametrize("device", [d.id for d in heddle.devices() if d.kind != "reference"])
def test_threads_do_not_disturb_each_other(device):
    def count_right(weight):
        text = "correlate kernel=" + ";".join([f"{weight},{weight},{weight}"] * 3)
        image = np.ones((256, 256), np.float32)
        return sum((heddle.filter(image, text, device) == 9 * weight).all() for _ in range(50))

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(count_right, [1, 2, 3, 4] * 2)) == [50] * 8


def test_python_runs_while_a_filter_does():
    image = np.ones((300, 300), np.float32)
    seen = threading.Event()

    def filter_until_seen():
        for _ in range(200):
            heddle.filter(image, "box size=31", device="reference", out=image)
            if seen.is_set():
                return

    # Now a thread gives up the GIL only of its own accord.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        with ThreadPoolExecutor(1) as pool:
            pool.submit(heddle.filter, image, "box size=31", "reference").result()
            job = pool.submit(filter_until_seen)
            while not job.running() and not job.done():
                seen.wait(0.001)
            was_running = job.running()
            seen.set()
    finally:
        sys.setswitchinterval(interval)
    assert was_running


def test_a_forked_child_gets_the_same_answer():
    run_script("""
expected = blur()
start_daemon()
for _ in range(20):
    if os.fork() == 0:
        os._exit(0 if (blur() == expected).all() else 1)
    assert os.wait()[1] == 0
""")


def test_a_forked_child_is_refused_the_parents_gpu():
    gpus = [d.id for d in heddle.devices() if ":" in d.id]
    if not gpus:
        pytest.skip("no CUDA or OpenCL device")
    run_script(f"""
blur({gpus[0]!r})
if os.fork() == 0:
    try:
        blur({gpus[0]!r})
    except heddle.DeviceError:
        raise SystemExit(0)
    raise SystemExit(1)
assert os.wait()[1] == 0
""")


def test_exit_while_daemon_threads_filter():
    for _ in range(5):
        run_script("start_daemon(); start_daemon()")


def test_two_devices_share_ever_larger_calls():
    """PoCL aborts if a wider launch than any before overlaps another of the same kernel."""
    script = """
import os, sys
os.environ["POCL_DEVICES"] = "basic basic"
import numpy as np, heddle
pair = [device.id for device in heddle.devices() if device.name.startswith("basic")]
if not pair:
    sys.exit(77)
keys = np.arange(1 << 22, dtype=np.uint32)
queries = np.random.default_rng(0).integers(0, 1 << 22, 1 << 20, np.uint32)
for count in range(20_000, 1 << 20, 17_000):
    found = heddle.lower_bound(keys, queries[:count], device=",".join(pair))
    assert (found == queries[:count]).all()
"""
    status = subprocess.run([sys.executable, "-c", script], check=False, timeout=120).returncode
    if status == 77:
        pytest.skip("no PoCL")
    assert status == 0
