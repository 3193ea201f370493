"""Extended XYZ, PDB, GRO and CIF, all in ångströms."""

import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._extras import extra
from ..cell import Cell
from .dialect import Dialect
from .foreign import parsing
from .frame import Table
from .text import lines_of, parse, read_table


def _counted(lines: Iterator[str], count: str) -> list[str]:
    if not count.strip().isdecimal():
        raise ValueError(f"expected a number of atoms, not {count.strip()[:40]!r}")
    rows = list(islice(lines, min(int(count), 2**62)))
    if len(rows) < int(count):
        raise ValueError(f"the file is cut short in atom {len(rows)} of {int(count)}")
    return rows


def _xyz_table(comment: str, rows: list[str], line: int) -> Table:
    keys = {
        key.lower(): (quoted or bare)
        for key, quoted, bare in re.findall(r'(\w+)\s*=\s*(?:"([^"]*)"|(\S+))', comment)
    }
    described = keys.get("properties", "species:S:1:pos:R:3").split(":")
    names: list[str] = []
    for name, count in zip(described[::3], map(int, described[2::3]), strict=True):
        names += (
            "xyz"
            if name == "pos"
            else [name]
            if count == 1
            else [f"{name}[{k}]" for k in range(min(count, 9999))]
        )
    example = rows[0].split() if rows else names
    if len(example) < len(names):
        raise ValueError(f"line {line + 1} has {len(example)} values for {len(names)} names")
    names += map(str, range(len(names), len(example)))
    table = parse(rows, Dialect(None, example, names, 0), line)
    if "lattice" in keys:
        periodic = [flag[0] in "Tt1" for flag in keys.get("pbc", "T T T").split()]
        vectors, origin = (
            np.array(keys.get(key, "0 0 0").split(), float) for key in ("lattice", "origin")
        )
        table.cell = Cell(vectors.reshape(3, 3), periodic, origin) if any(periodic) else None
    return table


def read_xyz(path: Path) -> Iterator[Callable[[], Table]]:
    """Atoms if it starts with their number and they with a name, and otherwise plain columns."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        head = list(islice(file, 3))
        is_named = (
            len(head) < 3 or re.match(r"\s*[A-Za-z]", head[2]) or "properties" in head[1].lower()
        )
        if not (head and head[0].strip().isdecimal() and is_named):
            yield lambda: replace(read_table(path), leading_xyz=True)
            return
        file.seek(0)
        line = 0
        for count in file:
            line += 1
            if count.strip():
                comment, rows = next(file, ""), _counted(file, count)
                yield partial(_xyz_table, comment, rows, line + 1)
                line += 1 + len(rows)


def _fixed_width(rows: list[str], fields: dict[str, tuple[int, int]], scale: float = 1) -> Table:
    width = max(stop for _, stop in fields.values())
    letters = np.array(rows, f"U{width}").view("U1").reshape(len(rows), width)
    if (short := np.flatnonzero(letters[:, fields["z"][1] - 1] == "")).size:
        raise ValueError(f"atom {short[0] + 1} is cut short")
    columns: list[NDArray[Any]] = []
    for name, (start, stop) in fields.items():
        cells = np.strings.strip(letters[:, start:stop].copy().view(f"U{stop - start}")[:, 0])
        if name in "xyz":
            cells = cells.astype(float) * scale
        elif name == "id":  # serial numbers wrap round in large files
            is_usable = np.strings.isdecimal(cells).all() and len(np.unique(cells)) == len(cells)
            cells = cells.astype(np.int64) if is_usable else np.arange(1, len(cells) + 1)
        columns.append(cells)
    return Table(columns, list(fields))


def _cell_of(lengths: NDArray[np.float64], degrees: NDArray[np.float64]) -> Cell | None:
    if (lengths <= 1).all():  # a placeholder
        return None
    alpha, beta, gamma = np.where(degrees == 90, 0, np.cos(np.radians(degrees)))
    shape = np.linalg.cholesky([[1, gamma, beta], [gamma, 1, alpha], [beta, alpha, 1]])
    return Cell(lengths[:, None] * shape)


def _pdb_table(rows: list[str], crystal: str) -> Table:
    fields = {
        "id": (6, 11),
        "name": (12, 16),
        "residue": (17, 21),
        "chain": (21, 22),
        "residue_number": (22, 26),
    }
    table = _fixed_width(
        rows,
        fields
        | {
            "x": (30, 38),
            "y": (38, 46),
            "z": (46, 54),
            "occupancy": (54, 60),
            "beta": (60, 66),
            "element": (76, 78),
        },
    )
    if crystal:
        numbers = np.genfromtxt([crystal[6:54]], delimiter=[9, 9, 9, 7, 7, 7])
        table.cell = _cell_of(numbers[:3], numbers[3:])
    return table


def read_pdb(path: Path) -> Iterator[Callable[[], Table]]:
    rows: list[str] = []
    crystal, in_model = "", False
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for line in file:
            if line.startswith(("ATOM", "HETATM")):
                rows.append(line.rstrip("\n"))
            elif line.startswith("CRYST1"):
                crystal = line
            elif line.startswith(("MODEL", "END")):
                if rows:
                    yield partial(_pdb_table, rows, crystal)
                rows, in_model = [], line.startswith("MODEL")
    if in_model:
        raise ValueError("the file is cut short before ENDMDL")
    if rows:
        yield partial(_pdb_table, rows, crystal)


def _gro_table(rows: list[str], box: str) -> Table:
    dots = [found.start() for found in re.finditer(r"\.", rows[0][20:])] if rows else []
    width = dots[1] - dots[0] if len(dots) > 1 else 8
    fields = {"residue_number": (0, 5), "residue": (5, 10), "name": (10, 15), "id": (15, 20)}
    table = _fixed_width(
        rows,
        fields | {axis: (20 + k * width, 20 + (k + 1) * width) for k, axis in enumerate("xyz")},
        10,
    )
    numbers = 10 * np.array(box.split(), float)
    if len(numbers) not in (3, 9):
        raise ValueError("the file is cut short in its box")
    vectors = np.pad(numbers, (0, 9 - len(numbers)))[[0, 3, 4, 5, 1, 6, 7, 8, 2]].reshape(3, 3)
    table.cell = Cell(vectors, vectors.diagonal() > 0) if vectors.any() else None
    return table


def read_gro(path: Path) -> Iterator[Callable[[], Table]]:
    lines = iter("\n".join(lines_of(path)).rstrip().splitlines())
    for _title in lines:
        rows = _counted(lines, next(lines, ""))
        yield partial(_gro_table, rows, next(lines, ""))


def read_cif(path: Path) -> Iterator[Callable[[], Table]]:
    """A crystal's whole cell, with its symmetry applied."""
    cif = extra("ase.io.cif", "crystals")
    with (
        path.open("rb") as file,
        parsing("CIF file of a crystal"),
        warnings.catch_warnings(action="ignore"),
    ):
        crystals = [block.get_atoms() for block in cif.parse_cif(file) if block.has_structure()]
    for atoms in crystals:
        cell = Cell(atoms.cell.array) if atoms.cell.rank == 3 else None
        columns = [np.array(atoms.get_chemical_symbols()), *atoms.positions.T]
        yield partial(Table, columns, ["species", *"xyz"], cell=cell)
