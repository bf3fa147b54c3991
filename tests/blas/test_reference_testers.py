"""Netlib's own testers for GEMV and GEMM, from Debian's libblas-test, on Heddle."""

import os
import re
import subprocess
from pathlib import Path

import pytest

REQUIRED = os.environ.get("HEDDLE_TEST_REQUIRE", "").split(",")
DEVICES = os.environ.get("HEDDLE_TEST_DEVICES", "cpu,opencl,cuda").split(",")


@pytest.fixture
def testers():
    folders = (
        [os.environ["HEDDLE_BLAS_TESTERS"]]
        if "HEDDLE_BLAS_TESTERS" in os.environ
        else Path("/usr/lib").glob("*/blas")
    )
    for folder in map(Path, folders):
        if (folder / "xblat3s").exists():
            return folder
    assert "blas-testers" not in REQUIRED
    pytest.skip("libblas-test is not installed")


def run(testers, folder, level, letter, device):
    """The tester's own settings, but for the routines that Heddle lacks, and with larger sizes."""
    settings = (testers / f"{letter}blat{level}.in").read_text()
    settings = re.sub(r"(?m)^([SDCZ](?!GEM)\w+ +)T", r"\1F", settings)
    # Heddle throws for a bad argument instead of calling XERBLA.
    settings = re.sub(r"(?m)^T(.*ERROR EXITS)", r"F\1", settings)
    # Each further kernel costs PoCL seconds.
    if device != "opencl":
        settings = re.sub(r"(?m)^6(.*\n)0 1 2 3 5 9", r"8\g<1>0 1 2 3 5 9 31 65", settings)
    environment = {"LD_PRELOAD": os.environ["HEDDLE_BLAS_SHIM"], "HEDDLE_DEVICE": device}
    return subprocess.run(
        [testers / f"xblat{level}{letter}"],
        input=settings,
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=False,
    )


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("letter", "sdcz")
@pytest.mark.parametrize(("level", "routine"), [(2, "GEMV"), (3, "GEMM")])
def test_passes(testers, tmp_path, level, routine, letter, device):
    result = run(testers, tmp_path, level, letter, device)
    if "no such device" in result.stderr and device not in REQUIRED:
        pytest.skip(f"there is no {device} device")
    assert result.returncode == 0, result.stderr
    summary = (tmp_path / f"{letter}blat{level}.out").read_text()
    assert re.search(f"{letter.upper()}{routine} +PASSED THE COMPUTATIONAL TESTS", summary), summary


def test_the_testers_call_heddle(testers, tmp_path):
    assert "unknown device 'abacus'" in run(testers, tmp_path, 3, "s", "abacus").stderr
