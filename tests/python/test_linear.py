"""Vector ops and products against NumPy."""

import heddle
import numpy as np
import pytest

DEVICES = [device.id for device in heddle.devices()]
TYPES = [np.float32, np.float64, np.complex64, np.complex128]


def numbers(shape, dtype, seed=0):
    random = np.random.default_rng(seed)
    values = random.normal(size=shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * random.normal(size=shape)
    return values.astype(dtype)


def assert_close(actual, expected, dtype):
    assert actual.dtype == dtype
    assert actual.shape == expected.shape
    np.testing.assert_allclose(actual, expected, rtol=0, atol=300 * np.finfo(dtype).eps)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("dtype", TYPES)
def test_products(device, dtype):
    a, b = numbers((9, 21), dtype), numbers((21, 7), dtype, 1)
    assert_close(heddle.gemm(a, b, device=device), a @ b, dtype)
    assert_close(heddle.gemm(b.T, a.T[:, ::-2], device), b.T @ a.T[:, ::-2], dtype)
    assert_close(heddle.gemm(a, b, device, conjugate_a=True), a.conj() @ b, dtype)
    assert_close(heddle.gemm(a, b, device, conjugate_b=True), a @ b.conj(), dtype)
    assert_close(heddle.gemv(a, b[:, 2], device), a @ b[:, 2], dtype)
    assert_close(heddle.gemm(a, b[:, 2], device), a @ b[:, 2], dtype)
    batch = numbers((5, 3, 21), dtype, 2)
    assert_close(heddle.gemm(batch, b, device), batch @ b, dtype)
    out = np.asfortranarray(numbers((9, 7), dtype, 3))
    expected = 2 * a @ b - out
    assert heddle.gemm(a, b, device, out, alpha=2, beta=-1) is out
    assert_close(out, expected, dtype)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("dtype", TYPES[:2])
def test_vector_ops(device, dtype):
    x, y = numbers((30, 7), dtype), numbers((7, 30), dtype, 1).T
    for ours, theirs in (
        (heddle.add, np.add),
        (heddle.sub, np.subtract),
        (heddle.mul, np.multiply),
    ):
        np.testing.assert_array_equal(ours(x, y, device=device), theirs(x, y), strict=True)
    np.testing.assert_array_equal(heddle.axpy(4, x, y, device=device), 4 * x + y, strict=True)
    assert heddle.min(x, device) == x.min()
    assert heddle.max(x, device) == x.max()
    wide = x.astype(float)
    close = {"abs": 300 * float(np.finfo(dtype).eps)}
    assert heddle.dot(x, y, device) == pytest.approx((wide * y).sum(), **close)
    assert heddle.sum(x, device) == pytest.approx(wide.sum(), **close)
    assert heddle.norm(x, device) == pytest.approx(np.linalg.norm(wide), **close)


def test_other_types_are_converted():
    assert heddle.gemm([[1, 2], [3, 4]], [[5, 6], [7, 8]]).tolist() == [[19, 22], [43, 50]]
    single = np.ones((2, 2), np.float32)
    for other, result in (("f2", "f4"), (">f4", "f4"), ("f8", "f8"), ("u1", "f8"), ("c8", "c8")):
        assert heddle.gemm(single, single.astype(other)).dtype == result
    assert heddle.sum(np.arange(5)) == 10
    assert heddle.add(1, 2) == 3


def test_empty_arrays():
    assert heddle.gemm(np.ones((2, 0)), np.ones((0, 3))).tolist() == [[0] * 3] * 2
    assert heddle.gemv(np.ones((0, 3)), np.ones(3)).shape == (0,)
    assert heddle.sum([]) == 0


def test_bad_arguments_name_their_cause():
    square = np.ones((2, 2))
    for error, message, call in (
        (ValueError, "A is 2x2 and B is 3x2", lambda: heddle.gemm(square, np.ones((3, 2)))),
        (ValueError, "x is 2x2 f64, but y is 4 f64", lambda: heddle.dot(square, np.ones(4))),
        (ValueError, "beta needs out", lambda: heddle.gemm(square, square, beta=1)),
        (ValueError, "one axis", lambda: heddle.gemv(square, square)),
        (ValueError, "unknown engine", lambda: heddle.gemm(square, square, engine="blis")),
        (ValueError, "not c128", lambda: heddle.sum(square * 1j)),
        (
            ValueError,
            "read-only",
            lambda: heddle.add(square, square, out=np.broadcast_to(0.0, (2, 2))),
        ),
        (TypeError, "out holds float32", lambda: heddle.add(square, square, out=np.ones(4, "f4"))),
        (TypeError, "must hold numbers", lambda: heddle.sum(["1"])),
    ):
        with pytest.raises(error, match=message):
            call()
