"""Every op from host data to host data, through C++, Python and the command line."""

import json
import os
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .contest import Contender, looped, race
from .linear_cases import Array
from .report import Row

EDGES = "gray | gaussian sigma=1.5 | sobel"
# Elements of the first input: tiny, usual, and ten times that.
COUNTS = (1e3, 4e6, 4e7)


class Op(NamedTuple):
    name: str
    inputs: Callable[[int], list[Array]]
    call: Callable[..., object]
    # With {0} and {1} for the inputs.
    command: str


def ops(random: np.random.Generator) -> list[Op]:
    import heddle

    def floats(*shape: int) -> Array:
        return random.standard_normal(shape, np.float32)

    def words(count: int, end: int = 1 << 32) -> Array:
        return random.integers(0, end, count, np.uint32)

    def square(count: int) -> Array:
        return floats(round(count**0.5), round(count**0.5))

    def photo(count: int) -> list[Array]:
        return [random.integers(0, 256, (round(count**0.5 / 2), round(count**0.5 / 1.5), 3), "u1")]

    def pair(count: int) -> list[Array]:
        return [floats(count), floats(count)]

    out = " -o out.npy"
    return [
        Op("edges", photo, partial(heddle.filter, pipeline=EDGES), f"filter '{EDGES}' {{0}}{out}"),
        Op("add", pair, heddle.add, "vector add {0} {1}" + out),
        Op("dot", pair, heddle.dot, "vector dot {0} {1}"),
        Op("gemv", lambda n: [a := square(n), a[0]], heddle.gemv, "gemm {0} {1}" + out),
        Op("gemm", lambda n: [square(n // 4), square(n // 4)], heddle.gemm, "gemm {0} {1}" + out),
        Op("sort u32", lambda n: [words(n)], heddle.sort, "sort {0}" + out),
        Op("sort f32", lambda n: [floats(n)], heddle.sort, "sort {0}" + out),
        Op("sort f32 pairs", pair, heddle.sort, "sort {0} --values {1} --values-out v.npy" + out),
        Op("scan", lambda n: [words(n)], heddle.scan, "scan {0}" + out),
        Op(
            "bounds",
            lambda n: [np.sort(words(n, 999))],
            partial(heddle.bounds, buckets=999),
            "bounds {0} --buckets 999" + out,
        ),
    ]


def time_op(op: Op, count: int, device: str, rounds: int, folder: Path) -> Row:
    import heddle

    inputs = op.inputs(count)
    names = [f"{index}.npy" for index in range(len(inputs))]
    for name, array in zip(names, inputs, strict=True):
        np.save(folder / name, array)
    program = Path(os.environ["HEDDLE_BUILD"], "bin", "heddle")
    command = [str(program), *shlex.split(op.command.format(*names)), "--device", device]

    def run(*arguments: str) -> bytes:
        return subprocess.run(arguments, cwd=folder, check=True, capture_output=True).stdout

    call = partial(op.call, *inputs, device=device)
    if count < COUNTS[1] * 2 and not (check := heddle.verify(call)):
        raise AssertionError(f"{op.name} of {count} on {device}: {check}")
    repeats = max(3, min(2000, int(5e7 / count)))
    report = json.loads(run(*command, "--repeat", str(repeats), "--json"))
    contenders = [
        Contender("Python", looped(call)),
        Contender("command", looped(lambda: run(*command))),
        Contender("copying the files", looped(lambda: run("cp", *names, "copies"))),
    ]
    times = {"Heddle": report["seconds"]} | race(contenders, rounds, best=False)
    return {"case": f"{op.name}, {inputs[0].size:,}", "seconds": times}


def survey(device: str, seed: int, rounds: int, only: str) -> Iterator[Row]:
    random = np.random.default_rng(seed)
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "copies").mkdir()
        for op in ops(random):
            for count in COUNTS if only in op.name else ():
                drawn = round(count * random.uniform(0.8, 1.25))
                yield time_op(op, drawn, device, rounds, Path(scratch))
