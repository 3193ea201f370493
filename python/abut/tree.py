"""The linear BVH, for geometry that is searched more than once."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

from . import _core
from ._arrays import Floats, Indices, as_count, is_packed
from .geometry import Geometry, view_of


class Tree:
    """A linear BVH with its own copy of the geometry. Any verb takes it in place of `a` or `b`.

    No leaf holds more than `leaf_size` elements: 256 by default and at most. 1 gives the textbook
    tree of 2N - 1 nodes. The arrays are read-only snapshots, with -1 for none.
    """

    def __init__(self, a: Geometry, leaf_size: int | None = None) -> None:
        size = _core.LEAF_SIZE if leaf_size is None else as_count(leaf_size, "leaf_size")
        self._tree = _core.Tree(view_of(a, "a"), min(size, _core.LEAF_SIZE))
        self._arrays: dict[str, NDArray[Any]] = {}

    def rebuild(self, a: Geometry) -> None:
        """Sort any new geometry afresh, in the tree's memory."""
        self._tree.rebuild(view_of(a, "a"))
        self._arrays = {}

    def refit(self, a: Geometry) -> None:
        """Take new places and sizes for the same number of elements, and keep their order.

        Searches stay exact, and slow down as neighbours drift apart.
        """
        self._tree.refit(view_of(a, "a"))
        self._arrays = {}

    def __len__(self) -> int:
        return self._tree.size

    def __repr__(self) -> str:
        return f"<abut.Tree: {len(self):,} elements in {self._tree.dim}D>"

    def _array(self, name: str) -> NDArray[Any]:
        arrays = self._arrays
        if not arrays:
            arrays.update(self._tree.arrays())
        arrays[name].flags.writeable = False
        return arrays[name]

    @property
    def root(self) -> int:
        """The root's index, or -1 in an empty tree."""
        return 0 if len(self) else -1

    @property
    def left(self) -> Indices:
        """Each node's first child."""
        return self._array("left")

    @property
    def right(self) -> Indices:
        """Each node's second child."""
        return self._array("right")

    @property
    def parent(self) -> Indices:
        """Each node's parent."""
        return self._array("parent")

    @property
    def node_min(self) -> Floats:
        """The lower corner of each node's bounds."""
        return self._array("node_min")

    @property
    def node_max(self) -> Floats:
        """The upper corner of each node's bounds."""
        return self._array("node_max")

    @property
    def leaf_order(self) -> Indices:
        """The input's rows, in the order that the leaves hold them."""
        return self._array("leaf_order")

    @property
    def leaf_start(self) -> Indices:
        """Leaf `i` holds the rows `leaf_order[leaf_start[i] : leaf_stop[i]]`."""
        return self._array("leaf_start")

    @property
    def leaf_stop(self) -> Indices:
        """See `leaf_start`."""
        return self._array("leaf_stop")


Operand: TypeAlias = Geometry | Tree


def native(operand: Operand, name: str) -> _core.View | _core.Solids | _core.Tree:
    if is_packed(operand, 2):
        return _core.View.points(operand)
    return operand._tree if isinstance(operand, Tree) else view_of(operand, name)
