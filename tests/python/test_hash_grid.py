import numpy as np
import pytest

import abut
from bench import scenes


def as_set(pairs):
    found = set(map(tuple, pairs.tolist()))
    assert len(found) == len(pairs) and pairs.dtype == np.int64
    return found


def random_bodies(random, count, dim, side):
    """Geometry full of ties, and rows of lo, hi and radius for brute force."""
    lo = random.integers(-side, side, (count, dim)) / 4
    sizes = random.choice([0, 0.25, 0.5, 1, 7, 1e-9], count, p=[0.2, 0.3, 0.3, 0.1, 0.05, 0.05])
    lo[random.random(count) < 0.02] *= 1e18
    kind = random.integers(3)
    hi = lo + (kind == 2) * sizes[:, None] * random.integers(0, 3, lo.shape)
    if kind == 2:
        hi[random.random(lo.shape) < 0.01] = np.inf
    geometry = (lo, abut.Balls(lo, sizes), abut.Boxes(lo, hi))[kind]
    return geometry, np.column_stack([lo, hi, sizes * (kind == 1)])


def brute_force(a, b, within):
    dim = a.shape[1] // 2
    a, b = a[:, None], b[None]
    gaps = np.maximum(a[..., :dim] - b[..., dim:-1], b[..., :dim] - a[..., dim:-1]).clip(0)
    return np.argwhere((gaps**2).sum(axis=2) <= (a[..., -1] + b[..., -1] + within) ** 2)


@pytest.mark.parametrize("seed", range(18))
def test_random_edits_agree_with_brute_force(seed):
    random = np.random.default_rng(seed)
    dim, within = seed % 3 + 1, (0, 0.5)[seed // 3 % 2]
    settings = [(2, 8, 32), (1.3, 1, 0), (10, 30, 100)][seed // 6]
    side = (600, 50, 20)[dim - 1]
    grid = abut.HashGrid(dim, within, *settings)
    ids, rows, reported = np.zeros(0, int), np.zeros((0, 2 * dim + 1)), set()
    for turn in range(90):
        count = int(random.choice([1, 3, 10, 150]))
        chosen = random.permutation(len(ids))[:count]
        action = random.choice(
            4, p=[0.5, 0.2, 0.2, 0.1] if len(ids) < 300 and turn < 70 else [0, 0.3, 0.3, 0.4]
        )
        geometry, fresh = random_bodies(random, count if action == 0 else len(chosen), dim, side)
        if action == 0:
            ids, rows = np.append(ids, grid.insert(geometry)), np.vstack([rows, fresh])
        elif action == 1:
            rows[chosen] = fresh
            grid.move(ids[chosen], geometry)
        elif action == 2:  # a nudge
            chosen = chosen[(rows[chosen, :dim] == rows[chosen, dim:-1]).all(axis=1)]
            rows[chosen, :-1] += np.tile(random.integers(-1, 2, (len(chosen), dim)) / 8, 2)
            grid.move(ids[chosen], abut.Balls(rows[chosen, :dim], rows[chosen, -1]))
        else:
            grid.remove(ids[chosen])
            ids, rows = np.delete(ids, chosen), np.delete(rows, chosen, axis=0)

        expected = {(a, b) for a, b in ids[brute_force(rows, rows, within)].tolist() if a < b}
        assert len(grid) == len(ids) and as_set(grid.pairs()) == expected
        geometry, fresh = random_bodies(random, count, dim, side)
        near = brute_force(fresh, rows, within)
        assert as_set(grid.query(geometry)) == set(zip(near[:, 0], ids[near[:, 1]], strict=True))
        if seed % 2 or random.random() < 0.4:
            assert [*map(as_set, grid.changes())] == [expected - reported, reported - expected]
            reported = expected


@pytest.mark.parametrize("family", scenes.FAMILIES)
def test_large_scenes_agree_with_the_tree(family):
    centers, radii = scenes.balls(family, 12_000)
    before = as_set(abut.pairs(abut.Balls(centers, radii)).astype(np.int64))
    grid = abut.HashGrid(centers.shape[1])
    grid.insert(abut.Balls(centers, radii))
    assert as_set(grid.changes()[0]) == as_set(grid.pairs()) == before
    moved = np.argsort(-radii)[:120]
    centers[moved] += 0.2 * radii[moved, None]
    grid.move(moved, abut.Balls(centers[moved], radii[moved]))
    after = as_set(abut.pairs(abut.Balls(centers, radii)).astype(np.int64))
    assert [*map(as_set, grid.changes())] == [after - before, before - after]


def test_levels_come_grow_shrink_and_go():
    centers = np.random.default_rng(0).uniform(-50, 50, (5000, 3))
    grid = abut.HashGrid()
    grid.insert(abut.Balls(centers[:32], 0.5))
    assert grid.levels == []
    grid.insert(abut.Balls(centers[32:], 0.5))
    (level,) = grid.levels
    assert level.bodies == 5000 and level.cells == 65_536 and level.span / 2 <= 1 < level.span
    grid.move(7, abut.Balls(centers[:1], 3))
    assert [(one.span / level.span, one.bodies) for one in grid.levels] == [(1, 4999), (8, 1)]
    grid.remove(np.arange(4900))
    assert [(one.bodies, one.cells) for one in grid.levels] == [(100, 1024)]
    grid.remove(np.arange(4900, 5000))
    assert grid.levels == [] and grid.insert(centers[:1]) == [5000]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda grid: grid.remove([1, 9]), r"9 \(row 1\) is unknown"),
        (lambda grid: grid.remove([1, 0]), "0 .* was removed"),
        (lambda grid: grid.move([1, 1], [[5, 5]] * 2), "1 .* is repeated"),
        (lambda grid: grid.move([1], [[5, 5]] * 2), "ids has 1 entries"),
        (
            lambda grid: grid.move([1, 2], abut.Boxes([[5, 5]] * 2, [[6, 6], [6, 4]])),
            "row 1 has lo > hi",
        ),
        (lambda grid: grid.insert([[0, 0], [0, np.nan]]), "row 1 has a NaN"),
        (lambda grid: grid.query([[0, 0, 0]]), "the grid has 2"),
        (lambda grid: abut.HashGrid(4), "dim must be"),
        (lambda grid: abut.HashGrid(hierarchy_factor=1), "hierarchy_factor"),
        (lambda grid: abut.pairs(np.zeros((2, 4)), method="grid"), "up to 3 dimensions"),
    ],
)
def test_a_bad_batch_changes_nothing(call, message):
    grid = abut.HashGrid(2)
    grid.remove(grid.insert(np.zeros((3, 2)))[0])
    grid.changes()
    with pytest.raises(ValueError, match=message):
        call(grid)
    assert grid.pairs().tolist() == [[1, 2]] and not any(map(len, grid.changes()))
    grid.remove([2, 1])
    assert grid.changes()[1].tolist() == [[1, 2]]
