"""Filter pipelines."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _native
from ._arguments import Array, Where, device_name, new_result, operand, output
from ._memory import TYPES_BY_NAME, as_dtype

_SAMPLE_TYPES = frozenset(TYPES_BY_NAME.values())

# A pipeline keeps its plan and its compiled kernels.
_parse_cached = lru_cache(maxsize=128)(_native.parse)


def filter(
    image: ArrayLike,
    pipeline: str,
    device: Where = None,
    out: Array | None = None,
    dtype: DTypeLike | None = None,
) -> Array:
    """Run a pipeline such as "gray | gaussian sigma=1.5 | sobel" over an image.

    Args:
        image: height x width, or height x width x 1 to 4 channels. Arrays of uint8, uint16 and
            float32 are read where they lie, whatever their strides. Other real numbers are
            converted to float32. A device array or a tensor on a card gives a device array.
        pipeline: stages joined by "|".
        device: "cpu", "cuda:0", "opencl:1", "reference", "auto", "all", or ids joined by commas.
            By default the environment variable HEDDLE_DEVICE, else "auto".
        out: receives the result and is returned. It may be `image` itself.
        dtype: uint8, uint16 or float32. By default that of `out`, else of the converted image.

    Raises:
        InputError: the pipeline, a shape or the device's name is wrong.
        DeviceError: the device is missing or has failed.
        TypeError: an element type is not supported.
    """
    samples = operand(image)
    if samples.dtype not in _SAMPLE_TYPES:
        samples = samples.astype(sample_type(samples.dtype), copy=False)
    parsed = parse(pipeline)
    wanted = None if dtype is None else as_dtype(dtype)
    if out is None:
        wanted = samples.dtype if wanted is None else wanted
        out = result = new_result(parsed.output_shape(samples), wanted, samples)
    else:
        result = output("filter", out)
        if wanted is not None and wanted != result.dtype:
            raise TypeError(f"filter: dtype is {wanted}, but out holds {result.dtype}")
    if result.dtype not in _SAMPLE_TYPES:
        raise TypeError(f"filter: the result must be uint8, uint16 or float32, not {result.dtype}")
    _native.filter(parsed, samples, result, device_name(device))
    return out


def halo(pipeline: str) -> tuple[int, int]:
    """How many rows and columns to each side of a pixel a pipeline reads."""
    return parse(pipeline).halo()


def parse(pipeline: str) -> _native.Pipeline:
    if not isinstance(pipeline, str):
        raise TypeError(f"filter: the pipeline must be a str, not {type(pipeline).__name__}")
    # A kernel's file may have changed since the last call.
    return _native.parse(pipeline) if "@" in pipeline else _parse_cached(pipeline)


def sample_type(dtype: np.dtype[Any]) -> np.dtype[Any]:
    if dtype.kind not in "biuf":
        raise TypeError(f"filter: the image must hold real numbers, not {dtype}")
    native = dtype.newbyteorder("=")
    return native if native in _SAMPLE_TYPES else np.dtype(np.float32)
