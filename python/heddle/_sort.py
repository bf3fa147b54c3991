"""Stable sorts, scans and searches, on arrays of one axis."""

import operator
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arguments import Array, Where, device_name, new_result, operand

_INDEX = np.dtype(np.int64)
_KEY_TYPES = frozenset(np.dtype(kind + size) for kind in "uif" for size in "48")


def _numbers(op: str, values: ArrayLike) -> Array:
    array = operand(values)
    if array.dtype.kind not in "biuf" or array.itemsize > 8:
        raise TypeError(f"{op}: it takes real numbers of up to 64 bits, not {array.dtype}")
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


def _keys(op: str, keys: ArrayLike) -> Array:
    array = operand(keys)
    if array.dtype in _KEY_TYPES:
        return array
    array = _numbers(op, array)
    return array if array.itemsize >= 4 else array.astype(f"{'if'[array.dtype.kind == 'f']}4")


@overload
def sort(
    keys: ArrayLike, values: None = None, descending: bool = False, device: Where = None
) -> Array: ...
@overload
def sort(
    keys: ArrayLike, values: ArrayLike, descending: bool = False, device: Where = None
) -> tuple[Array, Array]: ...
def sort(
    keys: ArrayLike, values: ArrayLike | None = None, descending: bool = False, device: Where = None
) -> Array | tuple[Array, Array]:
    """The keys in order, as a new array; with `values`, the pair of keys and values.

    Equal keys keep their order, descending too. The two zeros are equal, and NaN is greatest.
    """
    given = operand(keys)
    wide = _keys("sort", given)
    carried = None if values is None else operand(values)
    result = new_result(wide.shape, wide.dtype, wide, carried)
    if carried is None:
        _native.sort(wide, None, result, None, descending, device_name(device))
        return result.astype(given.dtype, copy=False)
    # Values of 4 or 8 bytes move as they are. Any others follow their indices.
    if carried.itemsize in (4, 8) and not carried.dtype.hasobject:
        bits = carried.view(f"u{carried.itemsize}")
        moved = new_result(bits.shape, bits.dtype, wide, bits)
        _native.sort(wide, bits, result, moved, descending, device_name(device))
        return result.astype(given.dtype, copy=False), moved.view(carried.dtype)
    if type(carried) is not np.ndarray:
        raise TypeError(f"sort: values on a device must have 4 or 8 bytes, not {carried.itemsize}")
    ordered, indices = sort(
        given, np.arange(carried.size).reshape(carried.shape), descending, device
    )
    return ordered, carried[indices]


def argsort(keys: ArrayLike, descending: bool = False, device: Where = None) -> Array:
    """The int64 indices that would sort the keys, stably."""
    wide = _keys("argsort", keys)
    indices = new_result(wide.shape, _INDEX, wide)
    _native.sort(wide, None, None, indices, descending, device_name(device))
    return indices


def _addends(x: ArrayLike) -> Array:
    array = _numbers("scan", x)
    if array.dtype.char in "?e":
        return array.astype(np.int64 if array.dtype == np.bool_ else np.float32)
    return array


def scan(x: ArrayLike, inclusive: bool = False, device: Where = None) -> Array:
    """The sum of the elements before each one, or up to it. Integers wrap in their own type."""
    array = _addends(x)
    sums = new_result(array.shape, array.dtype, array)
    _native.scan(array, sums, None, inclusive, device_name(device))
    return sums


def scan_with_total(
    x: ArrayLike, inclusive: bool = False, device: Where = None
) -> tuple[Array, Any]:
    """As `scan`, and the sum of all elements."""
    array = _addends(x)
    sums, total = new_result(array.shape, array.dtype, array), np.empty((), array.dtype)
    _native.scan(array, sums, total, inclusive, device_name(device))
    return sums, total[()]


def _search(op: str, keys: ArrayLike, queries: ArrayLike, device: Where) -> Array:
    wide, wanted = _keys(op, keys), _keys(op, queries)
    if wide.dtype is not wanted.dtype:
        common = np.promote_types(wide.dtype, wanted.dtype)
        if common.kind == "f" and wide.dtype.kind != "f" and wanted.dtype.kind != "f":
            raise TypeError(f"{op}: no type holds both {wide.dtype} and {wanted.dtype}")
        wide, wanted = wide.astype(common, copy=False), wanted.astype(common, copy=False)
    counts = new_result((wanted.size,), _INDEX, wide, wanted)
    flat = wanted if wanted.ndim == 1 else wanted.reshape(-1)
    _native.search(wide, flat, counts, op == "upper_bound", device_name(device))
    return counts if flat is wanted else counts.reshape(wanted.shape)


def lower_bound(sorted_keys: ArrayLike, queries: ArrayLike, device: Where = None) -> Array:
    """For each query, the number of keys below it."""
    return _search("lower_bound", sorted_keys, queries, device)


def upper_bound(sorted_keys: ArrayLike, queries: ArrayLike, device: Where = None) -> Array:
    """For each query, the number of keys that are not above it."""
    return _search("upper_bound", sorted_keys, queries, device)


def bounds(sorted_keys: ArrayLike, buckets: int, device: Where = None) -> Array:
    """3 x buckets: for each key from 0 up, its lower bound, upper bound and count."""
    keys = _keys("bounds", sorted_keys)
    table = new_result((3, operator.index(buckets)), _INDEX, keys)
    _native.search(keys, None, table, False, device_name(device))
    return table
