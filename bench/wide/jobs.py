"""Each verb and kind of geometry, with the ways in which others answer the same question."""

import operator
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import ipctk
import numpy as np
import shapely
import vesin
from pykdtree.kdtree import KDTree
from scipy.spatial import cKDTree

import abut

from ..harness import Timed, native, same_pairs, timed
from ..mesh_peers import FCPW_STEP, fcpw_distances, libigl_distances, libigl_winding_numbers
from . import warp_peers
from .shapes import Scene


@dataclass(frozen=True)
class Job:
    name: str
    ours: Timed
    peers: dict[str, Timed]
    """What follows a comma in a name is a setting."""
    agree: Callable[[Any, Any], bool]


def _job(name: str, ours: Callable[[], Any], peers: dict[str, Any], agree: Any) -> Job:
    return Job(name, timed(ours), {peer: timed(work) for peer, work in peers.items()}, agree)


def _scipy(work: Callable[[Callable[..., cKDTree]], Any]) -> dict[str, Any]:
    return {
        f"SciPy, {leaf}": partial(
            work, partial(cKDTree, leafsize=leaf, balanced_tree=False, compact_nodes=tight)
        )
        for leaf, tight in ((16, False), (32, True))
    }


def _near(tree: Any, x: np.ndarray, reach: float, p: float = 2) -> np.ndarray:
    return tree(x).query_pairs(reach, p, output_type="ndarray")


def _shapely(shapes: np.ndarray, **rule: Any) -> np.ndarray:
    found = shapely.STRtree(shapes).query(shapes, **rule).T
    return found[found[:, 0] < found[:, 1]]


def _ipctk(boxes: abut.Boxes) -> list[Any]:
    ipctk.set_num_threads(1)
    tree, none = ipctk.LBVH(), partial(np.empty, dtype=np.int32)
    tree.build(boxes.lo, boxes.hi, none((0, 2)), none((0, 3)))  # a moving vertex sweeps a box
    return tree.detect_vertex_vertex_candidates()


def _same_boxes(ours: np.ndarray, theirs: Any) -> bool:
    if not isinstance(theirs, list):
        return same_pairs(ours, theirs)
    found = np.sort([(one.vertex0_id, one.vertex1_id) for one in theirs]).reshape(-1, 2)
    keys = [pairs[:, 0].astype(np.int64) << 32 | pairs[:, 1] for pairs in (ours, found)]
    return bool(np.isin(*keys).all())  # ipctk rounds outward


def _close(a: Any, b: Any) -> bool:
    return bool(np.allclose(np.ravel(a), np.ravel(b), 1e-5, 1e-5))


def round_pairs(scene: Scene) -> Iterator[Job]:
    x, reach, dim = scene.x, scene.reach, scene.x.shape[1]
    peers = _scipy(lambda tree: _near(tree, x, reach))
    if dim <= 3:
        peers["Warp"] = partial(warp_peers.point_pairs, x, reach, abut.count_pairs(x, within=reach))
    if dim == 2:
        peers["Shapely"] = partial(_shapely, shapely.points(x), predicate="dwithin", distance=reach)
    yield _job("pairs of points", lambda: abut.pairs(x, within=reach), peers, same_pairs)
    counts = {name: lambda work=work: len(work()) for name, work in peers.items()}
    yield _job("count_pairs", lambda: abut.count_pairs(x, within=reach), counts, operator.eq)

    radii = scene.sizes * reach / 1.5
    balls = abut.Balls(x, radii)

    def contacts(tree: Any, with_normals: bool) -> Any:
        found = _near(tree, x, 2 * radii.max())
        offset = x[found[:, 1]] - x[found[:, 0]]
        apart = np.sqrt(np.einsum("ij,ij->i", offset, offset))
        gap = apart - radii[found].sum(axis=1)
        kept = gap <= 0
        if not with_normals:
            return found[kept]
        return found[kept], gap[kept], offset[kept] / np.maximum(apart[kept, None], 1e-300)

    yield _job(
        "pairs of balls",
        lambda: abut.pairs(balls),
        _scipy(partial(contacts, with_normals=False)),
        same_pairs,
    )
    yield _job(
        "contacts of balls",
        lambda: abut.contacts(balls),
        _scipy(partial(contacts, with_normals=True)),
        lambda a, b: same_pairs(a.pairs, b[0]) and _close(a.distance.sum(), b[1].sum()),
    )


