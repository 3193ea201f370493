"""Convex distance, planner's queries, mesh fields and nearest neighbours."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

import abut

from . import scenes
from .harness import Row, Timed, data_file, faster, peak_memory, race, slower, timed
from .mesh_peers import FCPW_STEP, fcpw_distances, libigl_distances

MESHES = ("koala.obj", "demosthenes_lowres.obj", "so101_upper_arm_binary.stl")


def _needs_files(part: Callable[[int], Iterator[Row]]) -> Callable[[int], Iterator[Row]]:
    def run(seed: int) -> Iterator[Row]:
        skipped = Row(f"{part.__name__}: skipped, as ABUT_DATA_DIR is not set", "")
        return part(seed) if data_file("") else iter([skipped])

    run.__name__ = part.__name__
    return run


def _in_coal(shape: Any) -> Any:
    import coal

    if isinstance(shape, abut.Cuboid):
        return coal.Box(*shape.size)
    if isinstance(shape, abut.Capsule | abut.Cylinder):
        return getattr(coal, type(shape).__name__)(shape.radius, shape.length)
    if isinstance(shape, abut.Hull):
        points = coal.StdVec_Vec3s()
        points.extend(shape.vertices)
        return coal.Convex.convexHull(points, False, None)
    model = coal.BVHModelOBBRSS()
    model.beginModel(len(shape), len(shape.vertices))
    model.addVertices(shape.vertices.astype(float))
    model.addTriangles(shape.faces.astype(np.int64))
    model.endModel()
    return model


def _coal_side(query: str, moving: abut.Bodies, fixed: Any, tolerance: float = 1e-6) -> Timed:
    """The time of coal's calls, less that of as many on two far spheres."""
    import coal

    poses = [
        coal.Transform3s(*pose) for pose in zip(moving.rotations, moving.positions, strict=True)
    ]
    home, far = coal.Transform3s(), coal.Transform3s(np.array([1e3, 0, 0]))
    request, result = getattr(coal, f"{query}Request")(), getattr(coal, f"{query}Result")()
    request.gjk_tolerance = request.epa_tolerance = tolerance
    if query == "Collision":
        request.enable_contact = False
    shapes = [_in_coal(moving.shapes), _in_coal(fixed), coal.Sphere(1)]  # coal does not hold them
    real, idle = (getattr(coal, f"Compute{query}")(*two) for two in (shapes[:2], shapes[2:] * 2))

    def calls(compute: Any, other: Any) -> np.ndarray:
        return np.array([result.clear() or compute(pose, other, request, result) for pose in poses])

    def run(_held: object = shapes) -> tuple[float, np.ndarray]:
        seconds, answer = timed(partial(calls, real, home))()
        return seconds - timed(partial(calls, idle, far))()[0], answer

    return run


def _poses(shape: Any, count: int, seed: int, spread: Any, centre: Any = 0) -> abut.Bodies:
    random = np.random.default_rng(seed)
    return abut.Bodies(
        shape,
        centre + random.uniform(-1, 1, (count, 3)) * spread,
        Rotation.random(count, rng=random).as_matrix(),
    )


def _distances(
    name: str, a: Any, b: Any, size: float, seed: int, targets: tuple[int, int]
) -> Iterator[Row]:
    fixed = abut.Bodies(b, [0, 0, 0])
    for is_apart, target in zip((True, False), targets, strict=True):
        poses = _poses(a, 20_000, seed, size * (2 if is_apart else 0.5))
        chosen = np.flatnonzero((abut.distance(poses, fixed).distance > 0) == is_apart)[:3000]
        poses = abut.Bodies(a, poses.positions[chosen], poses.rotations[chosen])
        ours = timed(lambda poses=poses: abut.distance(poses, fixed).distance)
        tolerance = size * (1e-7 if isinstance(a, abut.Cylinder) else 1e-10)
        times = race(
            ours,
            _coal_side("Distance", poses, b, tolerance),
            lambda x, y: np.percentile(abs(x - y), 95) < 1e-4 * size,
            3,
        )
        yield faster(
            f"{name}, {'apart' if is_apart else 'overlapping'}: a pose",
            "coal",
            (times[0] / len(poses), times[1] / len(poses)),
            target,
        )


