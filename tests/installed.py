"""Run by the Python of an environment that has abut's wheel, and nothing else of the checkout."""

import ctypes
import subprocess
import sys
from importlib.metadata import files
from pathlib import Path

import numpy as np

import abut

assert Path(abut.__file__).is_relative_to(sys.prefix)
assert {"LICENSE", "NOTICE.md", "Apache-2.0.txt"} <= {file.name for file in files("abut")}
loaded = Path("/proc/self/maps").read_text()
assert "libtbb" not in loaded and "libhwy" not in loaded, "the system's libraries are in use"

lattice = np.indices((40, 40, 40)).reshape(3, -1).T
assert len(abut.pairs(abut.Balls(lattice, 0.5))) == 3 * 39 * 40 * 40
ctypes.CDLL("libtbb.so.12", ctypes.RTLD_GLOBAL)
assert abut.count_pairs(lattice, within=1) == 3 * 39 * 40 * 40
subprocess.run([Path(sys.prefix, "bin/abut"), "info"], check=True)
