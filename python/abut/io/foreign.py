"""Calls to the parsers of other libraries."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np


@contextmanager
def parsing(what: str) -> Iterator[None]:
    """They meet a damaged file with any kind of exception."""
    try:
        with np.errstate(invalid="raise", over="ignore", divide="ignore"):
            yield
    except Exception as error:
        if isinstance(error, MemoryError | ImportError) or getattr(error, "errno", None):
            raise
        raise ValueError(f"not a whole {what} ({error})") from None
