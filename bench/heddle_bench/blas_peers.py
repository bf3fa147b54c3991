"""OpenBLAS and MKL, called from a C loop so that Python's time does not count."""

import ctypes
import functools
import os
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from . import shim
from .contest import Contender, Maker
from .linear_cases import Array, Product


@functools.cache
def libraries() -> dict[str, ctypes.CDLL]:
    # Idle threads would otherwise spin for up to 200 ms, on the cores of whoever runs next.
    os.environ.update(OPENBLAS_THREAD_TIMEOUT="21", KMP_BLOCKTIME="1", GOMP_SPINCOUNT="30000")
    os.environ.pop("OPENBLAS_CORETYPE", None)
    os.environ.pop("OPENBLAS_L2_SIZE", None)

    def within(package: str, pattern: str) -> list[Path]:
        spec = find_spec(package)
        return list(Path(spec.origin).parent.glob(pattern)) if spec and spec.origin else []

    found = {
        "OpenBLAS": within("scipy_openblas32", "lib/libscipy_openblas*.so"),
        # PyTorch has MKL built in.
        "MKL": [
            *Path(sys.prefix).glob("lib/libmkl_rt.so*"),
            *within("torch", "lib/libtorch_cpu.so"),
        ],
    }
    return {name: ctypes.CDLL(str(paths[0])) for name, paths in found.items() if paths}


def fortran_call(name: str, routine: str, product: Product, a: Array, b: Array) -> Contender:
    """`routine` is gemm, gemv, or MKL's gemm_batch_strided."""
    function = getattr(
        libraries()[name], f"{'scipy_' * (name == 'OpenBLAS')}{product.letter}{routine}_"
    )
    c = np.zeros((product.batch, product.m, product.n), a.dtype)
    values = product.blas_calls(a, b, c, np.ones(1, a.dtype), np.zeros(1, a.dtype))[routine[:4]]
    if batched := routine.endswith("strided"):
        values = [
            *values[:8],
            b[0].size,
            *values[8:10],
            a[0].size,
            *values[10:],
            c[0].size,
            product.batch,
        ]

    def boxed(value: Any) -> Array:
        return (
            value
            if isinstance(value, np.ndarray)
            else np.array([ord(value) if isinstance(value, str) else value], np.int32)
        )

    boxes = [boxed(value) for value in values]
    table = np.ones((1 if batched else product.batch, 20), np.int64)
    for column, box in enumerate(boxes):
        table[:, column] = box.ctypes.data + np.arange(len(table)) * (
            box.strides[0] if box.ndim == 3 else 0
        )

    def timed(calls: int, _alive: object = boxes) -> float:
        return float(shim.call("fortran", function, table.ctypes.data, len(table), calls))

    return Contender(f"{name}/{routine}", timed, lambda: c)


def on_cpu(product: Product, a: Array, b: Array) -> list[Maker]:
    routines = ["gemm", *["gemv"] * (product.n == 1), *["gemm_batch_strided"] * (product.batch > 1)]
    return [
        functools.partial(fortran_call, name, routine, product, a, b)
        for name in libraries()
        for routine in routines
        if name == "MKL" or len(routine) == 4
    ]
