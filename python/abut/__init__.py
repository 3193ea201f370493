"""What touches what, and how far is the nearest thing: fast, and exact in float64."""

from .field import Field, SparseField, distance_field, sparse_distance_field
from .geometry import Balls, Boxes
from .grid import Grid
from .hash_grid import HashGrid
from .io import Frame, read
from .runtime import Info, info, set_threads
from .search import Contacts, contacts, count_pairs, iter_pairs, pairs
from .tree import Tree
from .world import World

__version__ = info().version

__all__ = [
    "Balls",
    "Boxes",
    "Contacts",
    "Field",
    "Frame",
    "Grid",
    "HashGrid",
    "Info",
    "SparseField",
    "Tree",
    "World",
    "contacts",
    "count_pairs",
    "distance_field",
    "info",
    "iter_pairs",
    "pairs",
    "read",
    "set_threads",
    "sparse_distance_field",
]
