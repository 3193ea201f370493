"""Turns what users pass into arrays that the core takes."""

import operator
from typing import Any, SupportsIndex, TypeGuard

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core

Reals = NDArray[np.floating[Any]]
Floats = NDArray[np.float64]
Indices = NDArray[np.int32]
Ids = NDArray[np.int64]

_CORE_TYPES = np.dtype(np.float64), np.dtype(np.float32)
_CUDA_DEVICES = (2, 13)  # DLPack's numbers for plain and managed memory


def gpu_of(value: Any) -> int | None:
    """The number of the GPU that an array is on."""
    if type(value) is np.ndarray or not hasattr(value, "__dlpack_device__"):
        return None
    kind, number = value.__dlpack_device__()
    return int(number) if kind in _CUDA_DEVICES else None


def as_array(value: ArrayLike, name: str) -> NDArray[Any]:
    """Real numbers in any layout, as a view of `value` where that is possible."""
    array: Any = value
    if gpu_of(array) is not None:
        raise ValueError(
            f"{name} is on a GPU, but this works only on the host, so copy it there. The GPU has "
            "pairs, count_pairs, contacts and distance_field"
        )
    try:
        if type(array) is not np.ndarray:
            if hasattr(array, "__dlpack__") and not isinstance(array, np.ndarray):
                array = np.from_dlpack(array)
            elif hasattr(array, "filled"):  # a masked entry is missing, whatever lies under it
                array = array.astype(np.float64).filled(np.nan)
            array = np.asarray(array)
        if array.dtype.kind == "O" and array.ndim != 0:
            array = array.astype(np.float64)
    except (TypeError, ValueError, BufferError, RuntimeError, OverflowError) as error:
        raise ValueError(f"{name} is not an array of numbers: {error}") from None
    if array.dtype.kind not in "fiub":
        found = type(value).__name__ if array.ndim == 0 else array.dtype
        raise ValueError(f"{name} must hold real numbers, not {found}")
    return array  # type: ignore[no-any-return]


def as_rows(value: ArrayLike, name: str) -> NDArray[Any]:
    return _with_rows(as_array(value, name), name)


def held(value: Any, name: str) -> NDArray[Any]:
    """As `as_array`, but an array on a GPU stays as it is."""
    return as_array(value, name) if gpu_of(value) is None else value


def held_rows(value: ArrayLike, name: str) -> NDArray[Any]:
    return _with_rows(held(value, name), name)


def _with_rows(array: NDArray[Any], name: str) -> NDArray[Any]:
    if len(array.shape) != 2 or array.shape[1] == 0:
        raise ValueError(f"{name} must have shape (N, D), not {tuple(array.shape)}")
    if array.shape[0] > _core.MAX_ELEMENTS:  # before a copy of it can fill the memory
        raise ValueError(f"{name} has more rows than the limit of {_core.MAX_ELEMENTS:,}")
    return array


def is_packed(value: Any, axes: int) -> TypeGuard[Reals]:
    """Whether the core takes it as it is. That is the usual case, and far quicker to tell."""
    if type(value) is not np.ndarray or value.ndim != axes or value.dtype not in _CORE_TYPES:
        return False
    flags = value.flags
    return flags.c_contiguous and flags.aligned and value.size != 0


def packed(*arrays: NDArray[Any]) -> list[Reals]:
    """Contiguous arrays of one type: float32 where that loses nothing, or else float64."""
    narrow = all(array.dtype.kind == "f" and array.itemsize <= 4 for array in arrays)
    dtype: Any = np.float32 if narrow else np.float64
    ready = [np.asarray(array, dtype, order="C") for array in arrays]
    return [array if array.flags.aligned else array.copy() for array in ready]


def as_ids(value: ArrayLike) -> Ids:
    """One id, or a list of them."""
    array = as_array(value, "ids")
    if array.ndim > 1 or (array.size and array.dtype.kind not in "iu"):
        raise ValueError(
            f"ids must be a list of integers, not {array.dtype} of shape {array.shape}"
        )
    return np.array(array, np.int64, ndmin=1, order="C")


def as_number(value: float, name: str) -> float:
    if type(value) is float:
        return value
    array = as_array(value, name)
    if array.ndim != 0:
        raise ValueError(f"{name} must be one number, not shape {array.shape}")
    return float(array)


def as_count(value: SupportsIndex, name: str, least: int = 1) -> int:
    try:
        count = operator.index(value)
    except TypeError:
        raise ValueError(f"{name} must be a whole number, not {value!r}") from None
    if count < least:
        raise ValueError(f"{name} must be at least {least}, not {count}")
    return count
