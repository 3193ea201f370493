"""Libraries that only some users need."""

from importlib import import_module
from typing import Any


def extra(module: str, name: str) -> Any:
    """The module, or else an error that says how to install the extra `name`."""
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(f"this needs {module}: pip install 'abut[{name}]' ({error})") from None
