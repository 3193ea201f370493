"""How the library behaves inside someone else's program."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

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
        "abut.nearest(np.zeros((300_000, 3)))",
        "abut.distance_field(abut.Bodies(abut.Cone(1, 2), [0] * 3), abut.Grid(0, 1e-3, [400] * 3))",
        "w = abut.World(([0], [9])); w.add_balls([[1]], 0.5); w.step(0.01, 10**12)",
    ],
)
def test_ctrl_c_stops_a_long_call(script, call, threads):
    printed = script(f"""
        import os, signal, threading
        abut.set_threads({threads})
        signal.signal(signal.SIGINT, signal.default_int_handler)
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


@pytest.mark.parametrize("variable", ["ABUT_NUM_THREADS", "OMP_NUM_THREADS"])
def test_threads_follow_the_environment(script, monkeypatch, variable):
    monkeypatch.delenv("ABUT_NUM_THREADS", raising=False)
    monkeypatch.setenv(variable, "1")
    assert script("print(abut.info().threads)") == "1"
