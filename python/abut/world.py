"""Balls that move, spin and collide among static obstacles."""

import os
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arrays import Floats, Ids, Reals, as_array, as_count, as_ids, as_number, as_rows, packed
from .geometry import Balls, Geometry, view_of


def _spread(value: ArrayLike, name: str, shape: tuple[int, ...]) -> NDArray[Any]:
    array = as_array(value, name)
    if array.shape not in ((), shape, shape[1:]):
        raise ValueError(f"{name} must be one number or have shape {shape}, not {array.shape}")
    return np.broadcast_to(array, shape) if array.ndim else array


def _each(value: ArrayLike, name: str, *shape: int) -> Reals:
    return packed(_spread(value, name, shape))[0]


class _State:
    """A writable array of the world. Assigning to it copies in."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, world: "World", owner: type | None = None) -> Floats:
        if world is None:
            return self
        arrays = world._world.arrays()
        shape: tuple[int, ...] = (world.dim,)
        if self._name == "spins":
            shape = {2: (), 3: (3,)}.get(world.dim, (0,))
        return arrays[self._name].reshape(len(arrays["ids"]), *shape)

    def __set__(self, world: "World", value: ArrayLike) -> None:
        array = self.__get__(world)
        array[...] = _spread(value, self._name, array.shape)


class World:
    """A box of balls. `bounds` is (lo, hi), which gives the dimension; a bound may be infinite.

    By default `gravity` is 9.81 down the last axis. The arrays have one row a ball, in the order
    of addition. They are live until the next add or remove, and stale but safe after it.
    """

    positions = _State()
    velocities = _State()
    spins = _State()
    """(N,) in 2D and (N, 3) in 3D, in radians for each unit of time."""
    forces = _State()
    """They act, beside gravity, until they are changed."""

    def __init__(
        self, bounds: ArrayLike, gravity: ArrayLike | None = None, wall_friction: float = 0.0
    ) -> None:
        corners = as_array(bounds, "bounds")
        if corners.ndim != 2 or len(corners) != 2 or corners.size == 0:
            raise ValueError(f"bounds must be (lo, hi), of shape (2, D), not {corners.shape}")
        dim = corners.shape[1]
        pull = as_array([0] * (dim - 1) + [-9.81] if gravity is None else gravity, "gravity")
        if pull.shape != (dim,) and (pull.ndim != 0 or pull != 0):
            raise ValueError(f"gravity must be 0 or a vector of {dim} numbers, not {gravity!r}")
        lo, hi, down = np.vstack([corners, np.broadcast_to(pull, dim)]).astype(float).tolist()
        self._adopt(_core.World(lo, hi, down, as_number(wall_friction, "wall_friction")))

    def _adopt(self, world: _core.World) -> None:
        self._world = world
        self._dim = len(self.gravity)
        self._contacts: tuple[dict[str, Ids], dict[str, Floats], Floats] | None = None

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        return f"<abut.World: {len(self):,} balls in {self.dim}D at time {self.time:g}>"

    def add_balls(
        self,
        centers: ArrayLike,
        radii: ArrayLike,
        velocities: ArrayLike = 0.0,
        masses: ArrayLike | None = None,
        restitution: ArrayLike = 0.5,
        friction: ArrayLike = 0.5,
    ) -> Ids:
        """Add (N, D) balls and return their ids. Each other argument is one for all or for each.

        `masses=None` means unit density. Two balls bounce with the mean of their restitutions, and
        rub with the geometric mean of their frictions.
        """
        count, dim = as_rows(centers, "centers").shape
        return self._world.add_balls(
            Balls(centers, radii)._view(),
            _each(velocities, "velocities", count, dim),
            np.zeros(0) if masses is None else _each(masses, "masses", count),
            _each(restitution, "restitution", count),
            _each(friction, "friction", count),
        )

    def add_obstacles(self, geometry: Geometry, friction: ArrayLike = 0.5) -> Ids:
        """Add static boxes, balls, bodies or triangles. Their ids count apart from the balls'."""
        each = packed(as_array(friction, "friction"))[0]
        return self._world.add_obstacles(view_of(geometry, "geometry"), each)

    def remove_balls(self, ids: ArrayLike) -> None:
        """The other balls keep their order and their ids."""
        self._world.remove_balls(as_ids(ids))

    def remove_obstacles(self, ids: ArrayLike) -> None:
        self._world.remove_obstacles(as_ids(ids))

    def step(self, dt: float, steps: int = 1) -> None:
        """Advance by `dt`, `steps` times. Ctrl-C stops it between two steps."""
        try:
            self._world.step(as_number(dt, "dt"), min(as_count(steps, "steps", least=0), 2**63))
        finally:
            self._contacts = None

    def _last_step(self) -> tuple[dict[str, Ids], dict[str, Floats], Floats]:
        found = self._contacts = self._contacts or self._world.contacts()
        return found

    def contacts(self) -> dict[str, Ids]:
        """What touched in the last step, as sorted (K, 2) ids with the ball first.

        The keys are "ball_ball", "ball_rect", "ball_circle" and "ball_other".
        """
        return {kind: ids.copy() for kind, ids in self._last_step()[0].items()}

    def impulses(self) -> dict[str, Floats]:
        """For each of `contacts`, the (K, D) impulse on its first ball."""
        return {kind: impulses.copy() for kind, impulses in self._last_step()[1].items()}

    @property
    def wall_impulses(self) -> Floats:
        """(D, 2): the last step's normal impulse on each axis's lower and upper bound."""
        return self._last_step()[2].copy()

    @property
    def ids(self) -> Ids:
        return self._world.arrays()["ids"]

    @property
    def radii(self) -> Floats:
        return self._world.arrays()["radii"]

    @property
    def masses(self) -> Floats:
        return self._world.arrays()["masses"]

    @property
    def kinetic_energy(self) -> float:
        """Of motion and of spin."""
        spins = np.atleast_2d(self.spins.T)
        turning = (0.5 if self.dim == 2 else 0.4) * self.radii**2 * (spins**2).sum(axis=0)
        return float((self.masses * ((self.velocities**2).sum(axis=1) + turning)).sum() / 2)

    @property
    def time(self) -> float:
        return self._world.time()

    @property
    def dim(self) -> int:
        return self._dim

    @property
    def bounds(self) -> Floats:
        return np.array(self._world.options()[:2])

    @property
    def gravity(self) -> Floats:
        return np.array(self._world.options()[2])

    @property
    def wall_friction(self) -> float:
        return self._world.options()[3]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a .npy file of one record, whole or not at all: `np.load(path)["positions"]`."""
        self._world.save(os.fspath(path))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """A saved world, which goes on bit for bit like the one that never stopped."""
        world = cls.__new__(cls)
        world._adopt(_core.World.load(os.fspath(path)))
        return world
