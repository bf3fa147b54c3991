"""Whole processes: the command line beside libvips, and the memory that a pipeline takes."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from . import shim
from .cases import EDGES, Case, window
from .contest import Contender, looped, race
from .report import Row
from .shim import Job, Memory, Style

SIGMA = 2
FOLDER_FILES = 12


def write_photo(path: Path, height: int, width: int) -> None:
    """Detail at every scale, so that it compresses as a photograph does."""
    generator = np.random.default_rng(0)
    total = np.full((height, width, 3), 128, np.float32)
    for scale in (2, 8, 32, 128, 512):
        coarse = generator.standard_normal((height // scale + 2, width // scale + 2, 3), np.float32)
        total += (
            cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC) * 2 * scale**0.45
        )
    cv2.imwrite(str(path), total.clip(0, 255).astype(np.uint8))


def command_line(name: str, sources: list[Path], rounds: int) -> Row:
    """With the same JPEG settings. vips takes one file a process, and cuts the blur off sooner."""
    ours, theirs = (sources[0].parents[1] / f"{name} {who}" for who in ("heddle", "vips"))
    ours.mkdir()
    theirs.mkdir()
    heddle = Path(os.environ["HEDDLE_BUILD"], "bin", "heddle")
    options = "[Q=95,subsample-mode=on]" if sources[0].suffix == ".jpg" else ""

    def run_heddle() -> None:
        subprocess.run(
            [heddle, "filter", f"gaussian sigma={SIGMA}", *sources, "-o", ours],
            check=True,
            capture_output=True,
        )

    def run_vips() -> None:
        for source in sources:
            subprocess.run(
                ["vips", "gaussblur", source, f"{theirs / source.name}{options}", str(SIGMA)],
                check=True,
            )

    times = race(
        [Contender("Heddle", looped(run_heddle)), Contender("vips", looped(run_vips))],
        rounds,
        best=False,
    )
    first, second = (
        np.asarray(cv2.imread(str(folder / sources[-1].name)), int) for folder in (ours, theirs)
    )
    if np.abs(first - second).mean() > 2:
        raise AssertionError(f"Heddle and vips disagree: {name}")
    return {"case": name, "seconds": times}


def command_lines(rounds: int) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "in")
        folder.mkdir()
        for name, suffix, count, size in (
            ("one 640x427 JPEG", "jpg", 1, (427, 640)),
            ("one 640x427 PNG", "png", 1, (427, 640)),
            ("one 4000x3000 JPEG", "jpg", 1, (3000, 4000)),
            (f"{FOLDER_FILES} JPEGs of 4000x3000", "jpg", FOLDER_FILES, (3000, 4000)),
        ):
            sources = [folder / f"{name} {index}.{suffix}" for index in range(count)]
            write_photo(sources[0], *size)
            for source in sources[1:]:
                source.write_bytes(sources[0].read_bytes())
            yield command_line(name, sources, rounds)


def resident_megabytes(field: str) -> float:
    status = Path("/proc/self/status").read_text()
    return int(status.split(f"{field}:")[1].split()[0]) / 1024


def memory_case(megapixels: int) -> Case:
    stages = (window("gaussian", 15), *EDGES)
    return Case(stages, {16: (4000, 4000, 3), 160: (10000, 16000, 3)}[megapixels], "u8")


def measure_memory(device: str, megapixels: int) -> None:
    """Runs in a process of its own, and prints seconds, then host and GPU megabytes."""
    case = memory_case(megapixels)
    image = case.image()

    def gpu_megabytes() -> float:
        if device == "cpu":
            return 0
        import cupy

        return -float(cupy.cuda.runtime.memGetInfo()[0]) / 2**20

    # Starts the device and compiles, on an image too narrow to need much memory.
    Job.of_filter(case, np.ascontiguousarray(image[:, :900]), device, Memory.HOST)
    gpu_before = gpu_megabytes()
    Path("/proc/self/clear_refs").write_text("5")
    before = resident_megabytes("VmRSS")
    job = Job.of_filter(case, image, device, Memory.HOST)
    seconds = min(job.time(Style.WAITED, 1) for _ in range(5))
    host = resident_megabytes("VmHWM") - before - job.output.nbytes / 2**20
    print(seconds, max(host, 0), gpu_megabytes() - gpu_before)
    shim.require_right(case, image, job.output)


def memory(device: str) -> Iterator[Row]:
    for megapixels in (16, 160):
        code = f"from {__name__} import measure_memory; measure_memory({device!r}, {megapixels})"
        output = subprocess.run(
            [sys.executable, "-c", code], check=True, stdout=subprocess.PIPE
        ).stdout
        seconds, host, gpu = map(float, output.split())
        figures = {"more host MB": host} | ({} if device == "cpu" else {"GPU MB": gpu})
        yield {
            "case": memory_case(megapixels).name,
            "seconds": {"Heddle": seconds},
            "figures": figures,
        }
