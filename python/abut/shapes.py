"""Shapes, which `Bodies` puts in poses. All but a hull are centred on their bounding box."""

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Floats, as_array, as_number, as_rows, packed


def _lengths(value: ArrayLike, name: str) -> Floats:
    array = as_array(value, name).astype(float)
    if array.shape not in ((2,), (3,)):
        raise ValueError(f"{name} must have 2 or 3 numbers, not shape {array.shape}")
    array.flags.writeable = False
    return array


class Shape:
    """It cannot be changed. The axis of a round one is the last."""

    _shape: _core.Shape

    def _fix(self, shape: _core.Shape, **arguments: object) -> None:
        vars(self).update(arguments, _shape=shape)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed: make a new one")

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), tuple(value for name, value in vars(self).items() if name != "_shape")

    def __repr__(self) -> str:
        return f"abut.{type(self).__name__}({', '.join(map(str, self.__reduce__()[1]))})"


class Sphere(Shape):
    """In 2D, a disc."""

    radius: float

    def __init__(self, radius: float) -> None:
        radius = as_number(radius, "radius")
        self._fix(_core.Shape.sphere(radius), radius=radius)


class Cuboid(Shape):
    """`size` is its full edge lengths."""

    size: Floats

    def __init__(self, size: ArrayLike) -> None:
        lengths = _lengths(size, "size")
        self._fix(_core.Shape.cuboid(lengths.tolist()), size=lengths)


class Ellipsoid(Shape):
    radii: Floats

    def __init__(self, radii: ArrayLike) -> None:
        lengths = _lengths(radii, "radii")
        self._fix(_core.Shape.ellipsoid(lengths.tolist()), radii=lengths)


class _AroundAxis(Shape):
    radius: float
    length: float
    _maker: str

    def __init__(self, radius: float, length: float) -> None:
        sizes = {"radius": as_number(radius, "radius"), "length": as_number(length, "length")}
        self._fix(getattr(_core.Shape, self._maker)(*sizes.values()), **sizes)


class Capsule(_AroundAxis):
    """`length` is that of its segment."""

    _maker = "capsule"


class Cylinder(_AroundAxis):
    _maker = "cylinder"


class Cone(_AroundAxis):
    """The tip is on the positive side."""

    _maker = "cone"


class Hull(Shape):
    """The convex hull of a copy of any points, even flat or collinear ones. It is not recentred."""

    vertices: Floats

    def __init__(self, vertices: ArrayLike) -> None:
        points = np.array(as_rows(vertices, "vertices"), float)
        points.flags.writeable = False
        self._fix(_core.Shape.hull(*packed(points)), vertices=points)
