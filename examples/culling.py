"""Which sites can be the nearest somewhere in a square, given the one nearest to its centre.

python examples/culling.py [PICTURE]
"""

import sys

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Patch, Rectangle

import abut

pivot, half = np.array([-0.67, 0.17]), 0.5
corners = half * np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]])
# A site can beat the pivot only by being nearer to some corner.
uncertain = abut.Balls(corners, np.linalg.norm(corners - pivot, axis=1))
grid = abut.Grid([-2.4, -2.4], 0.008, 601)
depth = abut.distance_field(uncertain, grid).distance

axes = Figure(figsize=(7.6, 4.6), layout="constrained").subplots()
axes.contourf(*grid.axes(), depth.T, [-9, 0], colors="#bcd7f0")
inner = float(np.linalg.norm(pivot))
shapes = [
    Rectangle((-half, -half), 2 * half, 2 * half, fill=False, linewidth=2, label="tile"),
    Circle((0, 0), inner, fill=False, color="green", label="inner circle: a better pivot"),
    Circle(
        (0, 0),
        inner + 2 * half * 2**0.5,
        fill=False,
        color="darkorange",
        label="outer circle: cull beyond",
    ),
]
for shape in shapes:
    axes.add_patch(shape)
(dot,) = axes.plot(*pivot, "o", color="crimson", label="pivot")
region = Patch(color="#bcd7f0", label="uncertain: keep")
axes.figure.legend(handles=[dot, *shapes, region], loc="outside right center")
axes.set(aspect="equal")
axes.figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "culling.png", dpi=90)
