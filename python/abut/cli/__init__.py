"""The `abut` command."""

import argparse
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from .. import __version__
from ..runtime import info
from . import distance, field, pairs, simulate


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\n")


def _show_info(_: argparse.Namespace) -> None:
    found = info()
    print(f"version: {found.version}")
    print(f"instruction set: {found.instruction_set} (of {', '.join(found.instruction_sets)})")
    print(f"threads: {found.threads}")
    print(f"back ends: {', '.join(found.backends)}")
    print(f"CUDA: {found.cuda}")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="abut", description="What touches what, and how far is the nearest thing."
    )
    parser.add_argument("--version", action="version", version=f"abut {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    pairs.configure(commands.add_parser("pairs", help="find all touching pairs in a file"))
    field.configure(commands.add_parser("field", help="sample the distance to what is in a file"))
    distance.configure(commands.add_parser("distance", help="the clearance of two meshes"))
    simulate.configure(commands.add_parser("simulate", help="step a world of balls"))
    commands.add_parser("info", help="show the version, instruction set and threads").set_defaults(
        run=_show_info
    )
    return parser


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.filename}: {error.strerror}"
    return " ".join(str(error).split()) or "out of memory"


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    arguments = _parser().parse_args(argv)
    try:
        arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # as after `| head`; Python would flush again at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ValueError, OSError, MemoryError, ImportError) as error:
        print(f"abut: {_cause(error)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
