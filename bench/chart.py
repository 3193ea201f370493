"""Draws the README's chart from the tables of docs/benchmarks.md: `python -m bench.chart`."""

import re
from pathlib import Path

from matplotlib.figure import Figure

DOCS = Path(__file__).parents[1] / "docs"
# A label, and the start of the row that it stands for.
BARS = {
    "Pairs of 100,000 boxes": "C++: 100,000 uniform",
    "Pairs of 100,000 points": "Python: 100,000 uniform points",
    "Nearest 10 of 100,000 points": "`nearest`: 100,000 points and queries, k = 10",
    "Neighbour list of 60,000 atoms": "60,000 dense atoms",
    "A step of a pile of 50,000 balls": "2D pile of 50,000: a step",
    "128³ field of 100,000 points": "100,000 uniform, 128³",
    "128³ field of a mesh": "so101_upper_arm_binary.stl, 128³",
    "Distance of two robot hulls": "Two robot hulls, apart: a pose",
}


def main() -> None:
    text = (DOCS / "benchmarks.md").read_text()
    rows = [re.findall(rf"\| {re.escape(row)} \|(.*)", text)[0].split("|") for row in BARS.values()]
    figure = Figure(figsize=(7.5, 3.2), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(list(BARS), [float(row[3]) for row in rows], 0.65, color="#2a6f97")
    axes.bar_label(bars, [f"{float(row[3]):.2g} ×{row[1]}" for row in rows], padding=4)
    axes.invert_yaxis()
    axes.margins(x=0.22)
    axes.set_xlabel("Times as fast as the peer, on the same input")
    axes.tick_params(left=False)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(DOCS / "speed.png", dpi=110)


if __name__ == "__main__":
    main()
