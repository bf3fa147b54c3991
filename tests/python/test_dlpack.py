"""DLPack both ways. The tests with PyTorch and CuPy need a CUDA card."""

import gc

import heddle
import numpy as np
import pytest
from numpy.testing import assert_array_equal

IDS = [device.id for device in heddle.devices()]
needs_card = pytest.mark.skipif("cuda:0" not in IDS, reason="there is no CUDA card")


class OnlyDlpack:
    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = array.__dlpack_device__


def test_host_arrays_go_both_ways_without_a_copy():
    ours = heddle.array(np.arange(12.0).reshape(3, 4), "cpu")
    theirs = np.from_dlpack(ours[1:, ::-2])
    ours[1, 3] = -1
    del ours
    gc.collect()
    assert_array_equal(theirs, [[-1, 5], [11, 9]])
    assert heddle.sum(OnlyDlpack(theirs)) == 24
    assert np.shares_memory(heddle.from_dlpack(OnlyDlpack(theirs)), theirs)


def test_other_arrays_are_shared_only_as_copies():
    for home in [None, *(name for name in IDS if name.startswith("opencl"))]:
        ours = heddle.array([1.0, 2.0], home)
        with pytest.raises(BufferError, match="can be shared"):
            np.from_dlpack(ours)
        assert_array_equal(np.from_dlpack(ours, device="cpu"), [1, 2])


@pytest.fixture(params=["torch", "cupy"])
def peer(request):
    """The library, a way to make arrays on a stream of its own, and one to hold that stream up."""
    library = pytest.importorskip(request.param)
    if request.param == "torch":
        with library.cuda.stream(library.cuda.Stream()):
            yield library, lambda a: library.as_tensor(a).cuda(), lambda: library.cuda._sleep(10**8)
    else:
        source = """extern "C" __global__ void spin() {
            for (long long start = clock64(); clock64() - start < 100000000;) {} }"""
        spin = library.RawKernel(source, "spin")
        with library.cuda.Stream(non_blocking=True):
            yield library, library.asarray, lambda: spin((1,), (1,), ())


@needs_card
def test_a_call_waits_for_the_producers_stream(peer):
    library, make, hold_up = peer
    x, out = make(np.zeros((64, 64), np.float32)), make(np.zeros((64, 32), np.float32))
    shared = heddle.from_dlpack(x)
    # From the second round on, nothing is slow enough to hide a missing wait.
    for value in (1, 2, 3):
        hold_up()
        x += 1
        assert heddle.filter(x[:, 1::2], "box size=1", out=out) is out
        assert float(out.min()) == value
        hold_up()
        x += 1
        assert heddle.min(shared) == value + 1
        x -= 1
    product = library.from_dlpack(heddle.gemm(x.T, x))
    assert float(product.min()) == float(product.max()) == 64 * 9
    heddle.add(x[:-1], x[:-1], out=x[1:])
    assert [float(x[row].min()) for row in (0, 1, 63)] == [3, 6, 6]


@needs_card
def test_a_lent_array_is_neither_copied_nor_reused_too_soon(peer):
    library, _, hold_up = peer
    for _ in range(3):
        ours = heddle.array(np.ones(1000, np.float32), "cuda")
        theirs = library.from_dlpack(ours[10:])
        hold_up()
        theirs += 1
        assert heddle.sum(ours) == 1990
        hold_up()
        theirs += 1
        del ours, theirs
        fresh = heddle.array(np.zeros(1000, np.float32), "cuda")
        hold_up()
        assert float(library.from_dlpack(fresh).max()) == 0


@needs_card
@pytest.mark.parametrize("dtype", ["u1", "i2", "i4", "i8", "f4", "f8", "c8", "c16"])
def test_types_and_empty_arrays_come_through(peer, dtype):
    library, make, _ = peer
    for host in (np.arange(6).astype(dtype).reshape(2, 3), np.empty((0, 3), dtype)):
        ours = heddle.from_dlpack(make(host))
        assert_array_equal(heddle.from_dlpack(library.from_dlpack(ours)).numpy(), host, strict=True)
    with pytest.raises(TypeError, match="must hold"):
        heddle.sum(make(np.ones(3, np.float16)))
