"""heddle devices, heddle demo, and the program as a whole."""

import os
import re
import subprocess

import numpy as np
import oracle
import pytest
from PIL import Image


def test_version_and_help(heddle):
    assert re.fullmatch(r"heddle \d+\.\d+\.\d+\n", heddle("--version").stdout)
    assert "compare" in heddle("--help").stdout
    assert "gaussian sigma" in heddle("filter", "--help").stdout


@pytest.mark.parametrize("arguments", [[], ["blur"], ["devices", "more"], ["devices", "demo"]])
def test_bad_usage(heddle, arguments):
    assert "--help" in heddle.refuses(*arguments)


def test_a_full_standard_output_is_an_error(heddle):
    with open("/dev/full", "w") as full:
        assert subprocess.run([heddle.path, "devices"], stdout=full, check=False).returncode == 2


def test_devices(heddle):
    devices = heddle.json("devices", HEDDLE_THREADS="1")
    assert (devices[0]["id"], devices[-1]["id"]) == ("cpu", "reference")
    assert devices[0]["units"] == 1
    assert devices[0]["memory_bytes"] > 0
    text = heddle("devices").stdout
    assert all(device["id"] in text and device["name"] in text for device in devices)


def test_absent_drivers_are_explained(heddle, tmp_path):
    hidden = {"OCL_ICD_VENDORS": str(tmp_path), "CUDA_VISIBLE_DEVICES": ""}
    assert [device["id"] for device in heddle.json("devices", **hidden)] == ["cpu", "reference"]
    text = heddle("devices", **hidden).stdout
    for api in ("cuda", "opencl"):
        assert re.search(rf"^{api}.*\n  no device: \S", text, re.MULTILINE)


def test_demo_finds_the_edges_on_every_device(heddle):
    report = heddle.json("demo", "--repeat", 1)
    assert report["verified"] is True
    assert [run["id"] for run in report["runs"]] == [d["id"] for d in heddle.json("devices")]
    expected = oracle.EDGES[1](np.array(Image.open("heddle-demo/input.png")))
    assert expected.std() > 20
    for run in report["runs"]:
        oracle.assert_matches(np.array(Image.open(run["output"])), expected)


def test_demo_on_one_device(heddle):
    text = heddle("demo", "--device", "cpu", "-o", "shown").stdout
    assert re.search(r"^cpu .* verified", text, re.MULTILINE)
    assert sorted(os.listdir("shown")) == ["edges-cpu.png", "input.png"]


def test_demo_notices_a_wrong_result(wrong_heddle):
    assert "FAILED" in wrong_heddle("demo", "--device", "cpu", status=1).stdout
    assert os.listdir("heddle-demo") == ["input.png"]
