"""The pore sizes of a sphere packing: at each point of the void, the largest ball that holds it.

python examples/pore_sizes.py [PICTURE]
"""

import sys

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

import abut


def settle_packing(count: int) -> abut.Balls:
    random = np.random.default_rng(0)
    world = abut.World(([0, 0, 0], [12, 12, np.inf]))
    world.add_balls(random.uniform(0, [12, 12, 40], (count, 3)), random.uniform(0.4, 1, count))
    world.step(1 / 60, 400)
    return abut.Balls(world.positions, world.radii)


def pore_radii(packing: abut.Balls, grid: abut.Grid) -> NDArray[np.float64]:
    """A sample's pore radius is at least r if it lies in an empty ball that is that large."""
    clearance = abut.distance_field(packing, grid).distance
    points = grid.points().reshape(*grid.shape, -1)
    radii = np.where(clearance > 0, 0, np.nan)
    for radius in np.linspace(0, clearance.max(), 13)[1:]:
        room = clearance >= radius
        inside = abut.distance_field(abut.Balls(points[room], clearance[room]), grid).distance < 0
        radii[inside] = radius
    return radii


if __name__ == "__main__":
    radii = pore_radii(settle_packing(700), abut.Grid([2, 2, 2], 0.06, [133, 133, 100]))
    void = radii[np.isfinite(radii)]
    print(f"porosity {void.size / radii.size:.3f}, median pore radius {np.median(void):.3f}")
    figure = Figure(figsize=(10, 4.3), layout="constrained")
    section, histogram = figure.subplots(1, 2)
    image = section.imshow(radii[:, :, 50].T, origin="lower", extent=(2, 10, 2, 10))
    figure.colorbar(image, label="pore radius")
    sizes, counts = np.unique(void, return_counts=True)
    histogram.bar(sizes, counts / void.size, width=np.diff(sizes).min())
    histogram.set(xlabel="pore radius", ylabel="share of the void")
    figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "pore_sizes.png")
