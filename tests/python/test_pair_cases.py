"""Small inputs of the kinds that break broad phases, on every method."""

import numpy as np
import pytest

import abut

LATTICE = np.indices((30, 30, 30)).reshape(3, -1).T.astype(float)


@pytest.fixture(params=["tree", "grid"])
def find(request):
    return lambda *sets, **options: abut.pairs(*sets, **options, sort=True, method=request.param)


def test_pairs_under_one_child(find):
    lo = np.array([[0, 0], [1, 0], [10, 0], [11, 0]])
    assert find(abut.Boxes(lo, lo + np.array([2, 1]))).tolist() == [[0, 1], [2, 3]]


def test_equal_codes(find):
    lo = np.array([[0, 0, 0]] * 5 + [[5, 5, 5]])
    assert len(find(abut.Boxes(lo, lo + 1))) == 10


def test_outlier(find):
    assert len(find(np.vstack([LATTICE, [1e12] * 3]), within=1.1)) == 78_300


@pytest.mark.parametrize("shift", [0, -100])
def test_negative_coordinates(find, shift):
    points = np.array([[-1.5, 0, 0], [-1, 0, 0], [-0.25, 0, 0], [0.25, 0, 0]]) + shift
    assert find(points, within=0.6).tolist() == [[0, 1], [2, 3]]


def test_exactly_touching(find):
    points = [[0, 0, 0], [3, 4, 0]]
    assert len(find(points, within=5)) == 1
    assert len(find(points, within=np.nextafter(5, 0))) == 0
    assert len(find(abut.Balls(points, [2, 3]))) == 1
    assert len(find(abut.Boxes([[0, 0], [1, 1]], [[1, 1], [2, 2]]))) == 1


def test_boxes_that_round_apart(find):
    balls = abut.Balls([[0, 0, 0], [0.4, 0, 0]], [0.1, 0.3])
    assert len(find(balls)) == len(find(balls.boxes())) == 1


@pytest.mark.parametrize("count", [0, 1])
def test_nothing_to_pair(find, count):
    points = np.zeros((count, 3))
    for found in (find(points), find(points, np.zeros((0, 3)))):
        assert (found.dtype, found.shape) == (np.int32, (0, 2))


class Tensor:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


@pytest.mark.parametrize(
    "arrange",
    [
        np.asfortranarray,
        lambda a: np.hstack([a, a])[:, :3],
        lambda a: np.broadcast_to(a, a.shape),
        lambda a: a.astype(np.int16),
        lambda a: a.astype(">f8"),
        lambda a: a.astype(np.float16),
        lambda a: a[::-1].copy()[::-1],
        lambda a: np.frombuffer(b"." + a.tobytes(), offset=1).reshape(a.shape),
        lambda a: a.tolist(),
        Tensor,
    ],
)
def test_layout(find, arrange):
    points = np.array([[0.0, 0, 0], [1, 0, 0], [5, 0, 0], [5, 1, 0]])
    assert find(arrange(points), within=1.5).tolist() == [[0, 1], [2, 3]]


def test_nan_names_its_row(find):
    good = np.zeros((3, 3))
    bad = good.copy()
    bad[1:, 2] = np.nan
    for geometry in (bad, abut.Balls(bad, 1), abut.Balls(good, bad[:, 2]), abut.Boxes(good, bad)):
        with pytest.raises(ValueError, match="a: row 1 has a NaN"):
            find(geometry)
        with pytest.raises(ValueError, match="b: row 1 has a NaN"):
            find(good, geometry)


def test_map_coordinates(find):
    points = [[500000, y, 0] for y in (5400000.00, 5400000.10, 5400000.22)]
    assert find(points, within=0.11).tolist() == [[0, 1]]


def test_ground_plane(find):
    lo = np.random.default_rng(0).uniform(0, 60, (100_000, 3))
    plane = [-np.inf] * 3, [np.inf, np.inf, 0.5]
    found = find(abut.Boxes(np.vstack([lo, plane[0]]), np.vstack([lo + 1, plane[1]])))
    on_plane = found[:, 1] == len(lo)
    assert np.array_equal(found[on_plane, 0], np.flatnonzero(lo[:, 2] <= 0.5))
    assert np.array_equal(found[~on_plane], find(abut.Boxes(lo, lo + 1)))


@pytest.mark.parametrize("method", ["tree", "grid"])
def test_more_pairs_than_int32_counts(script, method):
    printed = script(f"""
        import resource
        resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
        points = np.zeros((70_000, 3))
        print(abut.count_pairs(points))
        try:
            abut.pairs(points, method={method!r})
        except MemoryError as error:
            print(error)
    """)
    assert printed.startswith("2449965000\n")
    assert "count_pairs" in printed and "iter_pairs" in printed


@pytest.mark.parametrize("method", ["tree", "grid"])
def test_every_forked_child_answers(script, method):
    printed = script(f"""
        import os, signal
        lattice = np.indices((30, 30, 30)).reshape(3, -1).T.astype(float)
        abut.set_threads(2)
        answered = 0
        for _ in range(1000):
            abut.pairs(lattice, within=1.1, method={method!r})
            if (child := os.fork()) == 0:
                signal.alarm(20)
                os._exit(len(abut.pairs(lattice, within=1.1, method={method!r})) != 78_300)
            answered += os.waitpid(child, 0)[1] == 0
        print(answered)
    """)
    assert printed == "1000"
