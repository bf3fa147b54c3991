"""heddle filter on one file."""

import json
from pathlib import Path

import numpy as np
import oracle
import pytest
import tifffile
from oracle import assert_matches, noise
from PIL import Image, ImageCms

BLUR, BLURRED = oracle.chain(oracle.gaussian(1.2))


@pytest.fixture
def photo():
    pixels = noise((40, 50, 3))
    Image.fromarray(pixels).save("in.png")
    return pixels


def test_edges_of_a_picture(heddle, photo):
    text, expected = oracle.EDGES
    result = heddle("filter", text, "in.png", "-o", "out.png", "--verify")
    assert "verified" in result.stdout
    assert result.stderr == ""
    assert_matches(np.array(Image.open("out.png")), expected(photo))


@pytest.mark.parametrize(
    ("given", "flags", "written"),
    [
        ("u1", [], "u1"),
        (">u2", [], "u2"),
        ("f4", [], "f4"),
        ("f8", [], "f4"),
        ("i2", [], "f4"),
        ("u1", ["--type", "f32"], "f4"),
        ("f4", ["--type", "u8"], "u1"),
        ("i8", ["--type", "u16"], "u2"),
    ],
)
def test_output_type(heddle, given, flags, written):
    image = np.asfortranarray(noise((20, 30, 2)).astype(given))
    np.save("in.npy", image)
    heddle("filter", BLUR, "in.npy", "-o", "out.npy", *flags)
    assert np.load("out.npy").dtype == written
    assert_matches(np.load("out.npy"), BLURRED(image))


def test_alpha_and_profile_are_carried_over(heddle):
    pixels = noise((20, 30, 4))
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    Image.fromarray(pixels).save("in.png", icc_profile=profile)
    heddle("filter", BLUR, "in.png", "-o", "out.png")
    result = Image.open("out.png")
    assert result.info["icc_profile"] == profile
    assert_matches(np.array(result)[..., :3], BLURRED(pixels[..., :3]))
    np.testing.assert_array_equal(np.array(result)[..., 3], pixels[..., 3])


def test_every_page_is_filtered(heddle):
    pages = noise((5, 20, 30), np.uint16)
    tifffile.imwrite("in.tif", pages)
    heddle("filter", BLUR, "in.tif", "-o", "out.tif", "--verify")
    with tifffile.TiffFile("out.tif") as written:
        for page, given in zip(written.pages, pages, strict=True):
            assert_matches(page.asarray(), BLURRED(given))
    assert ".tif" in heddle.refuses("filter", BLUR, "in.tif", "-o", "out.png")


def test_a_file_may_be_replaced_by_naming_it(heddle, photo):
    heddle("filter", BLUR, "in.png", "-o", "in.png")
    assert_matches(np.array(Image.open("in.png")), BLURRED(photo))


@pytest.mark.parametrize("name", ["a b.npy", "[a,b].npy", "é's {0}.npy", "\udcff.npy"])
def test_odd_file_names(heddle, name):
    np.save(name, np.full((2, 2), -3.0))
    heddle.json("filter", "abs", name, "-o", "out " + name, "--trace", name + ".json")
    assert (np.load("out " + name) == 3).all()


@pytest.mark.usefixtures("photo")
def test_json(heddle):
    arguments = ["filter", BLUR, "in.png", "-o", "out.png"]
    report = heddle.json(*arguments)
    assert (report["devices"], report["verified"]) == (["cpu"], None)
    assert report["seconds"] > 0
    assert heddle.json(*arguments, "--verify")["verified"] is True
    assert heddle.json(*arguments, HEDDLE_DEVICE="reference")["devices"] == ["reference"]
    pinned = heddle.json(*arguments, "--device", "cpu", HEDDLE_DEVICE="reference")
    assert pinned["devices"] == ["cpu"]


def traced_names(file):
    events = [e for e in json.loads(Path(file).read_text())["traceEvents"] if e["ph"] == "X"]
    assert all(event["ts"] >= 0 and event["dur"] >= 0 for event in events)
    return [event["name"] for event in sorted(events, key=lambda event: event["ts"])]


@pytest.mark.usefixtures("photo")
def test_repeat_and_trace(heddle):
    heddle("filter", BLUR, "in.png", "-o", "o.png", "--repeat", 3, "--verify", "--trace", "t.json")
    assert traced_names("t.json") == ["read", "kernel", "kernel", "kernel", "verify", "write"]


@pytest.mark.usefixtures("photo")
def test_a_gpu_gives_the_same_bits_and_shows_its_compile_time(heddle, gpu, tmp_path):
    arguments = ["filter", oracle.EDGES[0], "in.png", "--type", "f32", "-o"]
    heddle(*arguments, "cpu.npy")
    flags = ["--device", gpu, "--trace", "t.json"]
    report = heddle.json(*arguments, "gpu.npy", *flags, HEDDLE_CACHE_DIR=str(tmp_path / "cache"))
    assert report["devices"] == [gpu]
    assert report["compile_seconds"] > 0
    assert {"compile", "kernel"} <= set(traced_names("t.json"))
    assert np.load("gpu.npy").tobytes() == np.load("cpu.npy").tobytes()


@pytest.mark.usefixtures("photo")
def test_a_wrong_result_is_not_written(wrong_heddle):
    Path("out.png").write_text("earlier")
    arguments = ["filter", BLUR, "in.png", "-o", "out.png", "--verify"]
    assert "out.png was not written" in wrong_heddle.refuses(*arguments, status=1)
    assert wrong_heddle.json(*arguments, status=1)["verified"] is False


@pytest.mark.parametrize(
    ("arguments", "status", "named"),
    [
        ("sobl in.png -o out.png", 2, "did you mean 'sobel'"),
        ("abs absent.png -o out.png", 2, "absent.png"),
        ("abs cut.png -o out.png", 2, "cut.png"),
        ("abs row.npy -o out.png", 2, "row.npy"),
        ("gray two.npy -o out.png", 2, "two.npy: gray"),
        ("abs in.png", 2, "--output"),
        ("abs in.png -o out.gif", 2, "out.gif"),
        ("abs in.png -o out.bmp", 2, "out.bmp"),
        ("abs in.png -o absent/out.png", 2, "no folder absent"),
        ("abs in.png -o out.png --type f32", 2, "--type"),
        ("abs in.png -o out.jpg --type u16", 2, "--type"),
        ("abs in.png -o out.png --type f64", 2, "--type"),
        ("abs in.png -o out.png --format tif", 2, "--format"),
        ("abs in.png -o out.png --repeat 0", 2, "--repeat"),
        ("abs in.png -o out.png --colour", 2, "--colour"),
        ("abs in.png -o out.png --trace absent/t.json", 2, "absent/t.json"),
        ("abs in.png -o out.png --trace ./in.png", 2, "would overwrite the input"),
        ("abs in.png -o out.png --trace out.png", 2, "would overwrite the result"),
        ("abs in.png -o out.png --device abacus", 2, "abacus"),
        ("abs in.png -o out.png --device cuda:99", 3, "cuda:99"),
        ("abs in.png -o out/ --device opencl:99 --json", 3, "opencl:99"),
    ],
)
@pytest.mark.usefixtures("photo")
def test_refusals(heddle, arguments, status, named):
    Path("out.png").write_text("earlier")
    Path("cut.png").write_bytes(Path("in.png").read_bytes()[:-500])
    np.save("row.npy", np.zeros(5))
    np.save("two.npy", np.zeros((5, 5, 2)))
    assert named in heddle.refuses("filter", *arguments.split(), status=status)
