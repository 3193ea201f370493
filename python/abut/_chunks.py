"""A field in chunks, as a Dask graph that halves the grid and culls the sites for each part."""

import copy
from collections.abc import Callable, Collection
from functools import partial
from itertools import accumulate, pairwise, product
from typing import Any

import numpy as np

from ._arrays import Indices, Reals, as_rows
from ._extras import extra
from .cell import Cell
from .field import distance_field
from .geometry import Balls, Boxes, Geometry, GeometrySet
from .grid import Grid
from .proximity import cull
from .search import pairs
from .solids import Bodies, Mesh
from .tree import Tree

Index = tuple[int, ...]
Window = tuple[slice, ...]

_PROBES = 8
_MOST_CHUNKS = 1_000_000


def _take(sites: Any, rows: Indices) -> Any:
    if isinstance(sites, Balls):
        return Balls(sites.centers[rows], sites.radii[rows] if sites.radii.ndim else sites.radii)
    if isinstance(sites, Boxes):
        return Boxes(sites.lo[rows], sites.hi[rows])
    if isinstance(sites, Bodies):
        parts = np.array(sites._shapes(), object), np.atleast_2d(sites.positions), sites._matrices()
        shapes, positions, matrices = (
            np.broadcast_to(a, (len(sites), *a.shape[1:]))[rows] for a in parts
        )
        return Bodies(list(shapes), positions, matrices)
    return sites[rows]


def survivors(sites: Any, grid: Grid, window: Window, band: float | None) -> Any:
    """The sites that can be nearest at a sample of the window, within the band."""
    if len(sites) == 0:
        return sites
    lo = grid.origin + grid.spacing * [part.start for part in window]
    hi = grid.origin + grid.spacing * [part.stop - 1 for part in window]
    step = np.maximum((hi - lo) / _PROBES, grid.spacing / _PROBES)
    probes = distance_field(sites, Grid(lo + step / 2, step, _PROBES), band=band, dtype="float64")
    # The field changes no faster than a point moves.
    reach = max(probes.distance.max() + float(np.linalg.norm(step)) / 2, 0)
    reach = min(reach, np.inf if band is None else band) * (1 + 1e-9) + 1e-9 * abs(hi - lo).max()
    region = Boxes([lo], [hi])
    bounds = sites.boxes() if isinstance(sites, Bodies) else sites
    near = _take(sites, pairs(bounds, region, within=reach, sort=True)[:, 0])
    # Where sites are dense, that bound leaves less than the bisectors would.
    is_far = len(near) > 1 and reach > (hi - lo).max()
    return _take(near, cull(near, region)) if is_far else near


def _sample(
    sites: Any, window: Window, then: Callable[[Window, Reals], Any] | None, **options: Any
) -> Any:
    values = distance_field(sites, window=window, **options).distance
    return then(window, values) if then else values


class Chunks:
    def __init__(
        self, sites: Geometry, grid: Grid, chunks: Any, band: float | None, cell: Cell | None
    ) -> None:
        if isinstance(sites, Tree):
            raise ValueError("a Tree cannot be sent to workers: pass its geometry")
        if not isinstance(grid, Grid):
            raise ValueError(f"grid must be an abut.Grid, not {type(grid).__name__}")
        given = sites if isinstance(sites, GeometrySet) else as_rows(sites, "sites")
        self.sites, self.grid, self.cell = copy.deepcopy((given, grid, cell))
        self.band = band
        # Bad input is refused now, not on a worker.
        distance_field(self.sites, grid, band=band, cell=cell, window=[slice(1)] * len(grid.shape))
        self.sizes = extra("dask.array.core", "dask").normalize_chunks(
            chunks, grid.shape, dtype=np.float32
        )
        if np.prod([len(sizes) for sizes in self.sizes], dtype=float) > _MOST_CHUNKS:
            raise ValueError(f"there are over {_MOST_CHUNKS:,} chunks: make them larger")
        self._edges = [list(accumulate(sizes, initial=0)) for sizes in self.sizes]
        slices = [[slice(*ends) for ends in pairwise(edges)] for edges in self._edges]
        self.windows: dict[Index, Window] = dict(
            zip(product(*(range(len(one)) for one in slices)), product(*slices), strict=True)
        )
        token = extra("dask.base", "dask").tokenize(
            self.sites, self.grid, self.sizes, band, self.cell
        )
        self.name = f"abut-field-{token}"

    def graph(
        self,
        name: str,
        wanted: Collection[Index],
        then: Callable[[Window, Reals], Any] | None = None,
    ) -> dict[Any, Any]:
        """The task `(name, *index)` gives a chunk's values, or what `then` makes of them."""
        whole = f"sites-{self.name}"
        graph: dict[Any, Any] = {whole: self.sites}
        culls = self.cell is None and not isinstance(self.sites, Mesh) and 0 not in self.grid.shape
        options: dict[str, Any] = {"grid": self.grid, "band": self.band}

        def divide(parent: Any, ranges: tuple[range, ...]) -> bool:
            window = tuple(
                slice(edges[part.start], edges[part.stop])
                for edges, part in zip(self._edges, ranges, strict=True)
            )
            key = (
                (whole, *(end for part in ranges for end in (part.start, part.stop)))
                if culls
                else parent
            )
            if any(len(part) > 1 for part in ranges):
                halves = [filter(None, (r[: len(r) // 2], r[len(r) // 2 :])) for r in ranges]
                used = [divide(key, parts) for parts in product(*halves)]
            else:
                index = tuple(part.start for part in ranges)
                used = [index in wanted]
                if used[0]:
                    graph[name, *index] = (
                        partial(_sample, window=window, then=then, cell=self.cell, **options),
                        key,
                    )
            if culls and any(used):
                graph[key] = partial(survivors, window=window, **options), parent
            return any(used)

        divide(whole, tuple(range(len(sizes)) for sizes in self.sizes))
        return graph
