"""heddle filter on several files."""

import os
import pty
import subprocess
from pathlib import Path

import numpy as np
import oracle
import pytest
from oracle import assert_matches, noise
from PIL import Image

BLUR, BLURRED = oracle.chain(oracle.box(3))


def make_pictures(*names):
    pictures = {}
    for seed, name in enumerate(names):
        Path(name).parent.mkdir(exist_ok=True)
        pictures[name] = noise((20 + seed, 30, 3), seed=seed)
        Image.fromarray(pictures[name]).save(name)
    return pictures


def assert_blurred(file, picture):
    assert_matches(np.array(Image.open(file)), BLURRED(picture))


@pytest.mark.parametrize("threads", ["1", "8"])
def test_each_file_gets_its_own_result(heddle, threads):
    pictures = make_pictures(*(f"in/{n}.png" for n in range(20)))
    result = heddle("filter", BLUR, "in", "-o", "new/out", "--verify", HEDDLE_THREADS=threads)
    assert "20 of 20 files" in result.stdout
    assert result.stderr == ""
    for name, picture in pictures.items():
        assert_blurred(name.replace("in/", "new/out/"), picture)


def test_a_folder_on_a_gpu(heddle, gpu):
    pictures = make_pictures(*(f"in/{n}.png" for n in range(6)))
    assert heddle.json("filter", BLUR, "in", "-o", "out", "--device", gpu)["devices"] == [gpu]
    for name, picture in pictures.items():
        assert_blurred(name.replace("in/", "out/"), picture)


def test_a_bad_file_is_reported_and_the_rest_are_done(heddle):
    make_pictures("in/a.png", "in/c.png")
    Path("in/b.png").write_text("no picture")
    assert "in/b.png" in heddle("filter", BLUR, "in", "-o", "out", status=2).stderr
    assert sorted(os.listdir("out")) == ["a.png", "c.png"]
    files = heddle.json("filter", BLUR, "in", "-o", "out", status=2)["files"]
    assert [file["output"] for file in files] == ["out/a.png", None, "out/c.png"]
    assert [bool(file["error"]) for file in files] == [False, True, False]


def test_only_verified_files_are_written(wrong_heddle):
    make_pictures("in/noise.png")
    Image.new("L", (8, 8)).save("in/zero.png")
    report = wrong_heddle.json("filter", BLUR, "in", "-o", "out", "--verify", status=1)
    assert report["verified"] is False
    assert os.listdir("out") == ["zero.png"]


def test_what_is_skipped_is_mentioned(heddle):
    make_pictures("in/A.PNG", "in/deeper/b.png", "in/._A.PNG")
    Path("in/notes.txt").write_text("Taken in May.")
    Path("in/film.mp4").touch()
    message = heddle("filter", BLUR, "in", "-o", "out").stderr
    assert all(name in message for name in ["deeper", "._A.PNG", "notes.txt", "film.mp4"])
    assert os.listdir("out") == ["A.PNG"]


def test_formats_that_are_only_read_become_png(heddle):
    pictures = make_pictures("a.bmp", "b.bmp", "b.png")
    heddle("filter", BLUR, *pictures, "-o", "out")
    for name, picture in zip(["a.png", "b.bmp.png", "b.png"], pictures.values(), strict=True):
        assert_blurred(f"out/{name}", picture)


def test_format_flag(heddle):
    pictures = make_pictures("in/a.png", "in/b.png", "in/b.tif")
    assert "--format" in heddle("filter", BLUR, "in", "-o", "o", "--type", "f32", status=2).stderr
    heddle("filter", BLUR, "in", "-o", "out", "--format", "npy", "--type", "f32")
    for name, picture in zip(["a", "b.png", "b.tif"], pictures.values(), strict=True):
        assert_matches(np.load(f"out/{name}.npy"), BLURRED(picture))
    heddle("filter", BLUR, "in/a.png", "-o", "single", "--format", "npy")
    assert_matches(np.load("single/a.npy"), BLURRED(pictures["in/a.png"]))


def test_one_file_into_a_folder(heddle):
    picture = make_pictures("a.png")["a.png"]
    heddle("filter", BLUR, "a.png", "-o", "out/")
    assert_blurred("out/a.png", picture)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("one two -o out", "two/a.png would overwrite the result of one/a.png"),
        ("one -o one", "would overwrite the input one/a.png"),
        ("one -o two/../one/", "would overwrite the input one/a.png"),
        ("one -o link", "would overwrite the input one/a.png"),
        ("three/a.bmp link -o one", "would overwrite the input link/a.png"),
        ("one -o three/a.bmp", "is a file"),
        ("one/a.png three/a.bmp -o out.png", "looks like a file"),
        ("one -o out --format gif", "out/*.gif"),
        ("absent -o out", "absent: No such file"),
        ("empty -o out", "empty: holds no image"),
    ],
)
def test_refusals(heddle, arguments, named):
    make_pictures("one/a.png", "two/a.png", "three/a.bmp")
    os.symlink("one", "link")
    os.mkdir("empty")
    assert named in heddle.refuses("filter", BLUR, *arguments.split())


def test_a_terminal_gets_a_progress_bar(heddle):
    make_pictures("in/a.png", "in/b.png")
    screen, terminal = pty.openpty()
    subprocess.run([heddle.path, "filter", BLUR, "in", "-o", "out"], stderr=terminal, check=True)
    os.close(terminal)
    with open(screen, "rb") as stream:
        shown = b""
        while b"2/2" not in shown:
            shown += stream.read1()
    assert b"1/2" in shown
