"""`abut simulate`."""

import argparse
import math
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from .._files import replacing
from ..world import World
from . import files
from .progress import progress

_MOST_FRAMES = 300


def configure(parser: argparse.ArgumentParser) -> None:
    parser.description = "Step a world of balls, and record it as an animation or a trajectory."
    parser.add_argument("scene", type=Path, nargs="?", help="a TOML file; default: a built-in one")
    parser.add_argument("--steps", type=files.count(0), metavar="N", help="default: the scene's")
    parser.add_argument(
        "-o",
        "--output",
        type=files.output_file(".gif", ".mp4", ".xyz"),
        help="a .gif, .mp4 or .xyz",
    )
    parser.add_argument(
        "--every",
        type=files.count(1),
        metavar="N",
        help="steps for each frame; default: 300 frames",
    )
    parser.add_argument(
        "--size",
        type=files.count(16, 8192),
        default=640,
        metavar="N",
        help="the longer side's pixels",
    )
    parser.set_defaults(run=run)


def _moments(
    world: World, dt: float, steps: int, every: int, show: Callable[[float], None]
) -> Iterator[None]:
    yield
    for done in range(0, steps, every):
        world.step(dt, min(every, steps - done))
        show((done + every) / steps)
        yield


def run(arguments: argparse.Namespace) -> None:
    from ..simulate.record import WRITERS
    from ..simulate.scene import DEFAULT, load_scene

    scene = load_scene(arguments.scene or DEFAULT)
    world = scene.world
    steps = scene.steps if arguments.steps is None else arguments.steps
    every = arguments.every or max(2, math.ceil(steps / _MOST_FRAMES))
    obstacles = sum(map(len, scene.obstacles))
    print(f"{len(world):,} balls and {obstacles:,} obstacles in {world.dim}D", file=sys.stderr)
    with progress("Stepping") as show:
        moments = _moments(world, scene.dt, steps, every, show)
        if arguments.output is not None:
            with replacing(arguments.output) as draft:
                WRITERS[draft.suffix.lower()](draft, scene, moments, arguments.size)
        for _ in moments:
            pass
    contacts = sum(map(len, world.contacts().values()))
    print(f"time {world.time:g}, kinetic energy {world.kinetic_energy:g}, {contacts:,} contacts")
