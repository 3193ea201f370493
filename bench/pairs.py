"""All touching pairs: build and search together, with the pairs stored."""

import operator
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.spatial import cKDTree

import abut

from . import scenes
from .harness import (
    Row,
    Timed,
    data_file,
    faster,
    mean_of,
    native,
    on_threads,
    peak_memory,
    race,
    same_pairs,
    slower,
    timed,
)


def _best(sides: list[Timed], tries: int = 2) -> Timed:
    return min(sides, key=lambda side: min(side()[0] for _ in range(tries)))


def _against_cgal(work: str, boxes: abut.Boxes, target: float | None) -> Row:
    lo, hi = (np.ascontiguousarray(corner, np.float32) for corner in (boxes.lo, boxes.hi))
    cutoffs = (10, 30, 100, 300, 1000, 3000, 10_000)
    cgal = _best([native("cgal_boxes", lo, hi, *lo.shape, cutoff) for cutoff in cutoffs])
    times = race(native("abut_boxes", lo, hi, *lo.shape), cgal, operator.eq)
    return faster(f"C++: {work}", "CGAL", times, target)


def families(seed: int) -> Iterator[Row]:
    sizes = [(family, 100_000) for family in scenes.FAMILIES]
    rows = []
    for family, count in [*sizes, ("uniform", 1000), ("uniform", 1_000_000)]:
        rows.append(_against_cgal(f"{count:,} {family}", scenes.boxes(family, count, seed), 12))
        yield rows[-1]
    yield mean_of("The families' geometric mean", rows, 25)


def files(_: int) -> Iterator[Row]:
    import trimesh

    if data_file("") is None:
        yield Row("Real files: skipped, as ABUT_DATA_DIR is not set", "")
        return
    bed = abut.read(data_file("liggghts_bed.dump")).geometry
    triangles = trimesh.load_mesh(data_file("koala.obj"), process=False).triangles
    rows = []
    for name, boxes in {
        "US counties": abut.read(data_file("us_county_boxes.csv")).geometry,
        "US border arcs": abut.read(data_file("us_border_arc_boxes.csv")).geometry,
        "a granular bed's spheres": bed.boxes(),
        "a koala's triangles": abut.Boxes(triangles.min(axis=1), triangles.max(axis=1)),
    }.items():
        rows.append(_against_cgal(f"boxes of {name} ({len(boxes):,})", boxes, None))
        yield rows[-1]
    yield mean_of("The files' geometric mean", rows, 10)


def _scipy_pairs(points: np.ndarray, leafsize: int, balanced: bool) -> np.ndarray:
    tree = cKDTree(points, leafsize, balanced_tree=balanced, compact_nodes=balanced)
    return tree.query_pairs(1.0, output_type="ndarray")


def scipy(seed: int) -> Iterator[Row]:
    for count, target in ((100_000, 12), (100, 2)):
        for family in ("uniform", "dense", "clustered"):
            points = scenes.balls(family, count, seed)[0]
            settings = [(size, flag) for size in (8, 16, 32, 64) for flag in (False, True)]
            peer = _best([timed(partial(_scipy_pairs, points, *one)) for one in settings])
            times = race(timed(partial(abut.pairs, points, within=1.0)), peer, same_pairs)
            yield faster(f"Python: {count:,} {family} points", "SciPy", times, target)


def _search(geometry: abut.Boxes | abut.Balls) -> Timed:
    return timed(partial(abut.pairs, geometry))


def variants(seed: int) -> Iterator[Row]:
    discs = scenes.boxes("discs", 50_000, seed)
    times = race(timed(partial(abut.Tree, discs, leaf_size=1)), _search(discs), None)
    yield slower("`Tree(leaf_size=1)` of 50,000 discs", "their search", times, 2)
    uniform = _search(scenes.boxes("uniform", 100_000, seed))
    times = race(_search(scenes.boxes("outliers", 100_000, seed)), uniform, None)
    yield slower("100,000 outliers", "uniform", times, 1.5)

    for family in scenes.FAMILIES:
        boxes = scenes.boxes(family, 100_000, seed)
        balls = [array.astype(np.float32) for array in scenes.balls(family, 100_000, seed)]
        wide = abut.Boxes(boxes.lo.astype(float), boxes.hi.astype(float))
        times = race(_search(wide), _search(boxes), same_pairs)
        yield slower(f"100,000 {family} as float64", "float32 boxes", times, 1.5)
        times = race(_search(abut.Balls(*balls)), _search(boxes), None)
        yield slower(f"100,000 {family} as balls", "float32 boxes", times, 1.5)


def scaling(seed: int) -> Iterator[Row]:
    for family, count in (("uniform", 100_000), ("dense", 100_000), ("uniform", 1_000_000)):
        search = _search(scenes.boxes(family, count, seed))
        times = race(on_threads(2, search), search, np.array_equal)
        yield faster(f"{count:,} {family} on two threads", "one thread", times, 1.7)
    large, usual = race(_search(scenes.boxes("uniform", 10_000_000, seed)), search, None)
    yield slower("Ten million uniform, an element", "a million", (large / 1e7, usual / 1e6), 1.5)


def memory(seed: int) -> Iterator[Row]:
    count = 4_000_000
    setup = f"boxes = scenes.boxes('uniform', {count}, {seed})"
    output = 8 * abut.count_pairs(scenes.boxes("uniform", count, seed))
    each = (peak_memory(setup, "abut.pairs(boxes)") - output) / count
    yield Row("Bytes an element beyond input and output", "", ratio=each, target="≤ 80")
    for name, work in (
        ("count_pairs", "abut.count_pairs(points)"),
        ("iter_pairs", "sum(map(len, abut.iter_pairs(points)))"),
    ):
        many, few = (peak_memory(f"points = np.zeros(({n}, 3))", work) for n in (70_000, 22_000))
        work = f"Memory of `{name}`, 2.4 billion pairs"
        yield Row(work, "a tenth of the pairs", many / 1e6, few / 1e6, unit="MB")


PARTS = (families, files, scipy, variants, scaling, memory)
