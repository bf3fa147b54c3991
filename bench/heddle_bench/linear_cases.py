"""The products and vector ops that are timed."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
TYPES = {"f32": np.float32, "f64": np.float64, "c64": np.complex64, "c128": np.complex128}


def numbers(shape: tuple[int, ...], dtype: str, seed: int) -> Array:
    """Normally distributed."""
    array = np.empty(shape, TYPES[dtype])
    parts = array.view(array.real.dtype)
    np.random.default_rng(seed).standard_normal(dtype=parts.dtype, out=parts)
    return array


@dataclass(frozen=True)
class Product:
    """Row-major. `form` is NN, NT, TN or TT, and n = 1 makes it GEMV."""

    m: int
    n: int
    k: int
    form: str = "NN"
    dtype: str = "f32"
    batch: int = 1

    @property
    def name(self) -> str:
        count = f"{self.batch} of " if self.batch > 1 else ""
        return f"{count}{self.m}x{self.n}x{self.k} {self.form} {self.dtype}"

    @property
    def letter(self) -> str:
        return "sdcz"[list(TYPES).index(self.dtype)]

    @property
    def operations(self) -> float:
        """Multiply-adds, each of f64 counting as two."""
        return self.batch * self.m * self.n * self.k * 2.0 ** "sdcz".index(self.letter)

    def arrays(self) -> tuple[Array, Array, Array]:
        """A and B as they are stored, and room for C."""
        a = (self.k, self.m) if self.form[0] == "T" else (self.m, self.k)
        b = (self.n, self.k) if self.form[1] == "T" else (self.k, self.n)
        c = np.zeros((self.batch, self.m, self.n), TYPES[self.dtype])
        return numbers((self.batch, *a), self.dtype, 1), numbers((self.batch, *b), self.dtype, 2), c

    def blas_calls(self, a: Any, b: Any, c: Any, one: Any, zero: Any) -> dict[str, list[Any]]:
        """The arguments of each column-major routine that can make one product of the batch."""
        turned = self.form[0] == "T"
        lda, ldb = self.m if turned else self.k, self.k if self.form[1] == "T" else self.n
        calls = {
            "gemm": [
                self.form[1],
                self.form[0],
                self.n,
                self.m,
                self.k,
                one,
                b,
                ldb,
                a,
                lda,
                zero,
                c,
                self.n,
            ]
        }
        if self.n == 1:
            rows, columns = (self.m, self.k) if turned else (self.k, self.m)
            calls["gemv"] = ["N" if turned else "T", rows, columns, one, a, lda, b, 1, zero, c, 1]
        return calls


@dataclass(frozen=True)
class VectorOp:
    op: str
    count: int
    dtype: str = "f32"

    @property
    def name(self) -> str:
        return f"{self.op}, {self.count} {self.dtype}"

    @property
    def arrays_moved(self) -> int:
        return {"add": 3, "axpy": 3, "dot": 2}.get(self.op, 1)


def cubes(*sides: int) -> list[Product]:
    return [Product(side, side, side) for side in sides]


SKINNY = [
    Product(45, 98, 67, "TN"),
    Product(64, 64, 64),
    Product(16, 4096, 4096),
    Product(16, 4096, 4096, "NT"),
    Product(4096, 16, 4096),
    Product(4096, 4096, 16),
    Product(4, 4000, 4000),
    Product(32, 32, 100_000, "TN"),
    Product(8, 8, 8, batch=10_000),
    Product(32, 32, 32, batch=1000),
]

NAMED = {
    "cpu": [*cubes(2048, 256, 32), *SKINNY, Product(4096, 1, 4096), Product(4096, 1, 4096, "TN")],
    "gpu": [
        *cubes(2048, 4096, 8192),
        *SKINNY,
        Product(8192, 1, 8192),
        Product(8192, 1, 8192, "TN"),
    ],
}


def vector_ops(large: int) -> list[VectorOp]:
    ops = ("add", "axpy", "dot", "sum", "min", "norm")
    return [
        *(VectorOp(op, large) for op in ops),
        *(VectorOp(op, large // 2, "f64") for op in ("add", "norm")),
        *(VectorOp(op, large // 1024) for op in ("add", "sum")),
    ]


def grid(seed: int, count: int, sides: tuple[int, int], most_operations: float) -> list[Product]:
    """Log-uniform sides and uniform types and forms. A sixth are GEMV, and a sixth batches."""
    random = np.random.default_rng(seed)

    def draw(low: int, high: int) -> int:
        return round(math.exp(random.uniform(math.log(low), math.log(high))))

    products: list[Product] = []
    while len(products) < count:
        kind = len(products) % 6
        m, n, k = (draw(4, 64) if kind == 1 else draw(*sides) for _ in range(3))
        form, dtype = str(random.choice(["NN", "NT", "TN", "TT"])), str(random.choice(list(TYPES)))
        product = Product(
            m, 1 if kind == 0 else n, k, form, dtype, draw(100, 10_000) if kind == 1 else 1
        )
        if product.operations <= most_operations:
            products.append(product)
    return products
