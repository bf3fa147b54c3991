"""OpenCV on the CPU and on OpenCL. Images keep their type until a stage needs floats."""

import functools
from collections.abc import Callable
from typing import Any

import cv2
import numpy as np

from .cases import DTYPES, Case, Image, Stage
from .contest import Contender, Maker, looped

# OpenCV's filters cannot wrap.
BORDERS = {
    "reflect": cv2.BORDER_REFLECT,
    "nearest": cv2.BORDER_REPLICATE,
    "zero": cv2.BORDER_CONSTANT,
}
DEPTHS = {"u8": cv2.CV_8U, "u16": cv2.CV_16U, "f32": cv2.CV_32F}


class Chain:
    """Runs each call once to get its output, which later runs then reuse."""

    def __init__(self, case: Case, image: Any, variant: str) -> None:
        self.calls: list[Callable[[], object]] = []
        self.border = BORDERS.get(case.border, cv2.BORDER_REFLECT_101)
        self.variant = variant
        self.output = image
        for stage in case.stages:
            self.output = self.add_stage(stage, self.output)
        if case.dtype != "f32" and any(stage.kind == "sobel" for stage in case.stages):
            self.output = (
                self.add(cv2.convertScaleAbs, self.output)
                if case.dtype == "u8"
                else self.add(cv2.add, self.output, (0, 0, 0, 0), dtype=DEPTHS[case.dtype])
            )

    def add(self, function: Any, *arguments: Any, output_name: str = "dst", **options: Any) -> Any:
        result = function(*arguments, **options)
        result = result[1] if function is cv2.threshold else result
        self.calls.append(
            functools.partial(function, *arguments, **options, **{output_name: result})
        )
        return result

    def add_stage(self, stage: Stage, image: Any) -> Any:
        size = (stage.size, stage.size)
        edge: dict[str, Any] = {"borderType": self.border}
        if stage.kind == "dense":
            return self.add(cv2.filter2D, image, -1, stage.weights, **edge)
        if stage.kind == "gaussian" and self.variant != "separable":
            hint = cv2.ALGO_HINT_APPROX if self.variant == "approximate" else cv2.ALGO_HINT_DEFAULT
            return self.add(cv2.GaussianBlur, image, size, stage.value, hint=hint, **edge)
        if stage.kind == "box" and self.variant != "separable":
            return self.add(cv2.blur, image, size, **edge)
        if stage.kind == "sobel":
            gx, gy = (self.add(cv2.Sobel, image, cv2.CV_32F, x, 1 - x, **edge) for x in (1, 0))
            return self.add(cv2.magnitude, gx, gy, output_name="magnitude")
        if stage.kind == "mix":
            return self.add(
                cv2.cvtColor,
                image,
                cv2.COLOR_RGB2GRAY if len(stage.weights) == 3 else cv2.COLOR_RGBA2GRAY,
            )
        if stage.kind == "scale":
            return self.add(cv2.addWeighted, image, stage.value, image, 0, 0)
        if stage.kind == "threshold":
            return self.add(cv2.threshold, image, stage.value - 1e-3, 0, cv2.THRESH_TOZERO)
        return self.add(cv2.sepFilter2D, image, -1, stage.weights, stage.weights, **edge)

    def run(self) -> None:
        for call in self.calls:
            call()


def variants(case: Case) -> list[str]:
    kinds = {stage.kind for stage in case.stages}
    return (
        ["default"]
        + ["approximate"] * ("gaussian" in kinds)
        + ["separable"] * bool(kinds & {"gaussian", "box"})
    )


def on_cpu(case: Case, image: Image, threads: int) -> list[Maker]:
    cv2.setNumThreads(threads)

    def make(variant: str, ipp: bool) -> Contender:
        chain = Chain(case, image, variant)

        def timed(calls: int) -> float:
            cv2.ipp.setUseIPP(ipp)
            return looped(chain.run)(calls)

        return Contender(f"OpenCV/{variant}, IPP {ipp}", timed, lambda: chain.output)

    return [
        functools.partial(make, variant, ipp) for variant in variants(case) for ipp in (True, False)
    ]


def on_opencl(case: Case, image: Image) -> list[Maker]:
    def make() -> Contender:
        if not cv2.ocl.useOpenCL():
            raise RuntimeError("OpenCV has no OpenCL device")
        chain = Chain(case, cv2.UMat(image), "default")
        return Contender(
            "OpenCV",
            looped(chain.run, cv2.ocl.finish),
            lambda: np.asarray(chain.output.get(), DTYPES[case.dtype]),
        )

    return [make]
