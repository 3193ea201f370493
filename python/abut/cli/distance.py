"""`abut distance`."""

import argparse
import sys
from pathlib import Path

import numpy as np

from ..proximity import distance, nearest
from ..solids import Mesh
from . import files


def configure(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Print the clearance of two meshes or sets. Meshes that cross or hold one another give 0."
    )
    parser.add_argument("files", type=Path, nargs=2, metavar="FILE")
    files.add_reading_options(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> None:
    frames = [files.load(path, arguments) for path in arguments.files]
    for path, frame in zip(arguments.files, frames, strict=True):
        if len(frame.geometry) == 0:
            raise ValueError(f"{path} has nothing in it to measure")
    files.report(*frames)
    a, b = (frame.geometry for frame in frames)
    if isinstance(a, Mesh) or isinstance(b, Mesh):
        found = distance(a, b)
        row = found.distance.argmin()
        first, second = (
            np.round(point[row], 12).tolist() for point in (found.point_a, found.point_b)
        )
        print(f"between {first} and {second}", file=sys.stderr)
        print(f"{found.distance[row]:.10g}")
    else:
        print(f"{nearest(a, b, cell=files.common_cell(frames)).distance.min():.10g}")
