"""heddle vector and heddle gemm, and the files that they read."""

import os
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse

DATA = os.environ.get("HEDDLE_TEST_DATA")


def save(name, values, dtype=np.float64):
    np.save(name, np.asarray(values, dtype))
    return name


def write(name, text):
    Path(name).write_bytes(text.encode())
    return name


def read_by(heddle, file):
    """A file's values as the program sees them."""
    shape = scipy.io.mminfo(file)[:2]
    heddle("gemm", file, save("eye.npy", np.eye(shape[1])), "-o", "read.npy")
    return np.load("read.npy")


def dense(file):
    matrix = scipy.io.mmread(file)
    return matrix.toarray() if scipy.sparse.issparse(matrix) else matrix


def test_elementwise_ops(heddle, gpu):
    x, y = save("x.npy", [1, 2, 3], np.float32), save("y.npy", [10, 20, 30], np.float32)
    for op, flags, expected in (
        ("add", [], [11, 22, 33]),
        ("sub", [], [-9, -18, -27]),
        ("mul", [], [10, 40, 90]),
        ("axpy", ["--alpha", "-2"], [8, 16, 24]),
    ):
        for device in ("cpu", gpu, "reference"):
            report = heddle.json(
                "vector", op, x, y, "-o", "z.npy", *flags, "--device", device, "--verify"
            )
            assert (report["devices"], report["verified"]) == ([device], True)
            np.testing.assert_array_equal(np.load("z.npy"), np.float32(expected), strict=True)


def test_reductions_print_the_number_alone(heddle):
    x = save("x.npy", [3, -4], np.int16)
    for op, text in (("sum", "-1"), ("min", "-4"), ("max", "3"), ("norm", "5")):
        assert heddle("vector", op, x).stdout == text + "\n"
    assert heddle.json("vector", "dot", x, write("row.csv", "0.5,1\n"))["value"] == -2.5
    assert heddle("vector", "sum", save("tenth.npy", [0.1], np.float32)).stdout == "0.1\n"
    assert heddle.json("vector", "sum", write("odd.txt", "inf\n-inf\n"))["value"] == "nan"


def test_a_product_with_every_option(heddle, gpu):
    random = np.random.default_rng(0)
    a, b, c = (random.normal(size=shape) for shape in ((6, 4), (5, 6), (4, 5)))
    files = save("a.npy", a), save("b.npy", np.asfortranarray(b), ">f8")
    for device in ("cpu", gpu):
        report = heddle.json(
            "gemm",
            *files,
            "-o",
            "out.mtx",
            "--alpha",
            "2",
            "--beta",
            "-3",
            "--c",
            save("c.npy", c),
            "--transpose-a",
            "--transpose-b",
            "--engine",
            "native",
            "--repeat",
            "3",
            "--verify",
            "--device",
            device,
        )
        assert report["verified"] is True
        np.testing.assert_allclose(dense("out.mtx"), 2 * a.T @ b.T - 3 * c, atol=1e-13)


def test_complex_products(heddle):
    a = save("a.npy", [[1 + 2j, 3j]], ">c8")
    heddle("gemm", "--alpha", "1-2i", a, a, "--adjoint-b", "-o", "out.npy")
    np.testing.assert_array_equal(np.load("out.npy"), np.complex64([[14 - 28j]]), strict=True)
    heddle("compare", "out.npy", save("same.npy", [[14 - 28j]], complex))
    heddle("compare", "out.npy", save("real.npy", [[14]]), status=1)
    assert "write .npy or .mtx" in heddle.refuses("gemm", a, a, "--adjoint-b", "-o", "out.csv")
    assert "real numbers" in heddle.refuses("filter", "abs", a, "-o", "no.npy")


def test_a_vector_makes_it_gemv(heddle):
    a = write("a.csv", "\ufeffMeasured\r\nx;y\r\n1;2\r\n\r\n3;4\r\n")
    for b in (save("b.npy", [1, 10]), write("row.txt", "1 10\n")):
        heddle("gemm", a, b, "-o", "y.npy", "--beta", "1", "--c", write("c.csv", "100\n200\n"))
        assert np.load("y.npy").tolist() == [121, 243]


