"""Slices through the middle of a field."""

from itertools import combinations

import numpy as np
from matplotlib.colors import Normalize, TwoSlopeNorm
from matplotlib.figure import Figure

from .._arrays import Reals
from ..grid import Grid


def draw_field(values: Reals, grid: Grid, name: str) -> Figure:
    axes_of = grid.axes()
    if values.ndim == 1:
        figure = Figure(layout="constrained")
        figure.add_subplot(xlabel="x", ylabel="distance").plot(axes_of[0], values[:])
        return figure

    planes = list(combinations(range(values.ndim), 2))
    step = 1 + max(values.shape) // 1500
    slices = [
        values[
            tuple(
                slice(None, None, step) if k in plane else n // 2
                for k, n in enumerate(values.shape)
            )
        ]
        for plane in planes
    ]
    low, high = min(part.min() for part in slices), max(part.max() for part in slices)
    is_signed = low < 0 < high
    norm = TwoSlopeNorm(0, low, high) if is_signed else Normalize(low, high)
    figure = Figure(figsize=(4.3 * len(planes) + 2.5, 5.5), dpi=130, layout="constrained")
    widths = [grid.shape[u] * grid.spacing[u] for u, _ in planes]
    panels = figure.subplots(1, len(planes), squeeze=False, width_ratios=widths)[0]
    for panel, (u, v), part in zip(panels, planes, slices, strict=True):
        x, y = axes_of[u][::step], axes_of[v][::step]
        image = panel.pcolormesh(
            x, y, part.T, norm=norm, cmap="RdBu_r" if is_signed else "viridis", rasterized=True
        )
        if part.min() < 0 < part.max() and min(part.shape) > 1:
            panel.contour(x, y, part.T, [0], colors="black", linewidths=0.4)
        panel.set(xlabel="xyz"[u], ylabel="xyz"[v], aspect="equal")
        for k in set(range(values.ndim)) - {u, v}:
            panel.set_title(f"{'xyz'[k]} = {np.round(axes_of[k][values.shape[k] // 2], 12):.6g}")
    figure.colorbar(
        image,
        ax=panels,
        label="distance",
        shrink=0.8,
        format="%.2g",
        ticks=[low, low / 2, 0, high / 2, high] if is_signed else None,
    )
    figure.suptitle(name, parse_math=False)
    return figure
