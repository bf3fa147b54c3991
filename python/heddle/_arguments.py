"""What the functions' signatures share, and how any kind of array becomes an operand."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._device_array import DLPACK_CUDA, DLPACK_CUDA_MANAGED, DeviceArray, Memory
from ._native import Device

# A NumPy array, unless device arrays went in. Naming those here would make every caller narrow it.
Array = NDArray[Any] | Any
Where = str | Device | None


def device_name(device: Where) -> str | None:
    return None if device is None else str(device)


def is_on_card(values: Any) -> bool:
    locate = getattr(values, "__dlpack_device__", None)
    return locate is not None and locate()[0] in (DLPACK_CUDA, DLPACK_CUDA_MANAGED)


def borrowed(values: Any) -> DeviceArray:
    """Another library's array on a card, once the work on that library's stream has ended."""

    def produce(stream: int) -> Any:
        try:
            return values.__dlpack__(stream=stream, max_version=(1, 0))
        except TypeError:
            return values.__dlpack__(stream=stream)

    card = f"cuda:{values.__dlpack_device__()[1]}"
    view, is_writable = _native.borrow(card, produce)
    return DeviceArray._of(view, Memory(card, is_writable))


def operand(values: Any) -> Array:
    if type(values) is np.ndarray:
        return values
    if type(values) is DeviceArray:
        return values._settled() if values._memory.is_shared else values
    if is_on_card(values):
        return borrowed(values)
    if hasattr(values, "__dlpack__") and not hasattr(values, "__array__"):
        return np.from_dlpack(values)
    return np.asarray(values)


def output(op: str, out: Any) -> Array:
    if isinstance(out, np.ndarray):
        return out
    if isinstance(out, DeviceArray):
        return out._as_output()
    if not hasattr(out, "__dlpack__"):
        raise TypeError(
            f"{op}: out must be a NumPy array or speak DLPack, not {type(out).__name__}"
        )
    return borrowed(out)._as_output() if is_on_card(out) else np.from_dlpack(out)


def new_result(
    shape: tuple[int, ...], dtype: np.dtype[Any], first: Array, second: Array = None
) -> Array:
    """Uninitialised, and where these operands are."""
    if type(first) is not DeviceArray and type(second) is not DeviceArray:
        return np.empty(shape, dtype)
    home = first._memory.device if type(first) is DeviceArray else None
    if home is None and type(second) is DeviceArray:
        home = second._memory.device
    return DeviceArray._allocate(shape, dtype, home)
