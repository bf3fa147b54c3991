"""cuBLAS, replayed from graphs as Heddle is."""

import ctypes
import functools
from typing import Any

import cupy as cp
import numpy as np
from cuda.pathfinder import load_nvidia_dynamic_lib

from .contest import Contender, Maker
from .cuda_peers import replayed, stream
from .linear_cases import Array, Product


@functools.cache
def session() -> tuple[ctypes.CDLL, ctypes.c_void_p, Any]:
    library = ctypes.CDLL(load_nvidia_dynamic_lib("cublas").abs_path)
    handle = ctypes.c_void_p()
    workspace = cp.empty(32 << 20, np.uint8)
    library.cublasCreate_v2(ctypes.byref(handle))
    library.cublasSetStream_v2(handle, ctypes.c_void_p(stream().ptr))
    library.cublasSetWorkspace_v2(
        handle, ctypes.c_void_p(workspace.data.ptr), ctypes.c_size_t(workspace.size)
    )
    return library, handle, workspace


def contender(routine: str, product: Product, a: Array, b: Array) -> Contender:
    library, handle, _ = session()
    left, right = cp.asarray(a), cp.asarray(b)
    c = cp.zeros((product.batch, product.m, product.n), a.dtype)
    values = product.blas_calls(left, right, c, np.ones(1, a.dtype), np.zeros(1, a.dtype))[routine]
    if product.batch > 1:
        steps = [ctypes.c_int64(array[0].size) for array in (b, a, c)]
        values = [
            *values[:8],
            steps[0],
            *values[8:10],
            steps[1],
            *values[10:],
            steps[2],
            product.batch,
        ]
    suffix = "StridedBatched" if product.batch > 1 else "_v2"
    function = getattr(library, f"cublas{product.letter.upper()}{routine}{suffix}")

    def passed(value: Any) -> Any:
        if isinstance(value, np.ndarray | cp.ndarray):
            return ctypes.c_void_p(
                value.ctypes.data if isinstance(value, np.ndarray) else value.data.ptr
            )
        return "NT".index(value) if isinstance(value, str) else value

    arguments = [passed(value) for value in values]

    def run(_alive: object = values) -> None:
        if status := function(handle, *arguments):
            raise RuntimeError(f"cuBLAS status {status}")

    return Contender(f"cuBLAS/{routine}", replayed(run), c.get)


def on_gpu(product: Product, a: Array, b: Array) -> list[Maker]:
    return [
        functools.partial(contender, routine, product, a, b)
        for routine in ["gemm", *["gemv"] * (product.n == 1)]
    ]
