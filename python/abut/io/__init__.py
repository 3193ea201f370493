"""Reads geometry from files. Every format becomes a table, and one rule gives it its meaning."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from .._arrays import as_count
from .binary import read_npy, read_ply
from .frame import Frame, Table, to_frame
from .lammps import read_dump
from .lammps_data import read_data
from .meshes import read_obj, read_stl
from .molecules import read_cif, read_gro, read_pdb, read_xyz
from .scans import read_las, read_pcd
from .text import read_csv

__all__ = ["Frame", "frames", "read"]

# A reader yields one loader a frame, so that frames which are skipped are not parsed.
_READERS: dict[str, Callable[[Path], Iterator[Callable[[], Table]]]] = {
    ".npy": read_npy,
    ".csv": read_csv,
    ".tsv": read_csv,
    ".txt": read_csv,
    ".dat": read_csv,
    ".xyz": read_xyz,
    ".ply": read_ply,
    ".stl": read_stl,
    ".obj": read_obj,
    ".extxyz": read_xyz,
    ".pdb": read_pdb,
    ".gro": read_gro,
    ".cif": read_cif,
    ".pcd": read_pcd,
    ".las": read_las,
    ".laz": read_las,
    ".data": read_data,
    ".lmp": read_data,
    ".dump": read_dump,
    ".lammpstrj": read_dump,
}


def _loaders(path: Path) -> Iterator[Callable[[], Table]]:
    if path.stat().st_size == 0:
        raise ValueError("the file is empty")
    # LAMMPS users name their files dump.something and data.something.
    prefix = "." + path.name.lower().partition(".")[0]
    reader = _READERS.get(path.suffix.lower()) or (
        _READERS[prefix] if prefix in (".dump", ".data") else None
    )
    if reader is None:
        raise ValueError(f"unknown file type: the name must end in {', '.join(_READERS)}")
    return reader(path)


@contextmanager
def _naming(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{os.fspath(path)}: {error}") from None


def _frame(load: Callable[[], Table], columns: str | Sequence[str] | None) -> Frame:
    with np.errstate(all="ignore"):  # what is not finite meets the usual checks
        return to_frame(load(), columns)


def read(
    path: str | os.PathLike[str], frame: int = 0, columns: str | Sequence[str] | None = None
) -> Frame:
    """Points, balls, boxes or a mesh from a file, in its row order.

    `columns`, such as "x,y,z,r", picks columns by their names in the file, or else names them
    all in order. A file that cannot be understood raises `ValueError`.
    """
    frame = as_count(frame, "frame", least=0)
    with _naming(path):
        count = 0
        for count, load in enumerate(_loaders(Path(path)), 1):
            if count > frame:
                return _frame(load, columns)
        raise ValueError(f"there is no frame {frame}: the file has {count}, counted from 0")


def frames(
    path: str | os.PathLike[str], columns: str | Sequence[str] | None = None
) -> Iterator[Frame]:
    """What `read` gives for each frame, in one pass."""
    with _naming(path):
        load = None
        for load in _loaders(Path(path)):
            yield _frame(load, columns)
        if load is None:
            raise ValueError("the file has no frames")
