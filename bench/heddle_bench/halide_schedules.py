"""A case as a Halide pipeline. Sizes and weights are compiled in; only the input has a border."""

import os
from dataclasses import dataclass
from typing import Any

import halide as hl
import numpy as np

from .cases import Case, Stage, Weights


@dataclass(frozen=True)
class Schedule:
    tile: tuple[int, int]
    # The block of results that is kept in registers: vectors across, rows down.
    vectors: int
    rows: int
    # Intermediate rows are made as they are needed, not a tile at a time.
    sliding: bool = False
    # The input is read where it is, without a padded f32 copy.
    direct: bool = False


SCHEDULES = {
    "sliding": Schedule((1 << 14, 128), 4, 1, sliding=True),
    "tiles": Schedule((256, 64), 4, 1),
    "blocked": Schedule((512, 96), 3, 4),
    "direct": Schedule((1 << 14, 64), 4, 1, sliding=True, direct=True),
    "direct blocked": Schedule((1 << 14, 32), 3, 4, direct=True),
}
LONGEST_UNROLLED = 25
x, y, c = hl.Var("x"), hl.Var("y"), hl.Var("c")


def target() -> Any:
    chosen = hl.Target(os.environ.get("HEDDLE_HALIDE_TARGET", "host"))
    return chosen.with_feature(hl.TargetFeature.NoAsserts).with_feature(
        hl.TargetFeature.NoBoundsQuery
    )


def write_runtime(file: str) -> None:
    hl.compile_standalone_runtime(file, target())


def bordered(image: Any, case: Case) -> Any:
    bounds = [(0, case.shape[1]), (0, case.shape[0])]
    conditions = hl.BoundaryConditions
    if case.border == "zero":
        return conditions.constant_exterior(image, 0, bounds)
    names = {
        "mirror": "mirror_interior",
        "reflect": "mirror_image",
        "nearest": "repeat_edge",
        "wrap": "repeat_image",
    }
    return getattr(conditions, names[case.border])(image, bounds)


def function_of(value: Any) -> Any:
    function = hl.Func()
    function[x, y, c] = value
    return function


class Builder:
    """Collects the functions that windows read, and the sums that are loops."""

    def __init__(self, first: Any) -> None:
        self.current = first
        self.stored: list[Any] = []
        self.loops: list[tuple[Any, Any, int]] = []

    def add_window(self, weights: Weights) -> None:
        source = self.current
        self.stored.append(source)
        height, width = weights.shape
        left, top = x - width // 2, y - height // 2
        if weights.size <= LONGEST_UNROLLED:
            self.current = function_of(
                sum(
                    hl.f32(float(w)) * source[left + i, top + j, c]
                    for (j, i), w in np.ndenumerate(weights)
                )
            )
            return
        taps = hl.RDom([(0, width), (0, height)])
        total = function_of(hl.f32(0))
        total[x, y, c] += (
            hl.Buffer(np.ascontiguousarray(weights)).copy()[taps.x, taps.y]
            * source[left + taps.x, top + taps.y, c]
        )
        self.loops.append((total, taps, len(self.stored)))
        self.current = function_of(total[x, y, c])

    def add(self, stage: Stage) -> None:
        f = self.current
        if stage.kind == "dense":
            self.add_window(stage.weights)
        elif stage.kind == "sobel":
            self.stored.append(f)
            gx = sum(
                w * (f[x + 1, y + d, c] - f[x - 1, y + d, c]) for d, w in ((-1, 1), (0, 2), (1, 1))
            )
            gy = sum(
                w * (f[x + d, y + 1, c] - f[x + d, y - 1, c]) for d, w in ((-1, 1), (0, 2), (1, 1))
            )
            self.current = function_of(hl.sqrt(gx * gx + gy * gy))
        elif stage.kind == "mix":
            self.current = function_of(
                sum(hl.f32(float(w)) * f[x, y, i] for i, w in enumerate(stage.weights))
            )
        elif stage.kind == "scale":
            self.current = function_of(f[x, y, c] * hl.f32(stage.value))
        elif stage.kind == "threshold":
            self.current = function_of(
                hl.select(f[x, y, c] < hl.f32(stage.value), hl.f32(0), f[x, y, c])
            )
        else:
            self.add_window(stage.weights[None, :])
            self.add_window(stage.weights[:, None])


def fix_layout(image: Any, shape: tuple[int, int, int]) -> None:
    height, width, channels = shape
    for axis, (extent, stride) in enumerate(
        ((width, channels), (height, width * channels), (channels, 1))
    ):
        image.dim(axis).set_bounds(0, extent).set_stride(stride)


def write_pipeline(case: Case, schedule_name: str, file: str) -> None:
    schedule = SCHEDULES[schedule_name]
    height, width, channels = case.output_shape
    element = {"u8": hl.UInt(8), "u16": hl.UInt(16), "f32": hl.Float(32)}[case.dtype]
    image = hl.ImageParam(element, 3)
    fix_layout(image, case.shape)
    builder = Builder(function_of(hl.f32(bordered(image, case)[x, y, c])))
    for stage in case.stages:
        builder.add(stage)
    # Interleaving the channels straight from registers would spill them.
    if channels > 1 and builder.loops and builder.loops[-1][2] == len(builder.stored):
        builder.stored.append(builder.current)
    value = builder.current[x, y, c]
    if case.dtype != "f32":
        value = hl.cast(element, hl.i32(hl.clamp(value + 0.5, 0, case.top)))
    output = function_of(value)
    fix_layout(output.output_buffer(), case.output_shape)

    lanes = target().natural_vector_size(hl.Float(32))
    block = min(schedule.vectors, width // lanes) * lanes
    tile_x, tile_y, xi, yi, tile = (hl.Var() for _ in range(5))
    tile_width = min(schedule.tile[0], width)
    tile_width = -(-width // -(-width // tile_width))
    tile_height = min(schedule.tile[1], -(-height // 2))
    output.bound(c, 0, channels).reorder(c, x, y).unroll(c)
    output.tile(x, y, tile_x, tile_y, x, y, tile_width, tile_height).fuse(tile_x, tile_y, tile)
    if case.operations > 3e5:
        output.parallel(tile)
    output.tile(
        x, y, xi, yi, block if channels == 1 else 2 * lanes, schedule.rows if channels == 1 else 1
    )
    output.vectorize(xi).unroll(yi)

    for index, function in enumerate(builder.stored):
        if index == 0 and schedule.direct:
            continue
        if schedule.sliding:
            function.store_at(output, tile).compute_at(output, y)
        else:
            function.compute_at(output, tile)
        if index == 0:
            function.reorder(c, x, y).unroll(c).vectorize(x, 2 * lanes, hl.TailStrategy.RoundUp)
        else:
            function.tile(x, y, xi, yi, block, schedule.rows, hl.TailStrategy.RoundUp).vectorize(
                xi
            ).unroll(yi)
    for total, taps, consumer in builder.loops:
        total.compute_at(builder.stored[consumer] if consumer < len(builder.stored) else output, x)
        total.vectorize(x).unroll(y).update().reorder(x, y, taps.x, taps.y).vectorize(x).unroll(y)
    output.compile_to_object(
        file, [image], "pipeline", target().with_feature(hl.TargetFeature.NoRuntime)
    )
