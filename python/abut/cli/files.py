"""What the commands share in taking and making files."""

import argparse
import math
import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from .. import _core
from ..cell import Cell
from ..geometry import Balls, Boxes, view_of
from ..io import Frame, read
from ..solids import Mesh


def distance(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = -1
    if not value >= 0:
        raise argparse.ArgumentTypeError(f"expected a distance such as 0.05, not {text!r}")
    return value


def count(least: int, most: int = 10**12) -> Callable[[str], int]:
    def check(text: str) -> int:
        if not (text.isdecimal() and least <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"expected {least} to {most:,}, not {text!r}")
        return int(text)

    return check


def output_file(*suffixes: str) -> Callable[[str], Path]:
    """An option's type, which refuses a bad name before any work is done."""

    def check(text: str) -> Path:
        path = Path(text)
        if path.suffix.lower() not in suffixes:
            raise argparse.ArgumentTypeError(f"{text} must end in {' or '.join(suffixes)}")
        if not path.parent.is_dir():
            raise argparse.ArgumentTypeError(f"there is no folder {path.parent}")
        return path

    return check


picture_file = output_file(".png", ".jpg", ".pdf", ".svg")


def protect_inputs(inputs: Iterable[Path], outputs: Iterable[Path | None]) -> None:
    for output in outputs:
        if output is not None and output.exists() and any(map(output.samefile, inputs)):
            raise ValueError(f"{output} is also an input: choose another name for the output")


def _cell(text: str) -> Cell | None:
    if text.lower() == "none":
        return None
    try:
        numbers = np.array(text.replace(",", " ").split(), float)
        return Cell(numbers.reshape(math.isqrt(len(numbers)), -1) if len(numbers) > 3 else numbers)
    except ValueError as error:
        raise argparse.ArgumentTypeError(
            f"expected none, or edges such as 10,10,20 ({error})"
        ) from None


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cell",
        type=_cell,
        default=argparse.SUPPRESS,
        help="periodic edges as in 10,10,20, or 9 numbers, or none; default: the file's",
    )
    parser.add_argument(
        "--columns", metavar="NAMES", help="pick or name a table's columns, as in x,y,z,r"
    )
    parser.add_argument("--frame", type=int, default=0, metavar="N", help="counted from 0")


def load(path: Path, arguments: argparse.Namespace) -> Frame:
    """A file's frame, with its values checked so that a fault names the file."""
    frame = read(path, arguments.frame, arguments.columns)
    try:
        _core.check(view_of(frame.geometry, "the file"), "")
    except ValueError as error:
        raise ValueError(f"{path}: {str(error).removeprefix(': ')}") from None
    return replace(frame, cell=arguments.cell) if "cell" in arguments else frame


def common_cell(frames: list[Frame]) -> Cell | None:
    cells = {repr(frame.cell): frame.cell for frame in frames if frame.cell is not None}
    if len(cells) > 1:
        raise ValueError("the files have different cells: choose with --cell")
    return next(iter(cells.values()), None)


def report(*frames: Frame) -> None:
    """Say what was read, as in "22,410 balls in 3D"."""
    phrases = []
    for frame in frames:
        geometry = frame.geometry
        if isinstance(geometry, Boxes):
            (count, dim), one, many = geometry.lo.shape, "box", "boxes"
        elif isinstance(geometry, Mesh):
            (count, dim), one, many = geometry.faces.shape, "triangle", "triangles"
        elif isinstance(geometry, Balls):
            (count, dim), one, many = geometry.centers.shape, "ball", "balls"
        else:
            (count, dim), one, many = geometry.shape, "point", "points"
        phrases.append(f"{count:,} {one if count == 1 else many} in {dim}D")
        phrases[-1] += f" ({frame.missing:,} missing left out)" if frame.missing else ""
        phrases[-1] += ", periodic" if frame.cell is not None else ""
    print(" and ".join(phrases), file=sys.stderr)
