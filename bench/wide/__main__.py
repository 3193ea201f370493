"""Folds the rows that `./dev bench wide` prints into one table of ratios for each size."""

import re
import sys

ROW = re.compile(r"\| (.+): ([\d,]+) (\w+), (\d)D \|.*\| ([\d.e+]+) \| ≥")

tables: dict[str, dict[str, dict[str, float]]] = {}
for work, size, shape, dim, ratio in ROW.findall(sys.stdin.read()):
    tables.setdefault(size, {}).setdefault(work, {})[f"{shape} {dim}D"] = float(ratio)
for size, rows in tables.items():
    scenes = list(dict.fromkeys(scene for row in rows.values() for scene in row))
    print(f"\n| {size} elements | {' | '.join(scenes)} |\n{'| --- ' * (len(scenes) + 1)}|")
    for work, row in rows.items():
        cells = (f"{row[s]:.{(row[s] < 1) + (row[s] < 10)}f}" if s in row else "" for s in scenes)
        print(f"| {work} | {' | '.join(cells)} |")