def box_pairs(scene: Scene, is_thin: bool) -> Iterator[Job]:
    boxes, dim = scene.boxes(is_thin), scene.x.shape[1]
    lo, hi, name = boxes.lo, boxes.hi, "pairs of thin boxes" if is_thin else "pairs of boxes"

    def filtered(tree: Any) -> np.ndarray:
        found = _near(tree, scene.x, float((hi - lo).max()) * 1.001, np.inf)
        i, j = found.T
        return found[((lo[i] <= hi[j]) & (lo[j] <= hi[i])).all(axis=1)]

    peers = {} if is_thin else _scipy(filtered)
    if dim <= 3:
        peers["ipctk"] = partial(_ipctk, boxes)
        for way in "sah", "median":
            peers[f"Warp, {way}"] = partial(
                warp_peers.box_pairs, lo, hi, abut.count_pairs(boxes), way
            )
        cgal = {f"CGAL, {n}": native("cgal_boxes", lo, hi, *lo.shape, n) for n in (10, 100, 1000)}
        yield Job(f"C++: {name}", native("abut_boxes", lo, hi, *lo.shape), cgal, operator.eq)
    if dim == 2:
        peers["Shapely"] = partial(_shapely, shapely.box(*lo.T, *hi.T))
    if peers:
        yield _job(name, lambda: abut.pairs(boxes), peers, _same_boxes)


def _nearest(x: np.ndarray, queries: np.ndarray, k: int) -> dict[str, Any]:
    peers = _scipy(lambda tree: tree(x).query(queries, k)[0])
    for leaf in 16, 64, *([len(x)] if len(queries) <= 10 else []):
        peers[f"pykdtree, {min(leaf, 65)}"] = lambda n=leaf: KDTree(x, n).query(queries, k)[0]
    return peers


def two_sets(scene: Scene) -> Iterator[Job]:
    x, queries, reach = scene.x, scene.queries, scene.reach
    for k in 1, 8:
        yield _job(
            f"nearest {k}",
            lambda k=k: abut.nearest(x, queries, k).distance,
            _nearest(x, queries, k),
            _close,
        )

    def between(tree: Any) -> np.ndarray:
        found = tree(queries).sparse_distance_matrix(tree(x), reach, output_type="ndarray")
        return np.column_stack([found["i"], found["j"]])

    yield _job(
        "pairs between sets",
        lambda: abut.pairs(queries, x, within=reach),
        _scipy(between),
        same_pairs,
    )
    near = _scipy(lambda tree: tree(queries).query(x, distance_upper_bound=reach)[0] <= reach)
    yield _job("touches", lambda: abut.touches(x, queries, within=reach), near, np.array_equal)
    if len(queries) < len(x):
        ours, theirs = abut.Tree(x), cKDTree(x)
        yield _job(
            "pairs with a kept tree",
            lambda: len(abut.pairs(queries, ours, within=reach)),
            {"SciPy": lambda: sum(map(len, theirs.query_ball_point(queries, reach)))},
            operator.eq,
        )
        kept = KDTree(x)
        yield _job(
            "nearest in a kept tree",
            lambda: abut.nearest(ours, queries).distance,
            {"SciPy": lambda: theirs.query(queries)[0], "pykdtree": lambda: kept.query(queries)[0]},
            _close,
        )


def nearest_box(scene: Scene) -> Iterator[Job]:
    boxes, points = scene.boxes(is_thin=False), shapely.points(scene.queries)
    shapes = shapely.box(*boxes.lo.T, *boxes.hi.T)

    def peer() -> np.ndarray:
        tree = shapely.STRtree(shapes)
        return tree.query_nearest(points, return_distance=True, all_matches=False)[1]

    yield _job(
        "nearest box",
        lambda: abut.nearest(boxes, scene.queries).distance,
        {"Shapely": peer},
        lambda a, b: _close(a.clip(0), b),
    )


