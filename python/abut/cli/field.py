"""`abut field`."""

import argparse
import math
import shutil
import sys
from pathlib import Path

import numpy as np

from .._arrays import Reals
from .._files import replacing
from ..field import distance_field
from ..grid import Grid
from ..io import Frame
from ..io.volumes import write_cube, write_vti
from . import files
from .progress import progress
from .store import write_store


def configure(parser: argparse.ArgumentParser) -> None:
    parser.description = "Sample the signed distance to what is in a file, on a grid around it."
    parser.add_argument("file", type=Path, metavar="FILE")
    size = parser.add_mutually_exclusive_group()
    size.add_argument(
        "--shape",
        type=files.count(2, 2**30),
        default=128,
        metavar="N",
        help="samples on the longest axis",
    )
    size.add_argument("--spacing", type=files.distance, metavar="H")
    parser.add_argument("--band", type=files.distance, metavar="B", help="clamp values to ±B")
    parser.add_argument(
        "-o",
        "--output",
        type=files.output_file(".npy", ".vti", ".cube", ".zarr"),
        help="a .npy, .vti or .cube file, or a .zarr store",
    )
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="a Dask cluster's, for a .zarr store"
    )
    parser.add_argument("--plot", type=files.picture_file, metavar="PICTURE", help="draw slices")
    files.add_reading_options(parser)
    parser.set_defaults(run=run)


def _grid_for(frame: Frame, arguments: argparse.Namespace) -> Grid:
    if arguments.spacing is not None and not 0 < arguments.spacing < math.inf:
        raise ValueError("--spacing must be positive")
    if frame.cell is not None and frame.cell.is_orthogonal and frame.cell.periodic.all():
        longest = frame.cell.vectors.max()
        return Grid.around(
            frame.cell,
            max(2, round(longest / arguments.spacing)) if arguments.spacing else arguments.shape,
        )
    if arguments.spacing is None:
        return Grid.around(frame.geometry, arguments.shape)
    fine = Grid.around(frame.geometry, 2**16)
    extent = fine.spacing * (np.array(fine.shape) - 1)
    steps = np.ceil(extent / arguments.spacing).clip(0, 2**40)
    return Grid(
        fine.origin + (extent - steps * arguments.spacing) / 2,
        arguments.spacing,
        steps.astype(int) + 1,
    )


def _plot(values: Reals, grid: Grid, arguments: argparse.Namespace) -> None:
    if arguments.plot is not None:
        from ..pictures.field import draw_field

        with replacing(arguments.plot) as draft:
            draw_field(values, grid, arguments.file.name).savefig(draft)


def run(arguments: argparse.Namespace) -> None:
    output: Path | None = arguments.output
    if output is None and arguments.plot is None:
        raise ValueError("say where the field goes, as in -o field.npy or --plot field.png")
    is_store = output is not None and output.suffix.lower() == ".zarr"
    if arguments.scheduler is not None and not is_store:
        raise ValueError("--scheduler needs -o field.zarr")
    files.protect_inputs([arguments.file], [output, arguments.plot])
    frame = files.load(arguments.file, arguments)
    grid = _grid_for(frame, arguments)
    size = 4 * math.prod(grid.shape)
    # A store is compressed, and may be partly there. If the disk fills, it can be completed later.
    if output is not None and size > shutil.disk_usage(output.parent).free * (
        100 if is_store else 1
    ):
        raise ValueError(
            f"the field would take {size / 1e9:,.0f} GB, more than is free: use a smaller --shape"
        )
    files.report(frame)
    origin, shape = ", ".join(f"{x:.9g}" for x in grid.origin), " × ".join(map(str, grid.shape))
    print(f"{shape} samples from ({origin}), {grid.spacing[0]:.9g} apart", file=sys.stderr)

    def compute(out: Reals | None) -> Reals:
        with progress("Sampling") as show:
            return distance_field(
                frame.geometry, grid, band=arguments.band, cell=frame.cell, out=out, progress=show
            ).distance

    if output is not None and is_store:
        with progress("Sampling") as show:
            values = write_store(output, frame, grid, arguments.band, arguments.scheduler, show)
    elif output is not None and output.suffix.lower() == ".npy":  # it may be larger than memory
        with replacing(output) as draft:
            values = compute(np.lib.format.open_memmap(draft, "w+", np.float32, grid.shape))
    else:
        try:
            values = compute(None)
        except MemoryError:
            raise MemoryError(
                "the field does not fit in memory: use -o field.npy, or a smaller --shape"
            ) from None
        if output is not None:
            with replacing(output) as draft, draft.open("wb") as file:
                (write_vti if output.suffix.lower() == ".vti" else write_cube)(file, values, grid)
    _plot(values, grid, arguments)
