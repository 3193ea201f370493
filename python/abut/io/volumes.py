"""Writes fields for other programs. Each function takes values that are indexed [x, y, z]."""

from typing import BinaryIO

import numpy as np

from .. import _core
from .._arrays import Reals
from ..grid import Grid

_BOHR = 0.529177210544  # ångströms


def _in_3d(values: Reals, grid: Grid) -> tuple[Reals, list[float], list[float]]:
    missing = 3 - values.ndim
    spacing = grid.spacing.tolist()
    return (
        values.reshape(values.shape + (1,) * missing),
        grid.origin.tolist() + [0.0] * missing,
        spacing + spacing[:1] * missing,
    )


def write_vti(file: BinaryIO, values: Reals, grid: Grid) -> None:
    """VTK's XML image data, with the values appended raw and x running fastest."""
    values, origin, spacing = _in_3d(values, grid)
    extent = " ".join(f"0 {count - 1}" for count in values.shape)
    start, step = (" ".join(map(repr, numbers)) for numbers in (origin, spacing))
    file.write(
        f"""<?xml version="1.0"?>
<VTKFile type="ImageData" version="1.0" byte_order="LittleEndian" header_type="UInt64">
<ImageData WholeExtent="{extent}" Origin="{start}" Spacing="{step}">
<Piece Extent="{extent}"><PointData Scalars="distance">
<DataArray type="Float32" Name="distance" format="appended" offset="0"/>
</PointData></Piece>
</ImageData>
<AppendedData encoding="raw">_""".encode()
    )
    file.write((4 * values.size).to_bytes(8, "little"))
    for first in range(0, values.shape[2], 16):
        file.write(np.ascontiguousarray(values[:, :, first : first + 16].T, "<f4").data)
    file.write(b"</AppendedData>\n</VTKFile>\n")


def write_cube(file: BinaryIO, values: Reals, grid: Grid) -> None:
    """A Gaussian cube without atoms. All lengths, the values too, go from ångströms to bohr."""
    values, origin, spacing = _in_3d(values, grid)
    file.write(
        b"Distance to the nearest site, in bohr\nOUTER LOOP: X, MIDDLE LOOP: Y, INNER LOOP: Z\n"
    )
    vectors = np.vstack([origin, np.diag(spacing)]) / _BOHR
    for count, vector in zip((0, *values.shape), vectors, strict=True):
        file.write(f"{count:5d} {' '.join(f'{x:.12g}' for x in vector)}\n".encode())
    for plane in values:
        file.write(_core.format_rows(plane.astype(float) / _BOHR, "", 7, 6))
