"""A drop-in for the `neighbor_list` of ASE and matscipy, which needs neither."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Floats, as_array, as_number, as_rows
from .geometry import Balls
from .tree import native


def _cutoff_table(cutoffs: Mapping[Any, float], atoms: Any) -> Floats:
    """By atomic number. Symbols are looked up among the atoms' own."""
    numbers = np.asarray(atoms.numbers)
    known = dict(zip(atoms.get_chemical_symbols(), numbers.tolist(), strict=True))
    table = np.zeros((numbers.max(initial=0) + 1,) * 2)
    for pair, cutoff in cutoffs.items():
        a, b = (known.get(one, len(table)) if isinstance(one, str) else one for one in pair)
        if not cutoff >= 0:
            raise ValueError(f"cutoff: that of {pair} must not be negative or NaN")
        if max(a, b) < len(table):
            table[a, b] = table[b, a] = cutoff
    return table


def neighbor_list(
    quantities: str,
    a: Any,
    cutoff: float | ArrayLike | Mapping[Any, float],
    self_interaction: bool = False,
    max_nbins: float = 1e6,
) -> Any:
    """Atoms strictly nearer than the cutoff, in both directions and sorted by `i`.

    `a` has `positions`, `cell` and `pbc`, as `ase.Atoms` does. `quantities` picks among the rows
    "i" and "j", the distance "d", the vector "D" and the shift "S". One gives an array, and several
    a tuple. `cutoff` is one number, a radius for each atom, or a mapping such as {("H", "O"): 1.2}.
    `max_nbins` is ignored.
    """
    if not set(quantities) <= set("ijdDS"):
        raise ValueError(f"quantities must be among i, j, d, D and S, not {quantities!r}")
    positions = as_rows(a.positions, "positions")
    cell = _core.Cell(np.asarray(a.cell, float).ravel().tolist(), np.full(3, a.pbc, bool).tolist())
    table = _cutoff_table(cutoff, a) if isinstance(cutoff, Mapping) else None
    reach = as_array(cutoff if table is None else table.max(), "cutoff")  # type: ignore[arg-type]
    view = native(Balls(positions, reach) if reach.ndim else positions, "positions")
    wanted = "S" in quantities, "d" in quantities or table is not None, "D" in quantities
    within = 0.0 if reach.ndim else as_number(reach.item(), "cutoff")
    found: dict[str, NDArray[Any]] = dict(
        zip(
            "ijSdD",
            _core.neighbor_list(view, within, cell, bool(self_interaction), *wanted),
            strict=True,
        )
    )
    kept: Any = slice(None)
    if table is not None:
        kept = found["d"] < table[a.numbers[found["i"]], a.numbers[found["j"]]]
    arrays = tuple(found[name][kept] for name in quantities)
    return arrays[0] if len(arrays) == 1 else arrays
