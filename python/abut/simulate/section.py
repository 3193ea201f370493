"""One table of a scene file, whose faults name their key."""

import difflib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from .._arrays import Floats


class Section:
    def __init__(self, table: object, name: str, keys: str) -> None:
        self._prefix = f"{name}." if name else ""
        if not isinstance(table, dict):
            raise ValueError(f"{name} must be a table")
        self._table: dict[str, Any] = {}
        for written, value in table.items():
            key = written.lower().replace("-", "_").replace("centre", "center")
            if key in self._table:
                raise self.fault(written, "is given twice")
            if key not in keys.split():
                close = difflib.get_close_matches(key, keys.split(), 1)
                hint = f"did you mean {close[0]}?" if close else f"the keys are {keys}"
                raise self.fault(written, f"is not a key: {hint}")
            self._table[key] = value

    def __contains__(self, key: str) -> bool:
        return key in self._table

    def fault(self, key: str, what: str) -> ValueError:
        return ValueError(f"{self._prefix}{key} {what}")

    @contextmanager
    def blamed(self, **keys: str) -> Iterator[None]:
        """Puts the section before an error, and a key in place of each argument's name."""
        try:
            yield
        except ValueError as error:
            message = str(error)
            for argument, key in keys.items():
                message = (
                    key + message.removeprefix(argument)
                    if message.startswith(argument)
                    else message
                )
            raise ValueError(
                message if message.startswith(self._prefix) else self._prefix + message
            ) from None

    def sections(self, key: str, keys: str) -> list["Section"]:
        found = self._table.get(key, [])
        tables = found if isinstance(found, list) else [found]
        return [Section(table, f"{key}[{i}]", keys) for i, table in enumerate(tables)]

    def text(self, key: str) -> str:
        if not isinstance(value := self._table[key], str):
            raise self.fault(key, "must be text in quotes")
        return value

    def numbers(self, key: str, *shapes: tuple[int, ...], default: Any = None) -> Floats:
        """A value of one of the `shapes`, in which -1 stands for any length."""
        if key not in self and default is None:
            raise self.fault(key, "is missing")
        value = self._table.get(key, default)
        try:
            array = np.array(value)
        except ValueError:
            array = np.array(None)
        for shape in shapes if array.dtype.kind in "if" else ():
            if array.ndim == len(shape) and all(
                wanted in (-1, size) for wanted, size in zip(shape, array.shape, strict=True)
            ):
                return array.astype(float)
        words = ("a number", "a list of {} numbers", "a list of {} lists of {} numbers")
        wanted = " or ".join(words[len(s)].format(*s).replace("-1 ", "") for s in shapes)
        raise self.fault(key, f"must be {wanted}, not {str(value)[:60]!r}")

    def number(self, key: str, default: float | None = None, least: float = 0) -> float:
        value = float(self.numbers(key, (), default=default))
        if not least <= value < np.inf:
            raise self.fault(key, f"must be finite and at least {least:g}, not {value:g}")
        return value

    def count(self, key: str, default: int | None = None) -> int:
        if not (value := self.number(key, default)).is_integer():
            raise self.fault(key, f"must be a whole number, not {value:g}")
        return int(value)

    def rows(self, key: str, dim: int) -> Floats:
        """One point, or a list of them."""
        return self.numbers(key, (dim,), (-1, dim)).reshape(-1, dim)

    def region(self, key: str, dim: int, default: Floats) -> Floats:
        corners = self.numbers(key, (2, dim), default=default)
        if not (np.isfinite(corners).all() and (corners[0] <= corners[1]).all()):
            raise self.fault(key, "must be a finite lower and upper corner")
        return corners
