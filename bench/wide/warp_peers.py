"""Warp's hash grid and BVH, on the CPU."""

import numpy as np
import warp as wp

wp.config.log_level = wp.LOG_WARNING
Pairs = wp.array2d(dtype=wp.int32)


@wp.kernel(enable_backward=False)
def _near(
    grid: wp.uint64,
    x: wp.array(dtype=wp.vec3),
    reach: wp.float64,
    count: wp.array(dtype=int),
    out: Pairs,
):
    i = wp.hash_grid_point_id(grid, wp.tid())
    for j in wp.hash_grid_query(grid, x[i], wp.float32(reach) * 1.001):
        if j > i and wp.length_sq(wp.vec3d(x[i]) - wp.vec3d(x[j])) <= reach * reach:
            at = wp.atomic_add(count, 0, 1)
            out[at, 0] = i
            out[at, 1] = j


@wp.kernel(enable_backward=False)
def _overlapping(
    bvh: wp.uint64,
    lo: wp.array(dtype=wp.vec3),
    hi: wp.array(dtype=wp.vec3),
    count: wp.array(dtype=int),
    out: Pairs,
):
    i = wp.tid()
    query = wp.bvh_query_aabb(bvh, lo[i], hi[i])
    j = int(0)  # noqa: RUF046, UP018  (Warp's way to declare a variable)
    while wp.bvh_query_next(query, j):
        if j > i:
            at = wp.atomic_add(count, 0, 1)
            out[at, 0] = i
            out[at, 1] = j


def _vectors(rows: np.ndarray) -> wp.array:
    padded = np.zeros((len(rows), 3), np.float32)
    padded[:, : rows.shape[1]] = rows
    return wp.array(padded, dtype=wp.vec3, device="cpu", copy=False)


def _launch(kernel: wp.Kernel, size: int, room: int, *inputs: object) -> np.ndarray:
    count, out = wp.zeros(1, int, device="cpu"), wp.empty((room, 2), int, device="cpu")
    wp.launch(kernel, size, [*inputs, count, out], device="cpu")
    return out.numpy()[: count.numpy()[0]]


def point_pairs(points: np.ndarray, reach: float, room: int) -> np.ndarray:
    """It is told how much `room` the result needs."""
    x, dim = _vectors(points), points.shape[1]
    cells = max(4, round(len(points) ** (1 / dim)))
    grid = wp.HashGrid(cells, cells, cells if dim == 3 else 4, device="cpu")
    grid.build(x, reach)
    return _launch(_near, len(points), room, grid.id, x, reach)


def box_pairs(lo: np.ndarray, hi: np.ndarray, room: int, constructor: str) -> np.ndarray:
    corners = _vectors(lo), _vectors(hi)
    bvh = wp.Bvh(*corners, constructor=constructor)
    return _launch(_overlapping, len(lo), room, bvh.id, *corners)
