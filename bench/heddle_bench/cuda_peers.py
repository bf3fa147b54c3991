"""CuPy, cuDNN and the floors on a CUDA card. Calls replay from a graph, free of Python."""

import functools
from collections.abc import Callable
from typing import Any

import cupy as cp
from cupyx.scipy import ndimage

from .cases import DTYPES, Case, Image, Stage
from .contest import Contender, Maker, looped

Call = Callable[[], object]


@functools.cache
def stream() -> Any:
    return cp.cuda.Stream(non_blocking=True).use()


def replayed(run: Call) -> Callable[[int], float]:
    graphs: dict[int, Any] = {}

    def timed(count: int) -> float:
        # A graph gains nothing over a single call.
        if count == 1:
            return looped(run, stream().synchronize)(1)
        if count not in graphs:
            stream().begin_capture()
            try:
                looped(run)(count)
            finally:
                graphs[count] = stream().end_capture()
            graphs[count].launch()
            stream().synchronize()
        return looped(graphs[count].launch, stream().synchronize)(1)

    run()
    stream().synchronize()
    timed(2)
    return timed


@functools.cache
def elementwise(inputs: str, expression: str) -> Any:
    saturated = "sizeof(U) == 4 ? v : min(max(v + 0.5f, 0.0f), sizeof(U) == 1 ? 255.0f : 65535.0f)"
    return cp.ElementwiseKernel(
        inputs, "U result", f"const float v = {expression}; result = {saturated};"
    )


class CupyChain:
    """Windows through cupyx.scipy.ndimage; all else through fused element-wise kernels."""

    def __init__(self, case: Case, image: Image) -> None:
        stream()
        self.case = case
        self.calls: list[Call] = []
        self.input = self.output = cp.asarray(image)
        for stage in case.stages:
            self.output = self.add_stage(stage, self.output)
        if self.output.dtype != DTYPES[case.dtype]:
            self.output = self.converted(self.output, DTYPES[case.dtype])

    def add_map(self, inputs: str, expression: str, arrays: list[Any], dtype: Any) -> Any:
        output = cp.empty(arrays[0].shape, dtype)
        self.calls.append(functools.partial(elementwise(inputs, expression), *arrays, output))
        return output

    def converted(self, image: Any, dtype: Any) -> Any:
        return image if image.dtype == dtype else self.add_map("T a", "a", [image], dtype)

    def add_ndimage(
        self, function: Any, image: Any, weights: Any, dtype: Any, **options: Any
    ) -> Any:
        output = cp.empty(image.shape, dtype)
        # A constant border cannot be captured in a graph.
        mode = "nearest" if self.case.border == "zero" else self.case.border
        self.calls.append(
            functools.partial(
                function,
                image,
                cp.asarray(weights, cp.float32),
                output=output,
                mode=mode,
                **options,
            )
        )
        return output

    def add_window(self, stage: Stage, image: Any) -> Any:
        if stage.kind == "dense":
            return self.add_ndimage(
                ndimage.correlate, image, stage.weights[:, :, None], image.dtype
            )
        for axis in (1, 0):
            image = self.add_ndimage(
                ndimage.correlate1d, image, stage.weights, image.dtype, axis=axis
            )
        return image

    def derivatives(self, image: Any) -> list[Any]:
        across = cp.array([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]])
        return [
            self.add_ndimage(
                ndimage.correlate, image, cp.ascontiguousarray(taps[:, :, None]), cp.float32
            )
            for taps in (across, across.T)
        ]

    def add_stage(self, stage: Stage, image: Any) -> Any:
        last = stage is self.case.stages[-1]
        dtype = DTYPES[self.case.dtype] if last else image.dtype
        if stage.kind == "sobel":
            return self.add_map(
                "T a, T b",
                "sqrtf(a * a + b * b)",
                self.derivatives(image),
                dtype if last else cp.float32,
            )
        if stage.kind == "mix":
            planes = [image[:, :, index : index + 1] for index in range(3)]
            return self.add_map(
                "T r, T g, T b", "0.299f * r + 0.587f * g + 0.114f * b", planes, dtype
            )
        if stage.kind == "scale":
            return self.add_map("T a", f"a * {stage.value:e}f", [image], dtype)
        if stage.kind == "threshold":
            return self.add_map("T a", f"a < {stage.value:e}f ? 0.0f : a", [image], dtype)
        return self.add_window(stage, image)

    def run(self) -> None:
        for call in self.calls:
            call()

    def contender(self, name: str) -> Contender:
        return Contender(name, replayed(self.run), self.output.get)


def cudnn(case: Case, image: Image) -> Contender:
    """Through PyTorch, on planar f32 with a zero border. Changing the layout is not timed."""
    import torch

    torch.backends.cudnn.benchmark = True
    planes = torch.from_numpy(image).cuda().permute(2, 0, 1)[:, None].contiguous()
    stage = case.stages[0]
    kernels = (
        [stage.weights] if stage.kind == "dense" else [stage.weights[None], stage.weights[:, None]]
    )
    layers = [
        (
            torch.from_numpy(kernel.copy()).cuda()[None, None],
            (kernel.shape[0] // 2, kernel.shape[1] // 2),
        )
        for kernel in kernels
    ]

    def run() -> Any:
        filtered = planes
        for weights, padding in layers:
            filtered = torch.nn.functional.conv2d(filtered, weights, padding=padding)
        return filtered

    run()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = run()
    # The graph names the memory of these tensors, so they must live as long.
    graph.inputs = (planes, layers)
    return Contender(
        "cuDNN",
        looped(graph.replay, torch.cuda.synchronize),
        lambda: result[:, 0].permute(1, 2, 0).cpu().numpy(),
    )


def peers(case: Case, image: Image) -> list[Maker]:
    makers: list[Maker] = [lambda: CupyChain(case, image).contender("CuPy")]
    if case.dtype == "f32" and len(case.stages) == 1 and case.stages[0].kind != "sobel":
        makers.append(functools.partial(cudnn, case, image))
    return makers


def copy_floor(byte_count: int) -> Contender:
    stream()
    source = cp.random.randint(0, 255, byte_count // 4 + 1, cp.int32)
    target = cp.empty_like(source)

    def copy() -> None:
        target.data.copy_from_device_async(source.data, byte_count)

    return Contender("copy", replayed(copy))


@functools.cache
def peak_kernel() -> Any:
    return cp.RawKernel(
        """extern "C" __global__ void spin(float* out, float a, float b) {
          float sums[8];
          for (int i = 0; i < 8; ++i) sums[i] = threadIdx.x + i;
          _Pragma("unroll 32") for (int round = 0; round < 4096; ++round)
            for (int i = 0; i < 8; ++i) sums[i] = fmaf(sums[i], a, b);
          for (int i = 1; i < 8; ++i) sums[0] += sums[i];
          out[threadIdx.x] = sums[0];
        }""",
        "spin",
    )


def peak_floor(case: Case) -> Contender:
    groups = 32 * cp.cuda.Device().attributes["MultiProcessorCount"]
    arguments = (cp.empty(256, cp.float32), cp.float32(0.999), cp.float32(0.5))
    spin = looped(lambda: peak_kernel()((groups,), (256,), arguments), stream().synchronize)
    return Contender(
        "peak", lambda calls: calls * case.operations * spin(2) / (2 * groups * 256 * 8 * 4096)
    )
