import enum
from collections.abc import Callable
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
    hardware: Final[str]
    memory_bytes: Final[int]
    local_memory_bytes: Final[int]
    units: Final[int]
    max_group_size: Final[int]
    has_f64: Final[bool]
    shares_host_memory: Final[bool]
    same_bits: Final[bool]

@final
class Prediction:
    device: Final[str]
    start: Final[float]
    compile: Final[float]
    credit: Final[float]
    transfer: Final[float]
    kernel: Final[float]
    total: Final[float]
    share: Final[float]
    excluded: Final[str]

@final
class Placement:
    op: Final[str]
    predictions: Final[list[Prediction]]
    chosen: Final[list[str]]
    reason: Final[str]
    calibrated: Final[bool]

@final
class Pipeline:
    def output_shape(self, image: NDArray[Any], /) -> list[int]: ...

class Elementwise(enum.Enum):
    add = 0
    sub = 1
    mul = 2
    axpy = 3

class Reduction(enum.Enum):
    dot = 0
    sum = 1
    min = 2
    max = 3
    norm = 4

@final
class GemmOptions:
    def __init__(
        self, alpha: complex, beta: complex, conjugate_a: bool, conjugate_b: bool, engine: str, /
    ) -> None: ...

def elementwise(
    kind: Elementwise,
    x: NDArray[Any],
    y: NDArray[Any],
    out: NDArray[Any],
    alpha: float,
    device: str | None,
) -> None: ...
def reduce(kind: Reduction, x: NDArray[Any], y: NDArray[Any], device: str | None) -> float: ...
def product_shape(a: NDArray[Any], b: NDArray[Any], /) -> list[int]: ...
def multiply(
    a: NDArray[Any], b: NDArray[Any], out: NDArray[Any], options: GemmOptions, device: str | None
) -> None: ...
def sort(
    keys: NDArray[Any],
    values: NDArray[Any] | None,
    sorted_keys: NDArray[Any] | None,
    sorted_values: NDArray[Any] | None,
    descending: bool,
    device: str | None,
) -> None: ...
def scan(
    input: NDArray[Any],
    sums: NDArray[Any],
    total: NDArray[Any],
    inclusive: bool,
    device: str | None,
) -> None: ...
def search(
    sorted: NDArray[Any],
    queries: NDArray[Any] | None,
    counts: NDArray[Any],
    upper: bool,
    device: str | None,
) -> None: ...
def parse(text: str, /) -> Pipeline: ...
def filter(
    pipeline: Pipeline, image: NDArray[Any], out: NDArray[Any], device: str | None
) -> None: ...
def page_locked_bytes(count: int, device: str, /) -> NDArray[np.uint8]: ...
def explain(calls: Callable[[], object], /) -> list[Placement]: ...
def calibrate() -> None: ...
def devices() -> list[Device]: ...
