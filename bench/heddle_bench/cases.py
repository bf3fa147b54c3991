"""The filters that are timed: a few by name, and a grid drawn from a seed."""

import math
import random
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Image = NDArray[Any]
Weights = NDArray[np.float32]

DTYPES: dict[str, Any] = {"u8": np.uint8, "u16": np.uint16, "f32": np.float32}
BORDERS = ("mirror", "reflect", "nearest", "wrap", "zero")
WINDOW_KINDS = ("dense", "separable", "gaussian", "box", "sobel")
# Larger draws are halved, so that the slowest peer finishes a grid in minutes.
MAX_OPERATIONS = 3e10


def numbers(weights: Weights) -> str:
    return ",".join(f"{weight:.9g}" for weight in weights)


@dataclass(frozen=True)
class Stage:
    """`weights` is a matrix for dense, else one row. `value` is a sigma, factor or threshold."""

    kind: str
    weights: Weights = field(default_factory=lambda: np.zeros(0, np.float32))
    value: float = 0

    @property
    def size(self) -> int:
        return {"sobel": 3, "mix": 1}.get(self.kind, max(len(self.weights), 1))

    @property
    def label(self) -> str:
        return f"{self.kind}{self.size}" if self.kind in WINDOW_KINDS[:4] else self.kind

    @property
    def operations(self) -> int:
        """Multiply-adds for each input sample, by the direct method."""
        if self.kind in ("separable", "gaussian"):
            return 2 * self.size
        return {"dense": self.size**2, "box": 4, "sobel": 8}.get(self.kind, 1)

    def text(self, border: str) -> str:
        if self.kind == "dense":
            return f"correlate kernel={';'.join(map(numbers, self.weights))} border={border}"
        row = numbers(self.weights)
        return {
            "separable": f"separable x={row} y={row} border={border}",
            "gaussian": f"gaussian sigma={self.value} size={self.size} border={border}",
            "box": f"box size={self.size} border={border}",
            "sobel": f"sobel border={border}",
            "mix": f"mix weights={row}",
            "scale": f"scale factor={self.value}",
            "threshold": f"threshold value={self.value}",
        }[self.kind]


