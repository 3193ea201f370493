"""How a text table is written, and where its rows begin."""

import csv
import re
from dataclasses import dataclass

from .names import role_of

_NUMBER = re.compile(
    r"[-+−]?((\d+([.,]\d+|\.)?|\.\d+)([ed][-+−]?\d+)?|nan|inf(inity)?)", re.IGNORECASE
)
# A spreadsheet's #DIV/0!, #N/A or ##### is a bad cell.
_COMMENT = re.compile(r"\s*(#(?![A-Z/0]+[!?]|N/?[ADV]\b|#{3,}[,;\t] *[-\d])|//|%)")
_BLANK = re.compile(r'[\s,;|"]*')
_SAMPLE = 40


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell.strip()) is not None


def is_blank(line: str) -> bool:
    return _BLANK.fullmatch(line) is not None


def is_comment(line: str) -> bool:
    return _COMMENT.match(line) is not None


def split(line: str, separator: str | None) -> list[str]:
    """A line's cells. None separates at any white space."""
    if separator is None:
        line = line.replace("\t", " ").strip()
    try:
        return next(csv.reader([line], delimiter=separator or " ", skipinitialspace=True), [])
    except csv.Error as error:
        raise ValueError(f"not a text table ({error})") from None


@dataclass(frozen=True)
class Dialect:
    separator: str | None
    example: list[str]
    """The cells of a typical row."""
    names: list[str] | None
    first_row: int
    """Its index among the lines."""


def _numbers_in(cells: list[str]) -> int:
    return sum(map(is_number, cells))


def _names_in(line: str, separator: str | None, width: int) -> list[str] | None:
    """The line's cells, if it is a header."""
    bare = re.sub(r"^\s*(#|//|%)+\s*(?=\w)", "", line)
    if separator is None:  # keep "x (m)" together
        bare = re.sub(r"\s+(?=[(\[])", "", bare)
    cells = [cell.strip() for cell in split(bare, separator)]
    known = sum(role_of(cell) is not None for cell in cells)
    if separator is not None and len(cells) == width - 1:  # the rows may end in a separator
        cells.append("")
    if len(cells) == width and known >= min(2, width):
        return cells
    if known >= 2 and known * 2 > len(cells) and not is_comment(line):
        raise ValueError(f"the header has {len(cells)} names, but the rows have {width} values")
    return None


def _is_row(line: str, separator: str | None, example: list[str]) -> bool:
    """Generous, so that a row with a mistake in it does not pass for a title."""
    if is_comment(line) and is_number(example[0]):
        return False
    cells = split(line, separator)
    found = _numbers_in(cells)
    if len(cells) == len(example):
        return found * 2 >= _numbers_in(example) and found > 0
    return found > 1 and found == len(cells)


def find_dialect(lines: list[str]) -> Dialect:
    """The separator is the one that finds the most numbers in rows from all over the file."""
    step = max(1, len(lines) // _SAMPLE)
    spread = lines[::step] + lines[-_SAMPLE:] if step > 1 else lines
    sample = [line for line in spread if not is_blank(line)]
    sample = [line for line in sample if not is_comment(line)] or sample
    separator = max(
        ("\t", ";", "|", ",", None),
        key=lambda candidate: sum(_numbers_in(split(line, candidate)) for line in sample),
    )
    rows = [cells for line in sample if _numbers_in(cells := split(line, separator))]
    if not rows:
        raise ValueError("found no rows of numbers")
    shapes = [(len(cells), _numbers_in(cells)) for cells in rows]
    example = rows[shapes.index(max(shapes, key=lambda shape: (shapes.count(shape), shape)))]

    # Everything below a header is a row, whatever it looks like.
    shape = (len(example), _numbers_in(example))
    for index, line in enumerate(lines):
        cells = split(line, separator)
        if (len(cells), _numbers_in(cells)) == shape and _is_row(line, separator, example):
            break
        if names := _names_in(line, separator, len(example)):
            return Dialect(separator, example, names, index + 1)

    first = next(i for i, line in enumerate(lines) if _is_row(line, separator, example))
    above = [line for line in lines[:first] if not is_blank(line) and not is_comment(line)]
    cells = [cell.strip() for cell in split(above[-1], separator)] if above else []
    is_header = len(cells) == len(example) and all(cells[1:])
    return Dialect(separator, example, cells if is_header else None, first)
