"""heddle compare."""

import numpy as np
import pytest
import tifffile
from oracle import noise
from PIL import Image


@pytest.fixture
def compare(heddle):
    def arrays(a, b, *flags, status):
        np.save("a.npy", a)
        np.save("b.npy", b)
        return heddle.json("compare", "a.npy", "b.npy", *flags, status=status)

    return arrays


@pytest.mark.parametrize("seed", range(20))
def test_against_numpy(compare, seed):
    random = np.random.default_rng(seed)
    shape = tuple(random.integers(2, 14, random.integers(1, 5)))
    types = random.choice(["u1", "i1", "u2", "i4", "u8", "i8", "f4", "f8"], 2)
    a, b = (random.integers(0, 128, shape) for _ in types)
    distance = np.abs(a - b)
    arrays = a.astype(types[0]), np.asfortranarray(b.astype(types[1]))
    report = compare(*arrays, "--epsilon", 30, status=int(distance.max() > 30))
    assert (report["samples"], report["differing"]) == (a.size, (distance > 30).sum())
    assert report["largest_difference"] == distance.max()
    assert tuple(report["largest_at"]["index"]) == np.unravel_index(distance.argmax(), shape)


def test_both_limits_are_inclusive(compare):
    a, b = np.zeros(10), np.array([0.1] * 3 + [0] * 7)
    compare(a, b, "--epsilon", 0.1, status=0)
    compare(a, b, "--epsilon", 0.09, status=1)
    compare(a, b, "--fraction", 0.3, status=0)
    compare(a, b, "--fraction", 0.29, status=1)


def test_64_bit_integers_are_exact(compare):
    top = 2**64 - 1
    report = compare(np.array([top], "u8"), np.array([top - 1], "u8"), status=1)
    assert (report["largest_difference"], report["largest_at"]["a"]) == (1, top)
    compare(np.array([2**53 + 1], "i8"), np.array([2**53], "f8"), status=1)
    compare(np.array([top], "u8"), np.array([-1], "i8"), status=1)
    ends = np.array([-(2**63)], "i8"), np.array([2**63 - 1], "i8")
    assert compare(*ends, "--epsilon", top, status=0)["largest_difference"] == top
    compare(*ends, "--epsilon", top - 1, status=1)


def test_nan_infinity_and_zero(compare):
    special = np.array([np.nan, np.inf, -np.inf, 0.0])
    compare(special, np.array([-np.nan, np.inf, -np.inf, -0.0], "f4"), status=0)
    assert compare(special, np.zeros(4), "--epsilon", 1e300, status=1)["differing"] == 3


def test_empty_arrays_and_a_channel_axis_of_one(compare):
    assert compare(np.zeros((0, 3)), np.zeros((0, 3)), status=0)["samples"] == 0
    compare(np.ones((2, 3)), np.ones((2, 3, 1)), status=0)


@pytest.mark.parametrize("channels", [2, 4])
def test_alpha_counts_as_the_last_channel(heddle, channels):
    pixels = noise((6, 7, channels))
    Image.fromarray(pixels).save("a.png")
    pixels[4, 5, -1] ^= 8
    np.save("b.npy", pixels)
    text = heddle("compare", "a.png", "b.npy", status=1).stdout
    assert f"1 of {pixels.size} samples" in text
    assert f"8 at [4, 5, {channels - 1}]" in text


def test_pages(heddle):
    pages = noise((5, 6, 7))
    tifffile.imwrite("a.tif", pages)
    tifffile.imwrite("short.tif", pages[:2])
    pages[4, 1, 2] ^= 1
    tifffile.imwrite("b.tif", pages)
    assert "[1, 2] of page 5" in heddle("compare", "a.tif", "b.tif", status=1).stdout
    assert "a.tif has 5 pages, but short.tif has 2" in heddle.refuses(
        "compare", "a.tif", "short.tif"
    )


def test_raw_files(heddle):
    np.array([1, 2, 3], "f4").tofile("a.bin")
    np.array([1, 2, 3.5], "f4").tofile("b.bin")
    report = heddle.json("compare", "a.bin", "b.bin", "--raw", "f32", status=1)
    assert (report["largest_difference"], report["largest_at"]["index"]) == (0.5, [2])
    assert "12 bytes" in heddle.refuses("compare", "a.bin", "b.bin", "--raw", "f64")


def test_the_picture_shows_what_differs(compare):
    a = np.zeros((2, 3, 2))
    b = a.copy()
    b[0, 0, 0], b[0, 1, 1], b[1, 0, 0], b[1, 2, 1] = 1, 2, 1e6, np.nan
    compare(a, b, "--epsilon", 1, "--diff", "d.png", status=1)
    assert np.array(Image.open("d.png")).tolist() == [[0, 64, 0], [255, 0, 255]]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("a.png turned.npy", "a.png is 2x3, but turned.npy is 3x2"),
        ("a.png absent.png", "absent.png"),
        ("a.png a.png --epsilon=-1", "--epsilon"),
        ("a.png a.png --epsilon nan", "--epsilon"),
        ("a.png a.png --epsilon 0,5", "--epsilon"),
        ("a.png a.png --fraction 5", "--fraction"),
        ("a.png a.png --raw int", "int"),
        ("a.png a.png --diff a.png", "would overwrite"),
    ],
)
def test_refusals(heddle, arguments, named):
    Image.fromarray(noise((2, 3))).save("a.png")
    np.save("turned.npy", noise((3, 2)))
    assert named in heddle.refuses("compare", *arguments.split())
