"""Halide on the CPU, compiled ahead of time under several schedules and kept in a cache folder."""

import ctypes
import functools
import hashlib
import os
import subprocess
from pathlib import Path
from typing import Any

import numpy as np

from .cases import DTYPES, Case, Image
from .contest import Contender, Maker, looped


class Dimension(ctypes.Structure):
    _fields_ = tuple((name, ctypes.c_int32) for name in ("min", "extent", "stride", "flags"))


class Buffer(ctypes.Structure):
    """Halide's halide_buffer_t."""

    _fields_ = (
        ("device", ctypes.c_uint64),
        ("device_interface", ctypes.c_void_p),
        ("host", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("type", ctypes.c_uint8 * 4),
        ("dimensions", ctypes.c_int32),
        ("dim", ctypes.POINTER(Dimension)),
        ("padding", ctypes.c_void_p),
    )


def buffer_of(image: Image) -> Buffer:
    height, width, channels = image.shape
    axes = ((width, channels), (height, width * channels), (channels, 1))
    dimensions = (Dimension * 3)(*(Dimension(0, extent, stride, 0) for extent, stride in axes))
    type_code = 2 if image.dtype == np.float32 else 1
    return Buffer(
        0, None, image.ctypes.data, 0, (type_code, 8 * image.itemsize, 1, 0), 3, dimensions
    )


def cached(name: str, write_object: Any) -> str:
    """The path of a shared library, built if need be for HEDDLE_HALIDE_TARGET or this machine."""
    folder = Path(
        os.environ["HEDDLE_BENCH_CACHE"], "halide", os.environ.get("HEDDLE_HALIDE_TARGET", "host")
    )
    path = folder / f"{name}.so"
    if not path.exists():
        from . import halide_schedules

        folder.mkdir(parents=True, exist_ok=True)
        object_file = str(path.with_suffix(".o"))
        write_object(halide_schedules, object_file)
        subprocess.run(["c++", "-shared", "-s", object_file, "-o", path], check=True)
        os.remove(object_file)
    return str(path)


@functools.cache
def load_runtime(threads: int) -> None:
    """One runtime for all pipelines, so that they share one thread pool."""
    path = cached("runtime", lambda schedules, file: schedules.write_runtime(file))
    ctypes.CDLL(path, ctypes.RTLD_GLOBAL).halide_set_num_threads(threads)


def compiled(case: Case, schedule: str) -> str:
    source = Path(__file__).with_name("halide_schedules.py").read_text()
    name = hashlib.sha256(f"{case.name}{case.text}{schedule}{source}".encode()).hexdigest()[:20]
    return cached(name, lambda schedules, file: schedules.write_pipeline(case, schedule, file))


def schedule_names(case: Case) -> list[str]:
    direct = case.dtype == "f32" and case.shape[2] == 1
    return ["sliding", "tiles", "blocked"] + ["direct", "direct blocked"] * direct


def on_cpu(case: Case, image: Image, threads: int) -> list[Maker]:
    output = np.empty(case.output_shape, DTYPES[case.dtype])

    def make(schedule: str) -> Contender:
        load_runtime(threads)
        function = ctypes.CDLL(compiled(case, schedule)).pipeline
        call = functools.partial(
            function, *(ctypes.pointer(buffer_of(array)) for array in (image, output))
        )
        output.fill(0)
        return Contender(f"Halide/{schedule}", looped(call), lambda: output)

    return [functools.partial(make, schedule) for schedule in schedule_names(case)]
