"""Threads and instruction sets. Neither changes a result."""

from typing import NamedTuple

from . import _core
from ._arrays import as_count


class Info(NamedTuple):
    version: str
    instruction_set: str
    """The one in use."""
    instruction_sets: list[str]
    """Those that this CPU can run, best first."""
    threads: int
    backends: list[str]


def info() -> Info:
    """The version, instruction set, threads and back ends in use."""
    return Info(*_core.info())


def set_threads(n: int | None) -> None:
    """Set the most threads that a call uses.

    None restores the default: `ABUT_NUM_THREADS`, or else `OMP_NUM_THREADS`, or else the CPUs
    that the process may use.
    """
    _core.set_threads(0 if n is None else min(as_count(n, "n"), 1 << 16))
