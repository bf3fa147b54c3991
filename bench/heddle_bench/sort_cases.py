"""The sorts and scans that are timed."""

import math
from dataclasses import dataclass

import numpy as np

from .linear_cases import Array

SPREADS = ("uniform", "12-bit", "sorted", "reversed", "few distinct", "skewed", "all equal")


@dataclass(frozen=True)
class SortCase:
    """Of u32. `op` is "keys", "pairs" or "scan"."""

    op: str
    count: int
    spread: str = "uniform"

    @property
    def name(self) -> str:
        return f"{self.op}, {self.count:,}, {self.spread}"

    def keys(self) -> Array:
        random = np.random.default_rng(self.count)
        keys = random.integers(0, 2**32, self.count, np.uint32)
        match self.spread:
            case "12-bit":
                keys &= 4095
            case "sorted" | "reversed":
                keys.sort()
            case "few distinct":
                keys = keys[keys & 15]
            case "skewed":
                # Every magnitude is as likely as any other.
                keys >>= random.integers(0, 32, self.count, np.uint8)
            case "all equal":
                keys[:] = keys[0]
        return keys[::-1] if self.spread == "reversed" else keys

    def rows(self) -> Array:
        """The keys, and under them any values, which count up."""
        values = [np.arange(self.count, dtype=np.uint32)] if self.op == "pairs" else []
        return np.stack([self.keys(), *values])


def packed(rows: Array) -> Array:
    """One number an element, which lets a sort that is not stable give the stable result."""
    return np.ascontiguousarray(rows[::-1].T).view(f"u{4 * len(rows)}").ravel()


def unpacked(numbers: Array) -> Array:
    return numbers.view(np.uint32).reshape(len(numbers), -1).T[::-1]


NAMED = {
    "cpu": [
        *(SortCase(op, count) for op in ("keys", "pairs") for count in (1000, 1 << 24, 1 << 27)),
        SortCase("scan", 1 << 27),
    ],
    "gpu": [
        SortCase("pairs", 1000),
        SortCase("pairs", 10_240),
        SortCase("pairs", 1 << 24, "12-bit"),
        SortCase("pairs", 1 << 24),
        SortCase("pairs", 1 << 27),
        SortCase("keys", 1 << 24),
        SortCase("scan", 1 << 27),
    ],
}


def grid(seed: int, count: int) -> list[SortCase]:
    """Keys, pairs and each spread in turn, with log-uniform counts from 1,000 to 2^27."""
    exponents = np.random.default_rng(seed).uniform(math.log2(1000), 27, count)
    return [
        SortCase(("keys", "pairs")[i % 2], round(2**exponent), SPREADS[i % len(SPREADS)])
        for i, exponent in enumerate(exponents)
    ]
