"""Image filters, linear algebra and sorts on the CPU, CUDA and OpenCL."""

from . import _native
from ._filter import filter
from ._linear import add, axpy, dot, gemm, gemv, max, min, mul, norm, sub, sum
from ._memory import page_locked
from ._native import Device, DeviceError, Error, InputError, Placement, Prediction
from ._placement import calibrate, explain
from ._sort import argsort, bounds, lower_bound, scan, scan_with_total, sort, upper_bound

__all__ = [
    "Device",
    "DeviceError",
    "Error",
    "InputError",
    "Placement",
    "Prediction",
    "add",
    "argsort",
    "axpy",
    "bounds",
    "calibrate",
    "devices",
    "dot",
    "explain",
    "filter",
    "gemm",
    "gemv",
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
]
__version__ = _native.version


def devices() -> list[Device]:
    """Every device: the CPU, CUDA cards, OpenCL devices, then the reference."""
    return _native.devices()
