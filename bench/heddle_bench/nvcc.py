"""Builds the CUDA peers that are C++ source."""

import ctypes
import functools
import os
import subprocess
from pathlib import Path


@functools.cache
def library(name: str) -> ctypes.CDLL:
    source = Path(__file__).with_name(f"{name}.cu")
    built = Path(os.environ["HEDDLE_BENCH_CACHE"], f"{name}.so")
    if not built.exists() or built.stat().st_mtime < source.stat().st_mtime:
        flags = ["-O2", "-arch=native", "-shared", "-Xcompiler=-fPIC"]
        subprocess.run(["nvcc", *flags, source, "-o", built], check=True)
    return ctypes.CDLL(str(built))
