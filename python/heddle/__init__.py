"""Image filters and linear algebra on the CPU, CUDA and OpenCL."""

from . import _native
from ._filter import filter
from ._linear import add, axpy, dot, gemm, gemv, max, min, mul, norm, sub, sum
from ._memory import page_locked
from ._native import Device, DeviceError, Error, InputError

__all__ = [
    "Device",
    "DeviceError",
    "Error",
    "InputError",
    "add",
    "axpy",
    "devices",
    "dot",
    "filter",
    "gemm",
    "gemv",
    "max",
    "min",
    "mul",
    "norm",
    "page_locked",
    "sub",
    "sum",
]
__version__ = _native.version


def devices() -> list[Device]:
    """Every device: the CPU, CUDA cards, OpenCL devices, then the reference."""
    return _native.devices()
