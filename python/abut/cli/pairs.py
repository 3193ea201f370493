"""`abut pairs`."""

import argparse
import sys
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from .._arrays import Indices
from .._files import replacing
from ..io import Frame
from ..search import count_pairs, pairs
from . import files

_ROWS_AT_ONCE = 1 << 16


def configure(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Find the pairs of points, balls or boxes that touch, in one file or between two. They "
        "are listed by the file's own ids, or else by row, counted from 0."
    )
    parser.add_argument("file", type=Path, metavar="FILE", help=".npy, .csv, .xyz, .ply or .dump")
    parser.add_argument("other", type=Path, nargs="?", metavar="FILE", help="a second set")
    parser.add_argument(
        "--within", type=files.distance, metavar="R", help="the largest distance that counts"
    )
    parser.add_argument("--count", action="store_true", help="print only the number of pairs")
    parser.add_argument(
        "-o", "--output", type=files.output_file(".npy", ".csv"), help="a .npy or .csv file"
    )
    parser.add_argument("--plot", type=files.picture_file, metavar="PICTURE")
    files.add_reading_options(parser)
    parser.set_defaults(run=run)


def _labels(frame: Frame) -> NDArray[Any]:
    return np.arange(len(frame.geometry)) if frame.ids is None else frame.ids


def _csv_cells(labels: NDArray[Any], ending: bytes) -> NDArray[np.uint8]:
    """Each label's bytes, padded with zeros."""
    if labels.dtype.kind == "U":
        # A spreadsheet would run these as formulas.
        formula = np.isin(labels.astype("U1"), list("=+-@\t\r"))
        labels = np.where(formula, np.strings.add("'", labels), labels)
        special = np.any([np.strings.find(labels, mark) >= 0 for mark in ',;"\n\r'], axis=0)
        quoted = np.strings.add(np.strings.add('"', np.strings.replace(labels, '"', '""')), '"')
        text = np.strings.encode(np.where(special, quoted, labels), "utf-8")
    else:
        text = labels.astype(f"S{max(len(str(labels.min())), len(str(labels.max())))}")
    cells = np.strings.add(text, ending)
    return cells.view(np.uint8).reshape(len(cells), -1)


def _write_csv(file: BinaryIO, found: Indices, frames: list[Frame]) -> None:
    file.write(b"a,b\n")
    if len(found) == 0:
        return
    first, second = _csv_cells(_labels(frames[0]), b","), _csv_cells(_labels(frames[-1]), b"\n")
    for start in range(0, len(found), _ROWS_AT_ONCE):
        a, b = found[start : start + _ROWS_AT_ONCE].T
        text = np.hstack([first.take(a, axis=0), second.take(b, axis=0)])
        file.write(text.tobytes().translate(None, b"\0"))


def _save(path: Path, found: Indices, frames: list[Frame]) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        if path.suffix.lower() == ".csv":
            _write_csv(file, found, frames)
        elif all(frame.ids is None for frame in frames):
            np.save(file, found)
        else:
            a, b = _labels(frames[0])[found[:, 0]], _labels(frames[-1])[found[:, 1]]
            np.save(file, np.column_stack([a, b]))


def run(arguments: argparse.Namespace) -> None:
    paths = [path for path in (arguments.file, arguments.other) if path is not None]
    files.protect_inputs(paths, [arguments.output, arguments.plot])
    frames = [files.load(path, arguments) for path in paths]
    sets = [frame.geometry for frame in frames]
    if arguments.within is None and all(isinstance(one, np.ndarray) for one in sets):
        raise ValueError(f"{paths[0]} has points: say how near is near, as in --within 0.05")
    within = arguments.within or 0.0
    cell = files.common_cell(frames)
    files.report(*frames)

    if arguments.count and arguments.output is None:
        print(count_pairs(*sets, within=within, cell=cell))
    else:
        try:
            found = pairs(*sets, within=within, cell=cell, sort=True)
        except MemoryError:
            raise MemoryError(
                "the pairs do not fit in memory: use --count, or a smaller --within"
            ) from None
        if arguments.output is None:
            _write_csv(sys.stdout.buffer, found, frames)
        else:
            _save(arguments.output, found, frames)
        if arguments.count:
            print(len(found))

    if arguments.plot is not None:
        from ..pictures.pairs import draw_pairs

        figure = draw_pairs(sets, within, cell, " and ".join(path.name for path in paths))
        with replacing(arguments.plot) as draft:
            figure.savefig(draft)
