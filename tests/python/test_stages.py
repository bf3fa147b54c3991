"""Every stage against SciPy."""

import heddle
import numpy as np
import oracle
import pytest
from oracle import assert_matches, noise

DEVICES = [device.id for device in heddle.devices()]


def random_stencil(random):
    def weights(*shape):
        return random.integers(-8, 9, shape) / 8

    def side():
        return int(random.integers(1, 8))

    border = random.choice(list(oracle.MODES))
    stencils = [
        oracle.dense("correlate", weights(side(), side()), border),
        oracle.dense("convolve", weights(side(), side()), border),
        oracle.separable(weights(side()), weights(side()), border),
        oracle.gaussian(side() / 3, None, border),
        oracle.gaussian(side() / 3, 2 * side() - 1, border),
        oracle.box(side(), border),
        oracle.sobel(random.choice(["x", "y", None]), border),
    ]
    return stencils[random.integers(len(stencils))]


@pytest.mark.parametrize("seed", range(150))
def test_random_pipelines(seed):
    random = np.random.default_rng(seed)
    channels = int(random.integers(1, 5))
    dtype, result_type = random.choice([np.uint8, np.uint16, np.float32], 2)
    image = noise((*random.integers(8, 70, 2), channels), dtype, seed)
    stages = [random_stencil(random) for _ in range(random.integers(1, 4))]
    stages += [oracle.scale(-0.5, 20), oracle.absolute()][: random.integers(3)]
    if channels > 1 and random.integers(2):
        stages.append(oracle.mix(random.integers(1, 5, channels) / 8))
    text, expected = oracle.chain(*(stages[i] for i in random.permutation(len(stages))))
    result = heddle.filter(image, text, dtype=result_type)
    assert result.dtype == result_type
    assert_matches(result, expected(image), 10 * float(image.max()))


@pytest.mark.parametrize("high", [None, 0, 200])
def test_threshold_keeps_a_sample_that_equals_it(high):
    image = np.arange(256, dtype=np.uint8).reshape(16, 16)
    text, expected = oracle.threshold(80, high)
    np.testing.assert_array_equal(heddle.filter(image, text), expected(image))


def test_results_round_half_to_even_and_saturate():
    image = np.array([[0.5, 1.5, 2.5, -3, 300, np.nan, np.inf]], np.float32)
    result = heddle.filter(image, "scale factor=1", dtype=np.uint8)
    assert result.tolist() == [[0, 2, 2, 0, 255, 0, 255]]


def test_nan_does_not_spread_through_a_zero_weight():
    image = np.ones((5, 5), np.float32)
    image[2, 2] = np.nan
    text, expected = oracle.dense("correlate", [[0, 1, 0], [1, 0, 1], [0, 1, 0]])
    np.testing.assert_array_equal(heddle.filter(image, text), expected(image))


@pytest.mark.parametrize("device", DEVICES)
def test_every_device_finds_the_edges(device):
    image = noise((37, 53, 3))
    text, expected = oracle.EDGES
    assert_matches(heddle.filter(image, text, device=device, dtype="f32"), expected(image))
