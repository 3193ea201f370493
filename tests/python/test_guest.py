"""How the library behaves inside someone else's program."""

import multiprocessing
import subprocess
import sys
import warnings
import zlib
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

import abut
from bench import scenes


def test_import_brings_in_only_numpy():
    code = (
        "import sys, numpy; before = set(sys.modules); import abut\n"
        "print(*{name.partition('.')[0] for name in set(sys.modules) - before})"
    )
    names = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert names - sys.stdlib_module_names <= {"abut", "numpy"}


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize(
    "call",
    [
        "abut.count_pairs(np.zeros((3_000_000, 3)))",
        "abut.count_pairs(np.zeros((3_000_000, 3)), cell=abut.Cell([1, 1, 1]))",
        "abut.nearest(np.random.default_rng(0).random((300_000, 40)))",
        "abut.touches(*np.random.default_rng(0).random((2, 300_000, 30)), within=0.9)",
        "abut.pairs(np.random.default_rng(0).random((500_000, 30)), within=0.9)",
        "abut.contacts(np.random.default_rng(0).random((500_000, 30)), within=0.9)",
        "list(abut.iter_pairs(np.random.default_rng(0).random((500_000, 30)), within=0.9))",
        "abut.distance(*[abut.Bodies(abut.Ellipsoid([1, 1, 1]), np.zeros((10**6, 3)))] * 2)",
        "abut.sparse_distance_field(abut.Bodies(abut.Cone(1, 2), [0] * 3), FINE, 0.003)",
        "abut.distance_field(abut.Bodies(abut.Cone(1, 2), [0] * 3), FINE)",
        "w = abut.World(([0], [9])); w.add_balls([[1]], 0.5); w.step(0.01, 10**12)",
    ],
)
def test_ctrl_c_stops_a_long_call(script, call, threads):
    printed = script(f"""
        import os, signal, threading
        abut.set_threads({threads})
        signal.signal(signal.SIGINT, signal.default_int_handler)
        FINE = abut.Grid([0, 0, 0.5], 1e-3, [500] * 3)
        signal.alarm(30)
        threading.Timer(0.4, os.kill, (os.getpid(), signal.SIGINT)).start()  # needs the GIL
        try:
            {call}
        except KeyboardInterrupt:
            print(abut.count_pairs([[0], [0]]))
    """)
    assert printed == "1"


def test_calls_from_several_threads_agree():
    balls = abut.Balls(*scenes.balls("uniform", 20_000))
    tree, expected = abut.Tree(balls), abut.pairs(balls)

    def search(turn):
        if turn % 3 == 0:
            tree.rebuild(balls)
        return np.array_equal(abut.pairs(tree if turn % 2 else balls), expected)

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(search, range(60)))


def run_every_verb(_=None):
    x, radii = scenes.balls("uniform", 12_000)
    balls, grid, cell = abut.Balls(x, radii), abut.Grid.around(x, 40), abut.Cell(np.ptp(x, axis=0))
    cones = abut.Bodies(abut.Cone(0.5, 1), x[:2000])
    hashed, world = abut.HashGrid(), abut.World((x.min(axis=0) - 1, x.max(axis=0) + 1))
    hashed.insert(balls)
    world.add_balls(x, radii / 2, velocities=x[::-1] / 100)
    world.step(0.01, 2)
    results = (
        abut.pairs(balls),
        abut.pairs(balls, method="grid"),
        abut.count_pairs(balls, cones),
        *abut.iter_pairs(balls, chunk=10_000),
        abut.contacts(balls, cell=cell).point_a,
        abut.touches(balls, cones),
        abut.distance(cones, x[:1]).normal,
        abut.nearest(x, k=3).point,
        abut.cull(balls, abut.Balls(x[:1], 3)),
        abut.distance_field(balls, grid).distance,
        abut.sparse_distance_field(balls, grid, 0.3).tiles,
        *abut.neighbor_list("ij", SimpleNamespace(positions=x, cell=cell.vectors, pbc=True), 1),
        hashed.pairs(),
        *hashed.changes(),
        world.positions,
    )
    return [zlib.crc32(np.ascontiguousarray(result)) for result in results]


def test_every_verb_gives_the_same_bytes_in_threads_and_in_forked_children():
    expected = run_every_verb()
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(run_every_verb, range(8))) == [expected] * 8
    with (
        warnings.catch_warnings(action="ignore"),
        multiprocessing.get_context("fork").Pool(2) as pool,
    ):
        assert pool.map_async(run_every_verb, range(2)).get(120) == [expected] * 2


@pytest.mark.parametrize("variable", ["ABUT_NUM_THREADS", "OMP_NUM_THREADS"])
def test_threads_follow_the_environment(script, monkeypatch, variable):
    monkeypatch.delenv("ABUT_NUM_THREADS", raising=False)
    monkeypatch.setenv(variable, "1")
    assert script("print(abut.info().threads)") == "1"
