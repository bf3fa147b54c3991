"""What heddle.filter takes, gives and raises."""

import gc
import pickle
import tracemalloc

import heddle
import numpy as np
import oracle
import pytest
from oracle import assert_matches, noise
from PIL import Image

TEXT, EXPECTED = oracle.chain(oracle.dense("correlate", np.arange(6).reshape(2, 3) / 16))


def read_only(array):
    array.flags.writeable = False
    return array


def packed_field(array):
    records = np.zeros(array.shape, [("tag", np.uint8), ("value", array.dtype)])
    records["value"] = array
    return records["value"]


def unaligned(array):
    return np.frombuffer(bytearray(b"x" + array.tobytes()), array.dtype, offset=1).reshape(
        array.shape
    )


LAYOUTS = {
    "reversed": lambda a: a[::-1, ::-1, ::-1],
    "stepped": lambda a: a[1::2, ::3],
    "transposed": lambda a: a.transpose(1, 0, 2),
    "fortran": np.asfortranarray,
    "one channel": lambda a: a[..., 1],
    "packed field": packed_field,
    "unaligned": unaligned,
}
INPUT_LAYOUTS = LAYOUTS | {
    "read-only": read_only,
    "broadcast": lambda a: np.broadcast_to(a[:1], a.shape),
}


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize("layout", INPUT_LAYOUTS)
def test_any_layout_is_read_without_a_numpy_copy(layout, dtype):
    image = INPUT_LAYOUTS[layout](noise((130, 171, 3), dtype))
    out = np.empty(image.shape, dtype)
    tracemalloc.start()
    heddle.filter(image, TEXT, out=out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < image.nbytes / 2
    assert_matches(out, EXPECTED(image))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_is_written(layout):
    out = LAYOUTS[layout](np.zeros((30, 41, 3), np.float32))
    image = noise(out.shape)
    assert heddle.filter(image, TEXT, out=out) is out
    assert_matches(out, EXPECTED(image))


def test_in_place():
    image = noise((200, 300), np.float32)
    expected = EXPECTED(image)
    assert_matches(heddle.filter(image, TEXT, out=image), expected)


@pytest.mark.parametrize("shape", [(0, 5), (5, 0, 3), (1, 1), (4, 5, 1)])
def test_the_shape_is_kept(shape):
    assert heddle.filter(np.ones(shape, np.uint8), "box size=3").shape == shape


@pytest.mark.parametrize(
    ("given", "result"),
    [(">u2", "u2"), (">f4", "f4"), ("f8", "f4"), ("f2", "f4"), ("i8", "f4"), ("?", "f4")],
)
def test_other_types_are_converted(given, result):
    image = noise((9, 11)).astype(given)
    filtered = heddle.filter(image, TEXT)
    assert filtered.dtype == result
    assert_matches(filtered, EXPECTED(image))


def test_lists_and_pillow_images():
    image = noise((9, 11, 3))
    assert_matches(heddle.filter(image.tolist(), TEXT), EXPECTED(image))
    assert heddle.filter(Image.fromarray(image), TEXT).dtype == np.uint8


def test_heddles_own_type_names():
    assert heddle.filter(noise((2, 2), np.float32), "abs", dtype="u8").dtype == np.uint8


def test_a_kernel_file_is_read_at_every_call(tmp_path):
    for weight in (2, 3):
        np.save(tmp_path / "k.npy", [[weight]])
        assert heddle.filter([[1]], f"correlate kernel=@{tmp_path / 'k.npy'}") == weight


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"pipeline": "gausian sigma=1"}, heddle.InputError, "did you mean 'gaussian'"),
        ({"pipeline": "mix weights=1,2"}, heddle.InputError, "mix"),
        ({"pipeline": None}, TypeError, "must be a str"),
        ({"image": np.zeros(5)}, heddle.InputError, "5"),
        ({"image": np.zeros((1,) * 6)}, heddle.InputError, "axes"),
        ({"image": np.zeros((4, 4), complex)}, TypeError, "complex128"),
        ({"image": "photo.png"}, TypeError, "real numbers"),
        ({"dtype": np.int32}, TypeError, "int32"),
        ({"out": [[0] * 4] * 4}, TypeError, "NumPy array"),
        ({"out": np.zeros((4, 4))}, TypeError, "float64"),
        ({"out": np.zeros((4, 4), ">f4")}, TypeError, ">f4"),
        ({"out": np.zeros((4, 4), "f4"), "dtype": "u1"}, TypeError, "out holds float32"),
        ({"out": np.zeros((4, 5), "f4")}, heddle.InputError, "4x5"),
        ({"out": read_only(np.zeros((4, 4), "f4"))}, ValueError, "read-only"),
        ({"device": "abacus"}, heddle.InputError, "abacus"),
        ({"device": "cuda:99"}, heddle.DeviceError, "cuda:99"),
    ],
)
def test_errors(arguments, error, message):
    with pytest.raises(error, match=message):
        heddle.filter(**{"image": noise((4, 4)), "pipeline": "abs"} | arguments)


@pytest.mark.parametrize(
    ("error", "builtin"), [(heddle.InputError, ValueError), (heddle.DeviceError, RuntimeError)]
)
def test_errors_are_ordinary_exceptions(error, builtin):
    copy = pickle.loads(pickle.dumps(error("why")))
    assert isinstance(copy, builtin)
    assert isinstance(copy, heddle.Error)


def test_the_environment_sets_the_default_device(monkeypatch):
    image = noise((4, 4))
    heddle.filter(image, "abs")
    monkeypatch.setenv("HEDDLE_DEVICE", "cuda:99")
    with pytest.raises(heddle.DeviceError, match="cuda:99"):
        heddle.filter(image, "abs")
    np.testing.assert_array_equal(heddle.filter(image, "abs", device="cpu"), image)


@pytest.mark.parametrize("device", heddle.devices(), ids=str)
def test_page_locked_memory_lives_as_long_as_a_view_of_it(device):
    image = heddle.page_locked((300, 400), np.float32, device)[10:]
    out = heddle.page_locked(image.shape, np.uint8, device.id)
    gc.collect()
    image[...] = noise(image.shape)
    assert_matches(heddle.filter(image, TEXT, device=device, out=out), EXPECTED(image))
    assert heddle.page_locked((0, 3), np.uint8, device).shape == (0, 3)


def test_page_locked_refuses_objects_and_negative_shapes():
    with pytest.raises(TypeError, match="numbers"):
        heddle.page_locked(3, object, "cpu")
    with pytest.raises(ValueError, match="negative"):
        heddle.page_locked((-1, -1), np.uint8, "cpu")
