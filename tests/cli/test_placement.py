import pathlib

import numpy as np
import pytest

BLUR = "correlate kernel=" + ";".join([",".join(str(1 / (200 + i)) for i in range(15))] * 15)


@pytest.fixture
def cpu_alone(tmp_path):
    """A machine with no driver, and a cache of its own."""
    (tmp_path / "none").mkdir()
    return {
        "HEDDLE_CACHE_DIR": str(tmp_path / "cache"),
        "OCL_ICD_VENDORS": str(tmp_path / "none"),
        "OCL_ICD_FILENAMES": "",
        "CUDA_VISIBLE_DEVICES": "-1",
    }


@pytest.fixture(autouse=True)
def _image(_own_folder):
    np.save("image.npy", np.random.default_rng(1).random((1024, 1024), np.float32))


def test_one_small_picture_loads_no_driver(heddle, tmp_path):
    result = heddle(
        "filter", "gaussian sigma=2", "image.npy", "-o", "out.npy", "--explain",
        HEDDLE_CACHE_DIR=str(tmp_path), LD_DEBUG="files",
    )  # fmt: skip
    assert "libheddle" in result.stderr
    assert "cuda.so" not in result.stderr
    assert "opencl.so" not in result.stderr
    assert "chosen: cpu" in result.stdout
    assert "estimates" in result.stdout


def test_explain_shows_the_parts_of_each_device(heddle, gpu):
    report = heddle.json("vector", "sum", "image.npy", "--explain", "--device", "all")
    (placement,) = report["explain"]
    assert placement["chosen"] == report["devices"]
    predictions = {p["device"]: p for p in placement["predictions"]}
    assert predictions["cpu"]["total"] == predictions["cpu"]["kernel"] > 0
    assert predictions[gpu]["start"] > 0
    assert predictions[gpu]["compile"] > 0
    named = heddle.json("vector", "sum", "image.npy", "--explain", "--device", "reference")
    assert named["explain"][0]["chosen"] == ["reference"]


def test_a_list_and_a_small_memory_keep_the_bits(heddle, gpu):
    heddle("filter", BLUR, "image.npy", "-o", "whole.npy", "--device", "cpu")
    heddle(
        "filter", BLUR, "image.npy", "-o", "streamed.npy", "--device", gpu, HEDDLE_DEVICE_MEMORY="1"
    )
    heddle("compare", "whole.npy", "streamed.npy")
    shared = heddle.json(
        "filter",
        BLUR,
        "image.npy",
        "-o",
        "shared.npy",
        "--device",
        f"{gpu},cpu",
        "--trace",
        "t.json",
    )
    heddle("compare", "whole.npy", "shared.npy")
    assert shared["devices"] == ["cpu", gpu]
    trace = pathlib.Path("t.json").read_text()
    assert "cpu kernel" in trace
    assert f"{gpu} kernel" in trace


def test_a_product_is_streamed_and_a_sort_is_refused(heddle, gpu):
    np.save("a.npy", np.load("image.npy")[:512, :512])
    small = {"HEDDLE_DEVICE_MEMORY": "1"}
    arguments = "a.npy", "a.npy", "--beta", 2, "--c", "a.npy", "-o", "c.npy", "--device", gpu
    assert heddle.json("gemm", *arguments, "--verify", **small)["verified"]
    np.save("keys.npy", np.load("image.npy").ravel())
    message = heddle.refuses("sort", "keys.npy", "-o", "s.npy", "--device", gpu, status=3, **small)
    assert "out of memory" in message
    assert "HEDDLE_DEVICE_MEMORY" in heddle.refuses("devices", HEDDLE_DEVICE_MEMORY="1MB")


def test_a_stale_or_damaged_profile_is_not_used_and_is_rebuilt(heddle, cpu_alone):
    def is_calibrated(**changes):
        report = heddle.json("vector", "sum", "image.npy", "--explain", **cpu_alone | changes)
        return report["explain"][0]["calibrated"]

    assert not is_calibrated()
    calibration = heddle.json("calibrate", **cpu_alone)
    assert calibration["devices"][0]["figures"]["gemm"]["measured"]
    assert is_calibrated()
    assert not is_calibrated(CUDA_VISIBLE_DEVICES="7")
    file = pathlib.Path(calibration["file"])
    file.write_text(file.read_text().replace('"amount":1', '"amount":2', 1))
    assert not is_calibrated()
    assert heddle.json("breakeven", **cpu_alone) == []
    assert is_calibrated()


def test_breakeven_has_a_size_or_never_for_each_device(heddle, gpu):
    rows = [row for row in heddle.json("breakeven", "vector", "gemm") if row["device"] == gpu]
    assert [row["op"] for row in rows] == ["add", "gemm"]
    for row in rows:
        assert row["resident_data"] == "never" or row["resident_data"] > 0
        assert row["advice"].startswith("Stay on the CPU") == (row["host_data"] == "never")
    assert "data already there" in heddle("breakeven", "sort").stdout
    assert "unknown op 'fft'" in heddle.refuses("breakeven", "fft")
