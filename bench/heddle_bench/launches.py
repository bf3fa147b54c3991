"""What a call costs apart from its arithmetic: launches, and transfers of host data."""

import ctypes
import statistics
from collections.abc import Callable, Iterator

import numpy as np

from . import nvcc
from .cases import SMALL, Case, window
from .contest import Contender, looped, race
from .report import Row
from .shim import Job, Memory, Style, require_right

CALLS = 1000


def plain_cuda() -> Callable[[int, int], float]:
    function = nvcc.library("launch").time_launches
    function.restype = ctypes.c_double
    return function


def launches(device: str, rounds: int) -> Iterator[Row]:
    """Seconds a call in a run of 1000, and the part of it spent queuing."""
    for shape in ((8, 32, 1), SMALL):
        case = Case((window("dense", 3),), shape, "f32")
        image = case.image()
        job = Job.of_filter(case, image, device, Memory.DEVICE)
        require_right(case, image, job.result())
        for style in Style:
            samples: dict[str, list[float]] = {}
            for _ in range(rounds):
                times = {"Heddle": job.time(style, CALLS), "queuing": job.queuing.value}
                if device == "cuda" and shape != SMALL:
                    times["plain CUDA"] = plain_cuda()(style, CALLS)
                for name, seconds in times.items():
                    samples.setdefault(name, []).append(seconds / CALLS)
            medians = {name: statistics.median(values) for name, values in samples.items()}
            yield {
                "case": f"{device}, {shape[1]}x{shape[0]}, {style.name.lower()}",
                "seconds": medians,
            }


def transfer(shape: tuple[int, int, int], rounds: int) -> Row:
    """Host array to host array, beside cudaMemcpy, NPP and cudaMemcpy."""
    from .cuda_peers import stream
    from .npp_peer import NppChain

    case = Case((window("dense", 3),), shape, "f32")
    image = case.image()
    output = np.zeros_like(image)
    chain = NppChain(case, image, "dense")

    def by_hand() -> None:
        chain.input.set(image)
        chain.run()
        chain.output.get(out=output)

    contenders = [Contender("NPP", looped(by_hand, stream().synchronize))]
    for name, device, memory in (
        ("Heddle", "cuda", Memory.HOST),
        ("page-locked", "cuda", Memory.PAGE_LOCKED),
        ("OpenCL", "opencl", Memory.HOST),
        ("OpenCL page-locked", "opencl", Memory.PAGE_LOCKED),
    ):
        job = Job.of_filter(case, image, device, memory)
        require_right(case, image, job.result())
        contenders.append(job.contender(name, Style.WAITED))
    times = race(contenders, rounds, best=False)
    np.testing.assert_allclose(output[1:-1, 1:-1], job.output[1:-1, 1:-1], rtol=1e-5)
    return {"case": case.name, "seconds": times}
