"""The signed field of a mesh with a tenth of its triangles missing.

python examples/mesh_field.py [PICTURE]
"""

import sys

import numpy as np
import trimesh
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure

import abut

ring = trimesh.creation.torus(1, 0.4)
mesh = abut.Mesh(ring.vertices, ring.faces[np.random.default_rng(0).random(len(ring.faces)) > 0.1])
grid = abut.Grid([-1.8, -1.8, 0.1], 0.015, [241, 241, 1])
field = abut.distance_field(mesh, grid).distance[:, :, 0]

axes = Figure(layout="constrained").subplots()
image = axes.contourf(*grid.axes()[:2], field.T, 24, cmap="RdBu_r", norm=CenteredNorm())
axes.figure.colorbar(image, label="signed distance")
axes.set(aspect="equal", xlabel="x", ylabel="y")
axes.figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "mesh_field.png")
