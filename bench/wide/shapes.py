"""Scenes of unusual shape, with about one point in a unit of length, area or volume."""

from dataclasses import dataclass

import numpy as np

import abut

SHAPES = ("sorted", "sheet", "line", "duplicates", "tiny")


@dataclass(frozen=True)
class Scene:
    x: np.ndarray
    """Values that float32 holds exactly, so that every peer gets the same question."""
    queries: np.ndarray
    """Like `x`, but only ten in a `tiny` scene."""
    reach: float
    """Most points have a few others within it."""
    sizes: np.ndarray
    """From 0 to 1, for each point."""

    def boxes(self, is_thin: bool) -> abut.Boxes:
        count, dim = self.x.shape
        half = np.repeat(self.sizes[:, None] * self.reach / 1.5, dim, axis=1)
        if is_thin:
            half *= 50 ** (-1 / dim)
            half[np.arange(count), np.arange(count) % dim] *= 50
        return abut.Boxes((self.x - half).astype("f4"), (self.x + half).astype("f4"))

    def terrain(self) -> abut.Mesh:
        """Rolling ground, with about a triangle for each point."""
        side = round((len(self.x) / 2) ** 0.5) + 1
        u, v = np.indices((side, side)).reshape(2, -1)
        corner = np.flatnonzero((u < side - 1) & (v < side - 1))[:, None, None]
        faces = corner + np.array([[0, side, 1], [side, side + 1, 1]])
        return abut.Mesh(np.c_[u, v, 3 * np.sin(u / 5) * np.cos(v / 7)], faces.reshape(-1, 3))


def _points(
    shape: str, count: int, dim: int, extent: int, random: np.random.Generator
) -> np.ndarray:
    spanned = {"sheet": min(2, dim - 1), "line": 1}.get(shape, dim)
    x = random.uniform(0, extent ** (1 / spanned), (count, spanned))
    if spanned < dim:  # tilted, so that no axis is spared
        x = x @ np.linalg.qr(np.random.default_rng(dim).normal(size=(dim, dim)))[0][:spanned]
    if shape == "duplicates":
        x = x[random.integers(max(count // 20, 1), size=count)]
    if shape == "sorted":
        x = x[np.argsort(x[:, 0])]
    return x.astype(np.float32).astype(float)


def scene(shape: str, count: int, dim: int, seed: int) -> Scene:
    random = np.random.default_rng([seed, count, dim])
    x = _points(shape, count, dim, count, random)
    queries = _points(shape, 10 if shape == "tiny" else count, dim, count, random)
    reach = (
        0.5
        if shape == "duplicates"
        else np.median(abut.nearest(x, x[:: 1 + count // 300], 5).distance[:, -1])
    )
    return Scene(x, queries, float(reach) * (1 + 1e-7), random.uniform(0.5, 1, count))
