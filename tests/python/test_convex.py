"""Convex distance, against known answers and against certificates that NumPy checks."""

import numpy as np
import pytest
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

import abut


def flat(points):
    return np.pad(np.array(points, float), [(0, 0), (0, 1)])


CUBE = ("Cuboid", [1, 1, 1])
TILT = Rotation.from_quat([0.672811, 0.340674, 0.155066, 0.638138], scalar_first=True)
POLYGONS = (
    flat(
        [
            [0.795121, -0.727851],
            [-0.178424, -0.989183],
            [-0.412644, -0.770664],
            [0.566564, 0.548772],
        ]
    ),
    flat([[-0.211223, -0.511346], [-0.347973, 0.45872], [0.277308, 0.969689]]),
)
CASES = [
    *(((CUBE, [0, 0, 0]), (CUBE, [1 + gap, 0, 0]), gap) for gap in (0, 1e-12, 1e-6)),
    ((CUBE, [0.5, 0.5, 0.5]), (CUBE, [2.5, 1, 0.75]), 1),
    ((("Cuboid", [2] * 3), [0, 0, 0]), (("Cuboid", [2] * 3), [0, 0, 1.9]), -0.1),
    (
        (("Hull", [[0.25, 0.25, 2]]), [0] * 3),
        (("Hull", flat([[0, 0], [0.5, 0], [1, 0], [0, 1]])), [0] * 3),
        2,
    ),
    ((("Hull", POLYGONS[0]), [0] * 3), (("Hull", POLYGONS[1]), [0] * 3), 0),
    (
        (("Cuboid", [2.75, 6, 0.05]), [1.625, 0, 0.5]),
        (("Cuboid", [0.424, 0.15, 0.1686]), [0.192074, -0.27787, 0.273546], TILT),
        0.0535161628,
    ),
    (
        (("Cuboid", [0.614, 3, 0.37]), [-0.675, 0, 0.9115]),
        (("Cuboid", [0.494, 0.552, 0.01]), [-0.692, 0, 0.935]),
        -0.1665,
    ),
]


@pytest.mark.parametrize(("a", "b", "expected"), CASES)
@pytest.mark.parametrize("scale", [1, 1e-6, 3e5])
def test_known_distances_in_any_pose(a, b, expected, scale):
    turns = Rotation.concatenate(
        [
            Rotation.identity(),
            Rotation.from_rotvec(0.7 * np.array([1, 2, 3]) / 14**0.5),
            Rotation.random(500, rng=0),
        ]
    )
    shifts = (
        np.random.default_rng(0).normal(size=(len(turns), 3)) * (np.arange(len(turns)) > 1)[:, None]
    )

    def place(shape, position, own=None):
        made = getattr(abut, shape[0])(scale * np.array(shape[1]))
        return abut.Bodies(
            made, scale * (turns.apply(position) + shifts), turns * own if own else turns
        )

    found = abut.distance(place(*a), place(*b))
    np.testing.assert_allclose(found.distance / scale, expected, atol=1e-9)
    np.testing.assert_allclose(
        found.point_a + found.distance[:, None] * found.normal, found.point_b, atol=1e-9 * scale
    )
    assert found.error.max() < 1e-8 * scale
    assert (abut.count_pairs(place(*a), place(*b), within=max(expected + 1e-9, 0) * scale)) >= len(
        turns
    )


def test_witnesses_and_normals():
    cube = abut.Cuboid([1, 1, 1])
    found = abut.distance(
        abut.Bodies(cube, [0.5] * 3), abut.Bodies(cube, [[2.5, 1, 0.75], [0.5, 0.5, 1.45]])
    )
    np.testing.assert_allclose(found.normal, [[1, 0, 0], [0, 0, 1]], atol=1e-12)
    x, y, z = found.point_a[0]
    assert x == pytest.approx(1) and 0.5 <= y <= 1 and 0.25 <= z <= 1
    disc, square = abut.Bodies(abut.Sphere(1), [1, 1]), abut.Bodies(abut.Cuboid([2, 2]), [0, 0])
    assert abut.distance(disc, square).distance == pytest.approx(-1)


def shapes_in(dim):
    points = np.random.default_rng(dim).normal(size=(40, dim)) * 0.4
    return [
        abut.Sphere(0.4),
        abut.Cuboid([1, 0.3, 0.7][:dim]),
        abut.Ellipsoid([0.8, 0.2, 0.5][:dim]),
        abut.Capsule(0.2, 1),
        abut.Cylinder(0.5, 0.6),
        abut.Cone(0.4, 1),
        abut.Hull(points),
        abut.Hull(points * (np.arange(dim) > 0)),
    ]


