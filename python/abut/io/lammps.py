"""LAMMPS and LIGGGHTS dumps, in text."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from .._arrays import Floats
from ..cell import Cell
from .dialect import Dialect
from .frame import Table
from .text import parse


def _cell_of(bounds: list[str], style: list[str]) -> tuple[Floats, Floats]:
    """The origin and the edge vectors."""
    numbers = np.loadtxt(bounds, ndmin=2)
    if "abc" in style:
        return numbers[:, 3], numbers[:, :3]
    # A tilted cell is written as its bounding box.
    xy, xz, yz = numbers[:, 2] if "xy" in style else (0, 0, 0)
    lo = numbers[:, 0] - (min(0, xy, xz, xy + xz), min(0, yz), 0)
    hi = numbers[:, 1] - (max(0, xy, xz, xy + xz), max(0, yz), 0)
    return lo, np.diag(hi - lo) + np.array([[0, 0, 0], [xy, 0, 0], [xz, yz, 0]])


def _table(items: dict[str, list[str]], names: list[str], rows: list[str], line: int) -> Table:
    example = rows[0].split() if rows else names
    if len(example) != len(names):
        raise ValueError(f"line {line + 1} has {len(example)} values for {len(names)} names")
    table = parse(rows, Dialect(None, example, names, 0), line)
    for style in ("", "u", "s", "su"):  # wrapped, unwrapped, and both as shares of the cell
        found = [names.index(axis + style) for axis in "xyz" if axis + style in names]
        if not found:
            continue
        numbers = table.numbers or table.columns.__getitem__
        positions = np.column_stack([numbers(i) for i in found])
        if "s" in style:
            head, *bounds = items.get("BOX", [""])
            if len(bounds) != 3:
                raise ValueError("the positions are scaled, but there is no ITEM: BOX BOUNDS")
            origin, vectors = _cell_of(bounds, head.split())
            positions = origin[: len(found)] + positions @ vectors[: len(found), : len(found)]
        for axis, i in enumerate(found):
            table.columns[i] = positions[:, axis]
        table.names = ["xyz"[found.index(i)] if i in found else n for i, n in enumerate(names)]
        table.numbers = lambda i: table.columns[i] if i in found else numbers(i)  # noqa: B023
        head, *bounds = items.get("BOX", [""])
        periodic = [
            flag == "pp" for flag in head.split() if len(flag) == 2 and set(flag) <= set("pfsm")
        ]
        if any(periodic[: len(found)]):
            origin, vectors = _cell_of(bounds, head.split())
            axes = slice(len(found))
            table.cell = Cell(vectors[axes, axes], periodic[axes], origin[axes])
        break
    return table


def read_dump(path: Path) -> Iterator[Callable[[], Table]]:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        items: dict[str, list[str]] = {}
        item: list[str] = []
        number = 0
        for line in file:
            number += 1
            words = line.split()
            if len(words) < 2 or words[0].upper() != "ITEM:":
                item += [line] if words else []
                if len(item) > 4 or (item and not items):
                    raise ValueError(f"line {number}: expected the ITEM: of a LAMMPS dump")
            elif words[1].upper() != "ATOMS":
                item = items[words[1].upper()] = [line]
            else:
                count = "".join(items.get("NUMBER", [])[1:]).strip()
                if not count.isdecimal():
                    raise ValueError(f"line {number}: no ITEM: NUMBER OF ATOMS comes before it")
                rows = list(islice(filter(str.strip, file), min(int(count), 2**62)))
                if len(rows) < int(count):
                    raise ValueError(f"the file is cut short in atom {len(rows)} of {count}")
                if rows and not rows[-1].endswith("\n"):
                    raise ValueError("the last line has no line end, so it may be cut short")
                yield partial(_table, items, [word.lower() for word in words[2:]], rows, number)
                items, item, number = {}, [], number + len(rows)
        if items or item:
            raise ValueError("the file is cut short before ITEM: ATOMS")
