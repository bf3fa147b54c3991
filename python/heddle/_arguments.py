"""What the functions' signatures share."""

from typing import Any

from numpy.typing import NDArray

from ._native import Device

Array = NDArray[Any]
Where = str | Device | None


def device_name(device: Where) -> str | None:
    return None if device is None else str(device)
