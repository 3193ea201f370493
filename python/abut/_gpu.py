"""Carries arrays that are on a GPU to the CUDA module, and its results back to their library."""

import importlib.util
import sys
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from . import _core
from ._arrays import gpu_of, held_rows
from .geometry import Balls, Boxes
from .tree import Tree

_POINTS, _BALLS, _BOXES = range(3)
# DLPack's numbers for streams.
_DEFAULT_STREAM, _NO_WAIT = 1, -1


@cache
def module() -> Any:
    if _core.CUDA_OFF:
        raise RuntimeError(f"CUDA is off: {_core.CUDA_OFF}")
    if importlib.util.find_spec("._cuda", __package__) is None:
        raise RuntimeError("CUDA is off: the target _cuda has not been built")
    cuda = importlib.import_module("._cuda", __package__)
    if why := cuda.why_unavailable():
        raise RuntimeError(f"CUDA is off: {why}")
    return cuda


class Library:
    """A library whose stream is not known, such as JAX: all work is finished before it goes on."""

    export_stream = _DEFAULT_STREAM

    def __init__(self, array: Any, device: int) -> None:
        self.space = array.__array_namespace__() if hasattr(array, "__array_namespace__") else None
        self.queue: tuple[int, int, object] = device, _DEFAULT_STREAM, self

    def packed(self, array: Any, dtype: str) -> Any:
        return (
            self.space.astype(array, getattr(self.space, dtype), copy=False)
            if self.space
            else array
        )

    def can_write(self, array: Any) -> bool:
        return bool(getattr(getattr(array, "flags", None), "c_contiguous", False))

    def adopt(self, result: Any) -> Any:
        if self.space is None:
            return result
        # It could give our memory back while its own kernels still read it, so it gets a copy.
        copy = self.space.asarray(self.space.from_dlpack(result), copy=True)
        copy.__dlpack__(stream=_DEFAULT_STREAM)
        self.finish()
        return copy

    def finish(self) -> None:
        module().synchronize(self.queue)

    def export(self, array: Any) -> Any:
        return array.__dlpack__(stream=self.export_stream)


class _OnItsStream(Library):
    export_stream = _NO_WAIT
    space: Any

    def adopt(self, result: Any) -> Any:
        return self.space.from_dlpack(result)

    def finish(self) -> None:
        pass


class _Torch(_OnItsStream):
    def __init__(self, array: Any, device: int) -> None:
        self.space = sys.modules["torch"]
        stream = self.space.cuda.current_stream(device)
        self.queue = device, stream.cuda_stream, stream

    def packed(self, array: Any, dtype: str) -> Any:
        return array.detach().to(getattr(self.space, dtype)).contiguous()

    def can_write(self, array: Any) -> bool:
        return array.is_contiguous() and not array.requires_grad

    def export(self, array: Any) -> Any:
        return self.space.to_dlpack(array)


class _CuPy(_OnItsStream):
    def __init__(self, array: Any, device: int) -> None:
        self.space = sys.modules["cupy"]
        stream = self.space.cuda.get_current_stream(device)
        self.queue = device, stream.ptr, stream

    def packed(self, array: Any, dtype: str) -> Any:
        with array.device:
            return self.space.ascontiguousarray(array, dtype)


def _library_of(array: Any) -> type[Library]:
    for name, base, library in ("torch", "Tensor", _Torch), ("cupy", "ndarray", _CuPy):
        if isinstance(array, getattr(sys.modules.get(name), base, ())):
            return library
    return Library


def type_name(array: Any) -> str:
    return str(array.dtype).rpartition(".")[2]


def _arrays(geometry: Any, name: str) -> Iterator[tuple[str, Any]]:
    if isinstance(geometry, Boxes):
        yield from ((f"{name}.lo", geometry.lo), (f"{name}.hi", geometry.hi))
    elif isinstance(geometry, Balls):
        yield f"{name}.centers", geometry.centers
        if len(getattr(geometry.radii, "shape", ())) != 0:
            yield f"{name}.radii", geometry.radii
    elif not isinstance(geometry, int | float | None):
        yield name, geometry


class Call:
    """One call of a verb, on the device and the stream of its arrays."""

    def __init__(self, arrays: list[tuple[str, Any]]) -> None:
        name, first = next((name, array) for name, array in arrays if gpu_of(array) is not None)
        device, library = gpu_of(first), _library_of(first)
        for other_name, other in arrays:
            if (place := gpu_of(other)) != device:
                where = "not on a GPU" if place is None else f"on GPU {place}"
                raise ValueError(f"{name} is on GPU {device}, but {other_name} is {where}")
            if _library_of(other) is not library:
                raise ValueError(f"{name} and {other_name} must be arrays of one library")
        self.module = module()
        self.library = library(first, device or 0)

    def set_of(self, geometry: Any, name: str) -> tuple[int, Any, Any, float]:
        if isinstance(geometry, Boxes):
            boxes = Boxes(geometry.lo, geometry.hi)  # checks the shapes as they are now
            lo, hi = self._packed(name, boxes.lo, boxes.hi)
            return _BOXES, lo, hi, 0.0
        if not isinstance(geometry, Balls):
            return _POINTS, self._packed(name, held_rows(geometry, name))[0], None, 0.0
        balls = Balls(geometry.centers, geometry.radii)
        (centers,) = self._packed(name, balls.centers)
        if len(balls.radii.shape) == 0:
            return _BALLS, centers, None, float(balls.radii)
        return _BALLS, centers, self._packed(name, balls.radii)[0], 0.0

    def _packed(self, name: str, *arrays: Any) -> list[Any]:
        types = {type_name(array) for array in arrays}
        if any("complex" in one for one in types):
            raise ValueError(f"{name} must hold real numbers")
        dtype = "float32" if types <= {"float32", "float16", "bfloat16"} else "float64"
        return [self.library.export(self.library.packed(array, dtype)) for array in arrays]

    def writable(self, out: Any, shape: tuple[int, ...]) -> Any:
        if tuple(out.shape) != shape or not self.library.can_write(out):
            raise ValueError(f"out must be a writable, C-contiguous array of shape {shape}")
        return self.library.export(out)

    def run(self, verb: str, *arguments: Any) -> Any:
        results = getattr(self.module, verb)(self.library.queue, *arguments)
        self.library.finish()
        if isinstance(results, tuple):
            return [None if one is None else self.library.adopt(one) for one in results]
        return results if isinstance(results, int) else self.library.adopt(results)


def _is_surely_on_host(geometry: Any) -> bool:
    kind = type(geometry)
    if kind is Boxes:
        return type(geometry.lo) is type(geometry.hi) is np.ndarray
    if kind is Balls:
        return type(geometry.centers) is type(geometry.radii) is np.ndarray
    return kind is np.ndarray or geometry is None or kind is Tree


def call_for(**sets: Any) -> Call | None:
    """None if all arrays are on the host."""
    for geometry in sets.values():
        if not _is_surely_on_host(geometry):
            break
    else:
        return None
    arrays = [one for name, geometry in sets.items() for one in _arrays(geometry, name)]
    return Call(arrays) if any(gpu_of(array) is not None for _, array in arrays) else None
