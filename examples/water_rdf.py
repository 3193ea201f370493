"""The oxygen-oxygen radial distribution function of water, from a PDB or GRO file with a cell.

python examples/water_rdf.py WATER.pdb [PICTURE]
"""

import sys

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

import abut


def oxygen_rdf(path: str, edges: NDArray[np.float64]) -> NDArray[np.float64]:
    frame = abut.read(path)
    is_water = np.isin(frame.attributes["residue"], ["HOH", "WAT", "SOL", "TIP3"])
    oxygens = frame.geometry[is_water & np.strings.startswith(frame.attributes["name"], "O")]
    distances = abut.contacts(oxygens, within=edges[-1], cell=frame.cell).distance
    shells = 4 / 3 * np.pi * np.diff(edges**3) / abs(np.linalg.det(frame.cell.vectors))
    return np.histogram(distances, edges)[0] / (shells * len(oxygens) * (len(oxygens) - 1) / 2)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    edges = np.linspace(0, 10, 101)
    axes = Figure(layout="constrained").subplots()
    axes.stairs(oxygen_rdf(sys.argv[1], edges), edges)
    axes.set(xlabel="O–O distance (Å)", ylabel="g(r)")
    axes.figure.savefig(sys.argv[2] if len(sys.argv) > 2 else "water_rdf.png")
