"""What the commands share in taking and making files."""

import argparse
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from .. import _core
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


def add_reading_options(parser: argparse.ArgumentParser) -> None:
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
    return frame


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
    print(" and ".join(phrases), file=sys.stderr)
