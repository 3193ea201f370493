import argparse
import os
from importlib import import_module

import abut

from .harness import HEADER

SUITES = ("pairs", "world", "hash_grid", "field", "convex", "periodic", "ranks", "wide")


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description="Time abut beside its peers.")
    parser.add_argument(
        "names", nargs="*", metavar="SUITE[.PART]", help=f"default: {' '.join(SUITES)}"
    )
    parser.add_argument("--seed", type=int, default=7)
    parser.add_argument("--instruction-set", choices=abut.info().instruction_sets)
    arguments = parser.parse_args()
    if arguments.instruction_set:
        abut._core.set_instruction_set(arguments.instruction_set)
    os.environ.update(OMP_NUM_THREADS="1", IGL_NUM_THREADS="1")  # before any peer loads
    abut.set_threads(1)
    print(f"{abut.info().instruction_set}, seed {arguments.seed}\n\n{HEADER}")
    for name in arguments.names or SUITES:
        suite, _, chosen = name.partition(".")
        if suite not in (*SUITES, "gpu"):
            parser.error(f"the suites are {', '.join(SUITES)} and gpu")
        for part in import_module(f"bench.{suite}").PARTS:
            if chosen in ("", part.__name__):
                for row in part(arguments.seed):
                    print(row, flush=True)


main()
