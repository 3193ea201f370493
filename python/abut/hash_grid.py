"""Touching pairs in a scene that is edited a little at a time."""

from typing import NamedTuple

from numpy.typing import ArrayLike

from . import _core
from ._arrays import Ids, as_count, as_ids, as_number
from .geometry import Geometry, view_of


class Level(NamedTuple):
    span: float
    """The edge of its cells."""
    bodies: int
    cells: int


def _elements(a: Geometry) -> _core.View:
    view = view_of(a, "a")
    if not isinstance(view, _core.View):
        raise ValueError("a must be points, Balls or Boxes: pass a.boxes()")
    return view


class HashGrid:
    """A hierarchical hash grid with its own copy of its points, balls and boxes, in up to 3D.

    An edit takes amortised constant time, and one that is refused changes nothing. The last three
    settings never change a result: the cells of each level are `hierarchy_factor` times as wide as
    those of the one below, a level keeps at least `min_density` cells for each body, and up to
    `activation_threshold` bodies are tested pairwise.
    """

    def __init__(
        self,
        dim: int = 3,
        within: float = 0.0,
        hierarchy_factor: float = 2.0,
        min_density: float = 8.0,
        activation_threshold: int = 32,
    ) -> None:
        self.dim = as_count(dim, "dim")
        self.within = as_number(within, "within")
        self.hierarchy_factor = as_number(hierarchy_factor, "hierarchy_factor")
        self.min_density = as_number(min_density, "min_density")
        self.activation_threshold = as_count(activation_threshold, "activation_threshold", least=0)
        self._grid = _core.HashGrid(
            min(self.dim, 4),
            self.within,
            self.hierarchy_factor,
            self.min_density,
            min(self.activation_threshold, 2**62),
        )

    def __len__(self) -> int:
        return self._grid.size()

    def __repr__(self) -> str:
        return f"<abut.HashGrid: {len(self):,} bodies in {self.dim}D>"

    def insert(self, a: Geometry) -> Ids:
        """Add bodies and return their ids, which are never reused."""
        return self._grid.insert(_elements(a))

    def move(self, ids: ArrayLike, a: Geometry) -> None:
        """Give each of `ids` the place, size and kind of its row in `a`."""
        self._grid.move(as_ids(ids), _elements(a))

    def remove(self, ids: ArrayLike) -> None:
        self._grid.remove(as_ids(ids))

    def pairs(self) -> Ids:
        """(K, 2) ids of all pairs, smaller first, as exact as `abut.pairs`."""
        return self._grid.pairs()

    def query(self, a: Geometry) -> Ids:
        """(K, 2): a row of `a`, and the id of a body within reach of it."""
        return self._grid.query(_elements(a))

    def changes(self) -> tuple[Ids, Ids]:
        """The pairs that began and those that ended since the last call, as a net difference."""
        return self._grid.changes()

    @property
    def levels(self) -> list[Level]:
        """Finest first. Bodies that are tested pairwise are on none."""
        return [Level(*level) for level in self._grid.levels()]
