"""Steps of the ball engine beside other engines, which start from the same scene."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

import abut
from abut._arrays import Floats

from .harness import Row, faster, on_threads, peak_memory, slower, timed

DT = 1 / 60


@dataclass(frozen=True)
class Scene:
    size: Floats
    centers: Floats
    radii: Floats
    velocities: Floats
    gravity: float
    restitution: float
    friction: float
    pegs: Floats
    """Centres of obstacles: the first half are balls and the rest cubes, all `PEG` across."""

    PEG = 0.5

    def world(self, scale: float = 1.0) -> abut.World:
        down = -self.gravity * np.eye(len(self.size))[-1]
        world = abut.World((0 * self.size, scale * self.size), scale * down)
        state = (scale * array for array in (self.centers, self.radii, self.velocities))
        world.add_balls(*state, None, self.restitution, self.friction)
        balls, cubes = np.array_split(scale * self.pegs, 2)
        half = scale * self.PEG / 2
        world.add_obstacles(abut.Balls(balls, half), self.friction)
        world.add_obstacles(abut.Boxes(cubes - half, cubes + half), self.friction)
        return world


def lattice_scene(
    kind: str,
    shape: tuple[int, ...],
    seed: int = 0,
    *,
    gravity: float | None = None,
    obstacles: int = 0,
    giants: int = 0,
) -> Scene:
    """A "gas" or a "pile" on a lattice that fills its bounds. Giants have 20 times the radius."""
    random = np.random.default_rng(seed)
    dim, size = len(shape), np.array(shape) * 1.3
    centers = (np.indices(shape).reshape(dim, -1).T + 0.5) * 1.3
    pegs = centers[random.permutation(len(centers))[:obstacles]] + 0.65
    radii = random.uniform(0.4, 0.6, len(centers))
    if giants:
        cells = np.indices((size // 21).astype(int)).reshape(dim, -1).T
        large = (random.permutation(cells)[:giants] + 0.5) * 21
        clear = np.ones(len(centers), bool)
        clear[abut.pairs(abut.Balls(centers, radii), abut.Balls(large, 10))[:, 0]] = False
        centers = np.vstack([centers[clear], large])
        radii = np.append(radii[clear], [10] * len(large))
    pull, *material = {"gas": (0, 1, 0), "pile": (9.81, 0.2, 0.5)}[kind]
    velocities = random.uniform(-5, 5, centers.shape)
    pull = pull if gravity is None else gravity
    return Scene(size, centers, radii, velocities, pull, *material, pegs)


def overlaps(centers: Floats, radii: Floats) -> Floats:
    return -abut.contacts(abut.Balls(centers, radii)).distance


@dataclass(frozen=True)
class Engine:
    name: str
    threads: int
    step: Callable[[], object]
    state: Callable[[], tuple[Floats, Floats]]
    """Centres and velocities."""


def _compare(work: str, scene: Scene, peer: Engine, steps: int, target: float | None) -> list[Row]:
    """The mean time of a step, and then the quality of both runs."""
    world = scene.world()
    abut.set_threads(peer.threads)
    ours = Engine("abut", 0, lambda: world.step(DT), lambda: (world.positions, world.velocities))
    seconds = [0.0, 0.0]
    for _ in range(steps // 20):
        for side, engine in enumerate((ours, peer)):
            start = time.perf_counter()
            for _ in range(20):
                engine.step()
            seconds[side] += (time.perf_counter() - start) / steps
    abut.set_threads(1)

    states = ours.state(), peer.state()
    start = world.masses @ (scene.velocities**2).sum(axis=1)
    kept = [100 * world.masses @ (speeds**2).sum(axis=1) / start for _, speeds in states]
    threads = ", one thread" if peer.threads == 1 else ""
    rows = [faster(f"{work}{threads}: a step", peer.name, (seconds[0], seconds[1]), target)]
    rows.append(Row(f"kinetic energy after {steps:,} steps", peer.name, *kept, unit="%"))
    if scene.gravity:
        depths = [np.append(overlaps(centers, scene.radii), 0) for centers, _ in states]
        rows.append(Row("mean overlap", peer.name, *map(np.mean, depths), unit=""))
        rows.append(Row("worst overlap", peer.name, *map(np.max, depths), unit=""))
    return rows


def _name(kind: str, scene: Scene) -> str:
    return f"{len(scene.size)}D {kind} of {len(scene.radii):,}"


def gas(seed: int) -> Iterator[Row]:
    from .engines import box2d, pymunk

    scene = lattice_scene("gas", (250, 200), seed)
    yield from _compare(_name("gas", scene), scene, box2d(scene, 2), 600, 15)
    yield from _compare(_name("gas", scene), scene, pymunk(scene), 600, 20)


def pile(seed: int) -> Iterator[Row]:
    from .engines import box2d

    scene = lattice_scene("pile", (250, 200), seed)
    yield from _compare(_name("pile", scene), scene, box2d(scene, 2), 1200, 5)


def _seconds_for_ball(scene: Scene) -> float:
    world = scene.world()
    on_threads(2, timed(lambda: world.step(DT, 15)))()
    return on_threads(2, timed(lambda: world.step(DT, 10)))()[0] / 10 / len(world)


def sizes(seed: int) -> Iterator[Row]:
    from .engines import box2d

    for kind in ("gas", "pile"):
        scene = lattice_scene(kind, (10, 10), seed)
        yield _compare(_name(kind, scene), scene, box2d(scene, 1), 1200, None)[0]
        for shapes in (((1000, 1000), (250, 200)), ((100, 100, 100), (40, 40, 32))):
            large, usual = (lattice_scene(kind, shape, seed) for shape in shapes)
            times = _seconds_for_ball(large), _seconds_for_ball(usual)
            yield slower(f"{_name(kind, large)}: a ball", f"of {len(usual.radii):,}", times)


def mixtures(seed: int) -> Iterator[Row]:
    from .engines import box2d

    for kind in ("gas", "pile"):
        for name, extra in (
            ("radii 1:20", {"giants": 40}),
            ("10,000 obstacles", {"obstacles": 10_000}),
        ):
            scene = lattice_scene(kind, (250, 200), seed, **extra)
            yield _compare(f"{_name(kind, scene)}, {name}", scene, box2d(scene, 2), 100, None)[0]


def three_dimensions(seed: int) -> Iterator[Row]:
    from .engines import rapier

    for kind in ("gas", "pile"):
        for shape, steps in (((5, 5, 4), 600), ((40, 40, 32), 120)):
            scene = lattice_scene(kind, shape, seed)
            peer = rapier(scene, 1 if math.prod(shape) == 100 else 2)
            yield from _compare(_name(kind, scene), scene, peer, steps, None)[
                : 1 if steps > 200 else 4
            ]


def memory(seed: int) -> Iterator[Row]:
    for shape in ((500, 100), (50, 50, 20)):
        setup = f"from bench import world\nscene = world.lattice_scene('pile', {shape}, {seed})"
        each = peak_memory(setup, "scene.world().step(1 / 60, 300)") / math.prod(shape)
        yield Row(f"Bytes a ball in a {len(shape)}D pile", "", ratio=each, target="≤ 1000")


PARTS = (gas, pile, sizes, mixtures, three_dimensions, memory)
