from itertools import product

import ase
import ase.neighborlist
import numpy as np
import pytest

import abut


def test_wrap_on_both_sides():
    centres = np.indices((4, 4, 4)).reshape(3, -1).T + 0.5
    assert len(abut.contacts(centres, within=1.8, cell=abut.Cell([4, 4, 4]))) == 832


def test_skewed_cell():
    cell = abut.Cell([[6, 0, 0], [3, 27**0.5, 0], [0, 0, 20]])
    points = [[2 * a + b, 3**0.5 * b, 0] for a in range(3) for b in range(3)]
    assert len(abut.contacts(points, within=2.2, cell=cell)) == 27


def test_reach_beyond_the_cell():
    found = abut.contacts([[0, 0, 0]], within=3, cell=abut.Cell([2, 2, 2]))
    assert found.pairs.tolist() == [[0, 0]] * 9
    assert len(abut.neighbor_list("i", ase.Atoms("H", cell=[2, 2, 2], pbc=True), 3)) == 18


@pytest.mark.parametrize("third", [4, 0])
def test_open_axis(third):
    cell = abut.Cell([4, 4, third], [True, True, False])
    found = abut.contacts([[1, 1, z] for z in (-0.5, 0.5, 3.75)], within=1.5, cell=cell)
    assert found.pairs.tolist() == [[0, 1]] and not found.shifts.any()


@pytest.mark.parametrize("seed", range(72))
def test_random_cells_agree_with_brute_force_over_images(seed):
    """All numbers are quarters, so ties are common and exact."""
    random = np.random.default_rng(seed)
    dim, is_one_set = seed % 3 + 1, seed % 2
    vectors = (
        np.diag(random.choice([2, 3, 7], dim)) + np.tril(random.integers(-3, 4, (dim, dim)), -1) / 4
    )
    periodic = random.random(dim) < 0.8
    a, b = (random.integers(-4, 12, (count, dim)) / 4 for count in (20, 14))
    radii_a, radii_b = (
        random.integers(0, 4, len(x)) / 4 * (seed // 6 % 3 == 0) + seed // 6 % 3 // 2 / 4
        for x in (a, b)
    )
    if is_one_set:
        b, radii_b = a, radii_a
    within = random.choice([0, 0.75, 2.5])
    shifts = np.array(list(product(*(range(-7, 8) if flag else [0] for flag in periodic))))
    offsets = b[None, :, None] - a[:, None, None] + shifts @ vectors
    radii = (radii_a[:, None] + radii_b)[..., None]
    distances = np.linalg.norm(offsets, axis=3) - radii
    i, j, s = np.nonzero((offsets**2).sum(axis=3) <= (radii + within) ** 2)
    kept = (i < j) | (i == j) & (s > len(shifts) // 2) | (not is_one_set)
    i, j, s = i[kept], j[kept], s[kept]

    cell = abut.Cell(vectors, periodic)
    sets = abut.Balls(a, radii_a), None if is_one_set else abut.Balls(b, radii_b)
    found = abut.contacts(*sets, within=within, cell=cell, sort=True)
    assert np.array_equal(
        np.hstack([found.pairs, found.shifts]), np.column_stack([i, j, shifts[s]])
    )
    np.testing.assert_allclose(found.distance, distances[i, j, s], atol=1e-14)
    np.testing.assert_allclose(
        found.point_b + radii_b[j, None] * found.normal, a[i] + offsets[i, j, s], atol=1e-13
    )

    if dim > 1 and periodic.all():  # the same lattice, very skewed
        cell = abut.Cell(vectors + np.outer(np.arange(dim) == 1, 1000 * vectors[0]))
    expected = np.unique(found.pairs[(i != j) | (not is_one_set)], axis=0)
    assert np.array_equal(abut.pairs(*sets, within=within, cell=cell, sort=True), expected)
    assert abut.count_pairs(*sets, within=within, cell=cell) == len(expected)
    assert sum(map(len, abut.iter_pairs(*sets, within=within, cell=cell))) == len(expected)

    closest = distances.min(axis=2).T + (np.diag([np.inf] * len(a)) if is_one_set else 0)
    near = abut.nearest(*sets, k=5, cell=cell)
    np.testing.assert_allclose(near.distance, np.sort(closest)[:, :5], atol=1e-13)
    np.testing.assert_allclose(
        np.take_along_axis(closest, near.index, 1), near.distance, atol=1e-13
    )
    np.testing.assert_allclose(
        np.linalg.norm(near.point - b[:, None], axis=2),
        abs(near.distance + radii_b[:, None]),
        atol=1e-13,
    )

    grid = abut.Grid([-1] * dim, 0.61, 5)
    to_sites = (
        np.linalg.norm(grid.points()[:, None, None] - a[:, None] - shifts @ vectors, axis=3).min(
            axis=2
        )
        - radii_a
    )
    field = abut.distance_field(sets[0], grid, cell=cell, nearest=True, dtype=float)
    np.testing.assert_allclose(field.distance.ravel(), to_sites.min(axis=1), atol=1e-12)
    np.testing.assert_allclose(
        to_sites[np.arange(len(to_sites)), field.nearest.ravel()], to_sites.min(axis=1), atol=1e-12
    )


@pytest.mark.parametrize("seed", range(12))
def test_neighbor_list_agrees_with_ase(seed):
    random = np.random.default_rng(seed)
    cell = np.diag(random.uniform(2, 9, 3)) + random.uniform(-1, 1, (3, 3))
    atoms = ase.Atoms(
        "H20O9C3", random.uniform(-5, 9, (32, 3)), cell=cell, pbc=random.random(3) < 0.7
    )
    cutoff = (3.5, list(random.uniform(0.5, 2, 32)), {("H", "O"): 3, (8, 8): 4, ("C", "N"): 5})[
        seed % 3
    ]
    lists = []
    for function in (abut.neighbor_list, ase.neighborlist.neighbor_list):
        rows = np.column_stack(function("ijSdD", atoms, cutoff, self_interaction=seed % 2))
        assert (np.diff(rows[:, 0]) >= 0).all()
        lists.append(rows[np.lexsort(rows[:, 4::-1].T)])
    np.testing.assert_allclose(*lists, atol=1e-12)


def test_neighbor_list_is_strict():
    atoms = ase.Atoms("H2", [[0, 0, 0], [1, 0, 0]])
    assert [len(abut.neighbor_list("d", atoms, cutoff)) for cutoff in (1, 1.001)] == [0, 2]


def test_a_field_far_along_an_open_axis_needs_few_images():
    cell = abut.Cell([1, 1, 0], [True, True, False])
    field = abut.distance_field([[0.9, 0, 0]], abut.Grid([0, 0, 1e6], 1, 1), cell=cell, dtype=float)
    assert field.distance.item() == np.hypot(0.1, 1e6)


def test_a_grid_tiles_its_cell():
    grid = abut.Grid.around(abut.Cell([8, 4]), 16)
    assert grid.shape == (16, 8) and grid.spacing.tolist() == [0.5, 0.5]


def test_bad_cells_are_refused():
    with pytest.raises(ValueError, match="singular"):
        abut.Cell([[1, 1], [2, 2]])
    with pytest.raises(ValueError, match="3 dimensions"):
        abut.pairs(np.eye(3), cell=abut.Cell([1, 1]))
    with pytest.raises(ValueError, match="points or balls"):
        abut.pairs(abut.Boxes([[0]], [[1]]), cell=abut.Cell([1]))
    with pytest.raises(MemoryError, match="images"):
        abut.contacts(np.eye(3), within=1e6, cell=abut.Cell([1, 1, 1]))
