"""Checking calls against the reference."""

import heddle
import numpy as np
import pytest

DEVICES = [device.id for device in heddle.devices()]


@pytest.mark.parametrize("device", DEVICES)
def test_every_op_is_checked_also_in_place(device):
    a = np.random.default_rng(0).random((12, 12), np.float32)

    def calls():
        heddle.filter(a, "box size=3", device, out=a)
        heddle.gemm(a, a.T, device, out=a, beta=0.5)
        heddle.axpy(2, a, a, device, out=a)
        heddle.upper_bound(
            heddle.sort(heddle.scan(a[0], device=device), device=device), a[1], device
        )
        return heddle.dot(a, a, device)

    check = heddle.verify(calls)
    assert check, check
    assert check.samples >= 3 * 144 + 3 * 12 + 1
    assert check.result == pytest.approx(np.vdot(a, a))


def test_a_function_that_calls_nothing_is_an_error():
    with pytest.raises(TypeError, match="no call"):
        heddle.verify(np.sum, [1])
