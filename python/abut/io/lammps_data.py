"""LAMMPS data files."""

import re
from collections.abc import Callable, Iterator
from itertools import takewhile
from pathlib import Path

import numpy as np

from ..cell import Cell
from .dialect import Dialect
from .frame import Table
from .text import lines_of, parse

_STYLES = {
    "atomic": "id type x y z",
    "charge": "id type q x y z",
    "full": "id mol type q x y z",
    "sphere": "id type diameter density x y z",
    **dict.fromkeys(["molecular", "bond", "angle"], "id mol type x y z"),
}


def _names(style: str, example: list[str]) -> list[str]:
    if style in _STYLES:
        names = _STYLES[style].split()
    elif not style and len(example) in (5, 8):
        names = _STYLES["atomic"].split()
    else:
        raise ValueError(
            f"say the atom style after Atoms, as in 'Atoms # full': one of {', '.join(_STYLES)}"
        )
    if len(example) not in (len(names), len(names) + 3):
        raise ValueError(f"an atom has {len(example)} values, but its style has {len(names)}")
    return [*names, "ix", "iy", "iz"][: len(example)]


def read_data(path: Path) -> Iterator[Callable[[], Table]]:
    """The file does not say which axes are periodic, so all are, as by LAMMPS's default."""
    lines = lines_of(path)
    start = next((i for i, line in enumerate(lines) if i and line.split()[:1] == ["Atoms"]), 0)
    header = "\n".join(lines[1:start])

    def numbers(*words: str) -> list[float]:
        found = re.search(
            r"^\s*" + r"([-+.\deE]+)\s+" * len(words) + r"\s+".join(words), header, re.MULTILINE
        )
        return list(map(float, found.groups())) if found else []

    if not numbers("atoms"):
        raise ValueError("not a LAMMPS data file: it needs a count of atoms, and an Atoms section")
    body = (line.partition("#")[0] for line in lines[start + 2 :])
    rows = list(takewhile(str.strip, body))
    if len(rows) != (count := numbers("atoms")[0]) or not rows:
        raise ValueError(
            f"the file is cut short, or has {len(rows)} atoms where it says {count:.0f}"
        )
    example = rows[0].split()
    names = _names("".join(lines[start].partition("#")[2].split()[:1]), example)
    table = parse(rows, Dialect(None, example, names, 0), start + 2)
    if all(bounds := [numbers(f"{axis}lo", f"{axis}hi") for axis in "xyz"]):
        lo, hi = np.array(bounds).T
        xy, xz, yz = numbers("xy", "xz", "yz") or (0, 0, 0)
        table.cell = Cell(
            np.diag(hi - lo) + np.array([[0, 0, 0], [xy, 0, 0], [xz, yz, 0]]), origin=lo
        )
    yield lambda: table