def window(kind: str, size: int, sigma: float | None = None) -> Stage:
    """Weights are positive and add up to 1, so peers may keep integers between stages."""
    if kind == "sobel":
        return Stage(kind)
    sigma = sigma or (size - 1) / 6
    weights = np.random.default_rng(size).uniform(0.2, 1, (size, size) if kind == "dense" else size)
    if kind == "gaussian":
        weights = np.exp(-0.5 * ((np.arange(size) - size // 2) / sigma) ** 2)
    if kind == "box":
        weights = np.ones(size)
    return Stage(kind, (weights / weights.sum()).astype(np.float32), sigma)


def gray(channels: int) -> Stage:
    return Stage("mix", np.array([0.299, 0.587, 0.114, 0][:channels], np.float32))


@dataclass(frozen=True)
class Case:
    stages: tuple[Stage, ...]
    shape: tuple[int, int, int]
    dtype: str
    border: str = "mirror"

    @property
    def name(self) -> str:
        height, width, channels = self.shape
        labels = ", ".join(stage.label for stage in self.stages)
        return f"{labels}; {width}x{height}x{channels} {self.dtype}, {self.border}"

    @property
    def text(self) -> str:
        return " | ".join(stage.text(self.border) for stage in self.stages)

    @property
    def halo(self) -> int:
        return sum(stage.size // 2 for stage in self.stages)

    @property
    def top(self) -> int:
        return 65535 if self.dtype == "u16" else 255

    @property
    def output_shape(self) -> tuple[int, int, int]:
        mixed = any(stage.kind == "mix" for stage in self.stages)
        return (self.shape[0], self.shape[1], 1 if mixed else self.shape[2])

    @property
    def operations(self) -> float:
        height, width, channels = self.shape
        total = 0
        for stage in self.stages:
            total += stage.operations * channels
            channels = 1 if stage.kind == "mix" else channels
        return float(total * height * width)

    @property
    def copy_bytes(self) -> int:
        """A copy of this many bytes moves as much as the filter must."""
        samples = math.prod(self.shape) + math.prod(self.output_shape)
        return int(samples * np.dtype(DTYPES[self.dtype]).itemsize // 2)

    def image(self) -> Image:
        """Noise on random blocks, so that even a wide blur leaves something to compare."""
        height, width, channels = self.shape
        generator = np.random.default_rng(1)
        blocks = generator.random((23, 21, channels)).repeat(23, 0).repeat(25, 1)
        patch = (0.8 * blocks + 0.2 * generator.random(blocks.shape)) * self.top
        repeats = (-(-height // patch.shape[0]), -(-width // patch.shape[1]), 1)
        tiled = np.tile(patch.astype(DTYPES[self.dtype]), repeats)
        return np.ascontiguousarray(tiled[:height, :width])


SMALL = (512, 1014, 1)
LARGE = (4096, 4096, 1)
RGB = (2160, 3840, 3)
RGBA = (2160, 3840, 4)
EDGES = (gray(3), window("gaussian", 5, 1), Stage("sobel"), Stage("threshold", value=80))

NAMED = {
    "cpu": [
        Case((window("dense", 3),), SMALL, "f32"),
        Case((window("dense", 15),), SMALL, "f32"),
        Case((window("dense", 3),), LARGE, "f32"),
        Case((window("gaussian", 15),), LARGE, "f32"),
        Case((window("dense", 15),), LARGE, "f32"),
        Case((window("gaussian", 5, 1),), RGB, "u8"),
        Case((window("gaussian", 15),), RGB, "u8"),
        Case(EDGES, RGB, "u8"),
    ],
    "gpu": [
        Case((window("dense", 3),), LARGE, "f32"),
        Case((window("dense", 7),), LARGE, "f32"),
        Case((window("dense", 15),), LARGE, "f32"),
        Case((window("gaussian", 15),), LARGE, "f32"),
        Case((window("gaussian", 31),), LARGE, "f32"),
        Case((window("gaussian", 5, 1),), RGBA, "u8"),
        Case((Stage("sobel"),), RGBA, "u8"),
        Case(EDGES, RGB, "u8"),
    ],
}


def draw_stages(dice: random.Random, count: int, channels: int, top: int) -> tuple[Stage, ...]:
    def any_window() -> Stage:
        size = round(math.exp(dice.uniform(math.log(2.5), math.log(63)))) | 1
        return window(dice.choice(("dense", *WINDOW_KINDS)), size)

    stages = [any_window()]
    if count > 1 and channels > 1 and dice.random() < 0.3:
        stages.insert(0, gray(channels))
    while len(stages) < count:
        if len(stages) == count - 1 and dice.random() < 0.3:
            stages.append(Stage("threshold", value=top // 4))
        else:
            stages.append(Stage("scale", value=0.75) if dice.random() < 0.25 else any_window())
    return tuple(stages)


def grid(seed: int, count: int) -> list[Case]:
    """Sides and kernel sizes are log-uniform; widths are odd; a third have one stage."""
    dice = random.Random(seed)
    cases = []
    for _ in range(count):
        dtype = dice.choice(list(DTYPES))
        channels = dice.choice((1, 3, 4))
        top = 65535 if dtype == "u16" else 255
        stages = draw_stages(dice, dice.choice((1, 1, 2, 3, 4, 5)), channels, top)
        width = round(64 * 128 ** dice.random())
        height = min(max(round(width * dice.uniform(0.5, 1.3)), 64), 8192)
        case = Case(stages, (height, min(width | 1, 8191), channels), dtype, dice.choice(BORDERS))
        while case.operations > MAX_OPERATIONS:
            height, width = height // 2, width // 2
            case = Case(stages, (height, width | 1, channels), dtype, case.border)
        cases.append(case)
    return cases
