import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

import abut


def mesh_of(shape):
    return abut.Mesh(np.array(shape.vertices), np.array(shape.faces))


def cube(lo=0, hi=2):
    return mesh_of(trimesh.creation.box(bounds=[[lo] * 3, [hi] * 3]))


def winding_numbers(mesh, points):
    a, b, c = np.moveaxis(mesh.vertices[mesh.faces][None] - points[:, None, None], 2, 0)
    la, lb, lc = (np.linalg.norm(v, axis=2) for v in (a, b, c))
    below = la * lb * lc + np.vecdot(a, b) * lc + np.vecdot(b, c) * la + np.vecdot(c, a) * lb
    return np.arctan2(np.vecdot(a, np.cross(b, c)), below).sum(axis=1) / (2 * np.pi)


def test_a_ray_through_a_corner():
    points = [[-2, -2, 0], [5, 2, 2], [1, 1, 1]]
    np.testing.assert_allclose(abut.distance(points, cube()).distance, [8**0.5, 3, -1])
    grid = abut.Grid([-2] * 3, 0.5, 15)
    expected = abut.distance(grid.points(), abut.Boxes([[0] * 3], [[2] * 3])).distance
    np.testing.assert_allclose(
        abut.distance_field(cube(), grid).distance.ravel(), expected, atol=1e-6
    )


