"""Draws a world as an image of palette indices, with the balls coloured by speed."""

import numpy as np
from matplotlib import colormaps
from numpy.typing import NDArray

from .. import _core
from .._arrays import Floats
from ..geometry import Balls
from .scene import Scene

Pixels = NDArray[np.uint8]

_HUES, _SHADES = 24, 4
_OBSTACLE, _BACKGROUND = _HUES * _SHADES, _HUES * _SHADES + 1


def palette() -> Pixels:
    """(256, 3)."""
    hues = colormaps["plasma"](np.linspace(0.15, 1, _HUES))[:, None, :3]
    colors = np.zeros((256, 3), np.uint8)
    colors[:_OBSTACLE] = 255 * (hues * np.linspace(0.6, 1, _SHADES)[:, None]).reshape(-1, 3)
    colors[_OBSTACLE], colors[_BACKGROUND] = (110, 118, 132), (245, 245, 242)
    return colors


class Camera:
    """Looks along y in 3D, where it shows the obstacles that the middle plane cuts."""

    def __init__(self, scene: Scene, size: int) -> None:
        self._world = world = scene.world
        reach = world.radii[:, None]
        used = np.array([(world.positions - reach).min(0), (world.positions + reach).max(0)])
        margin = np.ptp(used, axis=0).max() / 2 * np.array([[-1], [1]])
        window = np.where(np.isfinite(world.bounds), world.bounds, used + margin)
        extent = np.ptp(window, axis=0)
        self._scale = size / extent[[0, -1]].max()
        self._corner = window[0, 0], window[1, -1]
        # Video codecs want even sizes.
        width, height = np.maximum(2, 2 * np.round(extent[[0, -1]] * self._scale / 2)).astype(int)
        self.background: Pixels = np.full((height, width), _BACKGROUND, np.uint8)

        for obstacles in scene.obstacles:
            boxes = obstacles.boxes()
            cut = (world.dim == 2) | (
                (boxes.lo[:, 1] <= window[:, 1].mean()) & (boxes.hi[:, 1] >= window[:, 1].mean())
            )
            if isinstance(obstacles, Balls):
                shapes = self._shapes(
                    obstacles.centers, obstacles.centers, obstacles.radii, _OBSTACLE
                )
            else:
                shapes = self._shapes(boxes.lo, boxes.hi, 0, _OBSTACLE)
            _core.paint(self.background, shapes[cut], 1)

        fall = np.abs(world.gravity) @ extent
        self._top_speed = np.sqrt(4 * (world.velocities**2).sum(axis=1).mean() + fall) or 1

    def _shapes(self, lo: Floats, hi: Floats, radii: Floats | float, color: Floats | int) -> Floats:
        left, top = self._corner
        rows: Floats = np.zeros((len(lo), 7))
        rows[:, 0], rows[:, 1] = lo[:, 0] - left, top - hi[:, -1]
        rows[:, 2], rows[:, 3] = hi[:, 0] - left, top - lo[:, -1]
        rows[:, 4], rows[:, 5] = radii, lo[:, 1] if lo.shape[1] == 3 else 0
        np.clip(rows * self._scale, -1e9, 1e9, out=rows)
        rows[:, 6] = color
        return rows

    def draw(self) -> Pixels:
        positions, velocities = self._world.positions, self._world.velocities
        speeds = np.sqrt(np.einsum("ij,ij->i", velocities, velocities)) / self._top_speed
        colors = np.minimum(np.floor(speeds * _HUES), _HUES - 1) * _SHADES
        image = self.background.copy()
        _core.paint(image, self._shapes(positions, positions, self._world.radii, colors), _SHADES)
        return image
