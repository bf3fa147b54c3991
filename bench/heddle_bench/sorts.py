"""The suites of sorts and scans: each case on Heddle and its peers."""

import importlib.util
from collections.abc import Callable

import numpy as np

from . import sort_peers
from .contest import Contender, admit, looped, race
from .linear import copy_floors
from .linear_cases import Array
from .report import Row, row_of
from .shim import Job, Memory, Style
from .sort_cases import SortCase, packed, unpacked


def from_python(case: SortCase, rows: Array) -> list[Contender]:
    if importlib.util.find_spec("heddle") is None:
        return []
    import heddle

    function: Callable[..., object] = heddle.scan if case.op == "scan" else heddle.sort
    arrays = tuple(rows)
    return [Contender("Python", looped(lambda: function(*arrays, device="cpu")))]


def compare(device: str, case: SortCase, rounds: int) -> Row:
    rows = case.rows()
    if case.op == "scan":
        expected = np.cumsum(rows, axis=1, dtype=rows.dtype) - rows
    else:
        expected = unpacked(np.sort(packed(rows)))

    def checked(name: str, where: str) -> Contender:
        on_cpu = where == "cpu"
        # Like its peers, the CPU sorts in place, and a GPU from one array to another.
        in_place = on_cpu and case.op != "scan"
        output = rows.copy()
        source = output if in_place else rows
        memory = Memory.HOST if on_cpu else Memory.DEVICE
        job = Job.of_arrays(case.op, where, (source[0], source[-1], output), "", memory)
        if not np.array_equal(job.result(), expected):
            raise AssertionError(f"Heddle's result is wrong: {case.name} on {where}")
        if in_place:
            timed = sort_peers.in_place(rows, output, lambda: job.time(Style.WAITED, 1))
            return Contender(name, timed)
        return job.contender(name, Style.WAITED if on_cpu else Style.REPLAYED)

    contenders = [checked("Heddle", device)]
    contenders += from_python(case, rows) if device == "cpu" else [checked("OpenCL", "opencl")]
    peers = (sort_peers.on_cpu if device == "cpu" else sort_peers.on_gpu)(case, rows)
    dropped: list[str] = []
    contenders += admit(peers, lambda result: np.array_equal(result, expected), dropped)
    if case.op == "scan":
        contenders += copy_floors(device, 2 * rows.nbytes)
    return row_of(case.name, race(contenders, rounds, best=device == "cpu"), dropped)
