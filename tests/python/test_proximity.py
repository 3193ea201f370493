"""Points, balls and boxes, in sets of the sizes at which the verbs change their method."""

import numpy as np
import pytest

import abut

SIZES = [(5, 3), (100, 10), (120, 130), (700, 900), (4000, 7), (7, 4000)]


def on_a_lattice(random, count, dim, dtype):
    """So that many distances tie, and some elements coincide."""
    return (random.integers(0, 2 + 4000 ** (1 / dim), (count, dim)) / 10).astype(dtype)


def squares_between(x, y):
    return sum((x[:, None, k].astype(float) - y[:, k]) ** 2 for k in range(x.shape[1]))


@pytest.fixture(params=abut.info().instruction_sets[:2])
def instruction_set(request):
    abut._core.set_instruction_set(request.param)
    yield
    abut._core.set_instruction_set(abut.info().instruction_sets[0])


@pytest.mark.usefixtures("instruction_set")
@pytest.mark.parametrize(("dim", "dtype"), [(1, "f8"), (2, "f4"), (3, "f8"), (6, "f4"), (9, "f8")])
@pytest.mark.parametrize("sizes", SIZES)
def test_nearest_is_brute_force(sizes, dim, dtype):
    random = np.random.default_rng([*sizes, dim])
    x, y = (on_a_lattice(random, count, dim, dtype) for count in sizes)
    for scale in 0, 0.25:
        r, s = (random.integers(0, 3, count) * scale for count in sizes)
        sites, queries = (abut.Balls(x, r), abut.Balls(y, s)) if scale else (x, y)
        gaps = np.sqrt(squares_between(y, x)) - (r + s[:, None])
        order = np.argsort(gaps, axis=1, kind="stable")
        for k, within in (1, np.inf), (3, 0.2), (16, np.inf), (17, 0.5):
            found = abut.nearest(sites, queries, k, within=within)
            distance = np.take_along_axis(gaps, order[:, :k], axis=1)
            assert np.array_equal(
                found.index[:, : len(x)], np.where(distance <= within, order[:, :k], -1)
            )
            assert np.array_equal(
                found.distance[:, : len(x)], np.where(distance <= within, distance, np.inf)
            )


def test_nearest_among_a_great_many_equal_points():
    x = np.zeros((300_000, 3))
    x[::1000] = np.random.default_rng(0).uniform(1, 2, (300, 3))
    found = abut.nearest(x, k=3).index
    assert found[[1, 3, 4, -1]].tolist() == [[2, 3, 4], [1, 2, 4], [1, 2, 3], [1, 2, 3]]


def test_points_that_a_refit_makes_equal_tie_by_row():
    tree = abut.Tree(np.random.default_rng(0).random((3000, 2)))
    tree.refit(np.ones((3000, 2)))
    assert abut.nearest(tree, [[0, 0]], 3).index.tolist() == [[0, 1, 2]]


@pytest.mark.parametrize("dim", [2, 3, 6])
@pytest.mark.parametrize("sizes", [*SIZES, (3000, 2500)])
def test_pairs_and_touches_between_sets_are_brute_force(sizes, dim):
    random = np.random.default_rng([*sizes, dim])
    x, y = (on_a_lattice(random, count, dim, "f8") for count in sizes)
    r = random.integers(0, 2, len(x)) / 10
    squares = squares_between(x, y)
    for within in 0, 0.1, 2:
        expected = squares <= (r[:, None] + within) ** 2
        for b in y, abut.Tree(y), abut.Boxes(y, y):
            assert np.array_equal(abut.touches(abut.Balls(x, r), b, within=within), expected.any(1))
            assert abut.count_pairs(abut.Balls(x, r), b, within=within) == expected.sum()
        if within < 1:
            found = abut.pairs(abut.Balls(x, r), y, within=within, sort=True)
            assert np.array_equal(found, np.argwhere(expected))


@pytest.mark.parametrize("dim", [2, 3, 6])
def test_distance_of_balls_is_that_of_boxes_without_size(dim):
    random = np.random.default_rng(dim)
    x, y = (on_a_lattice(random, 5000, dim, "f8") for _ in range(2))
    y[:50] = x[:50]
    balls = abut.Balls(x, random.random(5000))
    found, expected = abut.distance(balls, y), abut.distance(balls, abut.Boxes(y, y))
    for name in "distance", "normal", "point_a", "point_b":
        assert np.array_equal(getattr(found, name), getattr(expected, name))


@pytest.mark.parametrize("dim", [2, 3])
def test_capsules_are_hulls_of_their_ends(dim):
    random = np.random.default_rng(dim)
    turns = random.uniform(0, 7, (2, 4000))
    if dim == 3:
        turns = np.linalg.qr(random.normal(size=(2, 4000, 3, 3)))[0]
        turns *= np.linalg.det(turns)[..., None, None]
    turns[1, :500] = turns[0, :500]
    places = random.uniform(-1.5, 1.5, (2, 4000, dim))
    ends = abut.Hull(np.eye(dim)[[-1, -1]] * [[-1], [1]])
    found, cores = (
        abut.distance(*(abut.Bodies(shape, places[i], turns[i]) for i in range(2)))
        for shape in (abut.Capsule(0.3, 2), ends)
    )
    np.testing.assert_allclose(found.distance, cores.distance - 0.6, atol=1e-9)
    np.testing.assert_allclose(
        found.point_a + found.normal * found.distance[:, None], found.point_b, atol=1e-9
    )
