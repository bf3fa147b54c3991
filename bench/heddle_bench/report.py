"""Results as Markdown tables and as a chart."""

import statistics
from typing import Any

Row = dict[str, Any]
PEERS = (
    "OpenCV",
    "Halide",
    "NPP",
    "CuPy",
    "cuDNN",
    "plain CUDA",
    "vips",
    "OpenBLAS",
    "MKL",
    "cuBLAS",
    "NumPy",
    "vqsort",
    "Boost.Sort",
    "std::sort",
    "std::stable_sort",
    "CUB",
)


def row_of(name: str, times: dict[str, float], dropped: list[str]) -> Row:
    if "copy" in times:
        times["floor"] = max(times.pop("copy"), times.pop("peak", 0))
    return {"case": name, "seconds": times, "dropped": dropped}


def fastest_peer(row: Row) -> float | None:
    return min((row["seconds"][name] for name in PEERS if name in row["seconds"]), default=None)


def speedup(row: Row) -> float | None:
    peer = fastest_peer(row)
    return peer / row["seconds"]["Heddle"] if peer else None


def figure(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:.0f}" if value >= 100 else f"{value:#.3g}"


def cells(row: Row, unit: float) -> dict[str, str]:
    seconds = row["seconds"]
    values = {name: value / unit for name, value in seconds.items()} | row.get("figures", {})
    if speedup(row):
        values["fastest peer / Heddle"] = speedup(row)
    if "floor" in seconds:
        values["Heddle / floor"] = seconds["Heddle"] / seconds["floor"]
    return {name: figure(value) for name, value in values.items()}


def table(rows: list[Row], unit_name: str) -> str:
    filled = [cells(row, {"ms": 1e-3, "us": 1e-6}[unit_name]) for row in rows]
    columns = sorted(
        dict.fromkeys(name for row in filled for name in row),
        key=lambda name: ("/" in name, name == "floor"),
    )
    lines = [[f"case, times in {unit_name}", *columns], ["---", *["--:"] * len(columns)]]
    lines += [
        [row["case"], *(values.get(name, "") for name in columns)]
        for row, values in zip(rows, filled, strict=True)
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def summary(rows: list[Row]) -> str:
    ratios = [ratio for row in rows if (ratio := speedup(row))]
    if not ratios:
        return ""
    return (
        f"Fastest peer / Heddle over {len(ratios)} cases: "
        f"geometric mean {statistics.geometric_mean(ratios):.2f}, "
        f"least {min(ratios):.2f}, {sum(ratio < 1 for ratio in ratios)} below 1."
    )


def chart(suites: dict[str, list[Row]], path: str) -> None:
    """One dot a case, against Heddle's time."""
    import matplotlib

    matplotlib.use("svg")
    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "heddle"})
    from matplotlib import pyplot

    panels = {
        name: rows
        for name, rows in suites.items()
        if name.endswith("grid") and "gemm" not in name and "sort" not in name
    }
    drawing, axes = pyplot.subplots(
        1,
        len(panels),
        figsize=(4.2 * len(panels), 3.4),
        sharey=True,
        squeeze=False,
        layout="constrained",
    )
    for axis, (name, rows) in zip(axes[0], panels.items(), strict=True):
        for label, dots, marker in (
            ("grid", rows, "o"),
            ("named cases", suites.get(name.removesuffix("-grid"), []), "D"),
        ):
            axis.scatter(
                [row["seconds"]["Heddle"] * 1e3 for row in dots],
                [speedup(row) for row in dots],
                s=18,
                marker=marker,
                label=label,
            )
        axis.axhline(1, color="black", linewidth=0.8)
        axis.axhline(2, color="gray", linewidth=0.8, linestyle="--")
        axis.set(
            xscale="log", yscale="log", xlabel="Heddle's time, ms", title=name.removesuffix("-grid")
        )
        axis.set_yticks([0.5, 1, 2, 4, 8, 16], ["0.5x", "1x", "2x", "4x", "8x", "16x"])
        axis.tick_params(axis="y", which="minor", left=False, labelleft=False)
    axes[0][0].set_ylabel("fastest peer's time / Heddle's")
    axes[0][0].legend()
    drawing.savefig(path, metadata={"Date": None, "Creator": None})
