"""Seeded scenes of balls in random order, each hard on a broad phase in its own way.

python -m bench.scenes FAMILY COUNT FILE.csv
"""

import math
import sys

import numpy as np

from abut import Boxes
from abut._arrays import Floats

FAMILIES = ("discs", "uniform", "sparse", "dense", "polydisperse", "clustered", "outliers")

# The balls' summed volume, as a share of the cube that holds their centres.
_FILL = {"sparse": 0.01, "dense": 7.0}


def balls(family: str, count: int, seed: int = 0) -> tuple[Floats, Floats]:
    """Centres and radii. A family's density is the same at every count."""
    if family not in FAMILIES:
        raise ValueError(f"the families are {', '.join(FAMILIES)}")
    random = np.random.default_rng(seed)
    dim = 2 if family == "discs" else 3
    radii = np.full(count, 0.5)
    if family == "clustered":  # Plummer's model, by inverting its mass profile
        from_core = 1 / np.sqrt(random.random(count) ** (-2 / 3) - 1)
        heading = random.standard_normal((count, 3))
        stretch = 0.3 * np.cbrt(count) * from_core / np.linalg.norm(heading, axis=1)
        return heading * stretch[:, None], radii
    if family == "discs":
        radii = random.uniform(0.4, 0.6, count)
    elif family == "polydisperse":  # from 1 to 100, with the same volume in each octave
        radii = 1 / np.cbrt(1 - random.random(count) * (1 - 1e-6))
    volume = math.pi ** (dim / 2) / math.gamma(dim / 2 + 1) * (radii**dim).sum()
    half = (volume / _FILL.get(family, 0.5)) ** (1 / dim) / 2
    centers = random.uniform(-half, half, (count, dim))
    if family == "outliers":  # one ball holds the scene, and one has flown away
        radii[0] = 4 * np.abs(centers).max()
        centers[1] = 1e9
    return centers, radii


def boxes(family: str, count: int, seed: int = 0) -> Boxes:
    """The balls' boxes in float32."""
    centers, radii = (array.astype(np.float32) for array in balls(family, count, seed))
    return Boxes(centers - radii[:, None], centers + radii[:, None])


if __name__ == "__main__":
    table = np.column_stack(balls(sys.argv[1], int(sys.argv[2])))
    header = ",".join([*"xyz"[: table.shape[1] - 1], "r"])
    np.savetxt(sys.argv[3], table, "%.9g", ",", header=header, comments="")
