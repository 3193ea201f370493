"""Meshes, and shapes in poses."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Indices, Reals, as_array, as_rows, packed
from .geometry import GeometrySet
from .shapes import Shape


class Mesh(GeometrySet):
    """Triangles: (V, 3) vertices and (N, 3) rows of them. It can be a shape too.

    `pairs`, `contacts` and `nearest` see its triangles. Elsewhere it is one solid, whose inside is
    where the winding number's magnitude exceeds 1/2.
    """

    def __init__(self, vertices: ArrayLike, faces: ArrayLike) -> None:
        self.vertices, self.faces = as_rows(vertices, "vertices"), as_rows(faces, "faces")
        if self.vertices.shape[1] != 3 or self.faces.shape[1] != 3:
            raise ValueError("vertices and faces must have 3 columns")
        if self.faces.size and self.faces.dtype.kind not in "iu":
            raise ValueError(f"faces must be integers, not {self.faces.dtype}")

    def __len__(self) -> int:
        return len(self.faces)

    def __repr__(self) -> str:
        return f"<abut.Mesh: {len(self):,} triangles>"

    def _arrays(self) -> tuple[Reals, Indices]:
        faces = self.faces
        if faces.dtype != np.int32:  # a row out of range must not wrap into it
            faces = faces.astype(np.int64).clip(-1, 2**31 - 1)
        return packed(self.vertices)[0], np.require(faces, np.int32, ["C", "A"])

    def _view(self) -> _core.Solids:
        return _core.Solids.mesh(*self._arrays())


def _native_shape(shape: object) -> _core.Shape:
    if isinstance(shape, Mesh):
        return _core.Shape.solid(*shape._arrays())
    if not isinstance(shape, Shape):
        raise ValueError(
            f"shapes must be shapes such as abut.Sphere(1), not {type(shape).__name__}"
        )
    return shape._shape


class Bodies(GeometrySet):
    """Shapes in poses: a shape's point p goes to `R @ p + position`.

    Each argument is one for all bodies, or one for each. `rotations` is matrices, a SciPy
    `Rotation`, or in 2D angles.
    """

    def __init__(
        self,
        shapes: Shape | Mesh | Sequence[Shape | Mesh],
        positions: ArrayLike,
        rotations: Any = None,
    ) -> None:
        self.shapes, self.positions, self.rotations = (
            shapes,
            as_array(positions, "positions"),
            rotations,
        )
        if self.positions.ndim not in (1, 2) or self.positions.shape[-1] not in (2, 3):
            raise ValueError(
                f"positions must have shape (N, D) or (D,) in 2D or 3D, not {self.positions.shape}"
            )
        len(self)

    def _shapes(self) -> Sequence[object]:
        return self.shapes if isinstance(self.shapes, Sequence | np.ndarray) else [self.shapes]

    def _matrices(self) -> NDArray[Any]:
        dim, given = self.positions.shape[-1], self.rotations
        if given is None:
            return np.eye(dim)[None]
        array = as_array(given.as_matrix() if hasattr(given, "as_matrix") else given, "rotations")
        if dim == 2 and array.ndim < 2:
            with np.errstate(invalid="ignore"):
                cos, sin = np.cos(array, dtype=float), np.sin(array, dtype=float)
            return np.stack([cos, -sin, sin, cos], axis=-1).reshape(-1, 2, 2)
        if array.shape[-2:] != (dim, dim) or array.ndim > 3:
            raise ValueError(f"rotations must have shape (N, {dim}, {dim}), not {array.shape}")
        return array.reshape(-1, dim, dim)

    def __len__(self) -> int:
        counts = {
            len(self._shapes()),
            len(np.atleast_2d(self.positions)),
            len(self._matrices()),
        } - {1}
        if len(counts) > 1:
            raise ValueError(f"shapes, positions and rotations differ in length: {sorted(counts)}")
        return max(counts, default=1)

    def __repr__(self) -> str:
        return f"<abut.Bodies: {len(self):,} in {self.positions.shape[-1]}D>"

    def _view(self) -> _core.Solids:
        shapes, matrices = self._shapes(), self._matrices()
        natives = {shape: _native_shape(shape) for shape in dict.fromkeys(shapes)}
        positions = np.atleast_2d(self.positions)[: None if len(matrices) else 0]
        return _core.Solids.bodies(
            list(map(natives.__getitem__, shapes)), *packed(positions), *packed(matrices)
        )
