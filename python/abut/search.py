"""All pairs of elements within a distance of each other."""

from collections.abc import Iterator
from functools import cached_property
from itertools import repeat, takewhile
from typing import Any, Literal, cast

import numpy as np

from . import _core, _gpu
from ._arrays import Floats, Indices, as_count, as_number
from .cell import Cell, native_cell
from .tree import Operand, native

_METHODS = ("auto", "tree", "grid")


def _arguments(
    a: Operand, b: Operand | None, within: float, gpu: _gpu.Call | None = None
) -> tuple[Any, Any, float]:
    if isinstance(b, (int, float)):
        raise ValueError(f"b must be a second set: for a distance, write within={b}")
    prepare = gpu.set_of if gpu else native
    return prepare(a, "a"), None if b is None else prepare(b, "b"), as_number(within, "within")


def pairs(
    a: Operand,
    b: Operand | None = None,
    *,
    within: float = 0.0,
    cell: Cell | None = None,
    sort: bool = False,
    method: Literal["auto", "tree", "grid"] = "auto",
) -> Indices:
    """The (K, 2) rows of all elements whose distance is at most `within`. Touching counts.

    In one set each pair is listed once, smaller row first. With `b` it is (row of `a`, row of
    `b`). The order is the same on every run, and lexicographic with `sort=True`. Every
    `method` gives the same set.

    >>> pairs([[0, 0], [3, 4], [9, 9]], within=5).tolist()
    [[0, 1]]
    """
    if method not in _METHODS:
        raise ValueError(f"method must be 'auto', 'tree' or 'grid', not {method!r}")
    if gpu := _gpu.call_for(a=a, b=b):
        return cast(
            Indices, gpu.run("pairs", *_arguments(a, b, within, gpu), bool(sort), native_cell(cell))
        )
    return _core.pairs(
        *_arguments(a, b, within), bool(sort), _METHODS.index(method), native_cell(cell)
    )


def count_pairs(
    a: Operand, b: Operand | None = None, *, within: float = 0.0, cell: Cell | None = None
) -> int:
    """The number of `pairs`, in memory that does not grow with it."""
    if gpu := _gpu.call_for(a=a, b=b):
        return int(gpu.run("count_pairs", *_arguments(a, b, within, gpu), native_cell(cell)))
    return _core.count_pairs(*_arguments(a, b, within), cell=native_cell(cell))


def iter_pairs(
    a: Operand,
    b: Operand | None = None,
    *,
    within: float = 0.0,
    cell: Cell | None = None,
    chunk: int = 2**20,
) -> Iterator[Indices]:
    """The result of `pairs`, as arrays of at most `chunk` rows. It copies the geometry at once."""
    size = min(as_count(chunk, "chunk"), _core.MAX_CHUNK)
    stream = _core.iter_pairs(*_arguments(a, b, within), cell=native_cell(cell))
    # Unlike a generator, this goes on after an interrupt and can be shared by threads.
    return takewhile(len, map(stream.next, repeat(size)))


class Contacts:
    """K pairs with their geometry, as read-only arrays."""

    pairs: Indices
    """(K, 2) rows, as `abut.pairs` gives them."""
    distance: Floats
    """(K,) between the surfaces. For an overlap it is minus the shortest move that separates."""
    normal: Floats
    """(K, D) unit vectors from the first element to the second."""
    shifts: Indices
    """(K, D) in a cell the vector from i to j is `x[j] - x[i] + shifts @ vectors`."""

    def __init__(self, found: _core.Contacts) -> None:
        self._found = found
        self.pairs, self.distance, self.normal, shifts = found.arrays()
        self.shifts = shifts if len(shifts) else np.broadcast_to(np.int32(0), self.normal.shape)

    def __len__(self) -> int:
        return int(self.pairs.shape[0])

    def __repr__(self) -> str:
        return f"<abut.Contacts: {len(self):,} in {self.normal.shape[1]}D>"

    @cached_property
    def _points(self) -> tuple[Floats, Floats]:
        return self._found.points()

    @property
    def point_a(self) -> Floats:
        """(K, D) on the first element's surface, computed on first use."""
        return self._points[0]

    @property
    def point_b(self) -> Floats:
        """(K, D) on the second element's surface: `point_a + distance * normal`."""
        return self._points[1]


class _GpuContacts(Contacts):
    def __init__(self, arrays: list[Any]) -> None:
        self.pairs, self.distance, self.normal, self.shifts, point_a, point_b = arrays
        self._points = point_a, point_b


def contacts(
    a: Operand,
    b: Operand | None = None,
    *,
    within: float = 0.0,
    cell: Cell | None = None,
    sort: bool = False,
) -> Contacts:
    """The result of `pairs`, with each pair's distance, normal and nearest points.

    In a cell it lists each image within reach.
    """
    if gpu := _gpu.call_for(a=a, b=b):
        return _GpuContacts(
            gpu.run("contacts", *_arguments(a, b, within, gpu), bool(sort), native_cell(cell))
        )
    return Contacts(_core.contacts(*_arguments(a, b, within), bool(sort), cell=native_cell(cell)))