def reach(bodies, directions):
    """The support function, written apart from the library's."""
    shape, local = bodies.shapes, np.einsum("nij,ni->nj", bodies.rotations, directions)
    across, along = np.linalg.norm(local[:, :-1], axis=1), local[:, -1]
    own = {
        abut.Sphere: lambda: shape.radius,
        abut.Cuboid: lambda: abs(local) @ shape.size / 2,
        abut.Ellipsoid: lambda: np.linalg.norm(local * shape.radii, axis=1),
        abut.Capsule: lambda: shape.radius + abs(along) * shape.length / 2,
        abut.Cylinder: lambda: shape.radius * across + abs(along) * shape.length / 2,
        abut.Cone: lambda: np.maximum(
            along * shape.length / 2, shape.radius * across - along * shape.length / 2
        ),
        abut.Hull: lambda: (local @ shape.vertices.T).max(axis=1),
    }[type(shape)]()
    return own + (bodies.positions * directions).sum(axis=1)


def random_poses(shape, random, count, dim):
    turns = (
        Rotation.random(count, rng=random)
        if dim == 3
        else Rotation.from_euler("z", random.uniform(0, 7, (count, 1)))
    )
    matrices = turns.as_matrix()[:, :dim, :dim].copy()
    matrices[::10] = np.eye(dim)
    return abut.Bodies(shape, random.normal(size=(count, dim)) * 0.6, matrices)


@pytest.mark.parametrize("dim", [2, 3])
@pytest.mark.parametrize("first", range(8))
def test_a_million_poses_keep_their_bounds(dim, first):
    """A plane gives a lower bound, and two points in the shapes an upper one."""
    random = np.random.default_rng(first)
    for second in shapes_in(dim):
        a, b = (random_poses(shape, random, 4000, dim) for shape in (shapes_in(dim)[first], second))
        is_curved = any(
            isinstance(s, abut.Ellipsoid | abut.Cylinder | abut.Cone) for s in (a.shapes, second)
        )
        tolerance = 3e-6 if is_curved else 5e-9
        for _ in range(2):
            found = abut.distance(a, b)
            assert np.isfinite(found.normal).all() and np.percentile(found.error, 99.5) <= tolerance
            allowed = found.error + tolerance
            lower = -reach(b, -found.normal) - reach(a, found.normal)
            assert (abs(lower - found.distance) <= allowed + 1e-6 * (found.distance > 1e-4)).all()
            assert (lower <= found.distance + allowed).all()
            others = found.normal + random.normal(size=found.normal.shape) * random.choice(
                [1e-4, 0.1, 10], (4000, 1)
            )
            others /= np.linalg.norm(others, axis=1)[:, None]
            assert (-reach(b, -others) - reach(a, others) <= found.distance + allowed).all()
            for bodies, points in ((a, found.point_a), (b, found.point_b)):
                assert (
                    (points * others).sum(axis=1)
                    <= reach(bodies, others) + 100 * allowed + is_curved * 1e-3
                ).all()
            gaps = random.choice([0, 1e-12, -1e-12, 1e-9, -1e-9, 1e-6, -1e-6], 4000)
            b.positions += (gaps - found.distance)[:, None] * found.normal  # now they nearly touch


def test_depth_agrees_with_the_hull_of_the_difference():
    random = np.random.default_rng(1)
    for _ in range(60):
        a, b = np.round(random.normal(size=(2, 12, 3)) * 2)
        expected = ConvexHull((b[:, None] - a).reshape(-1, 3)).equations[:, 3].max()
        found = abut.distance(
            abut.Bodies(abut.Hull(a), [0] * 3), abut.Bodies(abut.Hull(b), [0] * 3)
        )
        assert expected > 0 or found.distance == pytest.approx(expected, abs=1e-9)


def mixed_sets(dim, count, seed):
    random = np.random.default_rng(seed)
    lo = random.uniform(0, 7, (count, dim))
    hi = lo + random.random(lo.shape)
    bodies = random_poses(list(random.choice(shapes_in(dim), count)), random, count, dim)
    bodies.positions += lo
    ground = np.where(np.arange(count)[:, None] == 0, -np.inf, lo)
    return [lo, abut.Balls(lo, random.random(count)), abut.Boxes(ground, hi), bodies]


def row(geometry, i):
    if isinstance(geometry, abut.Bodies):
        return abut.Bodies(geometry.shapes[i], geometry.positions[i], geometry.rotations[i])
    if isinstance(geometry, abut.Balls):
        return abut.Balls(geometry.centers[[i]], geometry.radii[i])
    return (
        abut.Boxes(geometry.lo[[i]], geometry.hi[[i]])
        if isinstance(geometry, abut.Boxes)
        else geometry[[i]]
    )


