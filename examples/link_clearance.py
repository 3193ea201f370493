"""The clearance of a robot link as it swings past a ring.

python examples/link_clearance.py [PICTURE]
"""

import sys

import numpy as np
import trimesh
from matplotlib.figure import Figure

import abut

ring = trimesh.creation.torus(
    0.2, 0.04, transform=trimesh.transformations.translation_matrix([0.62, 0, 0])
)
obstacle = abut.Mesh(ring.vertices, ring.faces)
link = abut.Hull(
    [[x, y * (0.05 - x / 15), z] for x in (0, 0.42) for y in (-1, 1) for z in (-0.03, 0.03)]
)

angles = np.linspace(-1.2, 1.2, 241)
turns = np.array(
    [trimesh.transformations.rotation_matrix(angle, [0, 0, 1])[:3, :3] for angle in angles]
)
poses = abut.Bodies(link, [0, 0, 0], turns)
found = abut.distance(poses, obstacle)
print(f"{abut.touches(poses, obstacle, within=0.02).sum()} of {len(poses)} poses come within 2 cm")

figure = Figure(figsize=(10, 4.3), layout="constrained")
scene, graph = figure.subplots(1, 2)
scene.tripcolor(
    *ring.vertices[:, :2].T, ring.faces, ring.vertices[:, 2] ** 2, cmap="Greys_r", vmax=0.004
)
for i in range(0, len(angles), 40):
    scene.fill(*(link.vertices[[0, 2, 6, 4]] @ turns[i].T)[:, :2].T, alpha=0.4, color="C0")
    scene.plot(*np.array([found.point_a[i], found.point_b[i]])[:, :2].T, color="crimson")
scene.set(aspect="equal", xlabel="x (m)", ylabel="y (m)")
graph.plot(np.degrees(angles), found.distance)
graph.set(xlabel="joint angle (degrees)", ylabel="clearance (m)")
figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "link_clearance.png")
