"""Filter pipelines over Dask arrays of any size. It needs the extra `heddle[dask]`."""

from typing import Any

import dask.array as da
import numpy as np
from dask.array.overlap import ensure_minimum_chunksize
from numpy.typing import DTypeLike, NDArray

from . import _filter
from ._arguments import Where, device_name

__all__ = ["filter"]


def filter(image: Any, pipeline: str, device: Where = None, dtype: DTypeLike | None = None) -> Any:
    """As `heddle.filter`, with the same bits, but lazily and chunk by chunk.

    Args:
        image: a Dask array, or what `dask.array.asarray` takes. The result has its chunks of rows
            and columns.
        pipeline: any file that it names is read now, so workers need not have it.
        device: as each worker understands it. By default that worker's HEDDLE_DEVICE, else "auto".
        dtype: as for `heddle.filter`.
    """
    image = da.asarray(image)
    if np.isnan(image.shape).any():
        raise ValueError("filter: the chunks' sizes are unknown; call compute_chunk_sizes() first")
    parsed = _filter.parse(pipeline)
    text = str(parsed)
    # Raises what the chunks would, and starts no device here.
    nothing = np.empty((0, 0, *image.shape[2:])[: image.ndim], image.dtype)
    model = _filter.filter(nothing, text, "cpu", dtype=dtype)
    if image.size == 0:
        return da.empty(image.shape[:2] + model.shape[2:], dtype=model.dtype)

    halo = parsed.halo()
    chunks = [_at_least(depth, sizes) for depth, sizes in zip(halo, image.chunks, strict=False)]
    depths = [depth if len(sizes) > 1 else 0 for depth, sizes in zip(halo, chunks, strict=True)]
    wraps = "border=wrap" in text
    padded = da.overlap.overlap(
        image.rechunk((*chunks, *image.shape[2:])),
        depth=dict(enumerate(depths)),
        boundary="periodic" if wraps else "none",
    )
    result = padded.map_blocks(
        _filter_chunk,
        text=text,
        device=device_name(device),
        result_type=model.dtype,
        depths=depths,
        sizes=chunks,
        wraps=wraps,
        chunks=(*chunks, *model.shape[2:]),
        drop_axis=list(range(model.ndim, image.ndim)),
        meta=np.empty((0,) * model.ndim, model.dtype),
    )
    return result.rechunk(dict(enumerate(image.chunks[:2])))


def _at_least(depth: int, sizes: tuple[int, ...]) -> tuple[int, ...]:
    if sum(sizes) <= depth:
        return (sum(sizes),)
    return tuple(ensure_minimum_chunksize(max(depth, 1), sizes))


def _filter_chunk(
    chunk: NDArray[Any],
    text: str,
    device: str | None,
    result_type: np.dtype[Any],
    depths: list[int],
    sizes: list[tuple[int, ...]],
    wraps: bool,
    block_id: tuple[int, ...],
) -> NDArray[Any]:
    """Each stage applies its own border, so an edge of the image must be an edge of the chunk."""
    kept = []
    for axis, (depth, place) in enumerate(zip(depths, block_id, strict=False)):
        is_first, is_last = place == 0, place == len(sizes[axis]) - 1
        start = 0 if is_first else depth
        if wraps and is_first != is_last:
            # The far side goes to the other end, where a stage that wraps looks for it.
            chunk = np.roll(chunk, -depth if is_first else depth, axis)
            start *= 2
        kept.append(slice(start, start + sizes[axis][place]))
    return np.ascontiguousarray(_filter.filter(chunk, text, device, dtype=result_type)[tuple(kept)])