def test_bad_usage_names_the_cause(heddle):
    a, b = save("a.npy", np.ones((2, 3))), save("b.npy", np.ones((4, 5)))
    product = ("gemm", a, a, "--transpose-b", "-o", "out.npy")
    for message, arguments in (
        ("A is 2x3 and B is 4x5", ("gemm", a, b, "-o", "out.npy")),
        ("b.npy is 4x5, but the product is 2x2", (*product, "--beta", "1", "--c", b)),
        ("--beta needs --c", (*product, "--beta", "1")),
        ("--c requires --beta", (*product, "--c", a)),
        ("--alpha", (*product, "--alpha", "0,5")),
        ("unknown engine", (*product, "--engine", "blis")),
        ("needs a cuda device", (*product, "--engine", "tensor", "--device", "cpu")),
        ("a trace is JSON", (*product, "--trace", a)),
        ("a.npy is 2x3, but b.npy is 4x5", ("vector", "add", a, b, "-o", "out.npy")),
        ("line 2, column 2: 'x'", ("vector", "sum", write("bad.csv", "1,2\n3,x\n"))),
        ("two arrays", ("vector", "dot", a)),
        ("needs -o", ("vector", "add", a, a)),
        ("only axpy", ("vector", "sum", a, "--alpha", "2")),
        ("unknown op", ("vector", "mean", a)),
    ):
        assert message in heddle.refuses(*arguments)
    absent = heddle.refuses(*product, "--engine", "cblas", status=3, HEDDLE_CBLAS="libnothing.so")
    assert "libnothing.so" in absent


def test_verify_refuses_a_wrong_result(wrong_heddle):
    a = save("a.npy", np.ones((2, 2)))
    assert "0 instead of 2" in wrong_heddle.refuses(
        "gemm", a, a, "-o", "out.npy", "--verify", status=1
    )
    assert wrong_heddle.json("vector", "sum", a, "--verify", status=1)["verified"] is False


@pytest.mark.parametrize("symmetry", ["general", "symmetric", "skew-symmetric", "hermitian"])
def test_matrix_market_as_scipy_writes_it(heddle, symmetry):
    random = np.random.default_rng(1)
    real, imaginary = random.integers(-3, 4, (2, 5, 5)) * (random.random((2, 5, 5)) < 0.5)
    for values in (real, real / 8, real + 1j * imaginary):
        mirrored = {
            "general": 0,
            "symmetric": values.T,
            "skew-symmetric": -values.T,
            "hermitian": values.conj().T,
        }
        matrix = values + mirrored[symmetry]
        for stored in (matrix, scipy.sparse.coo_matrix(matrix)):
            scipy.io.mmwrite("a.mtx", stored, symmetry=symmetry)
            np.testing.assert_array_equal(read_by(heddle, "a.mtx"), matrix)


def test_matrix_market_as_people_save_it(heddle):
    text = "\ufeff%%matrixmarket MATRIX Coordinate Real General \r\n% note\r\n"
    text += "\r\n 2\t2  3\r\n1 1 1.5D+01\r\n\r\n2 1 +2\r\n2 1 .5"
    heddle("compare", write("a.mtx", text), save("expected.npy", [[15, 0], [2.5, 0]]))


def test_bad_matrix_market_names_the_place(heddle):
    sparse = "%%MatrixMarket matrix coordinate real general\n"
    for message, text in (
        ("must begin with", "2 2 1\n1 1 1\n"),
        ("'tensor' in place of matrix", sparse.replace("matrix ", "tensor ") + "1 1 0\n"),
        ("line 3, column 2: '3' is not from 1 to 2", sparse + "2 2 1\n1 3 1\n"),
        ("line 3, column 1: '0' is not from 1 to 2", sparse + "2 2 1\n0 1 1\n"),
        ("line 3, column 3: 'x' is not a number", sparse + "2 2 1\n1 1 x\n"),
        ("line 3 has 2 numbers instead of 3", sparse + "2 2 1\n1 1\n"),
        ("calls for 2 entries, one a line, but 1 follow", sparse + "2 2 2\n1 1 1\n"),
        ("past the limit", sparse + "1000000 1000000 1\n1 1 1\n"),
        ("only a square matrix", sparse.replace("general", "symmetric") + "2 3 0\n"),
    ):
        assert message in heddle.refuses("vector", "sum", write("bad.mtx", text))


@pytest.mark.skipif(not DATA, reason="HEDDLE_TEST_DATA is not set")
def test_public_matrices(heddle):
    folder = Path(DATA) / "matrices"
    files = sorted(folder.glob("*.mtx"))
    assert files
    for file in files:
        np.testing.assert_array_equal(read_by(heddle, file), dense(file))
    missing = heddle.refuses("vector", "sum", folder / "GLB.Ts+dSST.csv")
    assert "line 3, column 15: '***'" in missing
