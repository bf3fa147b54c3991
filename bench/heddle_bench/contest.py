"""Checking and timing several implementations of one case in turns."""

import statistics
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from .cases import Case, Image


@dataclass
class Contender:
    """`name` is "Library" or "Library/variant". `time(n)` gives the seconds for n calls."""

    name: str
    time: Callable[[int], float]
    result: Callable[[], Image] | None = None


Maker = Callable[[], Contender]


def looped(
    call: Callable[[], object], wait: Callable[[], object] | None = None
) -> Callable[[int], float]:
    def timed(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            call()
        if wait:
            wait()
        return time.perf_counter() - start

    return timed


def tolerance(case: Case) -> float:
    """Peers may round between passes, use fixed-point weights, or go through a transform."""
    step = case.top / 1000 if case.dtype == "f32" else 2 + case.top / 1000
    allowed = 0.0
    for stage in case.stages:
        allowed = allowed * (6 if stage.kind == "sobel" else 1) + step
    return min(allowed, case.top / 8)


def agrees(case: Case, expected: Image, result: Image) -> bool:
    """Only the inside counts, so a peer that lacks the border may use its fastest."""
    height, width, _ = case.shape
    if 2 * case.halo >= min(height, width):
        return bool(np.isfinite(result).all())
    inside = np.s_[case.halo : height - case.halo : 1 + height // 64, case.halo : width - case.halo]
    theirs = result.reshape(case.output_shape)[inside].astype(np.float64)
    ours = expected[inside].astype(np.float64)
    if case.stages[-1].kind == "threshold":
        theirs, ours = (np.maximum(values, case.stages[-1].value) for values in (theirs, ours))
    return bool((np.abs(theirs - ours) <= tolerance(case)).all())


def admit(
    makers: Iterable[Maker], is_right: Callable[[Image], bool], dropped: list[str]
) -> list[Contender]:
    """The contenders that run and give the right result. The rest are listed in `dropped`."""
    admitted = []
    for make in makers:
        try:
            contender = make()
            contender.time(1)
            if contender.result is None or is_right(contender.result()):
                admitted.append(contender)
            else:
                dropped.append(f"{contender.name}: wrong result")
        except Exception as error:  # noqa: BLE001 (each peer has its own types)
            dropped.append(f"{type(error).__name__}: {str(error)[:200]}")
    return admitted


def race(
    contenders: list[Contender], rounds: int, best: bool, batch_seconds: float = 3e-3
) -> dict[str, float]:
    """Seconds a call for each library's fastest variant: the best or the median of the rounds."""
    once = {c.name: min(c.time(1), 1.0) for c in contenders}
    calls = {
        name: max(1, min(200, round(batch_seconds / seconds))) for name, seconds in once.items()
    }
    samples: dict[str, list[float]] = {c.name: [] for c in contenders}
    for round_index in range(rounds):
        for contender in contenders:
            name = contender.name
            library = name.split("/")[0]
            rivals = [
                min(s) for other, s in samples.items() if s and other.split("/")[0] == library
            ]
            if once[name] == 1 and min(once.values()) < 0.3 and round_index >= 1:
                continue
            if round_index >= 2 and (
                min(samples[name]) > 0.5 or min(samples[name]) > 1.5 * min(rivals)
            ):
                continue
            if once[name] < 0.1:
                # Warms the caches, and outlasts the spinning threads of the one before.
                contender.time(calls[name])
            samples[name].append(contender.time(calls[name]) / calls[name])
    times: dict[str, float] = {}
    for name, seconds in samples.items():
        library = name.split("/")[0]
        value = min(seconds) if best else statistics.median(seconds)
        times[library] = min(value, times.get(library, value))
    return times
