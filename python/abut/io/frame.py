"""From a file's columns to its geometry, ids and other attributes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._arrays import Reals, packed
from ..cell import Cell
from ..geometry import Balls, Boxes
from ..solids import Mesh
from .names import find_roles, role_of, unit_of


@dataclass(frozen=True)
class Frame:
    """The contents of a file, or of one of its frames."""

    geometry: Reals | Balls | Boxes | Mesh
    ids: NDArray[Any] | None = None
    """The file's own ids, as int64 or as text, if it has them."""
    cell: Cell | None = None
    attributes: dict[str, NDArray[Any]] = field(default_factory=dict)
    """The other columns, by name."""
    missing: int = 0
    """How many rows the format marked as missing. The others' ids are then their row numbers."""


@dataclass
class Table:
    """Columns as a file has them."""

    columns: list[NDArray[Any]]
    names: list[str] | None = None
    leading_xyz: bool = False
    """Whether the format puts x, y and z first, whatever follows."""
    numbers: Callable[[int], NDArray[Any]] | None = None
    """For text: a column as numbers, or an error that names the line."""
    faces: NDArray[Any] | None = None
    """If the rows are a mesh's vertices."""
    cell: Cell | None = None
    missing: int = 0


def _roles_by_request(table: Table, wanted: list[str]) -> tuple[list[str], dict[str, int]]:
    """Columns picked by their names in the file, or else all named in order."""
    have = [name.strip().lower() for name in table.names or []]
    if table.names and all(name.lower() in have for name in wanted):
        picked = [have.index(name.lower()) for name in wanted]
        roles = {role: picked[i] for role, i in find_roles(wanted).items()}
        if not roles.keys() & {"x", "xmin"}:
            roles |= zip("xyz", [i for i in picked if i not in roles.values()], strict=False)
        if len(roles) != len(wanted):
            raise ValueError("--columns picks more than three coordinates")
        own_id = [i for i, name in enumerate(have) if role_of(name) == "id" and i not in picked]
        return table.names, dict(zip(["id"], own_id, strict=False)) | roles
    width = len(table.columns)
    if len(wanted) > width or (table.names and len(wanted) != width):
        known = f": {', '.join(table.names)}" if table.names else ""
        raise ValueError(f"--columns has {len(wanted)} names, but the file has {width}{known}")
    return wanted + [str(i) for i in range(len(wanted), width)], find_roles(wanted)


def _roles_by_default(table: Table) -> tuple[list[str], dict[str, int]]:
    width = len(table.columns)
    roles = find_roles(table.names or [])
    if table.names and (roles.keys() & {"x", "xmin"} or not table.leading_xyz):
        return table.names, roles
    if width not in (2, 3) and not (table.leading_xyz and width > 3):
        raise ValueError(
            f"the file has {width} unnamed column{'s' * (width != 1)}: "
            "say what they are, as in --columns x,y,z,r"
        )
    return [str(i) for i in range(width)], dict(zip("xyz", range(width), strict=False))


def _geometry_roles(roles: dict[str, int], names: list[str]) -> list[list[str]]:
    """The roles of the coordinates, and then of the upper corner or the size, if there is one."""
    if corners := [axis for axis in "xyz" if roles.keys() & {f"{axis}min", f"{axis}max"}]:
        groups = [[f"{axis}min" for axis in corners], [f"{axis}max" for axis in corners]]
        for role in groups[0] + groups[1]:
            if role not in roles:
                raise ValueError(f"the boxes have no column {role}")
        return groups
    axes = [axis for axis in "xyz" if axis in roles]
    if "x" not in axes or axes == ["x", "z"]:
        raise ValueError(
            f"found no columns x, y, z or xmin to zmax among {', '.join(names)}: "
            "say what they are, as in --columns x,y,z,r"
        )
    sizes: list[str] = [role for role in ("r", "diameter") if role in roles]
    return [axes, sizes[:1]] if sizes else [axes]


def _as_ids(column: NDArray[Any]) -> NDArray[Any]:
    if column.dtype.kind in "iuU":
        return column.astype(np.int64) if column.dtype.kind == "i" else column
    whole = (np.abs(column) < 2.0**53).all() and (column == np.round(column)).all()
    return column.astype(np.int64 if whole else str)


def to_frame(table: Table, columns: str | Sequence[str] | None) -> Frame:
    if columns is None:
        names, roles = _roles_by_default(table)
    else:
        wanted = columns.split(",") if isinstance(columns, str) else columns
        names, roles = _roles_by_request(table, [name.strip() for name in wanted])
    groups = _geometry_roles(roles, names)
    used = [roles[role] for group in groups for role in group]
    if len(units := {unit_of(names[i]) for i in used} - {None}) > 1:
        raise ValueError(
            f"the columns are in different units: {', '.join(sorted(map(str, units)))}"
        )

    numbers = table.numbers or table.columns.__getitem__
    first, *rest = (packed(np.column_stack([numbers(roles[r]) for r in g]))[0] for g in groups)
    geometry: Reals | Balls | Boxes | Mesh = first
    if table.faces is not None:
        geometry = Mesh(first, table.faces)
        roles.pop("id", None)
    elif groups[0][0].endswith("min"):
        geometry = Boxes(first, rest[0])
    elif rest:
        geometry = Balls(first, rest[0][:, 0] / (2 if groups[1] == ["diameter"] else 1))

    ids = _as_ids(table.columns[roles["id"]]) if "id" in roles else None
    attributes: dict[str, NDArray[Any]] = {}
    for i, name in enumerate(names):
        if i not in used and i != roles.get("id"):
            attributes[f"{name}.{i}" if name in attributes else name] = table.columns[i]
    return Frame(geometry, ids, table.cell, attributes, table.missing)
