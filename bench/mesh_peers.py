"""The distances from points to a mesh, by other libraries."""

import os

import fcpw
import igl
import numpy as np

import abut

FCPW_STEP = 997
"""Its answers are read one by one, so only every so many are."""


def libigl_distances(mesh: abut.Mesh, points: np.ndarray) -> np.ndarray:
    return np.sqrt(igl.point_mesh_squared_distance(points, mesh.vertices, mesh.faces)[0])


def libigl_winding_numbers(mesh: abut.Mesh, points: np.ndarray) -> np.ndarray:
    """They are approximate."""
    return igl.fast_winding_number(mesh.vertices, mesh.faces, points)


def fcpw_distances(mesh: abut.Mesh, points: np.ndarray) -> np.ndarray:
    scene = fcpw.scene_3D()
    scene.set_object_count(1)
    scene.set_object_vertices(np.asfortranarray(mesh.vertices, np.float32), 0)
    scene.set_object_triangles(np.asfortranarray(mesh.faces, np.int32), 0)
    scene.build(fcpw.aggregate_type.bvh_surface_area, True)
    found = fcpw.interaction_3D_list()
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])  # it starts a thread for each core
    scene.find_closest_points(
        np.asfortranarray(points, np.float32), np.full(len(points), np.inf, np.float32), found
    )
    os.sched_setaffinity(0, cores)
    return np.array([found[i].d for i in range(0, len(points), FCPW_STEP)])
