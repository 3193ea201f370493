"""Writes a field to a Zarr store, under another name until it is whole."""

import json
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .._arrays import Reals
from .._chunks import Chunks, Window
from .._extras import extra
from ..grid import Grid
from ..io import Frame

_FORMAT = 1
_CHUNK_EDGES = {1: 2**21, 2: 2048, 3: 128}


def _notes_of(path: Path) -> Any:
    """What abut wrote about the store, or None if there is none. Anything else is left alone."""
    if not path.exists():
        return None
    try:
        return json.loads((path / "zarr.json").read_text())["attributes"]["abut"]
    except (OSError, ValueError, KeyError):
        if path.is_dir() and not any(path.iterdir()):
            return None
        raise ValueError(f"{path} is not a field that abut wrote: choose another name") from None


def _write(array: Any, window: Window, values: Reals) -> None:
    array[window] = values


def _compute(
    graph: dict[Any, Any], keys: list[Any], scheduler: str | None, done: Callable[[], None]
) -> None:
    if scheduler is None:
        wanted = set(keys)
        with extra("dask.callbacks", "dask").Callback(
            posttask=lambda key, *_: done() if key in wanted else None
        ):
            extra("dask.threaded", "dask").get(graph, keys)
        return
    distributed = extra("distributed", "dask")
    with distributed.Client(scheduler) as client:
        for _ in distributed.as_completed(client.get(graph, keys, sync=False), with_results=True):
            done()


def write_store(
    path: Path,
    frame: Frame,
    grid: Grid,
    band: float | None,
    scheduler: str | None,
    show: Callable[[float], None],
) -> Any:
    """Computes the chunks that an earlier run of the same job left out. Returns the array."""
    zarr = extra("zarr", "dask")
    path = path.resolve()
    draft, edge = path.with_name(f"{path.name}.unfinished"), _CHUNK_EDGES[len(grid.shape)]
    field = Chunks(frame.geometry, grid, edge, band, frame.cell)
    notes = {
        "format": _FORMAT,
        "origin": grid.origin.tolist(),
        "spacing": grid.spacing.tolist(),
        "band": band if band != np.inf else None,
        "job": field.name,
    }
    _notes_of(path)
    if _notes_of(draft) != notes:
        zarr.create_array(
            draft,
            shape=grid.shape,
            chunks=[min(edge, count) for count in grid.shape],
            dtype="float32",
            fill_value=np.nan,
            compressors=zarr.codecs.BloscCodec(cname="lz4", clevel=1, shuffle="shuffle"),
            dimension_names=list("xyz"[: len(grid.shape)]),
            attributes={"abut": notes},
            overwrite=True,
        )
    array = zarr.open_array(draft, mode="r+")

    def missing() -> set[tuple[int, ...]]:  # Zarr gives a chunk its name only when it is whole
        return {
            i for i in field.windows if not (draft / array.metadata.encode_chunk_key(i)).exists()
        }

    wanted, name = missing(), extra("dask.base", "dask").tokenize(field.name, str(draft))
    shares = (1 - left / len(field.windows) for left in reversed(range(len(wanted))))
    graph = field.graph(name, wanted, partial(_write, array))
    _compute(graph, [(name, *index) for index in wanted], scheduler, lambda: show(next(shares)))
    if missing():
        raise ValueError(f"the workers did not write to {draft}: they must share that folder")
    for scrap in list(draft.rglob("*.partial")):  # of a run that was killed
        scrap.unlink()
    if path.exists():  # it is moved first, so that half of it is never left under its name
        path.rename(draft / "replaced")
        shutil.rmtree(draft / "replaced")
    draft.rename(path)
    return zarr.open_array(path, mode="r")
