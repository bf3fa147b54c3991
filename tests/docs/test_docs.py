"""The code in the README and the docs works."""

import importlib.util
import re
import subprocess
from pathlib import Path

import heddle
import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted(ROOT.glob("docs/*.md"))]
GPU = heddle.devices()[1].id


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)
    return [text for language, text in found if language in languages]


def pages_with(*languages):
    pages = [page for page in PAGES if blocks(page, *languages)]
    return pytest.mark.parametrize("page", pages, ids=[page.name for page in pages])


def bare(code):
    return re.sub(r"//.*|\s", "", code)


@pages_with("cpp", "cmake")
def test_cpp_and_cmake_come_from_programs_that_run(page):
    patterns = ["examples/*.cpp", "tests/docs/*.cpp", "tests/interop/*.cpp", "tests/packages/*"]
    programs = [bare(file.read_text()) for pattern in patterns for file in ROOT.glob(pattern)]
    for block in blocks(page, "cpp", "cmake"):
        for paragraph in block.split("\n\n"):
            assert any(bare(paragraph) in program for program in programs), paragraph


@pages_with("python")
def test_python_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    square = np.ones((8, 8), np.float32)
    names = {"heddle": heddle, "image": square, "a": square, "b": square}
    skipped = set()
    for block in blocks(page, "python"):
        absent = {
            name
            for name in re.findall(r"^import (\w+)", block, re.MULTILINE)
            if not importlib.util.find_spec(name)
        }
        if "torch" in block and not GPU.startswith("cuda"):
            absent.add("a CUDA card")
        skipped |= absent
        if not absent:
            exec(block.replace('"cuda"', repr(GPU)), names)  # noqa: S102
    if skipped:
        pytest.skip(f"the rest ran, but some code needs {' and '.join(sorted(skipped))}")


@pages_with("sh", "console")
def test_commands_run(page, tmp_path):
    random = np.random.default_rng(0)
    picture = Image.fromarray(random.integers(0, 256, (20, 30, 3), np.uint8))
    for name in ["photo.jpg", "a.png", "b.png", "photos/1.png", "scans/1.png"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        picture.save(tmp_path / name)
    for name in ["x", "y", "keys", "cells", "ids"]:
        np.save(tmp_path / name, random.integers(0, 9, 20).astype("f4" if len(name) == 1 else "i4"))
    np.save(tmp_path / "c", np.eye(2))
    (tmp_path / "a.mtx").write_text("%%MatrixMarket matrix array real general\n2 2\n1\n2\n3\n4\n")
    (tmp_path / "b.csv").write_text("1,2\n3,4\n")
    (tmp_path / "sizes.csv").write_text("1\n2\n")
    text = "".join(blocks(page, "sh", "console")).replace("--device cuda", f"--device {GPU}")
    # The commands that measure the machine take long, and have tests of their own.
    lines = re.findall(
        r"^(?:\$ )?(?:heddle|scripts/run) (?!bench|breakeven)(\w.*)", text, re.MULTILINE
    )
    if not lines:
        pytest.skip("it has no command that computes")
    for line in lines:
        subprocess.run(f'"$HEDDLE_PROGRAM" {line}', shell=True, check=True, cwd=tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)# ]*)#?([^) ]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
