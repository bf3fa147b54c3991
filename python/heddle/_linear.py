"""Vector ops and matrix products.

Arrays of one floating-point type are read where they lie, whatever their strides. Others are
converted to the narrowest such type that holds them all, with integers counting as float64.
"""

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arguments import Array, Where, device_name, new_result, operand, output
from ._native import Elementwise, InputError, Reduction

_TYPES = frozenset(map(np.dtype, (np.float32, np.float64, np.complex64, np.complex128)))


def _operands(op: str, first: ArrayLike, second: ArrayLike) -> tuple[Array, Array]:
    x = operand(first)
    y = x if second is first else operand(second)
    if x.dtype is y.dtype and x.dtype in _TYPES:
        return x, y
    if x.dtype.kind not in "biufc" or y.dtype.kind not in "biufc":
        raise TypeError(f"{op}: the arrays must hold numbers, not {x.dtype} and {y.dtype}")
    common = np.result_type(
        np.float32, *(a.dtype if a.dtype.kind in "fc" else float for a in (x, y))
    )
    if common not in _TYPES:
        raise TypeError(f"{op}: {common} is not supported")
    return x.astype(common, copy=False), y.astype(common, copy=False)


def _checked(op: str, out: Array, model: Array) -> Array:
    result = output(op, out)
    if result.dtype != model.dtype:
        raise TypeError(f"{op}: the result is {model.dtype}, but out holds {result.dtype}")
    return result


def _map(
    op: str, x: ArrayLike, y: ArrayLike, device: Where, out: Array | None, alpha: float = 1.0
) -> Array:
    left, right = _operands(op, x, y)
    if out is not None:
        result = _checked(op, out, left)
    elif type(left) is type(right) is np.ndarray:
        # In the same order of axes, which is the fastest.
        out = result = np.empty_like(left)
    else:
        out = result = new_result(left.shape, left.dtype, left, right)
    _native.elementwise(_ELEMENTWISE[op], left, right, result, alpha, device_name(device))
    return out


def _reduce(op: str, x: ArrayLike, y: ArrayLike | None, device: Where) -> float:
    left, right = _operands(op, x, x if y is None else y)
    return _native.reduce(_REDUCTIONS[op], left, right, device_name(device))


_ELEMENTWISE = {kind.name: kind for kind in Elementwise}
_REDUCTIONS = {kind.name: kind for kind in Reduction}


def add(x: ArrayLike, y: ArrayLike, device: Where = None, out: Array | None = None) -> Array:
    """x + y, for arrays of one shape. `out` may be either of them."""
    return _map("add", x, y, device, out)


def sub(x: ArrayLike, y: ArrayLike, device: Where = None, out: Array | None = None) -> Array:
    """x - y."""
    return _map("sub", x, y, device, out)


def mul(x: ArrayLike, y: ArrayLike, device: Where = None, out: Array | None = None) -> Array:
    """x * y."""
    return _map("mul", x, y, device, out)


def axpy(
    alpha: float, x: ArrayLike, y: ArrayLike, device: Where = None, out: Array | None = None
) -> Array:
    """alpha * x + y, rounded once. y stays as it is unless it is `out`."""
    return _map("axpy", x, y, device, out, float(alpha))


def dot(x: ArrayLike, y: ArrayLike, device: Where = None) -> float:
    """The sum of x * y over all elements."""
    return _reduce("dot", x, y, device)


def sum(x: ArrayLike, device: Where = None) -> float:
    """The sum of all elements. Its error does not grow with their number."""
    return _reduce("sum", x, None, device)


def min(x: ArrayLike, device: Where = None) -> float:
    """The least element, or NaN if there is one."""
    return _reduce("min", x, None, device)


def max(x: ArrayLike, device: Where = None) -> float:
    """The greatest element, or NaN if there is one."""
    return _reduce("max", x, None, device)


def norm(x: ArrayLike, device: Where = None) -> float:
    """The Euclidean norm of all elements. It overflows only if the result does."""
    return _reduce("norm", x, None, device)


def _multiply(
    op: str,
    a: ArrayLike,
    b: ArrayLike,
    device: Where,
    out: Array | None,
    options: _native.GemmOptions,
    reads_out: bool,
) -> Array:
    left, right = _operands(op, a, b)
    if op == "gemv" and right.ndim != 1:
        raise InputError(f"gemv: x must have one axis, not {right.ndim}")
    if out is not None:
        result = _checked(op, out, left)
    elif reads_out:
        raise InputError(f"{op}: beta needs out, the array that it scales")
    else:
        out = result = new_result(_native.product_shape(left, right), left.dtype, left, right)
    _native.multiply(left, right, result, options, device_name(device))
    return out


def gemm(
    a: ArrayLike,
    b: ArrayLike,
    device: Where = None,
    out: Array | None = None,
    *,
    alpha: complex = 1.0,
    beta: complex = 0.0,
    conjugate_a: bool = False,
    conjugate_b: bool = False,
    engine: str = "auto",
) -> Array:
    """alpha * (a @ b) + beta * out, real or complex.

    Args:
        a, b: matrices, or batches of them along a first axis. A transposed view costs nothing.
            A `b` of one axis makes this gemv.
        device: as for `filter`.
        out: receives the result and is returned. It is read only if beta is not 0.
        conjugate_a, conjugate_b: take that operand's conjugate, without a copy.
        engine: "auto", "native", "cblas", "cublas", "tensor" or "clblast".
    """
    options = _native.GemmOptions(alpha, beta, conjugate_a, conjugate_b, engine)
    return _multiply("gemm", a, b, device, out, options, beta != 0)


def gemv(
    a: ArrayLike,
    x: ArrayLike,
    device: Where = None,
    out: Array | None = None,
    *,
    alpha: complex = 1.0,
    beta: complex = 0.0,
    conjugate_a: bool = False,
    engine: str = "auto",
) -> Array:
    """alpha * (a @ x) + beta * out, for a matrix and a vector. See `gemm`."""
    options = _native.GemmOptions(alpha, beta, conjugate_a, False, engine)
    return _multiply("gemv", a, x, device, out, options, beta != 0)
