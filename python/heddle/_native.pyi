import enum
from collections.abc import Callable, Sequence
from typing import Any, Final, final

import numpy as np
from numpy.typing import NDArray

from ._arguments import Array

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
    move: Final[float]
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
    def output_shape(self, image: Array, /) -> tuple[int, ...]: ...
    def halo(self) -> tuple[int, int]: ...

@final
class Check:
    samples: Final[int]
    mismatches: Final[int]

@final
class View:
    dtype: Final[int]
    shape: Final[tuple[int, ...]]
    strides: Final[tuple[int, ...]]
    device: Final[str]
    def part(
        self, offset: int, dtype: int, shape: Sequence[int], strides: Sequence[int], /
    ) -> View: ...
    def lend(self, card: int, /) -> Any: ...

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
    x: Array,
    y: Array,
    out: Array,
    alpha: float,
    device: str | None,
) -> None: ...
def reduce(kind: Reduction, x: Array, y: Array, device: str | None) -> float: ...
def product_shape(a: Array, b: Array, /) -> tuple[int, ...]: ...
def multiply(a: Array, b: Array, out: Array, options: GemmOptions, device: str | None) -> None: ...
def sort(
    keys: Array,
    values: Array | None,
    sorted_keys: Array | None,
    sorted_values: Array | None,
    descending: bool,
    device: str | None,
) -> None: ...
def scan(
    input: Array,
    sums: Array,
    total: Array | None,
    inclusive: bool,
    device: str | None,
) -> None: ...
def search(
    sorted: Array,
    queries: Array | None,
    counts: Array,
    upper: bool,
    device: str | None,
) -> None: ...
def parse(text: str, /) -> Pipeline: ...
def filter(pipeline: Pipeline, image: Array, out: Array, device: str | None) -> None: ...
def allocate(device: str | None, dtype: int, shape: Sequence[int]) -> View: ...
def borrow(card: str, produce: Callable[[int], object], /) -> tuple[View, bool]: ...
def copy(source: Array, target: Array, /) -> None: ...
def finish_all(card: str, /) -> None: ...
def verify(calls: Callable[[], object], /) -> list[Check]: ...
def page_locked_bytes(count: int, device: str, /) -> NDArray[np.uint8]: ...
def explain(calls: Callable[[], object], /) -> list[Placement]: ...
def calibrate() -> None: ...
def devices() -> list[Device]: ...
