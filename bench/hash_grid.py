"""The hash grid. A step is `move` and `changes`, with shifts of up to a fifth of a radius."""

import statistics
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import abut

from . import scenes
from .harness import Row, Timed, faster, native, peak_memory, race, same_pairs, slower, timed


class _Moving:
    def __init__(self, family: str, count: int, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self.centers, self.radii = scenes.balls(family, count, seed)
        self.lo, self.hi = self._corners(slice(None))
        native("grid_start", self.lo, self.hi, *self.lo.shape)()

    def _corners(self, rows: slice | np.ndarray) -> list[np.ndarray]:
        return [
            (self.centers[rows] + sign * self.radii[rows, None]).astype(np.float32)
            for sign in (-1, 1)
        ]

    def race(
        self, share: float, peer: Callable[..., Timed], steps: int, largest: bool = False
    ) -> tuple[float, float]:
        """The median step of each side. Both must hold the same pairs after each."""
        seconds = []
        for _ in range(steps):
            order = np.argsort(-self.radii) if largest else self.random.permutation(len(self.radii))
            ids = np.sort(order[: round(share * len(order))])
            self.centers[ids] += (
                self.random.uniform(-0.2, 0.2, self.centers[ids].shape) * self.radii[ids, None]
            )
            self.lo[ids], self.hi[ids] = lo, hi = self._corners(ids)
            ours, theirs = (
                native("grid_step", ids, lo, hi, *lo.shape)(),
                peer(ids, lo, hi, *lo.shape)(),
            )
            if ours[1] != theirs[1]:
                raise AssertionError("the answers differ")
            seconds.append((ours[0], theirs[0]))
        return statistics.median(s[0] for s in seconds), statistics.median(s[1] for s in seconds)

    def tree(self, *_: object) -> Timed:
        return native("abut_boxes", self.lo, self.hi, *self.lo.shape)


def steps(seed: int) -> Iterator[Row]:
    for count in (100_000, 1_000_000):
        for family in scenes.FAMILIES:
            scene = _Moving(family, count, seed)
            times = scene.race(0.01, scene.tree, 15 if count < 1e6 else 3)
            yield faster(f"1% of {count:,} {family}", "our tree", times, 4)
            if family == "polydisperse":
                times = scene.race(0.01, scene.tree, 7, largest=True)
                yield faster(f"The largest 1% of {count:,} {family}", "our tree", times, 1)


def bullet(seed: int) -> Iterator[Row]:
    for family in scenes.FAMILIES:
        scene = _Moving(family, 100_000, seed)
        native("bullet_start", scene.lo, scene.hi, *scene.lo.shape)()
        for share in (0.01, 0.1, 1):
            runs = [
                scene.race(
                    share,
                    lambda *step, deferred=deferred: native("bullet_step", *step, deferred),
                    3,
                )
                for deferred in (0, 1)
            ]
            times = min(runs, key=lambda run: run[1])
            yield faster(f"{share:.0%} of 100,000 {family}", "Bullet", times, 20)


def all_pairs(seed: int) -> Iterator[Row]:
    sets = {family: scenes.boxes(family, 100_000, seed) for family in scenes.FAMILIES}
    for name, size in (("in a sheet", (316, 0, 316)), ("in a line", (0, 100_000, 0))):
        lo = (np.random.default_rng(seed).random((100_000, 3)) * size).astype(np.float32)
        sets[name] = abut.Boxes(lo, lo + 1)
    for name, boxes in sets.items():
        grid, tree = (
            timed(partial(abut.pairs, boxes, method=method)) for method in ("grid", "tree")
        )
        yield slower(f"All pairs of 100,000 {name}", "our tree", race(grid, tree, same_pairs), 3)


def single_edits(seed: int) -> Iterator[Row]:
    seconds = []
    for count in (1_000_000, 100_000):
        scene = _Moving("uniform", count, seed)
        calls = [native("grid_single", scene.lo, scene.hi, count, 3, which) for which in range(3)]
        seconds.append([statistics.median(call()[0] for _ in range(9)) for call in calls])
    for name, *times in zip(("insert", "move", "remove"), *seconds, strict=True):
        yield slower(f"One {name} at a million", "at 100,000", (times[0], times[1]), 3)


def memory(seed: int) -> Iterator[Row]:
    count = 1_100_000
    setup = f"boxes = scenes.boxes('sparse', {count}, {seed})\ngrid = abut.HashGrid()"
    each = peak_memory(setup, "grid.insert(boxes)") / count
    yield Row("Bytes a body (no pairs are stored)", "", ratio=each, target="≤ 300")


PARTS = (steps, bullet, all_pairs, single_edits, memory)
