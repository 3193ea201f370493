"""What a column's name says about its meaning."""

import re

_AXES = ("x", "y", "z")
_ROLES = {
    **{
        spelling.format(axis): role.format(axis)
        for axis in _AXES
        for role, spellings in {
            "{}": "{} p{} c{} pos{} {}pos position{} {}position center{} centre{} {}center "
            "{}centre coord{} {}coord {}coordinate point{}",
            "{}min": "{}min min{} {}lo lo{}",
            "{}max": "{}max max{} {}hi hi{}",
        }.items()
        for spelling in spellings.split()
    },
    **{f"points{index}": axis for index, axis in enumerate(_AXES)},  # ParaView's
    **dict.fromkeys(["r", "rad", "radius", "radii"], "r"),
    **dict.fromkeys(["diam", "diameter"], "diameter"),
    "id": "id",
}


def role_of(name: str) -> str | None:
    """One of x, y, z, xmin to zmax, r, diameter and id. Case, marks and a unit don't count."""
    return _ROLES.get(re.sub(r"[(\[].*|[\W_]", "", name.lower()))


def unit_of(name: str) -> str | None:
    """The "mm" of "x (mm)"."""
    found = re.search(r"[(\[]\s*(.*?)\s*[)\]]", name)
    return found[1] if found else None


def find_roles(names: list[str]) -> dict[str, int]:
    """The column of each role that has one."""
    plain = {name.strip().lower() for name in names}
    roles: dict[str, int] = {}
    for index, name in enumerate(names):
        role = role_of(name)
        if role is None or (name.strip().lower() == "r" and {"g", "b"} <= plain):  # a colour
            continue
        if role in roles:
            rival = names[roles[role]]
            # Beside a plain x, px is a momentum.
            if (rival.strip().lower() == role) == (name.strip().lower() == role):
                raise ValueError(
                    f"both {rival!r} and {name!r} could be {role}: pick one with --columns"
                )
            if rival.strip().lower() == role:
                continue
        roles[role] = index
    return roles
