"""Tables of text, as people save them."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .dialect import Dialect, find_dialect, is_blank, is_comment, is_number, split
from .frame import Table
from .names import role_of

_ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252"]


def lines_of(path: Path) -> list[str]:
    from charset_normalizer import from_path

    text = from_path(path, cp_isolation=_ENCODINGS, threshold=1.0).best()
    if text is None:
        raise ValueError("not a text file")
    return str(text).removeprefix("\ufeff").splitlines()


def _load(rows: list[str], separator: str | None, types: list[type]) -> list[NDArray[Any]]:
    dtype = np.dtype([(str(i), kind) for i, kind in enumerate(types)])
    records = np.loadtxt(rows, dtype, delimiter=separator, comments=None, quotechar='"', ndmin=1)
    return [records[name] for name in dtype.names or ()]


def _texts(cells: NDArray[Any]) -> NDArray[np.str_]:
    return np.strings.strip(cells.astype(str))


def _ids(cells: NDArray[np.str_]) -> NDArray[Any]:
    """Numbers, unless that would change how they are spelled."""
    try:
        numbers = cells.astype(np.int64)
    except (ValueError, OverflowError):
        return cells
    return numbers if (numbers.astype(str) == cells).all() else cells


def _numbers(cells: NDArray[np.str_]) -> NDArray[np.float64]:
    for written, meant in ((",", "."), ("−", "-"), ("D", "e"), ("d", "e")):
        cells = np.strings.replace(cells, written, meant)
    return cells.astype(np.float64)


def _first_true(flags: NDArray[np.bool_]) -> int | None:
    return int(flags.argmax()) if flags.any() else None


class _Untidy:
    """Rows that NumPy cannot take as they are: it gets them as text, and faults get their line."""

    def __init__(self, lines: list[str], dialect: Dialect, lines_before: int) -> None:
        self.dialect = dialect
        may_comment = is_number(dialect.example[0])
        kept = [
            i
            for i in range(dialect.first_row, len(lines))
            if not is_blank(lines[i]) and not (may_comment and is_comment(lines[i]))
        ]
        self.line_numbers = np.array(kept) + lines_before + 1
        rows = [lines[i] for i in kept]
        width = len(dialect.example)
        try:
            self.cells = list(map(_texts, _load(rows, dialect.separator, [object] * width)))
        except ValueError as error:
            for row, line in zip(rows, self.line_numbers, strict=True):
                if (found := len(split(row, dialect.separator))) != width:
                    raise ValueError(
                        f"line {line} has {found} values, but the other rows have {width}"
                    ) from None
            raise ValueError(f"not a text table ({error})") from None
        if len(self.cells[0]) != len(rows):  # a quoted cell has a line break in it
            self.line_numbers = self.line_numbers[: len(self.cells[0])]
        self.decimal_marks: dict[str, str] = {}

    def _where(self, column: int, row: int) -> str:
        name = self.dialect.names[column] if self.dialect.names else column + 1
        return f"line {self.line_numbers[row]}, column {name}: {str(self.cells[column][row])!r}"

    def column(self, index: int) -> NDArray[Any]:
        cells = self.cells[index]
        try:
            return _numbers(np.where(cells == "", "nan", cells)) if (cells != "").any() else cells
        except ValueError:
            return cells

    def numbers(self, index: int) -> NDArray[np.float64]:
        cells = self.cells[index]
        try:
            values = _numbers(cells)
        except ValueError:
            row = next(i for i, cell in enumerate(cells) if not is_number(cell))
            raise ValueError(f"{self._where(index, row)} is not a number") from None
        for mark in ".,":
            if (marked := _first_true(np.strings.find(cells, mark) >= 0)) is not None:
                self.decimal_marks.setdefault(mark, self._where(index, marked))
        if len(self.decimal_marks) > 1:
            raise ValueError(
                f"{self.decimal_marks[',']} has a comma, but {self.decimal_marks['.']} has a "
                "point: use one decimal mark, and no thousands separator"
            )
        return values


def parse(lines: list[str], dialect: Dialect, lines_before: int = 0) -> Table:
    """The rows of `lines`. Errors count `lines_before` more lines above them."""
    roles = [role_of(name) for name in dialect.names or [""] * len(dialect.example)]
    numeric = [
        role != "id" and (is_number(cell) or role is not None)
        for role, cell in zip(roles, dialect.example, strict=True)
    ]
    rows = lines[dialect.first_row :]
    if not any(map(str.strip, rows)):
        return Table([np.zeros(0) for _ in roles], dialect.names)
    try:
        columns = _load(rows, dialect.separator, [float if flag else object for flag in numeric])
        columns = [c if flag else _texts(c) for c, flag in zip(columns, numeric, strict=True)]

        def numbers(index: int) -> NDArray[Any]:
            if numeric[index]:
                return columns[index]
            return _Untidy(lines, dialect, lines_before).numbers(index)
    except ValueError:
        untidy = _Untidy(lines, dialect, lines_before)
        numbers = untidy.numbers
        columns = [untidy.cells[i] if r == "id" else untidy.column(i) for i, r in enumerate(roles)]

    columns = [_ids(c) if role == "id" else c for c, role in zip(columns, roles, strict=True)]
    if columns[-1].dtype.kind == "U" and not roles[-1] and (columns[-1] == "").all():
        columns.pop()  # each row ends in a separator
    return Table(columns, dialect.names and dialect.names[: len(columns)], numbers=numbers)


def read_table(path: Path) -> Table:
    lines = lines_of(path)
    if re.fullmatch(r"sep=.", lines[0] if lines else ""):  # Excel's hint
        lines[0] = ""
    return parse(lines, find_dialect(lines))


def read_csv(path: Path) -> Iterator[Callable[[], Table]]:
    yield lambda: read_table(path)
