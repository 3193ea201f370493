"""A ball engine in plain NumPy, which takes its three lists of contacts from abut each step.

python examples/numpy_engine.py [STEPS] [PICTURE]
"""

import sys

import numpy as np
from matplotlib.collections import EllipseCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle
from numpy.typing import NDArray

import abut

RADIUS, DT, GRAVITY = 0.5, 0.002, np.array([0, -9.81])
STIFFNESS, DAMPING = 20_000, 40  # of a contact, for balls of unit mass

WALLS = abut.Boxes([[-5, -5], [-5, 0], [50, 0]], [[55, 0], [0, 90], [55, 90]])
PEGS = abut.Balls([[10, 22], [25, 18], [40, 22]], 4)


def contact_forces(contacts: abut.Contacts, closing: NDArray[np.float64]) -> NDArray[np.float64]:
    """On each contact's second body: a spring with a dashpot, which never pulls."""
    push = -STIFFNESS * contacts.distance + DAMPING * (closing * contacts.normal).sum(axis=1)
    return np.maximum(push, 0)[:, None] * contacts.normal


def simulate(steps: int) -> NDArray[np.float64]:
    random = np.random.default_rng(0)
    positions = np.mgrid[2:49:1.2, 30:54:1.2].reshape(2, -1).T
    velocities = random.uniform(-1, 1, positions.shape)
    rectangles, circles = abut.Tree(WALLS), abut.Tree(PEGS)  # static, so they are built once
    for _ in range(steps):
        balls = abut.Tree(abut.Balls(positions, RADIUS))
        forces = np.tile(GRAVITY, (len(positions), 1))

        ball_ball = abut.contacts(balls)
        i, j = ball_ball.pairs.T
        push = contact_forces(ball_ball, velocities[i] - velocities[j])
        np.subtract.at(forces, i, push)
        np.add.at(forces, j, push)

        ball_rect, ball_circle = abut.contacts(balls, rectangles), abut.contacts(balls, circles)
        for contacts in (ball_rect, ball_circle):
            i = contacts.pairs[:, 0]
            np.subtract.at(forces, i, contact_forces(contacts, velocities[i]))

        velocities += DT * forces
        positions += DT * velocities
    print(f"{len(ball_ball)} ball, {len(ball_rect)} rectangle, {len(ball_circle)} circle contacts")
    return positions


def draw(positions: NDArray[np.float64], path: str) -> None:
    axes = Figure(layout="constrained").subplots()
    for lo, hi in zip(WALLS.lo, WALLS.hi, strict=True):
        axes.add_patch(Rectangle(lo, *(hi - lo), color="0.6"))
    for center in PEGS.centers:
        axes.add_patch(Circle(center, float(PEGS.radii), color="0.6"))
    place = {"offsets": positions, "offset_transform": axes.transData}
    axes.add_collection(EllipseCollection(2 * RADIUS, 2 * RADIUS, 0, units="xy", **place))
    axes.set(xlim=(-2, 52), ylim=(-2, 40), aspect="equal")
    axes.figure.savefig(path)


if __name__ == "__main__":
    steps = int(sys.argv[1]) if len(sys.argv) > 1 else 4000
    draw(simulate(steps), sys.argv[2] if len(sys.argv) > 2 else "numpy_engine.png")
