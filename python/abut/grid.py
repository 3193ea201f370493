"""The samples of a field."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Floats, as_array, as_count, as_number
from .cell import Cell
from .tree import Operand, native


class Grid:
    """Sample [i, j, k] lies at `origin + spacing * (i, j, k)`, on up to three axes.

    Each argument has a number for each axis, or one for all.
    """

    def __init__(self, origin: ArrayLike, spacing: ArrayLike, shape: ArrayLike) -> None:
        given = as_array(origin, "origin"), as_array(spacing, "spacing"), as_array(shape, "shape")
        if len({array.shape for array in given} - {()}) != 1 or max(a.ndim for a in given) != 1:
            raise ValueError(
                "origin, spacing and shape must agree on the number of axes, and one must show it"
            )
        if given[2].dtype.kind not in "iu":
            raise ValueError(f"shape must be whole numbers, not {shape!r}")
        start, step, counts = np.broadcast_arrays(*given)
        self.origin: Floats = start.astype(float)
        self.spacing: Floats = step.astype(float)
        self.shape: tuple[int, ...] = tuple(counts.astype(np.int64).tolist())
        self._native()

    def _native(self) -> _core.Grid:
        return _core.Grid(self.origin.tolist(), self.spacing.tolist(), self.shape)

    @classmethod
    def around(cls, geometry: Operand | Cell, shape: int = 128, padding: float = 0.05) -> Self:
        """Cubic cells, with `shape` samples on the longest axis.

        `padding` is added on each side, as a share of the longest edge. An orthogonal `Cell` is
        tiled without repeating its far faces.
        """
        samples = min(as_count(shape, "shape", least=2), 2**62)
        if isinstance(geometry, Cell):
            edges = geometry.vectors.diagonal()
            if not (geometry.is_orthogonal and (edges > 0).all()):
                raise ValueError("only an orthogonal cell can be tiled by a grid")
            counts = np.round(edges / edges.max() * min(samples, 2**40)).clip(1).astype(int)
            return cls(geometry.origin, edges / counts, counts)
        return cls(
            *_core.Grid.around(native(geometry, "geometry"), samples, as_number(padding, "padding"))
        )

    def __repr__(self) -> str:
        return f"abut.Grid({self.origin.tolist()}, {self.spacing.tolist()}, {self.shape})"

    def axes(self) -> list[Floats]:
        """The samples' coordinates on each axis."""
        sides = zip(self.origin, self.spacing, self.shape, strict=True)
        return [origin + spacing * np.arange(count) for origin, spacing, count in sides]

    def points(self) -> Floats:
        """(N, D): all samples, in the order of a flattened field."""
        return np.stack(np.meshgrid(*self.axes(), indexing="ij"), -1).reshape(-1, len(self.shape))
