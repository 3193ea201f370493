"""STL and OBJ meshes, with their triangles and vertices in the file's order."""

import io
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from .foreign import parsing
from .frame import Table
from .text import lines_of


def _table(parts: list[dict[str, Any]]) -> Table:
    if not parts or any(len(part.get("faces", ())) == 0 for part in parts):
        raise ValueError("found no triangles: the file is cut short, or no mesh")
    if any(np.shape(part["vertices"])[1:] != (3,) for part in parts):
        raise ValueError("a vertex lacks a coordinate")
    starts = np.cumsum([0] + [len(part["vertices"]) for part in parts])
    faces = np.vstack(
        [triangulated(part["faces"]) + start for part, start in zip(parts, starts, strict=False)]
    )
    return Table(list(np.vstack([part["vertices"] for part in parts]).T), list("xyz"), faces=faces)


def triangulated(faces: Any) -> Any:
    from trimesh.geometry import triangulate_quads

    return triangulate_quads(faces)


def read_stl(path: Path) -> Iterator[Callable[[], Table]]:
    from trimesh.exchange.stl import load_stl

    with path.open("rb") as file, parsing("STL mesh"):
        loaded = load_stl(file)
    yield lambda: _table(list(loaded["geometry"].values()) if "geometry" in loaded else [loaded])


def read_obj(path: Path) -> Iterator[Callable[[], Table]]:
    from trimesh.exchange.obj import load_obj

    # Materials, normals and texture would make trimesh split the mesh and reorder it.
    lines = np.strings.strip(np.array(lines_of(path), np.dtypes.StringDType()))
    lines = np.strings.replace(lines, "\t", " ")
    kept = lines[np.strings.startswith(lines, "v ") | np.strings.startswith(lines, "f ")]
    text = re.sub(r"/\S*", "", "\n".join(kept))
    with parsing("OBJ mesh"):
        loaded = load_obj(io.StringIO(text), maintain_order=True, skip_materials=True)
    yield lambda: _table(list(loaded.get("geometry", {}).values()))
