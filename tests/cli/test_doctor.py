import os
import pathlib

import pytest


def findings(heddle, *arguments, **options):
    return {finding["subject"]: finding for finding in heddle.json("doctor", *arguments, **options)}


@pytest.fixture
def registered(gpu):
    files = list(
        pathlib.Path(os.environ.get("OCL_ICD_VENDORS", "/etc/OpenCL/vendors")).glob("*.icd")
    )
    if not files:
        pytest.skip("no OpenCL driver")
    return files[0]


def test_a_driver_that_hangs_or_crashes_does_not_hide_the_others(heddle, registered, tmp_path):
    for name in "hanging", "crashing":
        (tmp_path / f"{name}.icd").write_text(os.environ[f"HEDDLE_{name.upper()}_DRIVER"] + "\n")
    (tmp_path / "gone.icd").write_text("libgone.so\n")
    (tmp_path / "real.icd").write_text(registered.read_text())
    found = findings(heddle, "--timeout", 5, status=3, OCL_ICD_VENDORS=str(tmp_path))
    assert "no answer within 5 s" in found[str(tmp_path / "hanging.icd")]["detail"]
    assert "crashed" in found[str(tmp_path / "crashing.icd")]["detail"]
    assert found[str(tmp_path / "gone.icd")]["status"] == "warning"
    assert found["cpu"]["status"] == found["opencl:0"]["status"] == "ok"


def test_it_says_how_to_register_a_driver_and_to_mend_the_cache(heddle, registered, tmp_path):
    (tmp_path / "file").touch()
    cache = str(tmp_path / "file" / "cache")
    found = findings(
        heddle, OCL_ICD_VENDORS=str(tmp_path), OCL_ICD_FILENAMES="", HEDDLE_CACHE_DIR=cache
    )
    advice = [f["advice"] for f in found.values() if "installed, but not registered" in f["detail"]]
    assert advice
    assert all(f"sudo tee {tmp_path}/" in line for line in advice)
    assert "HEDDLE_CACHE_DIR" in found["cache"]["advice"]
