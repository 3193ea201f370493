"""A scene coloured by how many pairs each element is in."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection, PolyCollection
from matplotlib.colors import Normalize, SymLogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from .._arrays import Floats, Indices, Reals
from ..cell import Cell
from ..geometry import Balls, Boxes, GeometrySet
from ..search import iter_pairs
from ..solids import Mesh

_MOST_SHAPES = 120_000  # beyond this they are smaller than a pixel, and drawn as dots
_MOST_LINKS = 3_000


def _corners(geometry: Reals | GeometrySet) -> Floats:
    """(2, N, D), with at least two axes."""
    boxes = (Boxes(geometry, geometry) if isinstance(geometry, np.ndarray) else geometry).boxes()
    corners = np.array([boxes.lo, boxes.hi])
    return np.pad(corners, [(0, 0), (0, 0), (0, max(0, 2 - corners.shape[2]))])


def _window(corners: Floats) -> Floats:
    """(2, D) bounds that hold everything but far strays."""
    window = np.zeros((2, corners.shape[2]))
    for axis in range(corners.shape[2]):
        values = corners[..., axis][np.isfinite(corners[..., axis])]
        if len(values):
            low, high = np.percentile(values, [0.5, 99.5])
            near = values[(values >= 2 * low - high) & (values <= 2 * high - low)]
            window[:, axis] = near.min(), near.max()
    margin = 0.02 * (np.ptp(window, axis=0).max() or max(1.0, np.abs(window).max() * 1e-6))
    window += [[-margin], [margin]]
    return window


def _draw_set(axes: Axes, geometry: object, corners: Floats, colors: Floats) -> None:
    (x0, y0), (x1, y1) = corners.transpose(0, 2, 1)
    centers = corners.mean(axis=0)
    count = len(centers)
    style: dict[str, Any] = {"rasterized": True, "linewidths": 0.3 * (count < 30_000)}
    if isinstance(geometry, np.ndarray | Mesh) or count > _MOST_SHAPES:
        size = np.clip(60_000 / max(count, 1), 0.4, 30)
        axes.scatter(centers[:, 0], centers[:, 1], s=size, c=colors, linewidths=0, rasterized=True)
    elif isinstance(geometry, Balls):
        style |= {"offsets": centers, "offset_transform": axes.transData, "edgecolors": "0.15"}
        axes.add_collection(
            EllipseCollection(x1 - x0, x1 - x0, 0, units="xy", facecolors=colors, **style)
        )
    else:
        outlines: Any = np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]]).transpose(2, 0, 1)
        axes.add_collection(
            PolyCollection(outlines, facecolors=colors * (1, 1, 1, 0.6), edgecolors=colors, **style)
        )


def _tally(
    sets: Sequence[Reals | GeometrySet], within: float, cell: Cell | None
) -> tuple[list[NDArray[np.int64]], Indices]:
    """How many pairs each element is in, and the pairs themselves if they are few."""
    tallies = [np.zeros(len(one), np.int64) for one in sets]
    links = np.zeros((0, 2), np.int32)
    for piece in iter_pairs(*sets, within=within, cell=cell, chunk=1 << 22):
        for tally, rows in ((tallies[0], piece[:, 0]), (tallies[-1], piece[:, 1])):
            tally += np.bincount(rows, minlength=len(tally))
        links = piece if cell is None else links  # they would cross the picture
    return tallies, links if tallies[0].sum() <= _MOST_LINKS * (3 - len(sets)) else links[:0]


def draw_pairs(
    sets: Sequence[Reals | GeometrySet], within: float, cell: Cell | None, name: str
) -> Figure:
    """The view along the narrowest axes, beside a histogram."""
    tallies, links = _tally(sets, within, cell)
    everyone = np.concatenate(tallies)
    corners = [_corners(one) for one in sets]
    window = _window(np.concatenate(corners, axis=1))
    by_width = np.argsort(-np.ptp(window, axis=0), kind="stable")
    shown = np.sort(by_width[:2])

    figure = Figure(figsize=(11, 7), dpi=140, layout="constrained")
    scene, histogram = figure.subplots(1, 2, width_ratios=(3.6, 1))
    most = max(int(everyone.max(initial=0)), 1)
    skewed = most > 30 and most > 8 * np.median(everyone)
    norm = SymLogNorm(1, vmin=0, vmax=most) if skewed else Normalize(0, most)
    palette = colormaps["viridis"]
    reach = np.ptp(window, axis=0).max()
    flat = []
    for one, bounds, tally in zip(sets, corners, tallies, strict=True):
        if not isinstance(one, Balls):
            bounds = bounds.clip(window[0] - reach, window[1] + reach)
        # Far to near in 3D, and large to small in 2D, so that less is hidden.
        depth = (
            bounds[1, :, by_width[2]] if len(by_width) > 2 else bounds[0, :, 0] - bounds[1, :, 0]
        )
        order = np.argsort(depth, kind="stable")
        flat.append(bounds[..., shown])
        _draw_set(scene, one, flat[-1][:, order], palette(norm(tally[order])).reshape(-1, 4))
    ends: Any = np.stack([flat[0].mean(0)[links[:, 0]], flat[-1].mean(0)[links[:, 1]]], axis=1)
    scene.add_collection(LineCollection(ends, colors="crimson", linewidths=0.8))

    labels = ["xyz"[axis] if len(by_width) <= 3 else f"axis {axis}" for axis in shown]
    scene.set(xlim=window[:, shown[0]], ylim=window[:, shown[1]], aspect="equal")
    scene.set(xlabel=labels[0], ylabel=labels[1])
    scene.ticklabel_format(useOffset=False)
    total = int(everyone.sum()) // 2
    how = f" within {within:g}" if within else ""
    figure.suptitle(f"{name}: {total:,} pair{'s' * (total != 1)}{how}", parse_math=False)

    steps = (
        np.geomspace(1, most + 2, 40) - 1
        if skewed
        else np.arange(0, most + 2 + most // 60, 1 + most // 60)
    )
    edges = np.unique(np.round(steps)) - 0.5
    heights = np.histogram(everyone, edges)[0]
    middles = (edges[:-1] + edges[1:]) / 2
    histogram.barh(middles, heights, np.diff(edges), color=palette(norm(middles)))
    histogram.set(xlabel="elements", ylabel="pairs that an element is in")
    histogram.xaxis.set_major_locator(MaxNLocator(3, integer=True))
    if skewed:
        histogram.set_yscale("symlog", linthresh=1)
    else:
        histogram.yaxis.set_major_locator(MaxNLocator(integer=True))
    return figure
