"""How far things are. Distance is negative inside a solid."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Floats, Indices, as_count, as_number
from .cell import Cell, native_cell
from .tree import Operand, native


@dataclass(frozen=True)
class Distances:
    distance: Floats
    """For an overlap, minus the shortest move that separates."""
    point_a: Floats
    point_b: Floats
    """`point_a + distance * normal`."""
    normal: Floats
    error: Floats
    """The true distance is at most this far from `distance`."""


def distance(a: Operand, b: Operand) -> Distances:
    """Row by row. A set of one row meets every row of the other, and a mesh is one solid."""
    return Distances(*_core.distance(native(a, "a"), native(b, "b")))


def touches(a: Operand, b: Operand, *, within: float = 0.0) -> NDArray[np.bool_]:
    """For each row of `a`, whether it comes within `within` of anything in `b`."""
    return _core.touches(native(a, "a"), native(b, "b"), as_number(within, "within"))


class Nearest:
    """(Q, k) read-only arrays, nearest first. A missing one is -1 and infinity."""

    index: Indices
    distance: Floats

    def __init__(self, found: tuple[_core.Nearest, Indices, Floats]) -> None:
        self._found, self.index, self.distance = found

    @cached_property
    def point(self) -> Floats:
        """(Q, k, D): the nearest point on each, or NaN. It is computed on first use."""
        return self._found.points(self.index.shape[1])


def nearest(
    a: Operand,
    queries: Operand | None = None,
    k: int = 1,
    *,
    within: float = math.inf,
    cell: Cell | None = None,
) -> Nearest:
    """The `k` nearest elements of `a` to each query, or without queries to each other."""
    if type(k) is not int or not 0 < k < 2**62:
        k = min(as_count(k, "k"), 2**62)
    sites, others = native(a, "a"), None if queries is None else native(queries, "queries")
    return Nearest(_core.nearest(sites, others, k, as_number(within, "within"), native_cell(cell)))


def cull(sites: Operand, region: Operand) -> Indices:
    """The rows of the sites that can be nearest somewhere in `region`, which is one convex body."""
    return _core.cull(native(sites, "sites"), native(region, "region"))
