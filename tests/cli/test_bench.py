import json
import pathlib

import pytest

SUITES = "launch transfer vector gemv gemm convolution sobel sort scan multi technologies"
FIRST_VERSION = pathlib.Path(__file__).with_name("report-version-1.json")


def save(report, name, encoding="utf-8"):
    pathlib.Path(name).write_text(json.dumps(report), encoding)
    return name


def test_every_suite_runs_and_is_verified(heddle):
    report = heddle.json("bench", "--quick", "--device", "cpu", "--html", "page.html")
    rows = list(report["results"])
    # A slow machine or a sanitizer runs into the deadline.
    for suite in {row["suite"] for row in rows if "no time left" in (row["note"] or "")}:
        rows += heddle.json("bench", suite, "--quick", "--device", "cpu")["results"]
    verified = [row for row in rows if row["status"] == "verified"]
    assert {row["suite"] for row in verified} == set(SUITES.split())
    assert {row["device"] for row in verified} == {"cpu", "serial", "par_unseq", "openmp"}
    for row in verified:
        if row["suite"] == "gemm":
            flops = 2 * row["size"] ** 3
            assert row["gflop_per_second"] == pytest.approx(flops / row["kernel_seconds"] / 1e9)
            assert min(row["queue_seconds"], row["round_trip_seconds"], row["share_of_roof"]) > 0
    page = pathlib.Path("page.html").read_text()
    assert "Roofline" in page
    assert "http" not in page
    assert heddle.json("bench", "--report", save(report, "report.json")) == report


def test_a_failed_allocation_is_skipped_with_its_reason(heddle, gpu):
    rows = heddle.json("bench", "transfer", "--quick", "--device", gpu, HEDDLE_DEVICE_MEMORY="4")
    for row in rows["results"]:
        fits = row["size"] < 1 << 20
        assert row["status"] == ("verified" if fits else "skipped")
        assert fits or ("out of memory" in row["note"] and row["gb_per_second"] is None)


def test_a_wrong_result_fails_the_run(wrong_heddle):
    report = wrong_heddle.json("bench", "gemm", "--quick", "--device", "cpu", status=1)
    assert {row["status"] for row in report["results"]} == {"wrong"}


def test_the_first_version_opens_whole_however_it_was_saved(heddle):
    report = json.loads(FIRST_VERSION.read_text())
    for encoding in "utf-8", "utf-8-sig", "utf-16":
        assert heddle.json("bench", "--report", save(report, "r.json", encoding)) == report


def test_only_what_is_slower_than_the_baseline_fails(heddle):
    report = json.loads(FIRST_VERSION.read_text())
    heddle("bench", "--report", FIRST_VERSION, "--baseline", FIRST_VERSION)
    max(report["results"], key=lambda row: row["kernel_seconds"] or 0)["kernel_seconds"] *= 3
    slower = save(report, "slower.json")
    heddle("bench", "--report", FIRST_VERSION, "--baseline", slower)
    result = heddle("bench", "--report", slower, "--baseline", FIRST_VERSION, status=1)
    assert result.stdout.count("SLOWER") == 1
    for row in report["results"]:
        row["kernel_seconds"] = 1e-9
    arguments = "gemm", "--quick", "--device", "cpu", "--baseline", save(report, "fast.json")
    assert all(change["slower"] for change in heddle.json("bench", *arguments, status=1)["changes"])


def test_names_stay_text_in_the_page(heddle):
    report = json.loads(FIRST_VERSION.read_text())
    hostile = '"><script>alert(1)</script>'
    report["date"] = report["devices"][0]["name"] = report["devices"][0]["id"] = hostile
    for row in report["results"]:
        row["suite"] = row["case"] = row["device"] = row["note"] = hostile
    heddle("bench", "--report", save(report, "r.json"), "--html", "page.html")
    page = pathlib.Path("page.html").read_text()
    assert "alert(1)" in page
    assert "<script" not in page


def test_bad_arguments_are_refused_before_any_work(heddle):
    report = json.loads(FIRST_VERSION.read_text())
    pathlib.Path("cut.json").write_text(FIRST_VERSION.read_text()[:500])
    assert "cut.json" in heddle.refuses("bench", "--baseline", "cut.json")
    assert "version 2" in heddle.refuses(
        "bench", "--baseline", save(report | {"version": 2}, "2.json")
    )
    assert "not a report" in heddle.refuses("bench", "--baseline", save([], "list.json"))
    assert "unknown suite" in heddle.refuses("bench", "fft")
    assert "r.json" in heddle.refuses(
        "bench", "--report", save(report, "r.json"), "--html", "r.json"
    )
