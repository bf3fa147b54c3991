from typing import Any, Final, final

import numpy as np
from numpy.typing import NDArray

version: Final[str]

class Error(Exception): ...
class InputError(Error, ValueError): ...
class DeviceError(Error, RuntimeError): ...

@final
class Device:
    id: Final[str]
    name: Final[str]
    kind: Final[str]
    version: Final[str]
    driver_version: Final[str]
    memory_bytes: Final[int]
    local_memory_bytes: Final[int]
    units: Final[int]
    max_group_size: Final[int]
    has_f64: Final[bool]
    shares_host_memory: Final[bool]
    same_bits: Final[bool]

@final
class Pipeline:
    def output_shape(self, image: NDArray[Any], /) -> list[int]: ...

def parse(text: str, /) -> Pipeline: ...
def filter(
    pipeline: Pipeline, image: NDArray[Any], out: NDArray[Any], device: str | None
) -> None: ...
def page_locked_bytes(count: int, device: str, /) -> NDArray[np.uint8]: ...
def devices() -> list[Device]: ...
