"""Pairs over MPI, and fields in chunks."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

import abut

from . import scenes
from .harness import Row, faster, peak_memory, race, slower, timed


def mpirun(ranks: int, *command: str) -> str:
    """What it prints, under Open MPI with one thread on each rank."""
    root = Path(__file__).parents[1]
    options = ["--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "--timeout", "600"]
    done = subprocess.run(
        ["mpirun", *options, "--mca", "btl", "self,vader", "-n", str(ranks), *command],
        cwd=root,
        env={
            **os.environ,
            "ABUT_NUM_THREADS": "1",
            "OMP_NUM_THREADS": "1",
            "PYTHONPATH": str(root),
        },
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return done.stdout.strip()


def _on_rank(family: str, count: int, deal: str, seed: int, turns: int) -> None:
    from mpi4py import MPI

    comm = MPI.COMM_WORLD
    x, r = scenes.balls(family, count, seed)
    order = np.argsort(np.argsort(x[:, 2])) if deal == "slabs" else np.arange(count)
    ids = np.flatnonzero(order * comm.size // count == comm.rank)
    share, whole = abut.Balls(x[ids], r[ids]), abut.Balls(x, r)
    seconds: list[list[float]] = [[], [], []]
    for _ in range(turns):
        comm.Barrier()
        start = time.perf_counter()
        found, traffic = abut.mpi._search(comm, share, ids, 0.0, None)
        comm.Barrier()
        seconds[0].append(time.perf_counter() - start)
        start = time.perf_counter()
        abut.pairs(share)
        comm.Barrier()
        seconds[2].append(time.perf_counter() - start)
        if comm.rank == 0:
            alone, expected = timed(lambda: abut.pairs(whole))()
            seconds[1].append(alone)
        waiting = comm.Ibarrier()
        while not waiting.Test():  # a rank that spins would slow the one that works
            time.sleep(0.01)
    sums, report = comm.reduce(np.append(found.sum(0), len(found))), comm.gather(traffic)
    if comm.rank == 0:
        if sums.tolist() != [*expected.sum(0), len(expected)]:
            raise AssertionError("the answers differ")
        print(json.dumps([[statistics.median(one) for one in seconds], report]))


def _run(ranks: int, *arguments: Any) -> Any:
    code = f"from bench.ranks import _on_rank; _on_rank{arguments!r}"
    return json.loads(mpirun(ranks, sys.executable, "-m", "mpi4py", "-c", code))


def speed(seed: int) -> Iterator[Row]:
    for deal, target in ("slabs", 1.6), ("random", 1):
        (ours, alone, apart), _ = _run(2, "uniform", 4_000_000, deal, seed, 15)
        yield faster(f"4M uniform balls on 2 ranks, {deal}", "one thread", (ours, alone), target)
        if deal == "slabs":
            yield faster("The slabs with no exchange and no ids", "one thread", (apart, alone))


def balance(seed: int) -> Iterator[Row]:
    for family in "uniform", "clustered", "outliers":
        owned, halo, _ = np.transpose(_run(16, family, 1_000_000, "random", seed, 1)[1])
        yield Row(
            f"1M {family} on 16 ranks: fullest rank",
            "the mean",
            ratio=owned.max() / owned.mean(),
            target="≤ 1.5",
        )
        yield Row(f"1M {family} on 16 ranks: halo", "", 100 * halo.sum() / owned.sum(), unit="%")


def traffic(seed: int) -> Iterator[Row]:
    """Fits the model of docs/clusters.md."""
    terms, halos, sent = [], [], []
    for ranks, count in (4, 10**6), (8, 10**5), (8, 2 * 10**6), (16, 10**6), (27, 3 * 10**5):
        _, halo, nbytes = np.mean(_run(ranks, "uniform", count, "random", seed, 1)[1], axis=0)
        each, inner = count / ranks, 1 - ranks ** (-1 / 3)
        terms.append([each * (1 - 1 / ranks), each ** (2 / 3) * inner, ranks - 1])
        halos.append(halo)
        sent.append(nbytes - 40 * max(256 * ranks, 16384) * (1 - 1 / ranks))  # less the samples
    table = np.array(terms)
    ratios = np.array(halos) / table[:, 1]
    yield Row(f"h, from {ratios.min():.2f} to {ratios.max():.2f}", "", ratios.mean(), unit="")
    rest = np.array(sent) - 44 * np.array(halos)
    weights, *_ = np.linalg.lstsq(table[:, ::2] / rest[:, None], np.ones(len(rest)))
    worst = abs(table[:, ::2] @ weights / rest - 1).max()
    for name, weight in zip("mc", weights, strict=True):
        yield Row(f"{name}, with errors up to {worst:.1%}", "", weight, unit="B")


def chunks(seed: int) -> Iterator[Row]:
    points = np.random.default_rng(seed).uniform(0, 1023, (100_000, 3))
    grid = abut.Grid([0, 0, 0], 1, [1024] * 3)
    corners = abut.dask.distance_field(points, grid, chunks=128).map_blocks(
        lambda block: block[:1, :1, :1].copy(), chunks=(1, 1, 1)
    )
    out = np.ones(grid.shape, np.float32)  # so that the plain field pays for no fresh pages
    times = race(
        timed(lambda: corners.compute(scheduler="synchronous")),
        timed(
            lambda out=out: (
                abut.distance_field(points, grid, out=out).distance[::128, ::128, ::128].copy()
            )
        ),
        lambda a, b: np.allclose(a, b, atol=1e-4),
        patience=60,
    )
    yield slower("1024³ field of 100,000 points, in chunks", "the plain field", times, 1.3)
    del out
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/points.npy", points)
        words = ["field", f"{folder}/points.npy", "--shape", "1024", "-o", f"{folder}/field.zarr"]
        start = time.perf_counter()
        peak = peak_memory("", f"from abut.cli import main; assert main({words}) == 0") / 1e9
        yield Row("The same from a file to Zarr, all cores", "", time.perf_counter() - start)
        yield Row("Its memory", "", peak, None, peak, "≤ 1.5", "GB")


PARTS = (speed, balance, traffic, chunks)
