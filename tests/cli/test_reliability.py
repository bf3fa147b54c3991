"""Interruptions, full disks and limits."""

import os
import resource
import signal
import struct
import subprocess
import sys
import time
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_an_interrupted_run_leaves_no_partial_output(heddle, ending):
    np.save("in.npy", np.random.default_rng(0).random((2000, 2000)))
    Path("out.csv").write_text("earlier")
    with subprocess.Popen(
        [heddle.path, "vector", "add", "in.npy", "in.npy", "-o", "out.csv"],
        preexec_fn=lambda: signal.signal(ending, signal.SIG_DFL),  # noqa: PLW1509
    ) as process:
        while len(os.listdir()) == 2 and process.poll() is None:
            time.sleep(0.001)
        process.send_signal(ending)
    assert process.returncode == -ending
    assert sorted(os.listdir()) == ["in.npy", "out.csv"]
    assert Path("out.csv").read_text() == "earlier"


def test_a_full_disk_leaves_neither_of_two_outputs(heddle):
    np.save("in.npy", np.arange(20_000, dtype=np.int32))
    result = subprocess.run(
        [heddle.path, "sort", "in.npy", "-o", "keys.npy", "--indices-out", "order.csv"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (90_000, 90_000)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 2
    assert "order.csv" in result.stderr
    assert os.listdir() == ["in.npy"]


def test_a_second_process_compiles_nothing(heddle, gpu, tmp_path):
    np.save("in.npy", np.ones(100, np.float32))
    arguments = "vector", "sum", "in.npy", "--device", gpu
    first, second = (heddle.json(*arguments, HEDDLE_CACHE_DIR=str(tmp_path / "c")) for _ in "12")
    assert first["compile_seconds"] > 0 == second["compile_seconds"]


def test_two_inputs_of_one_name_do_not_share_an_output(heddle):
    for name in ["a/x.png", "b/x.png"]:
        os.mkdir(Path(name).parent)
        Image.new("L", (4, 4)).save(name)
    assert "would overwrite" in heddle.refuses("filter", "abs", "a", "b", "-o", "out")


def png_header(width, height):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    return (
        b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT" + zlib.compress(bytes(99))) + chunk(b"IEND")
    )


def npy_header(shape):
    text = f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}\n".encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(text)) + text


SPARSE = b"%%MatrixMarket matrix coordinate real general\n90000 90000 1\n1 1 1\n"
WIDE = ",".join("1" * 3000)


@pytest.mark.parametrize(
    ("pipeline", "name", "content", "cause"),
    [
        ("abs", "a.png", png_header(50_000, 50_000), "megapixels"),
        ("abs", "a.pgm", b"P5 90000 90000 255\n", "megapixels"),
        ("abs", "a.pgm", b"P5 40000 40000 255\n", "truncated"),
        ("abs", "a.npy", npy_header((10**6, 10**6)), "truncated"),
        ("abs", "a.mtx", SPARSE, "dense"),
        ("gaussian sigma=1e9", "a.csv", b"1", "65536"),
        ("box size=1000000001", "a.csv", b"1", "65536"),
        (f"correlate kernel={WIDE}" + ";1" * 3000, "a.csv", b"1", "row"),
        ("|".join(["box size=65535"] * 1025), "a.csv", b"1", "1024"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_past_a_limit_the_refusal_is_quick_and_small(heddle, pipeline, name, content, cause):
    Path(name).write_bytes(content)
    # From a small process, because a child starts with its parent's peak of memory.
    measure = (
        "import resource, subprocess, sys; status = subprocess.call(sys.argv[1:]);"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(status, used.ru_utime + used.ru_stime, used.ru_maxrss)"
    )
    command = [sys.executable, "-c", measure, heddle.path, "filter", pipeline, name, "-o", "o.npy"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    status, seconds, kibibytes = map(float, result.stdout.split())
    assert (status, cause in result.stderr) == (2, True), result.stderr
    assert seconds < 1
    # ASan adds an eighth of what is reserved, even if that is never touched.
    assert kibibytes < (400_000 if "ASAN_OPTIONS" in os.environ else 200_000)


def test_two_outputs_do_not_meet_through_a_link_to_an_absent_file(heddle):
    Path("k.csv").write_text("2\n1\n")
    os.symlink("t.csv", "link.csv")
    arguments = "sort", "k.csv", "-o", "t.csv", "--indices-out", "link.csv"
    assert "would overwrite" in heddle.refuses(*arguments)


def test_a_trace_overwrites_no_kernel(heddle):
    for name in ["kernel.csv", "m.csv"]:
        Path(name).write_text("1,2\n")
    arguments = "filter", "correlate kernel=@kernel.csv", "m.csv", "-o", "o.csv"
    assert "kernel.csv" in heddle.refuses(*arguments, "--trace", "kernel.csv")


def test_numbers_are_decimal_and_never_empty(heddle):
    np.save("k.npy", np.eye(1, dtype=np.int32))
    heddle("bounds", "k.npy", "--buckets", "010", "-o", "table.npy")
    assert np.load("table.npy").shape == (3, 10)
    assert "--alpha" in heddle.refuses("gemm", "k.npy", "k.npy", "-o", "c.npy", "--alpha", "")
    assert "empty" in heddle.refuses("compare", "k.npy", "k.npy", "--epsilon", "")


def test_an_integer_is_not_rounded_unasked(heddle):
    np.save("exact.npy", np.array([-(2**63), 2**53, 0]))
    assert heddle.json("vector", "max", "exact.npy")["value"] == 2**53
    np.save("odd.npy", np.array([0, -(2**53) - 1]))
    assert "odd.npy: f64 would round" in heddle.refuses("vector", "min", "odd.npy")


def test_an_unknown_command_gets_the_list(heddle):
    assert "unknown command 'sobel'; use one of filter" in heddle.refuses("sobel", "a.png")
