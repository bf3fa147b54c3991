"""Sorts, scans and searches against NumPy."""

import heddle
import numpy as np
import pytest

DEVICES = [device.id for device in heddle.devices()]


def keys_of(dtype, count=500):
    random = np.random.default_rng(0)
    keys = random.integers(-50, 50, count).astype(dtype)
    if keys.dtype.kind == "f":
        keys[::7] = random.choice([np.nan, -np.nan, np.inf, -0.0], len(keys[::7]))
    return keys


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("dtype", ["u4", "f8"])
def test_sorts_as_numpy_does(device, dtype):
    keys = keys_of(dtype)[::-1]
    order = np.argsort(keys, kind="stable")
    assert heddle.sort(keys, device=device).tobytes() == keys[order].tobytes()
    np.testing.assert_array_equal(heddle.argsort(keys, device=device), order, strict=True)
    _, moved = heddle.sort(keys, np.arange(500.0), descending=True, device=device)
    np.testing.assert_array_equal(moved, 499 - np.argsort(keys[::-1], kind="stable")[::-1])
    for ours, side in ((heddle.lower_bound, "left"), (heddle.upper_bound, "right")):
        expected = np.searchsorted(keys[order], keys, side)
        np.testing.assert_array_equal(ours(keys[order], keys, device), expected)


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "f2", ">i4", "i8", "f4"])
def test_keys_and_values_keep_their_types(dtype):
    keys = keys_of(dtype)
    order = np.argsort(keys, kind="stable")
    for values in (keys, np.arange(500).astype("M8[s]"), np.arange(500).astype(str)):
        ordered, moved = heddle.sort(keys, values)
        np.testing.assert_array_equal(ordered, keys[order], strict=True)
        np.testing.assert_array_equal(moved, values[order], strict=True)


@pytest.mark.parametrize("device", DEVICES)
def test_scans_and_bounds(device):
    x = np.array([200, 100, 7], np.uint8)
    assert heddle.scan(x, device=device).tolist() == [0, 200, 44]
    sums, total = heddle.scan_with_total(x, inclusive=True, device=device)
    assert (sums.tolist(), total) == ([200, 44, 51], 51)
    assert heddle.scan_with_total(x[:0], device=device)[1] == 0
    assert heddle.bounds([0, 0, 2], 3, device).tolist() == [[0, 2, 2], [2, 2, 3], [2, 0, 1]]


def test_bad_arguments_name_their_cause():
    with pytest.raises(ValueError, match="3 keys, but 2 values"):
        heddle.sort([1, 2, 3], ["a", "b"])
    with pytest.raises(ValueError, match="one axis"):
        heddle.sort(np.ones((2, 2)))
    with pytest.raises(TypeError, match="real numbers"):
        heddle.sort([1j])
