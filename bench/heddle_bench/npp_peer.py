"""NPP's filters, with CuPy's fused kernels for the point stages between them."""

import ctypes
import functools
from ctypes import c_int, c_void_p
from typing import Any

import cupy as cp
from cuda.pathfinder import load_nvidia_dynamic_lib

from .cases import Case, Image, Stage
from .contest import Contender, Maker
from .cuda_peers import CupyChain, replayed, stream

# The one border that all of NPP's filters have.
REPLICATE = 2
GAUSS_MASKS = {3: 200, 5: 201, 7: 400, 9: 500, 11: 600, 13: 700, 15: 800}


class Pair(ctypes.Structure):
    """NppiSize and NppiPoint."""

    _fields_ = (("x", c_int), ("y", c_int))


class StreamContext(ctypes.Structure):
    _fields_ = (
        ("stream", c_void_p),
        ("device_and_limits", c_int * 4),
        ("shared_bytes", ctypes.c_size_t),
        ("capability_and_flags", c_int * 4),
    )


@functools.cache
def library() -> ctypes.CDLL:
    return ctypes.CDLL(load_nvidia_dynamic_lib("nppif").abs_path)


def context() -> StreamContext:
    card = cp.cuda.runtime.getDeviceProperties(0)
    limits = (
        0,
        card["multiProcessorCount"],
        card["maxThreadsPerMultiProcessor"],
        card["maxThreadsPerBlock"],
    )
    return StreamContext(
        stream().ptr, limits, card["sharedMemPerBlock"], (card["major"], card["minor"], 1, 0)
    )


class NppChain(CupyChain):
    """`variant` picks among NPP's ways to do a separable stage."""

    def __init__(self, case: Case, image: Image, variant: str) -> None:
        self.variant = variant
        self.kept: list[Any] = []
        super().__init__(case, image)

    def on_card(self, weights: Any) -> c_void_p:
        """NPP convolves, so the weights go in reverse."""
        self.kept.append(cp.asarray(weights.ravel()[::-1].copy()))
        return c_void_p(self.kept[-1].data.ptr)

    def add_npp(self, name: str, image: Any, *parameters: Any) -> Any:
        height, width, channels = image.shape
        type_name = {1: "8u", 2: "16u", 4: "32f"}[image.itemsize]
        weights_suffix = "" if type_name == "32f" else "32f"
        full_name = f"nppiFilter{name.format(weights_suffix)}_{type_name}_C{channels}R_Ctx"
        output = cp.empty_like(image)
        self.kept += [image, output]
        size = Pair(width, height)
        arguments = (
            c_void_p(image.data.ptr),
            image.strides[0],
            size,
            Pair(0, 0),
            c_void_p(output.data.ptr),
            output.strides[0],
            size,
        )
        call = functools.partial(
            getattr(library(), full_name), *arguments, *parameters, REPLICATE, context()
        )
        if (status := call()) < 0:
            raise RuntimeError(f"{full_name}: status {status}")
        self.calls.append(call)
        return output

    def add_window(self, stage: Stage, image: Any) -> Any:
        side, middle = stage.size, stage.size // 2
        if stage.kind == "dense" or self.variant == "dense":
            weights = (
                stage.weights if stage.kind == "dense" else stage.weights[:, None] * stage.weights
            )
            return self.add_npp(
                "Border{}", image, self.on_card(weights), Pair(side, side), Pair(middle, middle)
            )
        if stage.kind == "box" and self.variant == "named":
            return self.add_npp("BoxBorder", image, Pair(side, side), Pair(middle, middle))
        if stage.kind == "gaussian" and self.variant == "fixed mask":
            return self.add_npp("GaussBorder", image, GAUSS_MASKS[side])
        if stage.kind == "gaussian" and self.variant == "named":
            return self.add_npp("GaussAdvancedBorder", image, side, self.on_card(stage.weights))
        for name in ("RowBorder{}", "ColumnBorder{}"):
            image = self.add_npp(name, image, self.on_card(stage.weights), side, middle)
        return image

    def derivatives(self, image: Any) -> list[Any]:
        floats = self.converted(image, cp.float32)
        return [self.add_npp(name, floats) for name in ("SobelVertBorder", "SobelHorizBorder")]


def bare_derivatives(case: Case, image: Image) -> Contender:
    """Two derivatives that are cut off at 0: less work than a magnitude, so it has no result."""
    chain = NppChain(Case((), case.shape, case.dtype), image, "")
    for name in ("SobelVertBorder", "SobelHorizBorder"):
        chain.add_npp(name, chain.output)
    return Contender("NPP/derivatives only", replayed(chain.run))


def peers(case: Case, image: Image) -> list[Maker]:
    separable = [stage for stage in case.stages if stage.kind in ("separable", "gaussian", "box")]
    variants = ["row and column"]
    if any(stage.kind != "separable" for stage in separable):
        variants.append("named")
    if separable and all(stage.size <= 7 for stage in separable):
        variants.append("dense")
    if [(stage.kind, stage.size, stage.value) for stage in separable] == [("gaussian", 5, 1)]:
        variants.append("fixed mask")

    def make(variant: str) -> Contender:
        return NppChain(case, image, variant).contender(f"NPP/{variant}")

    makers: list[Maker] = [functools.partial(make, variant) for variant in variants]
    if [stage.kind for stage in case.stages] == ["sobel"] and case.dtype == "u8":
        makers.append(functools.partial(bare_derivatives, case, image))
    return makers
