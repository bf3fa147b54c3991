"""The filter suites: each case on Heddle, its peers and the floor."""

import importlib.util
from functools import partial

import numpy as np

from . import halide_peer, opencv_peer, shim
from .cases import Case, Image
from .contest import Contender, admit, agrees, looped, race
from .report import Row, row_of
from .shim import Job, Memory, Style


def from_python(case: Case, image: Image, expected: Image) -> list[Contender]:
    if importlib.util.find_spec("heddle") is None:
        return []
    import heddle

    text, output = case.text, np.empty_like(expected)
    timed = looped(lambda: heddle.filter(image, text, device="cpu", out=output))
    timed(1)
    np.testing.assert_array_equal(output, expected)
    return [Contender("Python", timed)]


def on_cpu(case: Case, rounds: int) -> Row:
    image = case.image()
    job = Job.of_filter(case, image, "cpu", Memory.HOST)
    shim.require_right(case, image, job.output)
    threads = shim.call("threads")
    dropped: list[str] = []
    peers = opencv_peer.on_cpu(case, image, threads) + halide_peer.on_cpu(case, image, threads)
    contenders = [
        job.contender("Heddle", Style.WAITED),
        *from_python(case, image, job.output),
        *admit(peers, partial(agrees, case, job.output), dropped),
        *shim.copy_floors(case.copy_bytes),
        shim.peak_floor(case.operations),
    ]
    return row_of(case.name, race(contenders, rounds, best=True), dropped)


def on_gpu(case: Case, rounds: int) -> Row:
    from . import cuda_peers, npp_peer

    image = case.image()
    expected = Job.of_filter(case, image, "cpu", Memory.HOST).output
    shim.require_right(case, image, expected)
    contenders = []
    for name, device in (("Heddle", "cuda"), ("OpenCL", "opencl")):
        job = Job.of_filter(case, image, device, Memory.DEVICE)
        if not np.array_equal(job.result(), expected):
            raise AssertionError(f"{device} differs from the CPU: {case.name}")
        contenders.append(job.contender(name, Style.REPLAYED))
    dropped: list[str] = []
    peers = (
        npp_peer.peers(case, image)
        + cuda_peers.peers(case, image)
        + opencv_peer.on_opencl(case, image)
    )
    contenders += admit(peers, partial(agrees, case, expected), dropped)
    contenders += [cuda_peers.copy_floor(case.copy_bytes), cuda_peers.peak_floor(case)]
    return row_of(case.name, race(contenders, rounds, best=False), dropped)