def table(a, b):
    return np.array([abut.distance(row(a, i), b).distance for i in range(len(a))])


@pytest.mark.parametrize("dim", [2, 3])
def test_every_verb_agrees_with_the_table_of_distances(dim):
    for a in mixed_sets(dim, 40, 1):
        for b in mixed_sets(dim, 300, 2):
            distances = table(a, b)
            found = abut.contacts(a, abut.Tree(b), within=0.3, sort=True)
            assert np.array_equal(found.pairs, np.argwhere(distances <= 0.3))
            np.testing.assert_allclose(found.distance, distances[distances <= 0.3], atol=1e-6)
            assert np.array_equal(abut.touches(a, b, within=0.01), (distances <= 0.01).any(axis=1))
            for k in (3, 60):
                near = abut.nearest(b, a, k)
                np.testing.assert_allclose(near.distance, np.sort(distances)[:, :k], atol=1e-6)


@pytest.mark.parametrize("dim", [2, 3])
def test_fields_and_culling_take_every_kind(dim):
    grid = abut.Grid([2] * dim, 0.2, 9)
    region = abut.Boxes(grid.points()[:1], grid.points()[-1:])
    for sites in mixed_sets(dim, 80, 3):
        distances = table(grid.points(), sites)
        field = abut.distance_field(sites, grid, nearest=True, dtype=float)
        np.testing.assert_allclose(field.distance.ravel(), distances.min(axis=1), atol=1e-6)
        kept = abut.cull(sites, region)
        assert np.isin(distances.argmin(axis=1), kept).all() and len(kept) < 70


@pytest.mark.parametrize("angle", [0, 0.7, 2.9])
@pytest.mark.parametrize("scale", [1, 1e-5, 1e7])
def test_culling_keeps_the_sites_that_corners_hide(angle, scale):
    turn = scale * np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    shift = scale * np.array([3, -8])

    def moved(points):
        return np.array(points) @ turn.T + shift

    triangle = abut.Hull(scale * np.array([[1, 0], [-0.5, 0.75**0.5], [-0.5, -(0.75**0.5)]]))
    sites = moved([[-0.1, 0], [2, 0], [2.2, 0]])
    assert abut.cull(sites, abut.Bodies(triangle, shift, angle)).tolist() == [0, 1]
    square = abut.Bodies(abut.Cuboid([2 * scale] * 2), shift, angle)
    assert abut.cull(
        abut.Balls(moved([[0, 0], [0, 1.5]]), [scale, 0.6 * scale]), square
    ).tolist() == [0, 1]
    segments = [abut.Hull(moved([[-x, y], [x, y]])) for x, y in ((50, -2), (1e-3, 3.9), (1e-3, 9))]
    assert abut.cull(abut.Bodies(segments, [0, 0]), square).tolist() == [0, 1]


@pytest.mark.parametrize("dim", [1, 3, 6])
def test_nearest_points_with_ties_and_gaps(dim):
    points = np.random.default_rng(dim).integers(0, 12, (900, dim)).astype(np.float32)
    distances = np.linalg.norm(points[:, None].astype(float) - points, axis=2) + np.diag(
        [np.inf] * 900
    )
    distances[distances > 2] = np.inf
    order = distances.argsort(axis=1, kind="stable")[:, :7]
    found = abut.nearest(points, k=7, within=2)
    assert np.array_equal(found.distance, np.take_along_axis(distances, order, 1))
    assert np.array_equal(found.index, np.where(found.distance < np.inf, order, -1))
    np.testing.assert_array_equal(
        found.point, np.where(found.index[..., None] >= 0, points[order], np.nan)
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: abut.Sphere(-1), "radius must be"),
        (lambda: abut.Hull([[0, np.nan]]), "vertices: row 0 has a NaN"),
        (
            lambda: abut.pairs(abut.Bodies(abut.Sphere(1), [0] * 3, [np.eye(3), -np.eye(3)])),
            "rotations: row 1",
        ),
        (lambda: abut.pairs(abut.Bodies(abut.Cuboid([1, 1]), [0] * 3)), "not a shape in 3D"),
        (lambda: abut.pairs(abut.Mesh(np.eye(3), [[0, 1, 2], [0, 1, 2**32]])), "faces: row 1"),
        (lambda: abut.distance(np.eye(3), np.eye(3)[:2]), "3 rows and b has 2"),
        (lambda: abut.cull(np.eye(3), np.eye(3)), "one convex body"),
        (lambda: abut.nearest(np.eye(3), k=0), "k must be"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