def primitives(seed: int) -> Iterator[Row]:
    for shape in (abut.Cuboid([1, 0.6, 0.8]), abut.Capsule(0.3, 1), abut.Cylinder(0.4, 1)):
        yield from _distances(f"{type(shape).__name__}s", shape, shape, 1, seed, (2, 2))
    sides = []
    for count in (10_000, 150):
        points = np.random.default_rng(seed).normal(size=(count, 3))
        hull = abut.Hull(points / np.linalg.norm(points, axis=1)[:, None])
        sides.append(
            timed(
                partial(abut.distance, _poses(hull, 3000, seed, 2, 4), abut.Bodies(hull, [0, 0, 0]))
            )
        )
    yield slower("3,000 poses of hulls of 10,000 vertices", "of 150", race(*sides, None), 5)


@_needs_files
def robots(seed: int) -> Iterator[Row]:
    link, wrist, koala = (
        abut.read(data_file(name)).geometry
        for name in ("panda_link1.stl", "ur10e_wrist3.stl", MESHES[0])
    )
    hulls = [abut.Hull(np.unique(mesh.vertices, axis=0)) for mesh in (link, wrist)]
    yield from _distances("Two robot hulls", *hulls, 0.2, seed, (3, 2))
    tree, lo, hi = abut.Tree(koala), koala.vertices.min(axis=0), koala.vertices.max(axis=0)
    for name, shape in (
        ("hull", abut.Hull(6 * hulls[0].vertices)),
        ("mesh", abut.Mesh(6 * link.vertices, link.faces)),
    ):
        poses = _poses(shape, 5000, seed, (hi - lo) / 2, (hi + lo) / 2)
        # coal sees only the surface, so it misses a link that is wholly inside.
        is_inside = abut.touches(poses.positions + poses.rotations @ shape.vertices[0], tree)
        times = race(
            timed(partial(abut.touches, poses, tree)),
            _coal_side("Collision", poses, koala),
            lambda x, y, inside=is_inside: np.mean(x != ((y > 0) | inside)) < 0.002,
            3,
        )
        yield faster(f"`touches`: 5,000 poses of a {name} and the koala", "coal", times, 2)


@_needs_files
def mesh_fields(_: int) -> Iterator[Row]:
    for name in MESHES:
        mesh = abut.read(data_file(name)).geometry
        lo, hi = mesh.vertices.min(axis=0).astype(float), mesh.vertices.max(axis=0).astype(float)
        pad = 0.05 * (hi - lo).max()
        grid = abut.Grid(lo - pad, (hi - lo + 2 * pad) / 127, 128)
        unsigned, signed = (
            timed(partial(abut.distance_field, mesh, grid, signed=flag)) for flag in (False, True)
        )
        for peer, search, step, target in (
            ("libigl", libigl_distances, 1, 25),
            ("fcpw", fcpw_distances, FCPW_STEP, 5),
        )[name != MESHES[0] :]:
            times = race(
                unsigned,
                timed(partial(search, mesh, grid.points())),
                lambda x, y, step=step, pad=pad: np.allclose(
                    x.distance.ravel()[::step], y, atol=pad / 500
                ),
                1,
            )
            yield faster(f"{name}, 128³", peer, times, target)
        yield slower("The same, signed", "unsigned", race(signed, unsigned, None, 1), 1.5)


def neighbours(seed: int) -> Iterator[Row]:
    from pykdtree.kdtree import KDTree

    points, queries = (scenes.balls("uniform", 100_000, seed + i)[0] for i in range(2))
    for k in (1, 10):
        peers = [
            timed(lambda size=size, k=k: KDTree(points, size).query(queries, k)[1])
            for size in (8, 16, 32)
        ]
        ours = timed(lambda k=k: abut.nearest(points, queries, k).index)
        times = race(
            ours,
            min(peers, key=lambda peer: peer()[0]),
            lambda x, y: np.array_equal(x.ravel(), y.ravel()),
            3,
        )
        yield faster(f"`nearest`: 100,000 points and queries, k = {k}", "pykdtree", times, 3)


def memory(_: int) -> Iterator[Row]:
    setup = "import trimesh\nball = trimesh.creation.icosphere(7)\n"
    setup += "mesh = abut.Mesh(ball.vertices, ball.faces)"
    peak = peak_memory(setup, "abut.distance_field(mesh, abut.Grid([0.5] * 3, 0.01, 32))")
    yield Row("Bytes a triangle of a signed field", "", ratio=peak / 327_680, target="≤ 300")


PARTS = (primitives, robots, mesh_fields, neighbours, memory)
