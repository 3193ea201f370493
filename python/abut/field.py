"""The distance from each sample of a grid to the nearest site."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core, _gpu
from ._arrays import Indices, Reals, as_number
from .cell import Cell, native_cell
from .grid import Grid
from .tree import Operand, native


@dataclass(frozen=True)
class Field:
    """Arrays that are indexed [x, y, z]."""

    distance: Reals
    """Negative inside a solid."""
    nearest: Indices | None
    """The nearest site's row, or -1 beyond the band."""
    gradient: Reals | None
    """Unit vectors, on one more axis, or 0 beyond the band."""
    grid: Grid


def _native_grid(grid: Grid) -> _core.Grid:
    if not isinstance(grid, Grid):
        raise ValueError(f"grid must be an abut.Grid, not {type(grid).__name__}")
    return grid._native()


def _ranges(window: Sequence[slice], grid: Grid) -> tuple[list[int], list[int]]:
    if len(window) != len(grid.shape) or any(
        not isinstance(w, slice) or w.step not in (None, 1) for w in window
    ):
        raise ValueError("window must have one plain slice for each axis")
    ranges = [range(count)[part] for part, count in zip(window, grid.shape, strict=True)]
    return [one.start for one in ranges], [one.start + len(one) for one in ranges]


def _is_double(kind: np.dtype[Any] | str, out: object) -> bool:
    if kind not in ("float32", "float64"):
        raise ValueError(
            f"{'dtype' if out is None else 'out'} must be float32 or float64, not {kind}"
        )
    return kind == "float64"


def _field_on_gpu(
    gpu: _gpu.Call,
    sites: Operand,
    whole: _core.Grid,
    options: _core.FieldOptions,
    grid: Grid,
    dtype: DTypeLike,
    out: Reals | None,
) -> Field:
    is_double = _is_double(np.dtype(dtype) if out is None else _gpu.type_name(out), out)
    target = None if out is None else gpu.writable(out, grid.shape)
    verb = "field64" if is_double else "field32"
    values, labels, slopes = gpu.run(
        verb, gpu.set_of(sites, "sites"), whole, options, grid.shape, target
    )
    return Field(values if out is None else out, labels, slopes, grid)


def distance_field(
    sites: Operand,
    grid: Grid,
    *,
    band: float | None = None,
    cell: Cell | None = None,
    signed: bool = True,
    nearest: bool = False,
    gradient: bool = False,
    dtype: DTypeLike = "float32",
    out: Reals | None = None,
    window: Sequence[slice] | None = None,
    progress: Callable[[float], object] | None = None,
) -> Field:
    """The distance to the nearest site at each sample, and on request its row and the gradient.

    Beyond `band` the value is `band` outside and `-band` inside. `out`, which may be a memory map,
    takes the distances and sets their type. `window`, such as `np.s_[:64, :, :]`, computes only a
    part of the grid. `progress` is called now and then with the share that is done.
    """
    native_grid, options = _native_grid(grid), _core.FieldOptions()
    options.signed, options.nearest, options.gradient = bool(signed), bool(nearest), bool(gradient)
    if band is not None:
        options.band = as_number(band, "band")
    if (held_cell := native_cell(cell)) is not None:
        options.cell = held_cell
    if progress is not None:
        options.progress = progress
    if window is not None:
        options.start, options.stop = start, stop = _ranges(window, grid)
        grid = Grid(grid.origin + grid.spacing * start, grid.spacing, np.subtract(stop, start))
    if gpu := _gpu.call_for(sites=sites, out=out):
        return _field_on_gpu(gpu, sites, native_grid, options, grid, dtype, out)
    if out is not None and not (
        isinstance(out, np.ndarray) and out.shape == grid.shape and out.flags.carray
    ):
        raise ValueError(f"out must be a writable, C-contiguous array of shape {grid.shape}")
    is_double = _is_double(np.dtype(dtype) if out is None else out.dtype, out)
    values, labels, slopes = _core.distance_field(
        native(sites, "sites"), native_grid, options, is_double, out
    )
    return Field(
        values.reshape(grid.shape) if out is None else out,
        labels.reshape(grid.shape) if nearest else None,
        slopes.reshape(*grid.shape, len(grid.shape)) if gradient else None,
        grid,
    )


class SparseField:
    """The tiles of a field that have a sample inside the band, as read-only arrays."""

    tiles: NDArray[np.float32]
    """(K, 8, 8, 8), or (K, 16, 16) in 2D. Samples past the grid's end hold `band`."""
    tile_starts: Indices
    """(K, D): the index of each tile's first sample, in rising order."""
    interior: Indices
    """(M, 2, D): the start and stop of boxes that are `-band` throughout. All else is `band`."""

    def __init__(self, field: _core.SparseField, grid: Grid, band: float) -> None:
        self._field, self.grid, self.band = field, grid, band
        shape, starts, tiles, interior = field.arrays()
        self.tiles = tiles.reshape(-1, *shape)
        self.tile_starts = starts.reshape(-1, len(shape))
        self.interior = interior.reshape(-1, 2, len(shape))

    def __repr__(self) -> str:
        return f"<abut.SparseField: {len(self.tiles):,} tiles of a {self.grid.shape} grid>"

    @property
    def nbytes(self) -> int:
        return self.tiles.nbytes + self.tile_starts.nbytes + self.interior.nbytes

    def to_dense(self) -> Reals:
        return self._field.to_dense().reshape(self.grid.shape)


def sparse_distance_field(sites: Operand, grid: Grid, band: float) -> SparseField:
    """A float32 field that computes and stores only the tiles that reach the band."""
    band = as_number(band, "band")
    return SparseField(
        _core.sparse_distance_field(native(sites, "sites"), _native_grid(grid), band), grid, band
    )
