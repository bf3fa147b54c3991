"""Image filters, linear algebra and sorts on the CPU, CUDA and OpenCL."""

import importlib
from types import ModuleType

from . import _native
from ._device_array import DeviceArray
from ._filter import filter, halo
from ._linear import add, axpy, dot, gemm, gemv, max, min, mul, norm, sub, sum
from ._memory import array, empty, from_dlpack, page_locked
from ._native import Device, DeviceError, Error, InputError, Placement, Prediction
from ._placement import calibrate, explain
from ._sort import argsort, bounds, lower_bound, scan, scan_with_total, sort, upper_bound
from ._verify import Verification, verify

__all__ = [
    "Device",
    "DeviceArray",
    "DeviceError",
    "Error",
    "InputError",
    "Placement",
    "Prediction",
    "Verification",
    "add",
    "argsort",
    "array",
    "axpy",
    "bounds",
    "calibrate",
    "devices",
    "dot",
    "empty",
    "explain",
    "filter",
    "from_dlpack",
    "gemm",
    "gemv",
    "halo",
    "lower_bound",
    "max",
    "min",
    "mul",
    "norm",
    "page_locked",
    "scan",
    "scan_with_total",
    "sort",
    "sub",
    "sum",
    "upper_bound",
    "verify",
]
__version__ = _native.version


def devices() -> list[Device]:
    """Every device: the CPU, CUDA cards, OpenCL devices, then the reference."""
    return _native.devices()


def __getattr__(name: str) -> ModuleType:
    # Dask is optional, and slow to import.
    if name == "dask":
        return importlib.import_module(".dask", __name__)
    raise AttributeError(f"module 'heddle' has no attribute {name!r}")
