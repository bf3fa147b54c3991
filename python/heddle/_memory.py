"""Element types, and host memory that a device reaches directly."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._native import Device

TYPES_BY_NAME: dict[str, np.dtype[Any]] = {
    "u8": np.dtype(np.uint8),
    "u16": np.dtype(np.uint16),
    "f32": np.dtype(np.float32),
}


def page_locked(shape: int | Sequence[int], dtype: DTypeLike, device: str | Device) -> NDArray[Any]:
    """An uninitialised array that `device` reads and writes at the full rate of its link."""
    element = as_dtype(dtype)
    if element.kind not in "biufc":
        raise TypeError(f"page_locked: the elements must be numbers, not {element}")
    # Has NumPy check the shape, and allocates nothing.
    outline = np.broadcast_to(np.empty((), element), shape)
    memory = _native.page_locked_bytes(outline.nbytes, str(device))
    return memory.view(element).reshape(outline.shape)


def as_dtype(dtype: DTypeLike) -> np.dtype[Any]:
    # To NumPy "u8" is eight bytes, which nobody who knows Heddle's names would mean.
    if isinstance(dtype, str) and dtype in TYPES_BY_NAME:
        return TYPES_BY_NAME[dtype]
    return np.dtype(dtype)
