"""What test_mpi.py runs under mpirun. Each rank makes the whole scene, and brings a share of it."""

import numpy as np
import pytest
from mpi4py import MPI

import abut
from bench import scenes

comm = MPI.COMM_WORLD
COUNT = 3000


def deals(x):
    """Which rank brings each element."""
    yield np.random.default_rng(1).integers(comm.size, size=len(x))
    yield np.argsort(np.argsort(x[:, -1])) * comm.size // len(x)
    yield np.full(len(x), comm.size - 1)


def check(make, x, **options):
    ids = np.random.default_rng(2).permutation(len(x)) * 2**40 - 2**45
    rows = abut.pairs(make(slice(None)), **options)
    rows = np.where(ids[rows[:, :1]] < ids[rows[:, 1:]], rows, rows[:, ::-1])
    for homes in deals(x):
        own = homes == comm.rank
        found, (owned, halo, _) = abut.mpi._search(
            comm, make(own), ids[own], options.get("within", 0.0), options.get("cell"), 5000
        )
        expected = ids[rows[own[rows[:, 0]]]]
        assert found.dtype == np.int64
        assert np.array_equal(found[np.lexsort(found.T)], expected[np.lexsort(expected.T)])
        assert owned <= 1.5 * len(x) / comm.size + 1
    return owned + halo


def check_balls(x, r, **options):
    return check(lambda rows: abut.Balls(x[rows], r[rows]), x, **options)


def families():
    for family in scenes.FAMILIES:
        x, r = scenes.balls(family, COUNT)
        held = check_balls(x, r)
        assert comm.size < 3 or family in ("dense", "polydisperse") or held < 0.8 * COUNT
        x, r = x.astype(np.float32), r.astype(np.float32)[:, None]
        check(lambda rows, x=x, r=r: abut.Boxes((x - r)[rows], (x + r)[rows]), x, within=0.2)


def degenerate():
    random = np.random.default_rng(3)
    for x, within in [
        (random.integers(0, 14, (COUNT, 3)) * 0.1, 0.1),
        (np.zeros((600, 2)), 0),
        (random.uniform(0, 100, (COUNT, 1)), 0.05),
        (random.uniform(0, 3, (COUNT, 6)), 0.8),
        (random.uniform(0, 20, (COUNT, 3)) + 5e11, 1),
        (random.uniform(-1, 1, (300, 3)) * 1e308, 1e160),
        (np.ones((2, 3)), 0),
    ]:
        check(x.__getitem__, x, within=within)
    lo = random.uniform(0, 20, (COUNT, 3))
    hi = lo + random.exponential(0.5, lo.shape)
    lo[random.random(lo.shape) < 0.01], hi[random.random(lo.shape) < 0.01] = -np.inf, np.inf
    check(lambda rows: abut.Boxes(lo[rows], hi[rows]), lo)
    assert abut.mpi.pairs(comm, np.zeros((0, 3)), []).shape == (0, 2)


def cells():
    random = np.random.default_rng(4)
    for dim, side, periodic in (3, 14, True), (2, 50, [True, False]), (3, 1.2, True):
        vectors = side * (np.eye(dim) + random.uniform(-0.3, 0.3, (dim, dim)))
        x = random.uniform(-2, 3, (COUNT if side > 2 else 40, dim)) @ vectors
        r = random.uniform(0.1, 0.6, len(x))
        check_balls(x, r, cell=abut.Cell(vectors, periodic), within=0.1)
        check(x.__getitem__, x, cell=abut.Cell(vectors, periodic), within=1)


def unlike_shares():
    x = np.full((1, 2), comm.rank, np.float32 if comm.rank % 2 else np.float64)
    found = abut.mpi.pairs(comm, abut.Balls(x, 1.5 if comm.rank % 2 else 0), [comm.rank])
    odd = [[comm.rank, comm.rank + 2]] if comm.rank % 2 and comm.rank + 2 < comm.size else []
    assert (
        sorted(found.tolist()) == [[comm.rank, comm.rank + 1]] * (comm.rank + 1 < comm.size) + odd
    )


def errors():
    x, ids, last = np.zeros((2, 3)), np.arange(2) + 2 * comm.rank, comm.size - 1
    faults = [
        ({"a": x + np.nan}, f"rank {last}: a: row 0 has a NaN"),
        ({"a": "text"}, f"rank {last}: a must hold real numbers"),
        ({"ids": ids[:1]}, "a has 2 elements, but ids has 1"),
        ({"ids": ids * 0 - 1}, "two elements have the id -1"),
        ({"within": -1}, "within must not be negative"),
    ]
    if comm.size > 1:
        faults += [
            ({"within": 1}, "the same within and cell"),
            ({"cell": abut.Cell([1, 1, 1])}, "the same within and cell"),
            ({"a": x[:, :2]}, "one kind of geometry"),
            ({"a": x + 9, "ids": [0, 1]}, "two elements have the id 0"),
        ]
    for fault, text in faults:
        with pytest.raises(ValueError, match=text):
            abut.mpi.pairs(comm, **{"a": x, "ids": ids, **(fault if comm.rank == last else {})})


for part in errors, families, degenerate, cells, unlike_shares:
    part()
comm.Barrier()
if comm.rank == 0:
    print("passed")
