"""Every verb on scenes of unusual shape, beside the fastest peer."""

import tempfile
from collections.abc import Iterator
from itertools import chain, product
from pathlib import Path

from ..harness import Row, faster, race
from . import jobs
from .shapes import SHAPES, Scene, scene

# Above this size the peer is the one that is fastest at this size.
_LARGEST_TRIAL = 10_000


def _jobs(shape: str, one: Scene, folder: Path) -> Iterator[jobs.Job]:
    dim = one.x.shape[1]
    yield from jobs.two_sets(one)
    if dim == 2:
        yield from jobs.nearest_box(one)
    if dim == 3 and shape in ("sheet", "tiny"):
        yield from jobs.meshes(one)
    if shape == "tiny":
        return
    yield from chain(jobs.round_pairs(one), jobs.box_pairs(one, is_thin=False))
    if dim <= 3:
        yield from chain(jobs.fields(one), jobs.periodic(one))
    if shape == "sorted":
        yield from chain(jobs.box_pairs(one, is_thin=True), jobs.row_by_row(one))
    if shape == "sorted" and dim <= 3:
        yield from jobs.command_line(one, folder)


def _fastest(job: jobs.Job) -> str:
    return min(job.peers, key=lambda name: min(job.peers[name]()[0] for _ in range(3)))


def _rows(count: int, seed: int) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for shape, dim in product(SHAPES, (2, 3, 6)):
            if (shape, dim) == ("sheet", 2):  # that is a line
                continue
            trial = scene(shape, min(count, _LARGEST_TRIAL), dim, seed)
            best = {job.name: _fastest(job) for job in _jobs(shape, trial, Path(folder))}
            for job in _jobs(shape, scene(shape, count, dim, seed), Path(folder)):
                peer = best.get(job.name) or _fastest(job)
                times = race(job.ours, job.peers[peer], job.agree, turns=2, patience=0.5)
                yield faster(
                    f"{job.name}: {count:,} {shape}, {dim}D", peer.partition(",")[0], times, 1
                )


def small(seed: int) -> Iterator[Row]:
    return _rows(100, seed)


def medium(seed: int) -> Iterator[Row]:
    return _rows(10_000, seed)


def large(seed: int) -> Iterator[Row]:
    return _rows(1_000_000, seed)


PARTS = (small, medium, large)
