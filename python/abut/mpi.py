"""Pairs of a scene that is spread over MPI ranks."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._arrays import Ids, as_ids, as_number
from ._extras import extra
from .cell import Cell, native_cell
from .geometry import Geometry, view_of


class _Transport:
    def __init__(self, comm: Any) -> None:
        self.all_gather, self.all_to_all, self._comm = comm.Allgather, comm.Alltoall, comm

    def transfer(self, messages: list[tuple[int, bool, memoryview]]) -> None:
        requests = [
            (self._comm.Isend if is_outgoing else self._comm.Irecv)(memory, rank)
            for rank, is_outgoing, memory in messages
        ]
        extra("mpi4py.MPI", "mpi").Request.Waitall(requests)


def _search(
    comm: Any,
    a: Geometry,
    ids: ArrayLike,
    within: float,
    cell: Cell | None,
    largest_message: int = 2**30,
) -> tuple[Ids, tuple[int, int, int]]:
    """The pairs, and this rank's own elements, halo elements and bytes sent."""
    if not isinstance(comm, extra("mpi4py.MPI", "mpi").Intracomm):
        raise ValueError(f"comm must be an mpi4py communicator, not {type(comm).__name__}")

    def arguments() -> tuple[_core.View, Ids, float, _core.Cell | None]:
        view = view_of(a, "a")
        if not isinstance(view, _core.View):
            raise ValueError("a must be points, balls or boxes")
        if getattr(ids, "dtype", None) == np.uint64 and np.max(ids, initial=0) >= 2**63:
            raise ValueError("ids must be below 2**63")
        return view, as_ids(ids), as_number(within, "within"), native_cell(cell)

    own = comm.Dup()
    try:
        fault = None
        try:
            prepared = arguments()
        except Exception as error:
            fault = f"rank {own.rank}: {error}"
        if first := next(filter(None, own.allgather(fault)), None):
            raise ValueError(first)
        return _core.pairs_of_ranks(_Transport(own), own.rank, own.size, largest_message, *prepared)
    finally:
        own.Free()


def pairs(
    comm: Any, a: Geometry, ids: ArrayLike, *, within: float = 0.0, cell: Cell | None = None
) -> Ids:
    """The (K, 2) ids of this rank's pairs, smaller first. All ranks of `comm` call it.

    Each brings any share of the points, balls or boxes, with ids that no other element has. A pair
    comes out once, on the rank that brought its first element. Bad input on one rank raises on all.
    """
    return _search(comm, a, ids, within, cell)[0]
