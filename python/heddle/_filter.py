"""Filter pipelines."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native
from ._arguments import device_name
from ._memory import TYPES_BY_NAME, as_dtype
from ._native import Device

_SAMPLE_TYPES = frozenset(TYPES_BY_NAME.values())

# A pipeline keeps its plan and its compiled kernels.
_parse_cached = lru_cache(maxsize=128)(_native.parse)


def filter(
    image: ArrayLike,
    pipeline: str,
    device: str | Device | None = None,
    out: NDArray[Any] | None = None,
    dtype: DTypeLike | None = None,
) -> NDArray[Any]:
    """Run a pipeline such as "gray | gaussian sigma=1.5 | sobel" over an image.

    Args:
        image: height x width, or height x width x 1 to 4 channels. Arrays of uint8, uint16 and
            float32 are read where they lie, whatever their strides. Other real numbers are
            converted to float32.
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
    if not (isinstance(image, np.ndarray) and image.dtype in _SAMPLE_TYPES):
        image = _as_samples(image)
    if not isinstance(pipeline, str):
        raise TypeError(f"filter: the pipeline must be a str, not {type(pipeline).__name__}")
    # A kernel's file may have changed since the last call.
    parsed = _native.parse(pipeline) if "@" in pipeline else _parse_cached(pipeline)
    if out is None:
        result_type = image.dtype if dtype is None else as_dtype(dtype)
        out = np.empty(parsed.output_shape(image), result_type)
    elif not isinstance(out, np.ndarray):
        raise TypeError(f"filter: out must be a NumPy array, not {type(out).__name__}")
    elif dtype is not None and as_dtype(dtype) != out.dtype:
        raise TypeError(f"filter: dtype is {as_dtype(dtype)}, but out holds {out.dtype}")
    if out.dtype not in _SAMPLE_TYPES:
        raise TypeError(f"filter: the result must be uint8, uint16 or float32, not {out.dtype}")
    _native.filter(parsed, image, out, device_name(device))
    return out


def _as_samples(image: ArrayLike) -> NDArray[Any]:
    array = np.asarray(image)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"filter: the image must hold real numbers, not {array.dtype}")
    native = array.dtype.newbyteorder("=")
    return array.astype(native if native in _SAMPLE_TYPES else np.float32, copy=False)
