"""From a TOML scene to a world."""

import math
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from .._arrays import Floats
from ..geometry import Balls, Boxes
from ..io import read
from ..io.text import lines_of
from ..search import pairs
from ..world import World
from .section import Section

DEFAULT = Path(__file__).with_name("default.toml")
_MOST_PLACES = 50_000_000


@dataclass
class Scene:
    world: World
    dt: float
    steps: int
    obstacles: list[Boxes | Balls] = field(default_factory=list)


def _lattice(section: Section, key: str, corners: Floats, spacing: float, stagger: bool) -> Floats:
    """Points that fill a box. With `stagger`, every other layer is shifted by half a spacing."""
    steps = np.full(corners.shape[1], spacing)
    steps[-1] *= math.sqrt(0.75) if stagger else 1
    counts = np.floor((corners[1] - corners[0]) / steps + 1e-9).clip(-1) + 1
    if counts.prod() > _MOST_PLACES:
        raise section.fault(key, f"makes more than the limit of {_MOST_PLACES:,} places")
    cells = np.indices(counts.astype(int)).reshape(len(counts), -1).T
    points: Floats = corners[0] + cells * steps
    points[:, :-1] += stagger * (cells[:, -1:] % 2) * spacing / 2
    return points.compress((points <= corners[1] + 1e-9 * spacing).all(axis=1), axis=0)


def _scatter(section: Section, scene: Scene, radius: float, random: np.random.Generator) -> Floats:
    """Places in the region that are clear of each other, and of all that is there already."""
    world, count = scene.world, section.count("count")
    corners = section.region("region", world.dim, world.bounds) + np.array([[radius], [-radius]])
    tightest = 2.02 * radius  # without any play, balls would balance in perfect columns
    spacing = max(tightest, (corners[1] - corners[0]).max() / max(count, 1) ** (1 / world.dim))
    while True:
        play = min(spacing / 2 - radius, (corners[1] - corners[0]).min() / 2)
        places = _lattice(section, "count", corners + np.array([[play], [-play]]), spacing, False)
        places = places + random.uniform(-1, 1, places.shape) * play if play >= 0 else places[:0]
        clear = np.ones(len(places), bool)
        for others in (Balls(world.positions, world.radii), *scene.obstacles):
            clear[pairs(Balls(places, radius * (1 - 1e-9)), others)[:, 0]] = False
        if clear.sum() >= count:
            chosen = np.sort(random.choice(np.flatnonzero(clear), count, replace=False))
            return np.array(places[chosen], np.float64)
        if spacing == tightest:
            raise section.fault("count", f"is {count}, but only {clear.sum()} fit in the region")
        spacing = max(tightest, 0.9 * spacing)


def _add_balls(section: Section, scene: Scene, folder: Path, random: np.random.Generator) -> None:
    dim = scene.world.dim
    if sum(key in section for key in ("count", "centers", "file")) != 1:
        raise section.fault("count", "or centers or file must be given, and only one of them")
    found = read(folder / section.text("file")).geometry if "file" in section else None
    if not isinstance(found, np.ndarray | Balls | None):
        raise section.fault("file", "must have points or balls")
    if isinstance(found, Balls) and "radius" not in section:
        centers, radii = found.centers, found.radii
    else:
        sizes = section.numbers("radius", (), (2,))
        if not 0 < sizes.min() <= sizes.max() < np.inf:
            raise section.fault("radius", "must be positive")
        if found is not None:
            centers = found.centers if isinstance(found, Balls) else found
        elif "centers" in section:
            centers = section.rows("centers", dim)
        else:
            centers = _scatter(section, scene, sizes.max(), random)
        radii = random.uniform(sizes.min(), sizes.max(), len(centers))
    heading = random.standard_normal((len(centers), dim))
    velocities = section.number("speed", 0) * heading / np.linalg.norm(heading, axis=1)[:, None]
    velocities += section.numbers("velocity", (dim,), (len(centers), dim), default=[0] * dim)
    mass = section.number("mass") if "mass" in section else None
    material = section.number("restitution", 0.5), section.number("friction", 0.5)
    with section.blamed(masses="mass", radii="radius", velocities="velocity"):
        scene.world.add_balls(centers, radii, velocities, mass, *material)


def _circles(section: Section, world: World) -> Balls:
    if "spacing" not in section:
        return Balls(section.rows("centers", world.dim), section.number("radius"))
    corners = section.region("region", world.dim, world.bounds)
    spacing = section.number("spacing", least=1e-100)
    return Balls(_lattice(section, "spacing", corners, spacing, True), section.number("radius"))


def _boxes(section: Section, world: World) -> Boxes:
    lo, hi = section.rows("lo", world.dim), section.rows("hi", world.dim)
    if lo.shape != hi.shape or not (lo <= hi).all():
        raise section.fault("hi", "must have a corner for each of lo, and not be below it")
    copies = section.count("copies", 1)
    if copies * len(lo) > _MOST_PLACES:
        raise section.fault("copies", f"is above the limit of {_MOST_PLACES:,}")
    offset = section.numbers("offset", (world.dim,)) if "copies" in section else 0
    if not np.isfinite(offset).all():
        raise section.fault("offset", "must be finite")
    shifts = np.arange(copies)[:, None, None] * offset
    return Boxes((lo + shifts).reshape(-1, world.dim), (hi + shifts).reshape(-1, world.dim))


def _build(document: object, folder: Path) -> Scene:
    top = Section(document, "", "bounds gravity wall_friction dt steps seed balls boxes circles")
    bounds = top.numbers("bounds", (2, 2), (2, 3))
    gravity = top.numbers("gravity", (), bounds.shape[1:]) if "gravity" in top else None
    world = World(bounds, gravity, top.number("wall_friction", 0))
    scene = Scene(world, top.number("dt", 1 / 60, least=1e-50), top.count("steps", 600))
    for key, keys, make in (
        ("boxes", "lo hi copies offset friction", _boxes),
        ("circles", "centers radius region spacing friction", _circles),
    ):
        for section in top.sections(key, keys):
            scene.obstacles.append(make(section, world))
            with section.blamed(geometry="lo" if key == "boxes" else "centers"):
                world.add_obstacles(scene.obstacles[-1], section.number("friction", 0.5))
    random = np.random.default_rng(top.count("seed", 0))
    keys = "count region centers file radius speed velocity mass restitution friction"
    for section in top.sections("balls", keys):
        _add_balls(section, scene, folder, random)
    if len(world) == 0:
        raise ValueError("balls is missing: add a [[balls]] table")
    return scene


def load_scene(path: Path) -> Scene:
    try:
        return _build(tomllib.loads("\n".join(lines_of(path))), path.parent)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
