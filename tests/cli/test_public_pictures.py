"""Real pictures through the edge pipeline, against Pillow and SciPy."""

import os
from pathlib import Path

import numpy as np
import oracle
import pytest
from PIL import Image, ImageOps

DATA = os.environ.get("HEDDLE_TEST_DATA")
TEXT, EXPECTED = oracle.EDGES


def colours(file):
    """None where Pillow is no oracle: CMYK, and 16 bits with colour or alpha, cut to 8."""
    picture = ImageOps.exif_transpose(Image.open(file))
    if picture.mode.startswith("I") and "transparency" not in picture.info:
        return np.array(picture)
    if picture.mode == "CMYK" or (file.suffix == ".png" and file.read_bytes()[24] == 16):
        return None
    return np.array(picture.convert("RGBA"))[..., :3]


@pytest.mark.skipif(not DATA, reason="HEDDLE_TEST_DATA is not set")
@pytest.mark.parametrize("folder", ["photos", "jpeg", "pngsuite"])
def test_every_picture(heddle, folder):
    source = Path(DATA) / folder
    report = heddle.json("filter", TEXT, source, "-o", "out", "--format", "png", "--verify")
    assert report["verified"] is True
    assert len(report["files"]) == len(os.listdir(source))
    compared = 0
    for entry in report["files"]:
        given = colours(Path(entry["input"]))
        if given is None:
            continue
        edges = np.atleast_3d(Image.open(entry["output"]))[..., 0]
        exact = np.clip(EXPECTED(given), 0, np.iinfo(edges.dtype).max)
        # JPEG decoders may differ in the last bit, which the gradient magnifies.
        slack = 2 if entry["input"].endswith(".jpg") else 0.55
        np.testing.assert_allclose(edges, exact, rtol=0, atol=slack, err_msg=entry["input"])
        compared += 1
    assert compared > len(report["files"]) / 2
