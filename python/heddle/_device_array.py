"""Arrays that stay on a device."""

import math
import operator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _native

# In the order of the library's own codes.
_TYPES = tuple(
    map(np.dtype, ("u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f4", "f8", "c8", "c16"))
)
_CODES = {dtype: code for code, dtype in enumerate(_TYPES)}

DLPACK_CPU, DLPACK_CUDA, DLPACK_CUDA_MANAGED = 1, 2, 13


@dataclass(slots=True)
class Memory:
    """What the views of one array have in common."""

    # None if it roams.
    device: str | None
    is_writable: bool = True
    # Another library has it too, and may have work on it queued anywhere on the card.
    is_shared: bool = False


class DeviceArray:
    """An array in a device's memory. `heddle.array`, `empty` and `from_dlpack` make one, and a call
    on one gives another."""

    __slots__ = ("_memory", "_view", "dtype", "shape")

    def __init__(
        self, view: _native.View, memory: Memory, shape: tuple[int, ...], dtype: np.dtype[Any]
    ) -> None:
        self._view = view
        self._memory = memory
        self.shape = shape
        self.dtype = dtype

    @classmethod
    def _of(cls, view: _native.View, memory: Memory) -> "DeviceArray":
        return cls(view, memory, view.shape, _TYPES[view.dtype])

    @classmethod
    def _allocate(
        cls, shape: tuple[int, ...], dtype: np.dtype[Any], device: str | None
    ) -> "DeviceArray":
        if (code := _CODES.get(dtype)) is None:
            raise TypeError(f"a device array cannot hold {dtype}")
        return cls(_native.allocate(device, code, shape), Memory(device), shape, _TYPES[code])

    @property
    def device(self) -> str:
        """The id of the device that holds it now."""
        return self._view.device

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def T(self) -> "DeviceArray":
        return self._part(0, self.shape[::-1], self._view.strides[::-1])

    def numpy(self) -> NDArray[Any]:
        """A copy on the host."""
        host = np.empty(self.shape, self.dtype)
        _native.copy(self._settled(), host)
        return host

    def reshape(self, *shape: Any) -> "DeviceArray":
        """The same elements in another shape, copied only if they have gaps."""
        outline = np.broadcast_to(np.empty((), self.dtype), self.shape).reshape(*shape).shape
        dense = self if self._view.strides == self._dense_strides(self.shape) else self._copy()
        return dense._part(0, outline, self._dense_strides(outline))

    def view(self, dtype: DTypeLike) -> "DeviceArray":
        """The same bits as another type of the same size."""
        other = np.dtype(dtype)
        if other not in _CODES or other.itemsize != self.itemsize:
            raise TypeError(f"a device array of {self.dtype} cannot be viewed as {other}")
        return self._of(
            self._view.part(0, _CODES[other], self.shape, self._view.strides), self._memory
        )

    def astype(self, dtype: DTypeLike, copy: bool = True) -> "DeviceArray":
        """For the array's own type only, since Heddle converts nothing on a device."""
        if np.dtype(dtype) != self.dtype:
            raise TypeError(
                f"a device array of {self.dtype} is not converted; this needs {np.dtype(dtype)}"
            )
        return self._copy() if copy else self

    def __getitem__(self, index: Any) -> "DeviceArray":
        """A view, by integers, slices and one ellipsis."""
        parts = list(index) if isinstance(index, tuple) else [index]
        gap = next((i for i, part in enumerate(parts) if part is ...), len(parts))
        del parts[gap : gap + 1]
        if len(parts) > self.ndim:
            raise IndexError(f"{len(parts)} indices are too many for the shape {self.shape}")
        parts[gap:gap] = [slice(None)] * (self.ndim - len(parts))
        offset, shape, strides = 0, [], []
        for part, extent, stride in zip(parts, self.shape, self._view.strides, strict=True):
            if isinstance(part, slice):
                taken = range(extent)[part]
                offset += taken.start * stride if taken else 0
                shape.append(len(taken))
                strides.append(taken.step * stride)
            else:
                offset += range(extent)[operator.index(part)] * stride
        return self._part(offset, tuple(shape), tuple(strides))

    def __setitem__(self, index: Any, values: Any) -> None:
        """Copies from a device array of that shape, or from host values that broadcast to it."""
        target = self[index]._as_output()
        if isinstance(values, DeviceArray):
            _native.copy(values._settled(), target)
        else:
            _native.copy(np.broadcast_to(np.asarray(values, self.dtype), target.shape), target)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array of no axes has no length")
        return self.shape[0]

    def __repr__(self) -> str:
        return f"<heddle.DeviceArray {self.shape} {self.dtype} on {self.device}>"

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a device array cannot become a NumPy array without a copy")
        return np.asarray(self.numpy(), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        api, _, number = self.device.partition(":")
        if self._memory.device is None or api == "opencl":
            raise BufferError('only an array made with device="cuda" or "cpu" can be shared')
        return (DLPACK_CUDA, int(number)) if api == "cuda" else (DLPACK_CPU, 0)

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        # Every call has ended when it returns, so `stream` has nothing of Heddle's to wait for.
        if dl_device == (DLPACK_CPU, 0) and self._memory.device != "cpu" and copy is not False:
            return self.numpy().__dlpack__()
        kind, number = self.__dlpack_device__()
        if dl_device not in (None, (kind, number)):
            raise BufferError(f"an array on {self.device} cannot be shared with {dl_device}")
        if not (copy or self._memory.is_writable):
            raise BufferError("the array is read-only; share the one that it came from")
        lent = self._copy() if copy else self._settled()
        lent._memory.is_shared = kind == DLPACK_CUDA
        return lent._view.lend(number if kind == DLPACK_CUDA else -1).__dlpack__(
            max_version=max_version
        )

    def _settled(self) -> "DeviceArray":
        if self._memory.is_shared:
            _native.finish_all(self.device)
        return self

    def _as_output(self) -> "DeviceArray":
        if not self._memory.is_writable:
            raise ValueError("the array is read-only")
        return self._settled()

    def _copy(self) -> "DeviceArray":
        copy = self._allocate(self.shape, self.dtype, self._memory.device)
        _native.copy(self._settled(), copy)
        return copy

    def _part(self, offset: int, shape: tuple[int, ...], strides: tuple[int, ...]) -> "DeviceArray":
        return self._of(self._view.part(offset, self._view.dtype, shape, strides), self._memory)

    def _dense_strides(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(self.itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
