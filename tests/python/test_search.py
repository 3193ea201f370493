import gc

import numpy as np
import pytest
from scipy.spatial import cKDTree

import abut
from bench import scenes


@pytest.mark.parametrize("family", scenes.FAMILIES)
def test_points_agree_with_scipy(family):
    points = scenes.balls(family, 20_000, seed=1)[0]
    expected = cKDTree(points).query_pairs(1.0, output_type="ndarray")
    assert np.array_equal(abut.pairs(points, within=1, sort=True), np.unique(expected, axis=0))
    assert abut.count_pairs(points, within=1) == len(expected)


def test_two_sets_agree_with_scipy():
    a, b = np.random.default_rng(2).random((2, 3000, 6))
    near = cKDTree(a).sparse_distance_matrix(cKDTree(b), 0.3, output_type="ndarray")
    near.sort(order=["i", "j"])
    found = abut.contacts(a, abut.Tree(b), within=0.3, sort=True)
    assert np.array_equal(found.pairs, np.column_stack([near["i"], near["j"]]))
    np.testing.assert_allclose(found.distance, near["v"], rtol=1e-14)


def test_float32_and_its_copy_give_the_same_pairs():
    points = (np.random.default_rng(3).integers(0, 40, (5000, 3)) / 10).astype(np.float32)
    narrow, wide = (abut.pairs(p, within=0.3, sort=True) for p in (points, points.astype(float)))
    assert np.array_equal(narrow, wide)


def test_pieces_make_up_the_whole_and_keep_their_own_copy():
    points = scenes.balls("dense", 5000)[0]
    whole = abut.pairs(points, within=1)
    pieces = abut.iter_pairs(points, within=1, chunk=1000)
    points[:] = np.nan
    pieces = list(pieces)
    assert {len(piece) for piece in pieces[:-1]} == {1000}
    assert np.array_equal(np.vstack(pieces), whole)


def test_geometry_views_the_callers_arrays():
    centers = np.array([[0.0, 0], [5, 0]])
    balls = abut.Balls(centers, 1)
    assert abut.count_pairs(balls) == 0
    centers[1, 0] = 2
    assert abut.count_pairs(balls) == 1


def test_tree_arrays_are_snapshots():
    lo = np.random.default_rng(4).random((100, 2))
    tree = abut.Tree(abut.Boxes(lo, lo + 0.1), leaf_size=1)
    assert len(tree.left) == 199 and tree.parent[tree.root] == -1
    before = tree.node_min
    tree.refit(abut.Boxes(lo + 1, lo + 1.1))
    assert np.array_equal(tree.node_min, before + 1)
    with pytest.raises(ValueError, match="row 0 has lo > hi"):
        tree.rebuild(abut.Boxes(lo, lo - 1))
    assert np.array_equal(tree.node_min[tree.root], lo.min(axis=0) + 1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: abut.pairs([1, 2, 3]), r"a must have shape \(N, D\)"),
        (lambda: abut.pairs([[1, 2], [3]]), "a is not an array of numbers"),
        (lambda: abut.pairs([["x"]]), "a must hold real numbers"),
        (lambda: abut.pairs([[1j]]), "a must hold real numbers"),
        (lambda: abut.pairs([[0], [np.inf]]), "a: row 1 has an infinite coordinate"),
        (lambda: abut.pairs(abut.Balls([[0], [1]], [1, -1])), "row 1 has a negative radius"),
        (lambda: abut.Balls([[0], [1]], [1, 2, 3]), "radii must be one number or"),
        (lambda: abut.Boxes([[0]], [[1, 1]]), "lo has shape"),
        (lambda: abut.pairs([[0]], [[0, 0]]), "a has 1 dimensions, but b has 2"),
        (lambda: abut.pairs([[0]], 0.5), "within=0.5"),
        (lambda: abut.pairs([[0]], within=-1), "within must not be negative"),
        (lambda: abut.pairs([[0]], within=np.nan), "within must not be NaN"),
        (lambda: abut.pairs([[0]], method="fast"), "method must be"),
        (lambda: abut.pairs(np.zeros((1, 5000))), "dimension must be from 1 to 4096"),
        (lambda: abut.pairs(np.ma.masked_equal([[0], [1]], 1)), "row 1 has a NaN"),
        (lambda: abut.iter_pairs([[0]], chunk=0), "chunk must be at least 1"),
        (lambda: abut.Tree([[0]], leaf_size=0), "leaf_size must be at least 1"),
        (lambda: abut.Tree([[0]]).refit([[0], [1]]), "use rebuild"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def _random_set(kind, random, dim):
    lo = random.integers(0, 24, (150, dim)) / 4
    if kind == "boxes":
        return abut.Boxes(lo, lo + random.integers(0, 6, lo.shape) / 4)
    return abut.Balls(lo, random.integers(0, 4, len(lo)) / 4) if kind == "balls" else lo


def _parts(geometry, rows):
    if isinstance(geometry, abut.Boxes):
        return geometry.lo[rows], geometry.hi[rows], 0
    if isinstance(geometry, abut.Balls):
        return geometry.centers[rows], geometry.centers[rows], geometry.radii[rows]
    return geometry[rows], geometry[rows], 0


def _depth(lo, hi, radius, points):
    """The signed distance of points from grown boxes."""
    beyond = np.maximum(lo - points, points - hi)
    return np.linalg.norm(beyond.clip(0), axis=1) + beyond.max(axis=1).clip(None, 0) - radius


@pytest.mark.parametrize("dim", [1, 2, 3, 4])
@pytest.mark.parametrize("kind_b", ["points", "balls", "boxes"])
@pytest.mark.parametrize("kind_a", ["points", "balls", "boxes"])
def test_contacts_follow_their_definition(kind_a, kind_b, dim):
    random = np.random.default_rng(dim)
    a, b = _random_set(kind_a, random, dim), _random_set(kind_b, random, dim)
    found = abut.contacts(a, b, within=1)
    assert np.array_equal(found.pairs, abut.pairs(a, b, within=1)) and len(found)
    (a_lo, a_hi, a_r), (b_lo, b_hi, b_r) = map(_parts, (a, b), found.pairs.T)
    # The distance of two bodies is that of the origin from their Minkowski difference.
    np.testing.assert_allclose(
        found.distance, _depth(b_lo - a_hi, b_hi - a_lo, a_r + b_r, 0), atol=1e-14
    )
    np.testing.assert_allclose(np.linalg.norm(found.normal, axis=1), 1)
    step = found.distance[:, None] * found.normal
    np.testing.assert_allclose(found.point_a + step, found.point_b, atol=1e-14)
    np.testing.assert_allclose(_depth(a_lo, a_hi, a_r, found.point_a), 0, atol=1e-14)
    np.testing.assert_allclose(_depth(b_lo, b_hi, b_r, found.point_b), 0, atol=1e-14)
    assert not found.shifts.any()


def test_contacts_outlive_their_input():
    centers = np.zeros((2, 3))
    found = abut.contacts(abut.Balls(centers, [1, 2]))
    centers[:] = 7
    assert found.point_b.tolist() == [[-2, 0, 0]]
    distance, normal = found.distance, found.normal
    del found
    gc.collect()
    assert (distance.tolist(), normal.tolist()) == ([-3], [[1, 0, 0]])
