"""Arrays that stay on a device."""

import heddle
import numpy as np
import pytest
from numpy.testing import assert_array_equal

HOMES = [None, *(device.id for device in heddle.devices() if device.id != "reference")]
NUMBERS = np.random.default_rng(0).integers(0, 9, (12, 12)).astype(np.float32)


@pytest.mark.parametrize("home", HOMES)
def test_every_op_gives_what_it_gives_on_the_host(home):
    def results(a):
        row, ordered = a[3], heddle.sort(a[5])
        return [
            heddle.filter(a, "box size=3", dtype="u8"),
            heddle.gemm(a.T, NUMBERS),
            heddle.gemv(a, row),
            heddle.axpy(2, a, a),
            *heddle.sort(row, a[:, 2], descending=True),
            heddle.argsort(row),
            heddle.scan(row),
            heddle.lower_bound(ordered, a[:4, :5]),
            heddle.bounds(ordered, 9),
        ]

    resident = heddle.array(NUMBERS, home)
    for ours, expected in zip(results(resident), results(NUMBERS), strict=True):
        assert isinstance(ours, heddle.DeviceArray)
        assert ours.device == (home or "cpu")
        assert_array_equal(ours.numpy(), expected, strict=True)
    assert heddle.dot(resident, resident) == (NUMBERS**2).sum()
    assert heddle.add(resident, NUMBERS, out=resident) is resident
    assert_array_equal(resident, 2 * NUMBERS)


@pytest.mark.parametrize("seed", range(40))
def test_indices_mean_what_they_do_in_numpy(seed):
    random = np.random.default_rng(seed)
    host = np.arange(120, dtype=np.int16).reshape(4, 5, 6)

    def part():
        ends = [None if random.random() < 0.4 else int(random.integers(-7, 7)) for _ in "ab"]
        step = int(random.choice([-2, -1, 1, 3]))
        return int(random.integers(-4, 4)) if random.random() < 0.3 else slice(*ends, step)

    index = [part() for _ in range(random.integers(4))]
    index.insert(random.integers(len(index) + 1), ...)
    index = tuple(index)
    resident = heddle.array(host, "cpu")
    assert_array_equal(resident[index].numpy(), host[index], strict=True)
    assert_array_equal(resident[index].T.reshape(-1).numpy(), host[index].T.reshape(-1))
    resident[index] = host[index] = -1
    assert_array_equal(resident, host)


def test_an_array_without_a_device_follows_its_calls():
    roaming = heddle.array(NUMBERS)
    total = heddle.add(roaming, roaming, device=HOMES[-1])
    assert roaming.device == total.device == HOMES[-1]
    assert_array_equal(heddle.sub(total, roaming, device="cpu"), NUMBERS)


def test_refusals_name_their_cause():
    resident = heddle.array(np.arange(4), HOMES[-1])
    with pytest.raises(TypeError, match="int64 is not converted; this needs float64"):
        heddle.sum(resident)
    with pytest.raises(TypeError, match="cannot hold float16"):
        heddle.empty(3, np.float16)
    with pytest.raises(IndexError):
        resident[4]
    with pytest.raises(IndexError, match="too many"):
        resident[0, 0]
    with pytest.raises(ValueError, match="reshape"):
        resident.reshape(5)
    with pytest.raises(heddle.InputError, match="target"):
        resident[:2] = resident
    assert heddle.array(np.arange(3, dtype=">u2")).numpy().tolist() == [0, 1, 2]
