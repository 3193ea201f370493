"""What touches what, and how far is the nearest thing: fast, and exact in float64."""

from . import _core, dask, mpi
from .cell import Cell
from .field import Field, SparseField, distance_field, sparse_distance_field
from .geometry import Balls, Boxes
from .grid import Grid
from .hash_grid import HashGrid
from .io import Frame, frames, read
from .neighbors import neighbor_list
from .proximity import Distances, Nearest, cull, distance, nearest, touches
from .runtime import Info, info, set_threads
from .search import Contacts, contacts, count_pairs, iter_pairs, pairs
from .shapes import Capsule, Cone, Cuboid, Cylinder, Ellipsoid, Hull, Sphere
from .solids import Bodies, Mesh
from .tree import Tree
from .world import World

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
