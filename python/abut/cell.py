"""Periodic cells."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Floats, as_array


class Cell:
    """(D,) edge lengths or (D, D) rows, in up to 3D. `periodic` is one bool, or one for each axis.

    Positions may lie outside it. `origin` only places the grid of `Grid.around`.
    """

    def __init__(
        self, vectors: ArrayLike, periodic: ArrayLike = True, origin: ArrayLike = 0
    ) -> None:
        rows = as_array(vectors, "vectors").astype(float)
        self.vectors: Floats = np.diag(rows) if rows.ndim == 1 else rows
        if self.vectors.shape not in ((1, 1), (2, 2), (3, 3)):
            raise ValueError(
                f"vectors must have shape (D,) or (D, D) in up to 3D, not {rows.shape}"
            )
        flags, corner = as_array(periodic, "periodic"), as_array(origin, "origin")
        if not {flags.shape, corner.shape} <= {(), (len(rows),)}:
            raise ValueError(f"periodic and origin must each be one value, or {len(rows)}")
        self.periodic: NDArray[np.bool_] = np.full(len(rows), flags, bool)
        self.origin: Floats = np.full(len(rows), corner, float)
        native_cell(self)

    def __repr__(self) -> str:
        return f"abut.Cell({self.vectors.tolist()}, {self.periodic.tolist()})"

    @property
    def is_orthogonal(self) -> bool:
        """Whether each vector lies along its own axis."""
        return bool(
            (
                abs(self.vectors - np.diag(self.vectors.diagonal()))
                <= 1e-12 * abs(self.vectors).max()
            ).all()
        )


def native_cell(cell: Cell | None) -> _core.Cell | None:
    if cell is None:
        return None
    if not isinstance(cell, Cell):
        raise ValueError(f"cell must be an abut.Cell, not {type(cell).__name__}")
    return _core.Cell(cell.vectors.ravel().tolist(), cell.periodic.tolist())
