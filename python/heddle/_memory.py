"""Element types, and the ways to make an array."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native
from ._arguments import Where, borrowed, device_name, is_on_card, operand
from ._device_array import DeviceArray
from ._native import Device

TYPES_BY_NAME: dict[str, np.dtype[Any]] = {
    "u8": np.dtype(np.uint8),
    "u16": np.dtype(np.uint16),
    "f32": np.dtype(np.float32),
}


def empty(shape: int | Sequence[int], dtype: DTypeLike, device: Where = None) -> DeviceArray:
    """An uninitialised array on a device. Without one it roams to wherever its calls run."""
    name = device_name(device)
    extents = np.broadcast_shapes(shape)
    return DeviceArray._allocate(extents, as_dtype(dtype), None if name == "auto" else name)


def array(values: Any, device: Where = None) -> DeviceArray:
    """A copy of any array on a device. Without one it roams to wherever its calls run."""
    source = operand(values)
    source = source.astype(source.dtype.newbyteorder("="), copy=False)
    copy = empty(source.shape, source.dtype, device)
    _native.copy(source, copy)
    return copy


def from_dlpack(values: Any) -> DeviceArray | NDArray[Any]:
    """Another library's array, with no copy: a device array if it is on a card, else NumPy's."""
    if isinstance(values, DeviceArray):
        return values
    if not is_on_card(values):
        return np.from_dlpack(values)
    shared = borrowed(values)
    shared._memory.is_shared = True
    return shared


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
