"""heddle sort, heddle scan and heddle bounds."""

from pathlib import Path

import numpy as np


def save(name, values, dtype):
    np.save(name, np.asarray(values, dtype))
    return name


def test_a_sort_with_every_output(heddle, gpu):
    keys, values = save("k.npy", [2, 1, 2, 1, 2], "u1"), save("v.npy", [10, 11, 12, 13, 14], "f8")
    outputs = "-o", "s.npy", "--values", values, "--values-out", "m.csv", "--indices-out", "i.npy"
    for device in ("cpu", gpu, "reference"):
        report = heddle.json("sort", keys, *outputs, "--descending", "--verify", "--device", device)
        assert (report["devices"], report["verified"]) == ([device], True)
        np.testing.assert_array_equal(np.load("s.npy"), np.uint8([2, 2, 2, 1, 1]), strict=True)
        assert Path("m.csv").read_text().split() == ["10", "12", "14", "11", "13"]
        assert np.load("i.npy").tolist() == [0, 2, 4, 1, 3]


def test_a_row_stays_a_row(heddle):
    Path("row.csv").write_text("3,nan,-1.5\n")
    heddle("sort", "row.csv", "-o", "row.csv")
    assert Path("row.csv").read_text() == "-1.5,3,nan\n"


def test_a_scan_prints_its_total(heddle):
    digits = save("d.npy", [3, 1, 4], "i4")
    assert heddle("scan", digits, "-o", "s.npy", "--verify").stdout == "8\n"
    assert np.load("s.npy").tolist() == [0, 3, 4]
    large = save("l.npy", [2**63, 2**62 + 1], "u8")
    assert heddle.json("scan", large, "-o", "s.npy", "--inclusive")["value"] == 3 * 2**62 + 1
    assert np.load("s.npy").tolist() == [2**63, 3 * 2**62 + 1]


def test_bounds(heddle):
    heddle("bounds", save("k.npy", [0, 0, 2, 5], "u4"), "--buckets", 3, "-o", "b.npy", "--verify")
    assert np.load("b.npy").tolist() == [[0, 2, 2], [2, 2, 3], [2, 0, 1]]


def test_bad_input_names_the_cause(heddle):
    keys, short = save("k.npy", [1, 3, 2], "u4"), save("v.npy", [1, 2], "u4")
    for message, arguments in (
        ("3 keys, but 2 values", ("sort", keys, "--values", short, "--values-out", "m.npy")),
        ("--values requires --values-out", ("sort", keys, "--values", keys)),
        ("would overwrite", ("sort", keys, "--indices-out", "out.npy")),
        ("PNG cannot hold", ("sort", keys, "--indices-out", "i.png")),
        ("one row or column", ("sort", save("t.npy", np.ones((2, 2)), "f4"))),
        ("not sorted: the key at index 2", ("bounds", keys, "--buckets", 4)),
        ("--buckets", ("bounds", short, "--buckets", -1)),
    ):
        assert message in heddle.refuses(*arguments, "-o", "out.npy")
