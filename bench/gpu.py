"""Float32 CuPy arrays on the GPU, from Python, with the device synchronised."""

from collections.abc import Callable, Iterator
from typing import Any

import cupy as cp
import numpy as np
from cupyx.scipy import ndimage, spatial

import abut

from . import scenes
from .harness import Row, Timed, faster, race, same_pairs, slower, timed

COUNT = 1_000_000


def synchronised(work: Callable[[], Any]) -> Timed:
    def run() -> Any:
        answer = work()
        cp.cuda.runtime.deviceSynchronize()
        return answer

    return timed(run)


def alone(work: Callable[[], Any]) -> float:
    return race(synchronised(work), synchronised(work), None)[0]


def on_gpu(boxes: abut.Boxes) -> abut.Boxes:
    return abut.Boxes(cp.asarray(boxes.lo), cp.asarray(boxes.hi))


def pairs(seed: int) -> Iterator[Row]:
    # On this lattice the boxes' corners are exact, so that a k-d tree gets the same question.
    centers = np.round(scenes.balls("uniform", COUNT, seed)[0] * 4096).astype(np.float32) / 4096
    x = cp.asarray(centers)
    boxes = abut.Boxes(x - 0.5, x + 0.5)
    ours = synchronised(lambda: abut.pairs(boxes))
    milliseconds = alone(lambda: abut.pairs(boxes)) * 1e3
    yield Row("1M uniform boxes", "", milliseconds, None, milliseconds, "≤ 1", "ms")

    def agree(a: Any, b: Any) -> bool:
        return same_pairs(a.get(), b.get())

    tree = synchronised(lambda: spatial.KDTree(x).query_pairs(1, p=np.inf, output_type="ndarray"))
    tree()  # compiles its kernels
    yield faster("1M uniform boxes", "CuPy KDTree", race(ours, tree, agree), 2)


def families(seed: int) -> Iterator[Row]:
    uniform = on_gpu(scenes.boxes("uniform", COUNT, seed))
    usual = abut.count_pairs(uniform)
    for family in scenes.FAMILIES:
        host = scenes.boxes(family, COUNT, seed)
        boxes = on_gpu(host)
        abut._gpu.module().peak_memory()
        found = abut.pairs(boxes).get()
        extra = (abut._gpu.module().peak_memory() - found.nbytes) / COUNT
        if not same_pairs(found, abut.pairs(host)):
            raise AssertionError("the answers differ")
        times = race(
            synchronised(lambda b=boxes: abut.pairs(b)),
            synchronised(lambda: abut.pairs(uniform)),
            None,
        )
        scale = max(1, len(found) / usual)
        yield slower(
            f"1M {family}, {len(found):,} pairs",
            "uniform, scaled to the pairs",
            (times[0], times[1] * scale),
            2,
        )
        yield Row(f"Memory, {family}", "", extra, None, extra, "≤ 150", "B/element")


def verbs(seed: int) -> Iterator[Row]:
    for count in 100, 10_000, COUNT, 10 * COUNT:
        centers, radii = (cp.asarray(a, np.float32) for a in scenes.balls("uniform", count, seed))
        balls = abut.Balls(centers, radii)
        yield Row(f"Pairs of {count:,} balls", "", alone(lambda b=balls: abut.pairs(b)))
        if count != COUNT:
            continue
        cell = abut.Cell(np.eye(3) * float(cp.ptp(centers)))
        wide = abut.Balls(centers.astype(np.float64), radii)
        for name, work in {
            "in float64": lambda b=wide: abut.pairs(b),
            "sorted": lambda b=balls: abut.pairs(b, sort=True),
            "against 100 points": lambda b=balls: abut.pairs(b.centers[:100], b),
            "as contacts": lambda b=balls: abut.contacts(b),
            "as contacts in a cell": lambda b=balls, c=cell: abut.contacts(b, cell=c),
        }.items():
            yield Row(f"The same {name}", "", alone(work))


def field(seed: int) -> Iterator[Row]:
    random = np.random.default_rng(seed)
    grid = abut.Grid([0, 0, 0], 1, [512] * 3)
    points = cp.asarray(random.uniform(0, 511, (100_000, 3)), np.float32)
    milliseconds = alone(lambda: abut.distance_field(points, grid)) * 1e3
    yield Row("512³ field of 100,000 points", "", milliseconds, None, milliseconds, "≤ 3", "ms")

    voxels = points.round()
    empty = cp.ones(grid.shape, bool)
    empty[tuple(voxels.astype(int).T)] = False
    peer = synchronised(lambda: ndimage.distance_transform_edt(empty, float64_distances=False))
    peer()
    ours = synchronised(lambda: abut.distance_field(voxels, grid).distance)
    yield faster(
        "The same, rounded to voxels",
        "CuPy distance_transform_edt",
        race(ours, peer, lambda a, b: bool(cp.allclose(a, b, 1e-6))),
    )

    heading = (points - 255.5) / cp.linalg.norm(points - 255.5, axis=1, keepdims=True)
    balls = abut.Balls(points, cp.asarray(random.uniform(0, 4, len(points)), np.float32))
    scan = 255.5 + heading * (180 + 30 * cp.sin(5 * heading[:, :1]) * cp.cos(4 * heading[:, 1:2]))
    for name, work in {
        "with labels": lambda: abut.distance_field(points, grid, nearest=True),
        "of balls": lambda: abut.distance_field(balls, grid),
        "of boxes": lambda: abut.distance_field(abut.Boxes(points, points + 3), grid),
        "of points on a surface": lambda: abut.distance_field(scan, grid),
    }.items():
        yield Row(f"512³ field {name}", "", alone(work))


PARTS = (pairs, families, verbs, field)
