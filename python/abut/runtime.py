"""Threads and instruction sets. Neither changes a result."""

from typing import NamedTuple

from . import _core, _gpu
from ._arrays import as_count


class Info(NamedTuple):
    version: str
    instruction_set: str
    """The one in use."""
    instruction_sets: list[str]
    """Those that this CPU can run, best first."""
    threads: int
    backends: list[str]
    cuda: str
    """The word "on", or why it is off."""


def info() -> Info:
    """The version, instruction set, threads and back ends in use."""
    version, in_use, instruction_sets, threads, backends = _core.info()
    try:
        _gpu.module()
    except RuntimeError as why:
        return Info(
            version, in_use, instruction_sets, threads, backends, str(why).removeprefix("CUDA is ")
        )
    return Info(version, in_use, instruction_sets, threads, [*backends, "cuda"], "on")


def set_threads(n: int | None) -> None:
    """Set the most threads that a call uses.

    None restores the default: `ABUT_NUM_THREADS`, or else `OMP_NUM_THREADS`, or else the CPUs
    that the process may use.
    """
    _core.set_threads(0 if n is None else min(as_count(n, "n"), 1 << 16))
