"""Sets of elements. They view the caller's arrays, whose values are checked at each call."""

from typing import TypeAlias

from numpy.typing import ArrayLike

from . import _core
from ._arrays import as_array, as_rows, held, held_rows, is_packed, packed


class GeometrySet:
    """What all sets but points have in common."""

    def __len__(self) -> int:
        raise NotImplementedError

    def _view(self) -> _core.View | _core.Solids:
        raise NotImplementedError

    def boxes(self) -> "Boxes":
        """Each element's bounding box in float64: if two elements touch, so do their boxes."""
        return Boxes(*_core.bounds(self._view()))


class Boxes(GeometrySet):
    """Axis-aligned boxes from their corners, (N, D) each. Bounds may be infinite."""

    def __init__(self, lo: ArrayLike, hi: ArrayLike) -> None:
        self.lo = lo = held_rows(lo, "lo")
        self.hi = hi = held_rows(hi, "hi")
        if lo.shape != hi.shape:
            raise ValueError(f"lo has shape {lo.shape}, but hi has shape {hi.shape}")

    def __len__(self) -> int:
        return len(self.lo)

    def __repr__(self) -> str:
        return f"<abut.Boxes: {len(self):,} in {self.lo.shape[1]}D>"

    def _view(self) -> _core.View:
        lo, hi = self.lo, self.hi
        if is_packed(lo, 2) and is_packed(hi, 2) and lo.dtype is hi.dtype:
            return _core.View.boxes(lo, hi)
        return _core.View.boxes(*packed(as_rows(self.lo, "lo"), as_rows(self.hi, "hi")))


class Balls(GeometrySet):
    """Discs, spheres or balls of any dimension: (N, D) centres, and (N,) radii or one for all."""

    def __init__(self, centers: ArrayLike, radii: ArrayLike) -> None:
        self.centers = centers = held_rows(centers, "centers")
        self.radii = radii = held(radii, "radii")
        if radii.shape not in ((), (len(centers),)):
            raise ValueError(
                f"radii must be one number or have shape ({len(centers)},), not {radii.shape}"
            )

    def __len__(self) -> int:
        return len(self.centers)

    def __repr__(self) -> str:
        return f"<abut.Balls: {len(self):,} in {self.centers.shape[1]}D>"

    def _view(self) -> _core.View:
        if is_packed(self.centers, 2) and (is_packed(self.radii, 1) or is_packed(self.radii, 0)):
            return _core.View.balls(self.centers, self.radii)
        centers, radii = as_rows(self.centers, "centers"), as_array(self.radii, "radii")
        return _core.View.balls(*packed(centers), *packed(radii))


Geometry: TypeAlias = GeometrySet | ArrayLike
"""An array is a set of points."""


def view_of(geometry: Geometry, name: str) -> _core.View | _core.Solids:
    if isinstance(geometry, GeometrySet):
        return geometry._view()
    return _core.View.points(*packed(as_rows(geometry, name)))
