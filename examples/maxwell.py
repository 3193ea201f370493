"""A gas whose discs all start at one speed settles to Maxwell's curve.

python examples/maxwell.py [PICTURE]
"""

import sys

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

import abut


def speeds_over_time(times: list[float]) -> list[NDArray[np.float64]]:
    world = abut.World(bounds=([0, 0], [300, 300]), gravity=0)
    centers = np.mgrid[1:300:2, 1:300:2].reshape(2, -1).T
    angles = np.random.default_rng(0).uniform(0, 2 * np.pi, len(centers))
    velocities = np.column_stack([np.cos(angles), np.sin(angles)])
    world.add_balls(centers, 0.5, velocities, restitution=1, friction=0)
    speeds = []
    for time in times:
        world.step(0.1, steps=round((time - world.time) / 0.1))
        speeds.append(np.linalg.norm(world.velocities, axis=1))
    return speeds


if __name__ == "__main__":
    axes = Figure(layout="constrained").subplots()
    times = [2.0, 4.0, 30.0]
    bins = np.arange(-0.04, 3, 0.08)
    for time, speeds in zip(times, speeds_over_time(times), strict=True):
        axes.hist(speeds, bins, density=True, histtype="step", label=f"time {time:g}")
    speed = np.linspace(0, 3, 200)
    axes.plot(speed, 2 * speed * np.exp(-(speed**2)), "k", label="Maxwell")
    axes.set(xlabel="speed", ylabel="probability density", ylim=(0, 1.5))
    axes.legend()
    axes.figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "maxwell.png")
