"""Side-by-side timing, and the table that it fills."""

import ctypes
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

import abut

Timed = Callable[[], tuple[float, Any]]
"""Does the work once, and returns its seconds and its answer."""


@dataclass(frozen=True)
class Row:
    work: str
    peer: str
    ours: float | None = None
    theirs: float | None = None
    ratio: float | None = None
    target: str = ""
    """Such as "≥ 12" or "≤ 1.5"."""
    unit: str = "s"

    def __str__(self) -> str:
        verdict = ""
        if self.target and self.ratio is not None:
            bound = float(self.target[1:])
            met = self.ratio >= bound if self.target[0] == "≥" else self.ratio <= bound
            verdict = "" if met else " (missed)"
        ours, theirs = (self._amount(value) for value in (self.ours, self.theirs))
        ratio = "" if self.ratio is None else f"{self.ratio:.3g}"
        return (
            f"| {self.work} | {ours} | {self.peer} | {theirs} | {ratio} | {self.target}{verdict} |"
        )

    def _amount(self, value: float | None) -> str:
        if value is None:
            return ""
        if self.unit != "s":
            return f"{value:.3g} {self.unit}"
        for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
            if value >= size:
                return f"{value / size:.3g} {unit}"
        return f"{value / 1e-9:.3g} ns"


HEADER = "| Work | abut | Against | Its figure | Ratio | Target |\n" + "| --- " * 6 + "|"


def timed(work: Callable[[], Any]) -> Timed:
    def run() -> tuple[float, Any]:
        start = time.perf_counter()
        answer = work()
        return time.perf_counter() - start, answer

    return run


def race(
    ours: Timed,
    theirs: Timed,
    agree: Callable[[Any, Any], bool] | None,
    turns: int = 5,
    patience: float = 2,
) -> tuple[float, float]:
    """The median seconds of each. They take turns, so both meet the same state of the machine."""
    first, answers = zip(ours(), theirs(), strict=True)
    if agree is not None and not agree(*answers):
        raise AssertionError("the answers differ")
    del answers
    seconds: tuple[list[float], list[float]] = [], []
    for _ in range(turns if max(first) < patience else 0):
        for side, taken in zip((ours, theirs), seconds, strict=True):
            end = time.perf_counter() + 0.08
            taken.append(side()[0])
            while time.perf_counter() < end:
                taken.append(side()[0])
    if not seconds[0]:  # a peer that takes seconds is timed once
        return statistics.median(ours()[0] for _ in range(3)), first[1]
    return statistics.median(seconds[0]), statistics.median(seconds[1])


def faster(work: str, peer: str, times: tuple[float, float], target: float | None = None) -> Row:
    """How many times as fast as the peer we are."""
    return Row(work, peer, *times, times[1] / times[0], f"≥ {target}" if target else "")


def slower(work: str, peer: str, times: tuple[float, float], target: float | None = None) -> Row:
    """How many times as long as the other run this one takes."""
    return Row(work, peer, *times, times[0] / times[1], f"≤ {target}" if target else "")


def mean_of(work: str, rows: Iterable[Row], target: float) -> Row:
    ratio = statistics.geometric_mean(row.ratio for row in rows if row.ratio is not None)
    return Row(work, "", ratio=ratio, target=f"≥ {target}")


def same_pairs(ours: Any, theirs: Any) -> bool:
    keys = [np.sort(found[:, 0].astype(np.int64) << 32 | found[:, 1]) for found in (ours, theirs)]
    return bool(np.array_equal(*keys))


def data_file(name: str) -> Path | None:
    folder = os.environ.get("ABUT_DATA_DIR")
    return Path(folder, name) if folder else None


class _Timing(ctypes.Structure):
    _fields_ = (("seconds", ctypes.c_double), ("answer", ctypes.c_uint64))


@cache
def _library() -> ctypes.CDLL:
    return ctypes.CDLL(
        str(Path(__file__).parents[1] / "build/release/bench/native/libabut_bench.so")
    )


def native(name: str, *arguments: Any) -> Timed:
    """A function of `bench/native`, which times itself."""
    function = _library()[name]
    function.restype = _Timing

    def run() -> tuple[float, int]:
        info = abut.info()
        _library().configure(info.instruction_set.encode(), info.threads)
        timing = function(*(a.ctypes if isinstance(a, np.ndarray) else a for a in arguments))
        return timing.seconds, timing.answer

    return run


def on_threads(count: int, side: Timed) -> Timed:
    def run() -> tuple[float, Any]:
        abut.set_threads(count)
        try:
            return side()
        finally:
            abut.set_threads(1)

    return run


def peak_memory(setup: str, work: str) -> int:
    """The most bytes that the statement `work` adds to a fresh process, after `setup`."""
    script = f"""
import re, abut, numpy as np
from pathlib import Path
from bench import scenes
def status(key):
    return int(re.search(key + r":\\s*(\\d+)", Path("/proc/self/status").read_text())[1])
{setup}
Path("/proc/self/clear_refs").write_text("5")
before = status("VmRSS")
{work}
print((status("VmHWM") - before) * 1024)
"""
    return int(
        subprocess.run([sys.executable, "-c", script], check=True, stdout=subprocess.PIPE).stdout
    )
