"""What touches what, and how far is the nearest thing: fast, and exact in float64."""

from importlib import import_module
from typing import TYPE_CHECKING

from . import _core
from .cell import Cell
from .field import Field, SparseField, distance_field, sparse_distance_field
from .geometry import Balls, Boxes
from .grid import Grid
from .hash_grid import HashGrid
from .neighbors import neighbor_list
from .proximity import Distances, Nearest, cull, distance, nearest, touches
from .runtime import Info, info, set_threads
from .search import Contacts, contacts, count_pairs, iter_pairs, pairs
from .shapes import Capsule, Cone, Cuboid, Cylinder, Ellipsoid, Hull, Sphere
from .solids import Bodies, Mesh
from .tree import Tree
from .world import World

if TYPE_CHECKING:
    from . import dask, io, mpi
    from .io import Frame, frames, read
else:

    def __getattr__(name: str) -> object:
        """Loads on first use what most programs never need."""
        if name in ("dask", "io", "mpi"):
            return import_module(f".{name}", __name__)
        if name in ("Frame", "frames", "read"):
            return getattr(import_module(".io", __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__


__version__ = _core.info()[0]

__all__ = [
    "Balls",
    "Bodies",
    "Boxes",
    "Capsule",
    "Cell",
    "Cone",
    "Contacts",
    "Cuboid",
    "Cylinder",
    "Distances",
    "Ellipsoid",
    "Field",
    "Frame",
    "Grid",
    "HashGrid",
    "Hull",
    "Info",
    "Mesh",
    "Nearest",
    "SparseField",
    "Sphere",
    "Tree",
    "World",
    "contacts",
    "count_pairs",
    "cull",
    "dask",
    "distance",
    "distance_field",
    "frames",
    "info",
    "io",
    "iter_pairs",
    "mpi",
    "nearest",
    "neighbor_list",
    "pairs",
    "read",
    "set_threads",
    "sparse_distance_field",
    "touches",
]
