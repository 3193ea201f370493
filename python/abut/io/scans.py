"""PCD, LAS and LAZ point clouds."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from .._extras import extra
from .foreign import parsing
from .frame import Table


def read_pcd(path: Path) -> Iterator[Callable[[], Table]]:
    """NaN marks a missing point. The others keep their row numbers, as ids."""
    library = extra("pypcd4", "scans")
    with parsing("PCD file"):
        cloud = library.PointCloud.from_path(path)
        records = np.atleast_1d(cloud.pc_data)
        present = ~np.isnan([records[axis] for axis in "xyz"]).any(axis=0)
    if len(records) != cloud.metadata.points:
        raise ValueError(
            f"the file is cut short in point {len(records)} of {cloud.metadata.points}"
        )
    columns = {name: records[name][present] for name in records.dtype.names or ()}
    if missing := len(records) - int(present.sum()):
        columns.setdefault("id", np.flatnonzero(present))
    yield lambda: Table(list(columns.values()), list(columns), missing=missing)


def read_las(path: Path) -> Iterator[Callable[[], Table]]:
    """Points that are withheld count as missing."""
    library = extra("laspy", "scans")
    with parsing("LAS or LAZ file"), library.open(path) as reader:
        count, points = reader.header.point_count, reader.read_points(-1)
    if len(points) != count:
        raise ValueError(f"the file is cut short in point {len(points)} of {count}")
    present = np.asarray(points["withheld"]) == 0
    names = [
        name.lower() if name in "XYZ" else name for name in points.point_format.dimension_names
    ]
    columns = {name: np.asarray(points[name])[present] for name in names}
    if missing := count - int(present.sum()):
        columns.setdefault("id", np.flatnonzero(present))
    yield lambda: Table(list(columns.values()), list(columns), missing=missing)
