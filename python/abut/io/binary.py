"""NumPy arrays and PLY points."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from .foreign import parsing
from .frame import Table
from .meshes import triangulated

_MOST_COLUMNS = 100_000


def read_npy(path: Path) -> Iterator[Callable[[], Table]]:
    """An (N, columns) array, a record array, or (frames, N, columns)."""
    with parsing(".npy file of numbers"):
        array = np.lib.format.open_memmap(path, mode="r")
    if array.dtype.names and array.ndim == 1:
        names = list(array.dtype.names)
        yield lambda: Table([np.array(array[name]) for name in names], names)
        return
    if array.ndim not in (2, 3) or array.dtype.kind not in "fiu":
        raise ValueError(f"expected rows of numbers, not {array.dtype} of shape {array.shape}")
    if array.shape[-1] > _MOST_COLUMNS:
        raise ValueError(f"it has {array.shape[-1]:,} columns: are its rows and columns swapped?")
    for rows in array if array.ndim == 3 else [array]:
        yield lambda rows=rows: Table(list(np.array(rows).T))  # type: ignore[misc]


def read_ply(path: Path) -> Iterator[Callable[[], Table]]:
    """The vertices, with all their properties, and any faces."""
    from trimesh.exchange.ply import load_ply

    with path.open("rb") as file, parsing("PLY file with vertices"):
        loaded = load_ply(file, fix_texture=False, skip_materials=True)
        vertex = loaded["metadata"]["_ply_raw"]["vertex"]
        names = list(vertex["properties"])
        columns = [
            np.array(vertex["data"][name] if vertex["length"] else []).reshape(vertex["length"])
            for name in names
        ]
        wanted = loaded["metadata"]["_ply_raw"].get("face", {}).get("length", 0)
        faces = triangulated(loaded["faces"]) if wanted else None
        if faces is not None and len(faces) < wanted:
            raise ValueError(f"it has {len(faces)} of {wanted} faces")
    yield lambda: Table(columns, names, faces=faces)
