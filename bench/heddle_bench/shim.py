"""Heddle's C++ API and the CPU's floors, through bench/shim.cpp."""

import ctypes
import enum
import functools
import os
from ctypes import c_bool, c_char_p, c_double, c_int, c_int64, c_void_p
from typing import Any

import numpy as np

from .cases import DTYPES, Case, Image
from .contest import Contender


class Memory(enum.IntEnum):
    HOST = 0
    DEVICE = 1
    PAGE_LOCKED = 2


class Style(enum.IntEnum):
    WAITED = 0
    QUEUED = 1
    REPLAYED = 2


SIGNATURES: dict[str, tuple[Any, ...]] = {
    "error": (c_char_p,),
    "device_name": (c_char_p, c_char_p),
    "open": (c_void_p, c_char_p, c_char_p, c_char_p, c_void_p, c_void_p, c_void_p, c_int),
    "open_arrays": (c_void_p, c_char_p, c_char_p, c_char_p, c_char_p, c_void_p, c_void_p, c_int),
    "fortran": (c_double, c_void_p, c_void_p, c_int64, c_int),
    "close": (None, c_void_p),
    "time": (c_double, c_void_p, c_int, c_int, c_void_p),
    "fetch": (c_int, c_void_p),
    "verify": (c_int64, c_void_p),
    "copy": (c_double, c_void_p, c_void_p, c_int64, c_bool, c_int),
    "peak_rate": (c_double,),
    "threads": (c_int,),
}


@functools.cache
def library() -> ctypes.CDLL:
    shim = ctypes.CDLL(os.path.join(os.environ["HEDDLE_BUILD"], "lib", "libheddle_bench_shim.so"))
    for name, (result, *arguments) in SIGNATURES.items():
        function = getattr(shim, f"bench_{name}")
        function.restype, function.argtypes = result, arguments
    return shim


def call(name: str, *arguments: object) -> Any:
    result = getattr(library(), f"bench_{name}")(*arguments)
    if name != "close" and (result is None or (not isinstance(result, bytes) and result < 0)):
        raise RuntimeError(library().bench_error().decode())
    return result


class Job:
    """One op with its arrays, compiled and run once."""

    def __init__(self, handle: int, inputs: object, output: Image) -> None:
        self.handle = handle
        self.inputs = inputs
        self.output = output
        self.queuing = c_double()

    @classmethod
    def of_filter(cls, case: Case, image: Image, device: str, memory: Memory) -> "Job":
        output = np.empty((*image.shape[:2], case.output_shape[2]), DTYPES[case.dtype])
        texts = (text.encode() for text in (device, case.text, case.dtype))
        extents = (c_int64 * 3)(*image.shape)
        return cls(
            call("open", *texts, extents, image.ctypes.data, output.ctypes.data, memory),
            image,
            output,
        )

    @classmethod
    def of_arrays(
        cls, op: str, device: str, arrays: tuple[Image, ...], form: str, memory: Memory
    ) -> "Job":
        """The arrays are dense, of one type, and the output last."""
        dtype = f"{arrays[0].dtype.kind}{8 * arrays[0].itemsize}"
        texts = (text.encode() for text in (device, op, dtype, form))
        extents = (c_int64 * 9)(*(n for array in arrays for n in (1, 1, *array.shape)[-3:]))
        addresses = (c_void_p * 3)(*(array.ctypes.data for array in arrays))
        return cls(call("open_arrays", *texts, extents, addresses, memory), arrays, arrays[-1])

    def __del__(self) -> None:
        call("close", self.handle)

    def time(self, style: Style, calls: int) -> float:
        return float(call("time", self.handle, style, calls, ctypes.byref(self.queuing)))

    def result(self) -> Image:
        call("fetch", self.handle)
        return self.output

    def contender(self, name: str, style: Style) -> Contender:
        return Contender(name, functools.partial(self.time, style), self.result)


def require_right(case: Case, image: Image, result: Image) -> None:
    """The reference is slow, so it checks two corners, whose bits the whole result must share."""
    halo, side = case.halo, 2 * case.halo + 96
    for edge, inside in ((slice(side), slice(96)), (slice(-side, None), slice(-96, None))):
        crop = Job.of_filter(case, np.ascontiguousarray(image[edge, edge]), "cpu", Memory.HOST)
        kept = slice(halo, -halo) if case.border == "wrap" else inside
        same = np.array_equal(crop.output[kept, kept], result[edge, edge][kept, kept])
        if call("verify", crop.handle) or not same:
            raise AssertionError(f"Heddle's result is wrong: {case.name}")


def copy_floors(byte_count: int) -> list[Contender]:
    source = np.random.default_rng(0).integers(0, 2**63, byte_count // 8 + 1, np.int64)
    target = source.copy()

    def timed(threaded: bool, calls: int) -> float:
        return float(
            call("copy", source.ctypes.data, target.ctypes.data, byte_count, threaded, calls)
        )

    return [
        Contender(f"copy/{threaded}", functools.partial(timed, threaded))
        for threaded in (False, True)
    ]


def peak_floor(operations: float) -> Contender:
    return Contender("peak", lambda calls: calls * operations / float(call("peak_rate")))
