"""Periodic cells, the neighbour list, and a whole run of the command line."""

import operator
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np

import abut

from . import scenes
from .harness import Row, data_file, faster, race, slower, timed


def _dense(count: int, seed: int) -> tuple[np.ndarray, float]:
    side = (count * np.pi / 6 / 7) ** (1 / 3)
    return scenes.balls("dense", count, seed)[0] + side / 2, side


def _same_lists(*lists: tuple[np.ndarray, ...]) -> bool:
    keys = [
        np.sort((i.astype(np.int64) << 20 | j.astype(np.int64)) * 1000 + s @ [100, 10, 1])
        for i, j, s in lists
    ]
    return bool(np.array_equal(*keys))


def neighbor_lists(seed: int) -> Iterator[Row]:
    from vesin import NeighborList

    cases = [
        (f"{count:,} dense atoms", *_dense(count, seed), 1.0, target)
        for count, target in ((60_000, 8), (200, 2))
    ]
    if (path := data_file("dhfr_water_cubic.pdb")) is not None:
        protein = abut.read(path)
        cases.append(
            ("A protein in water, 5 Å", protein.geometry, protein.cell.vectors[0, 0], 5.00001, 8)
        )
    for name, points, side, cutoff, target in cases:
        atoms = SimpleNamespace(positions=points, cell=side * np.eye(3), pbc=True)
        peer = NeighborList(cutoff=cutoff, full_list=True, n_threads=1)
        theirs = timed(partial(peer.compute, points, atoms.cell, True, "ijS", copy=False))
        yield faster(
            name,
            "vesin",
            race(timed(partial(abut.neighbor_list, "ijS", atoms, cutoff)), theirs, _same_lists),
            target,
        )


def cells(seed: int) -> Iterator[Row]:
    points, side = _dense(60_000, seed)
    search = partial(abut.pairs, points, within=1)
    for name, lean in (("a cube", 0), ("a triclinic cell", 0.4)):
        cell = abut.Cell(side * (np.eye(3) + lean * np.tri(3, k=-1)))
        yield slower(
            f"60,000 dense points in {name}",
            "open space",
            race(timed(partial(search, cell=cell)), timed(search), None),
            1.5,
        )


def command_line(seed: int) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "points.csv")
        np.savetxt(
            path,
            scenes.balls("uniform", 1_000_000, seed)[0],
            "%.9g",
            ",",
            header="x,y,z",
            comments="",
        )
        script = (
            "import sys, numpy as np; from scipy.spatial import cKDTree\n"
            "points = np.loadtxt(sys.argv[1], delimiter=',', skiprows=1)\n"
            "tree = cKDTree(points, balanced_tree=False)\n"
            "print(len(tree.query_pairs(1, output_type='ndarray')))"
        )
        ours, theirs = (
            timed(
                partial(
                    subprocess.check_output,
                    [sys.executable, *words],
                    stderr=subprocess.DEVNULL,
                    env={"OMP_NUM_THREADS": "1"},
                )
            )
            for words in (
                ["-m", "abut", "pairs", path, "--within", "1", "--count"],
                ["-c", script, path],
            )
        )
        yield faster(
            "`abut pairs` on a million CSV rows", "a script", race(ours, theirs, operator.eq, 3), 3
        )


PARTS = (neighbor_lists, cells, command_line)