@pytest.mark.parametrize("damage", ["none", "inside out", "holes", "half", "repeats and slivers"])
@pytest.mark.parametrize("shape", [(13, 12, 35), (40, 40, 1)])
def test_fields_follow_the_winding_number(damage, shape):
    mesh = mesh_of(trimesh.creation.torus(1, 0.4, 14, 8))
    if damage == "inside out":
        mesh.faces = mesh.faces[:, ::-1]
    elif damage in ("holes", "half"):
        mesh.faces = mesh.faces[np.arange(224) % 9 > 0] if damage == "holes" else mesh.faces[:112]
    grid = abut.Grid(
        [-1.5, -1.51, -0.7 if shape[2] > 1 else 0.1], np.array([3, 3, 1.4]) / shape, shape
    )
    points, corners = grid.points(), mesh.vertices[mesh.faces]
    feet = [
        trimesh.triangles.closest_point(np.tile(t, (len(points), 1, 1)), points) for t in corners
    ]
    unsigned = np.linalg.norm(np.array(feet) - points, axis=2).min(axis=0)
    expected = np.where(abs(winding_numbers(mesh, points)) > 0.5, -unsigned, unsigned)
    if damage == "repeats and slivers":
        extra = np.vstack([corners[:50], corners[:9, [0, 1, 1]], corners[:9, [0, 0, 0]]])
        soup = np.vstack([corners, extra]).reshape(-1, 3)
        mesh = abut.Mesh(soup, np.arange(len(soup)).reshape(-1, 3))

    field = abut.distance_field(mesh, grid, dtype=float, gradient=True)
    np.testing.assert_allclose(field.distance.ravel(), expected, atol=1e-9)
    np.testing.assert_allclose(abut.distance(points, mesh).distance, expected, atol=1e-9)
    near = abut.nearest(mesh, points)
    np.testing.assert_allclose(near.distance[:, 0], unsigned, atol=1e-9)
    assert np.array_equal(abut.touches(points, mesh), expected <= 1e-12)
    feet = points - field.distance.reshape(-1, 1) * field.gradient.reshape(-1, 3)
    assert abut.nearest(mesh, feet).distance.max() < 1e-9
    sparse = abut.sparse_distance_field(mesh, grid, 0.1).to_dense()
    np.testing.assert_allclose(sparse.ravel(), expected.clip(-0.1, 0.1), atol=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_the_sign_among_many_holes_and_long_rims(seed):
    random = np.random.default_rng(seed)
    mesh = mesh_of(trimesh.creation.torus(1, 0.4, 60, 24))
    centers = mesh.vertices[mesh.faces].mean(axis=1)
    kept = random.random(len(centers)) > [0.02, 0.3, 0.5, 0][seed]
    mesh.faces = mesh.faces[
        kept & (centers[:, 2] < 0.3 * np.sin(7 * centers[:, 0]) + seed % 2 * 0.2)
    ]
    mesh.vertices = Rotation.random(rng=random).apply(mesh.vertices)
    grid = abut.Grid.around(mesh, 60)
    chosen = random.choice(np.prod(grid.shape), 2500, replace=False)
    points = grid.points()[chosen]
    inside = abs(winding_numbers(mesh, points)) > 0.5
    assert inside.any() and np.array_equal(abut.distance(points, mesh).distance < 0, inside)
    for field in (
        abut.distance_field(mesh, grid).distance,
        abut.sparse_distance_field(mesh, grid, 0.02).to_dense(),
    ):
        assert np.array_equal(field.ravel()[chosen] < 0, inside)
    assert np.array_equal(field.ravel() < 0, abut.distance(grid.points(), mesh).distance < 0)


def test_self_intersections():
    assert abut.count_pairs(mesh_of(trimesh.creation.icosphere(2))) == abut.count_pairs(cube()) == 0
    base = [[0, 0, 0], [2, 0, 0], [0, 2, 0]]
    for other, meets in [
        ([[0, 0, 0], [2, 0, 0], [1, -1, 0]], False),
        ([[0, 0, 0], [2, 0, 0], [1, 3, 0]], True),  # folded
        ([[0, 0, 0], [-1, 0, 1], [0, -1, -1]], False),
        ([[0, 0, 0], [0.5, 0.5, 1], [0.5, 0.5, -1]], True),
        ([[0.5, 0.5, 0], [1, 1, 1], [0, 1, 1]], True),
        (base, True),
    ]:
        assert abut.count_pairs(abut.Mesh(base + other, [[0, 1, 2], [3, 4, 5]])) == meets


def test_posed_meshes_agree_with_their_hulls():
    ball = mesh_of(trimesh.creation.icosphere(1))
    poses = np.random.default_rng(0).normal(size=(300, 3)) + 1, Rotation.random(300, rng=0)
    expected = abut.distance(
        abut.Bodies(abut.Hull(ball.vertices), *poses), abut.Boxes([[0] * 3], [[2] * 3])
    ).distance
    for shape in (ball, abut.Hull(ball.vertices)):
        bodies = abut.Bodies(shape, *poses)
        np.testing.assert_allclose(
            abut.distance(bodies, cube()).distance, expected.clip(0), atol=1e-9
        )
        assert np.array_equal(abut.touches(bodies, cube(), within=0.1), expected <= 0.1)
    assert (
        abut.distance(cube(), cube(-5, 5)).distance
        == abut.distance(cube(-5, 5), cube()).distance
        == 0
    )
    assert abut.count_pairs(cube(), cube(-5, 5)) == 0


def test_balls_rest_on_meshes_and_bodies(tmp_path):
    world = abut.World(([-9, -9, -9], [9, 9, 9]))
    world.add_obstacles(cube())
    posed = world.add_obstacles(
        abut.Bodies(
            [cube(), abut.Cylinder(1, 2), abut.Hull(cube().vertices)],
            [[3, 0, 0], [-4, 1, 1], [6, 0, 0]],
        )
    )
    world.add_balls([[x, 1, 5] for x in (1, 4, -4, 7)], 0.2, [0, 0, -500], restitution=0)
    world.step(1 / 60, 30)
    world.save(tmp_path / "world.npy")
    loaded = abut.World.load(tmp_path / "world.npy")
    for one in (world, loaded):
        one.remove_obstacles(posed[0])
        one.step(1 / 60, 200)
    assert np.array_equal(world.positions, loaded.positions)
    np.testing.assert_allclose(world.positions[:, 2], [2.2, -8.8, 2.2, 2.2], atol=1e-3)
    assert set(world.contacts()["ball_other"][:, 0]) == {0, 2, 3}


@pytest.mark.parametrize("suffix", ["stl", "obj", "ply"])
def test_commands_on_mesh_files(cli, tmp_path, suffix):
    for name, mesh in (("a", cube()), ("b", cube(3, 4))):
        trimesh.Trimesh(mesh.vertices, mesh.faces).export(f"{name}.{suffix}")
    read = abut.read(f"a.{suffix}").geometry
    assert np.array_equal(read.vertices[read.faces], cube().vertices[cube().faces])
    assert cli("distance", f"a.{suffix}", f"b.{suffix}")[:2] == (0, "1.732050808\n")
    assert cli("pairs", f"a.{suffix}", "--count", "--plot", "a.png")[:2] == (0, "0\n")
    assert cli("field", f"a.{suffix}", "--shape", 11, "-o", "a.npy")[0] == 0
    assert np.load("a.npy").min() == pytest.approx(-1)
    if suffix != "obj":  # which does not say how long it is
        path = tmp_path / f"a.{suffix}"
        path.write_bytes(path.read_bytes()[:-20])
        assert cli("pairs", path)[0] == 2


@pytest.mark.parametrize(
    ("name", "box_pairs", "mean", "inside"),
    [
        ("koala.obj", 666_477, 0.8380955, 5648),
        ("demosthenes_lowres.obj", 100_836, 0.2948816, 5569),
        ("so101_upper_arm_binary.stl", 227_893, 0.006488192, 7075),
    ],
)
def test_real_meshes(data, name, box_pairs, mean, inside):
    mesh = abut.read(data / name).geometry
    assert abut.count_pairs(mesh.boxes()) == box_pairs
    lo, hi = mesh.vertices.min(axis=0).astype(float), mesh.vertices.max(axis=0).astype(float)
    pad = 0.05 * (hi - lo).max()
    field = abut.distance_field(mesh, abut.Grid(lo - pad, (hi - lo + 2 * pad) / 31, 32)).distance
    assert abs(field).mean(dtype=float) == pytest.approx(mean, rel=1e-6)
    assert (field < 0).sum() == inside