def meshes(scene: Scene) -> Iterator[Job]:
    mesh = scene.terrain()
    points = mesh.vertices[mesh.faces[: len(scene.queries), 0]]
    points = points + 2 * scene.sizes[: len(points), None] - 1.5

    def agree(ours: np.ndarray, theirs: np.ndarray) -> bool:
        step = 1 if len(ours) == len(theirs) else FCPW_STEP
        return bool(np.allclose(abs(ours.ravel()[::step]), theirs, atol=1e-3))

    peers = {
        "libigl": partial(libigl_distances, mesh, points),
        "fcpw": partial(fcpw_distances, mesh, points),
    }
    yield _job("nearest triangle", lambda: abut.nearest(mesh, points).distance, peers, agree)

    def signed(unsigned: Callable[[], np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        return unsigned(), libigl_winding_numbers(mesh, points)

    def agree_in_sign(ours: np.ndarray, theirs: tuple[np.ndarray, np.ndarray]) -> bool:
        excess = abs(theirs[1]) - 0.5
        return agree(ours, theirs[0]) and ((ours < 0) == (excess > 0))[abs(excess) > 0.02].all()

    yield _job(
        "distance to a mesh",
        lambda: abut.distance(points, mesh).distance,
        {f"{name} and libigl's sign": partial(signed, work) for name, work in peers.items()},
        agree_in_sign,
    )


def row_by_row(scene: Scene) -> Iterator[Job]:
    x, y, radii = scene.x, scene.queries, scene.sizes

    def plain() -> Any:
        offset = y - x
        apart = np.sqrt(np.einsum("ij,ij->i", offset, offset))
        normal = offset / apart[:, None]
        return apart - radii, normal, x + normal * radii[:, None], y.copy()

    balls = abut.Balls(x, radii)
    yield _job(
        "distance of balls",
        lambda: abut.distance(balls, y),
        {"NumPy": plain},
        lambda a, b: _close(a.distance, b[0]),
    )


def fields(scene: Scene) -> Iterator[Job]:
    x = scene.x
    grid = abut.Grid.around(x, round(min(len(x), 30_000) ** (1 / x.shape[1])))
    peers = _nearest(x, grid.points(), 1)

    def agree(ours: np.ndarray, theirs: np.ndarray) -> bool:
        return bool(np.allclose(ours.ravel(), theirs, 1e-6, 1e-5 * grid.spacing[0]))

    yield _job("distance_field", lambda: abut.distance_field(x, grid).distance, peers, agree)


def periodic(scene: Scene) -> Iterator[Job]:
    x, reach = scene.x - scene.x.min(axis=0), scene.reach
    sides = np.maximum(x.max(axis=0) * 1.001, 2.1 * reach)
    cell = abut.Cell(sides)
    wrapped = _scipy(lambda tree: _near(partial(tree, boxsize=sides), x, reach))
    yield _job(
        "pairs in a cell", lambda: abut.pairs(x, within=reach, cell=cell), wrapped, same_pairs
    )
    if x.shape[1] == 3 and sides.prod() < 100 * len(x):  # its cells would not fit in memory
        calculator = vesin.NeighborList(cutoff=reach, full_list=True, n_threads=1)
        atoms = SimpleNamespace(positions=x, cell=cell.vectors, pbc=True)
        yield _job(
            "neighbor_list",
            lambda: abut.neighbor_list("ijS", atoms, reach),
            {"vesin": lambda: calculator.compute(x, cell.vectors, True, "ijS", copy=False)},
            lambda a, b: same_pairs(np.column_stack(a[:2]), np.column_stack(b[:2]).astype(int)),
        )


def command_line(scene: Scene, folder: Path) -> Iterator[Job]:
    source, target = folder / "points.npy", folder / "pairs.npy"
    np.save(source, scene.x)

    def run(*words: object) -> np.ndarray:
        subprocess.run([str(word) for word in words], check=True, capture_output=True)
        return np.load(target)

    script = (
        "import sys, numpy as np; from scipy.spatial import cKDTree; x = np.load(sys.argv[1]); "
        "tree = cKDTree(x, balanced_tree=False); "
        f"np.save(sys.argv[2], tree.query_pairs({scene.reach}, output_type='ndarray'))"
    )
    yield _job(
        "`abut pairs`",
        partial(
            run,
            Path(sys.executable).with_name("abut"),
            "pairs",
            source,
            "--within",
            scene.reach,
            "-o",
            target,
        ),
        {"a SciPy script": partial(run, sys.executable, "-c", script, source, target)},
        same_pairs,
    )
