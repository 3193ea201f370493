"""Distance fields of points and balls, beside pykdtree's build and query."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import abut

from . import scenes
from .harness import Row, Timed, data_file, faster, on_threads, peak_memory, race, slower, timed


def torus(count: int, seed: int) -> np.ndarray:
    around, tube = np.random.default_rng(seed).uniform(0, 2 * np.pi, (2, count))
    ring = 1 + 0.35 * np.cos(tube)
    return np.column_stack(
        [ring * np.cos(around), ring * np.sin(around), 0.35 * np.sin(tube)]
    ).astype(np.float32)


def _centres(family: str, count: int, seed: int) -> np.ndarray:
    return scenes.balls(family, count, seed)[0].astype(np.float32)


def _over(points: np.ndarray, samples: int, share: float = 1, cube: bool = False) -> abut.Grid:
    lo, hi = points.min(axis=0).astype(float), points.max(axis=0).astype(float)
    extent = share * ((hi - lo).max() if cube else hi - lo)
    return abut.Grid((lo + hi - extent) / 2, extent / (samples - 1), samples)


def _field(sites: Any, grid: abut.Grid, **options: Any) -> Timed:
    return timed(lambda: abut.distance_field(sites, grid, **options).distance)


def _against(
    work: str, points: np.ndarray, grid: abut.Grid, target: float | None = None, **options: Any
) -> Row:
    from pykdtree.kdtree import KDTree

    queries = grid.points().astype(points.dtype)

    def search(leafsize: int, queries: np.ndarray) -> np.ndarray:
        return KDTree(points, leafsize).query(queries)[0]

    share = min(1, 30_000 / len(queries))
    some = queries[len(queries) // 3 :][: int(share * len(queries))] if share < 0.5 else queries

    def cost(leafsize: int) -> float:
        build = timed(partial(KDTree, points, leafsize))()[0]
        return build + (timed(partial(search, leafsize, some))()[0] - build) * len(queries) / len(
            some
        )

    peer = timed(partial(search, min((8, 16, 32, 64), key=cost), queries))
    tolerance = 1e-6 * abs(queries).max() + 1e-5 * grid.spacing.max()
    times = race(
        _field(points, grid, **options),
        peer,
        lambda a, b: np.allclose(a.ravel(), b, 1e-5, tolerance),
        3,
    )
    return faster(work, "pykdtree", times, target)


def targets(seed: int) -> Iterator[Row]:
    points, ring = _centres("uniform", 100_000, seed), torus(100_000, seed)
    yield _against("100,000 uniform, 128³", points, _over(points, 128), 40)
    yield _against("The same, 256³", points, _over(points, 256), 80)
    yield _against("The same, 32³ over the central tenth", points, _over(points, 32, 0.1), 100)
    yield _against("The same, 32³ over all", points, _over(points, 32), 6)
    yield _against("100,000 on a torus, 128³", ring, _over(ring, 128, cube=True), 80)


def variants(seed: int) -> Iterator[Row]:
    centers, radii = (a.astype(np.float32) for a in scenes.balls("polydisperse", 100_000, seed))
    grid = _over(centers, 128)
    times = race(_field(abut.Balls(centers, radii), grid), _field(centers, grid), None)
    yield slower("100,000 polydisperse balls, 128³", "their centres", times, 2.5)
    points = _centres("uniform", 100_000, seed)
    grid = _over(points, 128)
    plain = _field(points, grid)
    yield faster(
        "Uniform on two threads",
        "one thread",
        race(on_threads(2, plain), plain, np.array_equal),
        1.8,
    )
    for name, options in (
        ("labels", {"nearest": True}),
        ("float64", {"dtype": float}),
        ("gradient", {"gradient": True}),
    ):
        yield slower(f"With {name}", "without", race(_field(points, grid, **options), plain, None))


def others(seed: int) -> Iterator[Row]:
    discs = _centres("discs", 100_000, seed)
    yield _against("100,000 in 2D, 1024²", discs, _over(discs, 1024))
    sets = {
        f"{n:,} {family}": _centres(family, n, seed)
        for family, n in (("uniform", 10), ("uniform", 10**6), ("clustered", 10**5))
    }
    if (lidar := data_file("lidar_frame_binary.ply")) is not None:
        sets["A lidar frame"] = abut.read(lidar).geometry
        sets["A granular bed's centres"] = abut.read(
            data_file("liggghts_bed.dump")
        ).geometry.centers
    for name, points in sets.items():
        yield _against(f"{name}, 96³", points, _over(points, 96))


def memory(seed: int) -> Iterator[Row]:
    count = 2_000_000
    for family in ("uniform", "clustered"):
        setup = f"balls = abut.Balls(*scenes.balls('{family}', {count}, {seed}))"
        peak = peak_memory(setup, "abut.distance_field(balls, abut.Grid.around(balls, 128))")
        yield Row(
            f"Bytes a site beyond the output, {family} balls",
            "",
            ratio=(peak - 4 * 128**3) / count,
            target="≤ 100",
        )
    setup = f"from bench.field import torus\npoints, h = torus(100_000, {seed}), 2.7 / 2047"
    peak = peak_memory(
        setup, "abut.sparse_distance_field(points, abut.Grid([-1.35] * 3, h, 2048), 3 * h)"
    )
    yield Row("MB for a sparse 2048³ field of the torus", "", ratio=peak / 1e6, target="≤ 1000")


PARTS = (targets, variants, others, memory)
