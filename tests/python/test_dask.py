"""Pipelines over Dask arrays, against one call."""

import os
import signal
import time

import heddle
import numpy as np
import pytest
from numpy.testing import assert_array_equal

da = pytest.importorskip("dask.array")
distributed = pytest.importorskip("distributed")
zarr = pytest.importorskip("zarr")

STAGES = [
    "gaussian sigma=0.8",
    "box size=4",
    "box size=11",
    "sobel",
    "convolve kernel=0.1,-2;3,0.7",
    "correlate kernel=1,2,3,4,5,6,7",
    "separable x=0.3,2 y=1,0,-1,0.5",
]
BORDERS = ["mirror", "reflect", "nearest", "wrap", "wrap", "zero"]


def cuts(random, extent):
    ends = np.unique([0, extent, *random.integers(0, extent, random.integers(5))])
    return tuple(map(int, np.diff(ends)))


@pytest.mark.parametrize("seed", range(150))
def test_has_the_bits_of_one_call(seed):
    random = np.random.default_rng(seed)
    shape = (*random.integers(1, 70, 2), *[(), (1,), (3,)][seed % 3])
    image = (200 * random.random(shape)).astype(random.choice(["u1", "u2", "f4", "f8"]))
    stages = [f"{random.choice(STAGES)} border={random.choice(BORDERS)}" for _ in range(seed % 4)]
    stages.insert(
        random.integers(len(stages) + 1), random.choice(["gray", "abs", "threshold value=9"])
    )
    text, dtype = " | ".join(stages), random.choice([None, "f32"])
    chunked = da.from_array(image, tuple(cuts(random, extent) for extent in shape))
    lazy = heddle.dask.filter(chunked, text, dtype=dtype)
    assert lazy.chunks[:2] == chunked.chunks[:2]
    expected = heddle.filter(image, text, dtype=dtype)
    assert (lazy.shape, lazy.dtype) == (expected.shape, expected.dtype)
    assert_array_equal(lazy.compute(scheduler="synchronous"), expected, text, strict=True)


def test_reads_kernel_files_and_raises_errors_at_once(tmp_path):
    image = da.ones((9, 9), chunks=4)
    (kernel := tmp_path / "kernel.txt").write_text("1 2 3")
    lazy = heddle.dask.filter(image, f"correlate kernel=@{kernel}")
    kernel.unlink()
    assert lazy.min().compute() == 6
    assert heddle.dask.filter(da.ones((0, 5, 3)), "gray").compute().shape == (0, 5)
    with pytest.raises(heddle.InputError, match="weights"):
        heddle.dask.filter(image, "mix weights=1,2")
    with pytest.raises(heddle.InputError):
        heddle.dask.filter(image[0], "abs")


def test_goes_from_zarr_to_zarr_though_a_worker_is_killed(tmp_path):
    image = np.random.default_rng(0).integers(0, 256, (1000, 1300, 3), np.uint8)
    da.from_array(image, (128, 128, 3)).to_zarr(tmp_path / "in.zarr")
    text = "gray | gaussian sigma=2 border=wrap | sobel"

    def slowly(chunk):
        time.sleep(0.03)
        (tmp_path / f"{os.getpid()}-{time.monotonic_ns()}.done").touch()
        return chunk

    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        lazy = heddle.dask.filter(da.from_zarr(tmp_path / "in.zarr"), text)
        writing = lazy.map_blocks(slowly, meta=lazy._meta).to_zarr(
            tmp_path / "out.zarr", compute=False
        )
        future = client.compute(writing)
        while len(done := list(tmp_path.glob("*.done"))) < 10 and not future.done():
            time.sleep(0.01)
        os.kill(int(done[0].name.split("-")[0]), signal.SIGKILL)
        assert len(done) < lazy.npartitions
        future.result(timeout=120)
    assert_array_equal(
        zarr.open(tmp_path / "out.zarr")[...], heddle.filter(image, text), strict=True
    )
