"""Runs the suites and prints a table for each."""

import argparse
import json
import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from . import (
    cases,
    filters,
    launches,
    linear,
    linear_cases,
    programs,
    report,
    shim,
    sort_cases,
    sorts,
    survey,
)


def suites(
    options: argparse.Namespace,
) -> dict[str, tuple[str, Callable[[], Iterable[report.Row]]]]:
    """For each suite, its unit of time and what runs it."""
    rounds = options.rounds
    part, parts = options.part

    def each(
        run: Callable[[Any, int], report.Row], chosen: list[Any]
    ) -> Callable[[], Iterable[report.Row]]:
        return lambda: (
            run(case, rounds) for case in chosen[part::parts] if options.only in case.name
        )

    grid = cases.grid(options.seed, options.count)
    on_cpu, on_gpu = partial(linear.multiply, "cpu"), partial(linear.multiply, "cuda")
    products = partial(linear_cases.grid, options.seed, options.count)
    sort_grid = sort_cases.grid(options.seed, options.count)
    cpu_sort, gpu_sort = partial(sorts.compare, "cpu"), partial(sorts.compare, "cuda")
    return {
        "cpu-sort": ("us", each(cpu_sort, sort_cases.NAMED["cpu"])),
        "cpu-sort-grid": ("us", each(cpu_sort, sort_grid)),
        "gpu-sort": ("us", each(gpu_sort, sort_cases.NAMED["gpu"])),
        "gpu-sort-grid": ("us", each(gpu_sort, sort_grid)),
        "cpu-gemm": ("us", each(on_cpu, linear_cases.NAMED["cpu"])),
        "cpu-gemm-grid": ("us", each(on_cpu, products((16, 4096), 2e10))),
        "cpu-vector": ("us", each(partial(linear.vector, "cpu"), linear_cases.vector_ops(1 << 25))),
        "gpu-gemm": ("us", each(partial(on_gpu, with_clblast=True), linear_cases.NAMED["gpu"])),
        "gpu-gemm-grid": ("us", each(on_gpu, products((64, 8192), 3e11))),
        "gpu-vector": (
            "us",
            each(partial(linear.vector, "cuda"), linear_cases.vector_ops(1 << 26)),
        ),
        "cpu": ("ms", each(filters.on_cpu, cases.NAMED["cpu"])),
        "cpu-grid": ("ms", each(filters.on_cpu, grid)),
        "cpu-launch": ("us", lambda: launches.launches("cpu", rounds)),
        "cpu-memory": ("ms", lambda: programs.memory("cpu")),
        "survey": ("us", lambda: survey.survey(options.device, options.seed, rounds, options.only)),
        "command-line": ("ms", lambda: programs.command_lines(rounds)),
        "gpu-memory": ("ms", lambda: programs.memory("cuda")),
        "gpu": ("us", each(filters.on_gpu, cases.NAMED["gpu"])),
        "gpu-grid": ("us", each(filters.on_gpu, grid)),
        "gpu-launch": (
            "us",
            lambda: (row for api in ("cuda", "opencl") for row in launches.launches(api, rounds)),
        ),
        "gpu-transfer": (
            "ms",
            lambda: (launches.transfer(shape, rounds) for shape in (cases.SMALL, cases.LARGE)),
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("suite", nargs="*", help="by default all that need no GPU")
    parser.add_argument(
        "--seed", type=int, default=4, help="of the grid; 1 to 3 were used in tuning"
    )
    parser.add_argument("--count", type=int, default=40, help="cases in the grid")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--device", default="cpu", help="of the survey")
    parser.add_argument("--only", default="", help="run the cases whose name holds this text")
    parser.add_argument(
        "--part",
        type=int,
        nargs=2,
        default=(0, 1),
        metavar=("I", "N"),
        help="run every Nth case from the Ith on",
    )
    parser.add_argument("--json", type=Path, help="write the results here too")
    parser.add_argument("--chart", metavar="SVG", help="draw the grids")
    options = parser.parse_args()
    known = suites(options)
    if unknown := set(options.suite) - set(known):
        parser.error(f"no suite {', '.join(unknown)}; there are {', '.join(known)}")

    print(f"{shim.call('device_name', b'cpu').decode()}, {shim.call('threads')} threads")
    results: dict[str, list[report.Row]] = {}
    for name in options.suite or [name for name in known if not name.startswith("gpu")]:
        unit, run = known[name]
        rows = results[name] = []
        for row in run():
            rows.append(row)
            print(name, row["case"], *row.get("dropped", ()), sep="; ", file=sys.stderr)
            if options.json:
                options.json.write_text(json.dumps(results, indent=1))
        print(f"\n## {name}\n\n{report.table(rows, unit)}\n\n{report.summary(rows)}", flush=True)
    if options.chart:
        report.chart(results, options.chart)


main()
