"""Distance fields as lazy Dask arrays."""

from typing import Any

from ._chunks import Chunks
from ._extras import extra
from .cell import Cell
from .geometry import Geometry
from .grid import Grid


def distance_field(
    sites: Geometry, grid: Grid, *, chunks: Any, band: float | None = None, cell: Cell | None = None
) -> Any:
    """The float32 distances of `abut.distance_field`, as a Dask array with those `chunks`.

    It copies the sites. Each chunk gets only those that can be nearest in it, except that a mesh,
    or the sites of a cell, go whole to each worker.
    """
    field = Chunks(sites, grid, chunks, band, cell)
    graph = field.graph(field.name, field.windows)
    return extra("dask.array", "dask").Array(graph, field.name, field.sizes, dtype="float32")
