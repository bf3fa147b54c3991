"""The peers of sorts and scans. Each takes and gives the rows of a SortCase."""

import ctypes
import functools
import os
import time
from collections.abc import Callable
from ctypes import c_char_p, c_double, c_int, c_int64, c_void_p

import numpy as np

from . import nvcc, shim
from .contest import Contender, Maker, looped
from .linear_cases import Array
from .sort_cases import SortCase, packed, unpacked

COMPILED = ("vqsort", "Boost.Sort/spread", "Boost.Sort/block", "std::sort", "std::stable_sort")


@functools.cache
def library() -> ctypes.CDLL:
    peers = ctypes.CDLL(os.path.join(os.environ["HEDDLE_BUILD"], "lib", "libheddle_sort_peers.so"))
    peers.time_host_sort.argtypes = (c_char_p, c_void_p, c_void_p, c_int64, c_int, c_int, c_int)
    peers.time_boost_compute.argtypes = (c_void_p, c_void_p, c_int64, c_int, c_int)
    peers.time_host_sort.restype = peers.time_boost_compute.restype = c_double
    return peers


def in_place(unsorted: Array, work: Array, sort: Callable[[], float]) -> Callable[[int], float]:
    """`sort` gives its own seconds, which leaves out the copy that undoes it."""

    def timed(calls: int) -> float:
        seconds = 0.0
        for _ in range(calls):
            work[:] = unsorted
            seconds += sort()
        return seconds

    return timed


def on_cpu(case: SortCase, rows: Array) -> list[Maker]:
    """Packing is not timed."""
    numbers = packed(rows)
    work = np.zeros_like(numbers)
    if case.op == "scan":
        sums = looped(lambda: np.cumsum(numbers[:-1], out=work[1:]))
        return [lambda: Contender("NumPy", sums, lambda: work[None])]

    def by_numpy() -> float:
        start = time.perf_counter()
        work.sort()
        return time.perf_counter() - start

    arguments = numbers.ctypes.data, work.ctypes.data, len(work), work.itemsize
    timers = {"NumPy": in_place(numbers, work, by_numpy)} | {
        name: functools.partial(
            library().time_host_sort, name.encode(), *arguments, shim.call("threads")
        )
        for name in COMPILED
        # Beyond this, the standard sorts take seconds a call on random keys.
        if case.count <= 1 << 25 or not name.startswith("std::")
    }
    return [
        functools.partial(Contender, name, timer, lambda: unpacked(work))
        for name, timer in timers.items()
    ]


def cub(case: SortCase, rows: Array) -> Contender:
    import cupy as cp

    from .cuda_peers import replayed, stream

    queue = c_void_p(stream().ptr)
    source, target = cp.asarray(rows), cp.empty(rows.shape, rows.dtype)
    size = ctypes.c_size_t()

    def run(scratch: int | None) -> None:
        arrays = c_void_p(source.data.ptr), c_void_p(target.data.ptr)
        kind = ("scan", "keys", "pairs").index(case.op)
        if status := nvcc.library("cub").run_cub(
            c_void_p(scratch), ctypes.byref(size), *arrays, case.count, kind, queue
        ):
            raise RuntimeError(f"CUDA status {status}")

    run(None)
    memory = cp.empty(size.value, np.uint8)
    return Contender("CUB", replayed(lambda: run(memory.data.ptr)), target.get)


def boost_compute(rows: Array) -> Contender:
    result = np.zeros_like(rows)

    def timed(calls: int) -> float:
        seconds: float = library().time_boost_compute(
            rows.ctypes.data, result.ctypes.data, *rows.shape[::-1], calls
        )
        if seconds < 0:
            raise RuntimeError("Boost.Compute failed")
        return seconds

    return Contender("Boost.Compute", timed, lambda: result)


def on_gpu(case: SortCase, rows: Array) -> list[Maker]:
    sorts = [] if case.op == "scan" else [lambda: boost_compute(rows)]
    return [lambda: cub(case, rows), *sorts]
