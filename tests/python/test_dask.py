import os
import signal
import subprocess
import sys
import time

import distributed
import numpy as np
import pytest
import zarr

import abut
from abut import _chunks
from abut.cli import store

random = np.random.default_rng(9)
POINTS = random.uniform(0, 40, (3000, 3))
GRID = abut.Grid([-5, -5, -5], 1, [50, 47, 60])
TETRAHEDRON = abut.Mesh(np.eye(4, 3) * 30, [[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]])


def assert_plain(values, sites, grid, **options):
    np.testing.assert_allclose(
        values, abut.distance_field(sites, grid, **options).distance, atol=1e-4
    )


@pytest.mark.parametrize("band", [None, 1.5])
@pytest.mark.parametrize(
    "sites",
    [
        POINTS,
        POINTS[:2].tolist(),
        POINTS[:0],
        POINTS.round(-1),
        abut.Balls(POINTS, random.uniform(0, 1, len(POINTS)) ** 40 * 15),
        abut.Balls(POINTS[:50], 3),
        abut.Boxes(POINTS[:99], POINTS[:99] + random.uniform(0, 9, (99, 3))),
        abut.Bodies(abut.Capsule(1, 5), POINTS[:20]),
        abut.Bodies([TETRAHEDRON, abut.Sphere(4)], POINTS[:2]),
        TETRAHEDRON,
    ],
    ids=lambda sites: f"{type(sites).__name__}{len(sites)}",
)
def test_chunks_give_the_plain_field(sites, band):
    lazy = abut.dask.distance_field(sites, GRID, chunks=(16, 23, 25), band=band)
    assert (lazy.shape, lazy.dtype, lazy.chunksize) == (GRID.shape, np.float32, (16, 23, 25))
    assert_plain(lazy.compute(), sites, GRID, band=band)


def test_cells_and_planes():
    grid, cell = abut.Grid([0, 0], 0.5, [80, 33]), abut.Cell([40, 40])
    sites = POINTS[:30, :2].copy()
    lazy = [abut.dask.distance_field(sites, grid, chunks=16, cell=one) for one in (None, cell)]
    sites[:] = 0
    assert_plain(lazy[0].compute(), POINTS[:30, :2], grid)
    assert_plain(lazy[1].compute(), POINTS[:30, :2], grid, cell=cell)


def test_a_chunk_gets_only_its_survivors(monkeypatch):
    sizes, sample = [], _chunks._sample
    monkeypatch.setattr(
        _chunks, "_sample", lambda sites, **rest: sizes.append(len(sites)) or sample(sites, **rest)
    )
    lazy = abut.dask.distance_field(POINTS, GRID, chunks=10)
    assert sizes == []
    lazy[20:30, 20:30, 20:30].compute()
    assert len(sizes) == 1 and sizes[0] < len(POINTS) / 8


@pytest.mark.parametrize(
    ("sites", "chunks", "text"),
    [
        (POINTS * np.nan, 9, "NaN"),
        (POINTS[:, :2], 9, "dimensions"),
        (abut.Tree(POINTS), 9, "Tree"),
        (POINTS, 1, "chunks"),
    ],
)
def test_bad_input_is_refused_at_once(sites, chunks, text):
    with pytest.raises(ValueError, match=text):
        abut.dask.distance_field(sites, abut.Grid([0, 0, 0], 1, 200), chunks=chunks)


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(
            2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def test_a_cluster_survives_a_killed_worker(client, tmp_path):
    def kill_once(block, block_id=None):
        if block_id == (2, 2, 2) and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return block

    lazy = abut.dask.distance_field(POINTS, GRID, chunks=12)
    assert_plain(lazy.map_blocks(kill_once, meta=lazy._meta).compute(), POINTS, GRID)
    assert (tmp_path / "killed").exists()


def assert_store(path, sites):
    array = zarr.open_array(path, mode="r")
    notes = array.attrs["abut"]
    assert notes["format"] == 1
    assert_plain(
        array[:],
        sites,
        abut.Grid(notes["origin"], notes["spacing"], array.shape),
        band=notes["band"],
    )


def test_the_command_writes_through_a_scheduler(client, cli):
    np.save("points.npy", POINTS)
    words = "field", "points.npy", "--shape", 150, "--scheduler", client.scheduler.address
    assert cli(*words, "-o", "field.zarr", "--plot", "field.png")[0] == 0
    assert_store("field.zarr", POINTS)
    assert "needs -o" in cli(*words, "-o", "field.npy")[2]


def test_a_killed_run_is_completed(cli, tmp_path, monkeypatch):
    np.save("points.npy", POINTS)
    words = ["field", "points.npy", "--shape", "300", "-o", "field.zarr"]
    code = f"""
import time
from abut.cli import main, store
write = store._write
store._write = lambda *a: time.sleep(99) if a[1][0].start else write(*a)
import dask; dask.config.set(num_workers=27)
main({words})"""
    with subprocess.Popen([sys.executable, "-c", code]) as run:
        while run.poll() is None and not list(tmp_path.glob("*.unfinished/c/0/*/0")):
            time.sleep(0.05)
        run.kill()
    assert not (tmp_path / "field.zarr").exists()
    written, write = [], store._write
    monkeypatch.setattr(store, "_write", lambda *a: written.append(write(*a)))
    assert cli(*words)[0] == 0
    assert 18 <= len(written) < 27
    assert_store("field.zarr", POINTS)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["field.zarr", "points.npy"]


def test_only_the_same_job_is_resumed_and_only_our_stores_are_replaced(cli, tmp_path):
    for sites in POINTS, POINTS[:9], POINTS[9:20]:
        np.save("points.npy", sites)
        assert cli("field", "points.npy", "--shape", 20, "--band", 5, "-o", "a.zarr")[0] == 0
        assert_store("a.zarr", sites)
        if len(sites) == 9:
            (tmp_path / "a.zarr").rename(tmp_path / "a.zarr.unfinished")
    zarr.create_array("b.zarr", data=np.ones(3))
    assert "not a field that abut wrote" in cli("field", "points.npy", "-o", "b.zarr")[2]
    assert zarr.open_array("b.zarr")[:].tolist() == [1, 1, 1]
