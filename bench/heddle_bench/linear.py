"""The suites of linear algebra: each case on Heddle, its peers and the floor."""

import importlib.util

import numpy as np

from . import blas_peers, shim
from .contest import Contender, admit, looped, race
from .linear_cases import Array, Product, VectorOp, numbers
from .report import Row, row_of
from .shim import Job, Memory, Style


def checked(
    name: str, op: str, device: str, arrays: tuple[Array, Array, Array], form: str = "NN"
) -> Contender:
    """`op` is a vector op or an engine."""
    on_cpu = device == "cpu"
    job = Job.of_arrays(op, device, arrays, form, Memory.HOST if on_cpu else Memory.DEVICE)
    if shim.call("verify", job.handle):
        raise AssertionError(f"Heddle's result is wrong: {op} on {device}")
    return job.contender(name, Style.WAITED if on_cpu else Style.REPLAYED)


def copy_floors(device: str, moved_bytes: int) -> list[Contender]:
    """A copy moves each byte twice."""
    if device == "cpu":
        return shim.copy_floors(moved_bytes // 2)
    from . import cuda_peers

    return [cuda_peers.copy_floor(moved_bytes // 2)]


def from_python(product: Product, a: Array, b: Array) -> list[Contender]:
    if importlib.util.find_spec("heddle") is None:
        return []
    import heddle

    left, right = (
        x.swapaxes(1, 2) if f == "T" else x for x, f in zip((a, b), product.form, strict=True)
    )
    out = np.empty((product.batch, product.m, product.n), a.dtype)
    return [Contender("Python", looped(lambda: heddle.gemm(left, right, "cpu", out)))]


def multiply(device: str, product: Product, rounds: int, with_clblast: bool = False) -> Row:
    a, b, c = arrays = product.arrays()
    ours = checked("Heddle", "auto", device, arrays, product.form)
    assert ours.result
    expected = ours.result().copy()
    contenders = [ours, *copy_floors(device, a.nbytes + b.nbytes + c.nbytes)]
    if device == "cpu":
        peers = blas_peers.on_cpu(product, a, b)
        contenders += [*from_python(product, a, b), shim.peak_floor(product.operations)]
    else:
        from . import cublas_peer

        peers = cublas_peer.on_gpu(product, a, b)
        for name, engine in (("OpenCL", "auto"), ("CLBlast", "clblast"))[: 1 + with_clblast]:
            contenders.append(checked(name, engine, "opencl", arrays, product.form))

    def agrees(result: Array) -> bool:
        return bool(np.abs(result - expected).max() <= 40 * product.k * np.finfo(a.dtype).eps)

    dropped: list[str] = []
    contenders += admit(peers, agrees, dropped)
    row = row_of(product.name, race(contenders, rounds, best=device == "cpu"), dropped)
    if device != "cpu" and product.n > 1:
        # The tensor cores leave no one peak rate to compare with.
        del row["seconds"]["floor"]
    return row


def vector(device: str, case: VectorOp, rounds: int) -> Row:
    x, y = (numbers((case.count,), case.dtype, seed) for seed in (1, 2))
    arrays = x, y, np.zeros_like(x if case.arrays_moved == 3 else x[:1])
    contenders = [checked("Heddle", case.op, device, arrays)]
    if device != "cpu":
        contenders.append(checked("OpenCL", case.op, "opencl", arrays))
    contenders += copy_floors(device, x.nbytes * case.arrays_moved)
    return row_of(case.name, race(contenders, rounds, best=device == "cpu"), [])
