#!/usr/bin/env python3
"""Makes three plots for a paper, and a CSV file with the rows behind each.

    python3 study.py OUT_FOLDER [KERNEL...]

The third plot runs Yosys. Without kernels, it takes those beside this script.
"""

import csv
import sys
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import graft
from matplotlib.figure import Figure

HERE = Path(__file__).resolve().parent
SIZES = ["2x2", "3x2", "3x3", "4x4"]
Rows = list[dict[str, Any]]


def of_size(rows: Rows, size: str) -> Rows:
    return [row for row in rows if row["arch"].endswith(f"size={size}")]


def speed_up(axes: Any, kernels: list[Path]) -> Rows:
    plain = graft.sweep(kernels, no_default_rules=True, variant={"unfused": []})
    fused = graft.sweep(kernels, variant={"fused": []})
    bars = axes.bar([row["function"] for row in fused],
                    [a["cycles"] / b["cycles"] for a, b in zip(plain, fused)])
    axes.bar_label(bars, fmt="%.2f")
    axes.axhline(1, color="grey", linewidth=0.8)
    axes.set(ylabel="Speed-up in cycles", title="Fusion on the 4x4 mesh")
    return plain + fused


def scaling(axes: Any, kernels: list[Path]) -> Rows:
    rows = graft.sweep(kernels, vary={"size": SIZES}, unroll=4)
    for own in zip(*(of_size(rows, size) for size in SIZES)):
        axes.plot(SIZES, [own[0]["cycles"] / row["cycles"] for row in own],
                  marker="o", label=own[0]["function"])
    axes.legend()
    axes.set(xlabel="Tiles", ylabel=f"Speed-up over {SIZES[0]}", title="Scaling, unrolled 4 times")
    return rows


def time_against_area(axes: Any, kernels: list[Path]) -> Rows:
    rows = graft.sweep(kernels, arch=HERE / "small.yaml", unroll=2, area=True,
                       vary={"ctrl_mem_items": 16, "size": SIZES})
    for size in SIZES:
        own = of_size(rows, size)
        point = own[0]["area"] / 1000, geometric_mean(row["cycles"] for row in own)
        axes.plot(*point, "o", color="C0")
        axes.annotate(size, point, xytext=(5, 5), textcoords="offset points")
    axes.margins(0.15)
    axes.set(xlabel="Area, in 1,000 gate equivalents", ylabel="Cycles, geometric mean",
             title="Time against area", ylim=0)
    return rows


def main() -> None:
    if len(sys.argv) < 2 or sys.argv[1].startswith("-"):
        sys.exit(__doc__)
    folder, *kernels = map(Path, sys.argv[1:])
    folder.mkdir(parents=True, exist_ok=True)
    for study in (speed_up, scaling, time_against_area):
        figure = Figure(figsize=(4.5, 3.2), layout="constrained")
        rows = study(figure.subplots(), kernels or [HERE / name for name in
                                                    ("fir.c", "smooth.c", "sum.c")])
        figure.savefig(folder / f"{study.__name__}.pdf")
        with open(folder / f"{study.__name__}.csv", "w", newline="") as file:
            table = csv.DictWriter(file, list(rows[0]))
            table.writeheader()
            table.writerows(rows)
        print("wrote", folder / f"{study.__name__}.pdf")


if __name__ == "__main__":
    main()
