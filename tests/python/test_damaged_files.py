"""Seeded fuzzing: a damaged file is read, or else refused with a `ValueError` that names it.

`ABUT_FUZZ_ROUNDS` sets how many changed copies of each sample are tried.
"""

import contextlib
import io
import os
import random
import re

import numpy as np
import pytest

import abut
from abut.simulate.scene import load_scene

ROUNDS = int(os.environ.get("ABUT_FUZZ_ROUNDS", "150"))
WORDS = (
    b"", b"0", b"-1", b"1e999", b"nan", b"x", b'"', b"1,5", b"4294967296", b"9" * 30, b"\n", b"\0",
    b"\xff", b"[]", b"true", b"#", b"1e-320",
)  # fmt: skip
CORNERS = "0 0 0\n1 0 0\n0 1 0\n"
PLY = (
    "ply\nformat {} 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
    "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
)


def as_npy(array):
    np.save(stream := io.BytesIO(), array)
    return stream.getvalue()


SAMPLES = {
    "a.csv": 'Grains\nid;x;y;r;name\n1;0,5;2;1;"a"\n\n2;3;4,25;1;b\n',
    "a.txt": "# corners\n" + CORNERS,
    "a.xyz": '2\nLattice="5 0 0 0 5 0 0 0 5" Properties=species:S:1:pos:R:3:q:I:1 pbc="T T F"\n'
    "O 0 0 0 1\nH 1 0 0 2\n" * 2,
    "a.pdb": "CRYST1   50.000   50.000   50.000  90.00  90.00  90.00 P 1           1\nMODEL 1\n"
    "ATOM      7  CA  MET A   1      38.296  20.158  39.260  1.00  0.00           C\nENDMDL\n",
    "a.gro": "Water\n 2\n    1SOL     OW    1   0.126   1.624   1.679\n"
    "    1SOL    HW1    2   0.190   1.661   1.747\n   1.8   1.8   1.8\n",
    "a.dump": "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS xy xz yz pp pp ff\n"
    "0 9 1\n0 9 0\n0 9 0\nITEM: ATOMS id xs ys zs radius\n1 0 0 0 1\n2 0.5 0 0 1\n" * 2,
    "a.data": "Title\n\n2 atoms\n1 atom types\n0 9 xlo xhi\n0 9 ylo yhi\n0 9 zlo zhi\n"
    "1 0 0 xy xz yz\n\nAtoms # sphere\n\n1 1 1.0 2.5 0 0 0\n2 1 1.0 2.5 1 0 0\n",
    "a.obj": "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nf 1/1/1 2/1/1 3/1/1\nf -1 -2 -3 -4\n",
    "a.stl": "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\n"
    "endloop\nendfacet\nendsolid a\n",
    "b.stl": bytes(80) + b"\1\0\0\0" + np.arange(12, dtype="<f4").tobytes() + bytes(2),
    "a.ply": PLY.format("ascii") + CORNERS + "3 0 1 2\n",
    "b.ply": PLY.format("binary_little_endian").encode()
    + np.eye(3, dtype="<f4").tobytes()
    + b"\3"
    + np.arange(3, dtype="<i4").tobytes(),
    "a.npy": as_npy(np.eye(3)),
    "a.toml": "bounds = [[0, 0], [9, 9]]\ndt = 0.01\nseed = 1\n[[balls]]\ncount = 5\n"
    "radius = [0.2, 0.3]\nspeed = 1\n[[boxes]]\nlo = [1, 1]\nhi = [2, 2]\ncopies = 2\n"
    "offset = [2, 0]\n[[circles]]\nregion = [[0, 4], [9, 6]]\nspacing = 2\nradius = 0.1\n",
}


def damaged(content, chance):
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(content) + 1)
        words = list(re.finditer(rb"[\w.-]+", content))
        lines = content.splitlines(keepends=True)
        match chance.randrange(6):
            case 0:
                content = content[:at]
            case 1:
                content = content[:at] + chance.randbytes(1) + content[at + 1 :]
            case 2 if lines:
                line = chance.randrange(len(lines))
                lines[line : line + 1] = chance.choices(lines, k=chance.randrange(3))
                content = b"".join(lines)
            case _ if words:
                start, end = chance.choice(words).span()
                content = content[:start] + chance.choice(WORDS) + content[end:]
    return content


@pytest.mark.parametrize("name", SAMPLES)
def test_damage_is_read_or_refused(tmp_path, name):
    path, sample, chance = tmp_path / name, SAMPLES[name], random.Random(name)
    sample = sample.encode() if isinstance(sample, str) else sample
    read = load_scene if name.endswith(".toml") else lambda path: list(abut.frames(path))
    path.write_bytes(sample)
    assert read(path)
    faults = {}
    for _ in range(ROUNDS):
        path.write_bytes(content := damaged(sample, chance))
        try:
            read(path)
        except Exception as error:
            if not (isinstance(error, ValueError) and name in str(error)):
                faults[repr(error)[:60]] = content
    assert not faults, "\n".join(map(str, faults.items()))


def checksum_of(record):
    """The saved world's, so that damage gets past it."""
    total = 0
    for name in record.dtype.names[3:-1]:
        column = np.ravel(record[name])
        for word in column.view(f"u{column.itemsize}").tolist():
            total = (total ^ word) * 0x9E3779B97F4A7C15 % 2**64
            total = ((total << 29 | total >> 35) + 1) % 2**64
    return total


@pytest.mark.parametrize("dim", [2, 3])
def test_a_made_up_world_is_stepped_or_refused(tmp_path, dim):
    world, path = abut.World(([0] * dim, [4] * dim)), tmp_path / "world.npy"
    world.add_balls(np.linspace([0.5] * dim, [2] * dim, 5), 0.5, restitution=0)
    world.add_obstacles(abut.Bodies([abut.Hull(np.eye(dim)), abut.Cone(1, 1)], [2] * dim))
    world.add_obstacles(abut.Boxes([[3] * dim], [[4] * dim]))
    world.step(0.01, 100)
    world.save(path)
    header, clean, chance = path.read_bytes()[:2048], np.load(path), random.Random(dim)
    assert checksum_of(clean) == clean["checksum"]
    stepped = 0
    for _ in range(ROUNDS):
        record = clean.copy()
        for name in chance.sample(record.dtype.names[:-1], chance.randint(1, 2)):
            column = record[name].reshape(-1)
            values = [0, -1, 1, 2, 3, 7, -5, 2**31 - 1, -(2**31)]
            values += [np.nan, np.inf, -np.inf, 1e-30, 1e29, 0.5] * (column.dtype.kind == "f")
            column[chance.randrange(len(column) or 1) :][:1] = np.array(chance.choice(values))
        record["checksum"] = checksum_of(record)
        path.write_bytes(header + record.tobytes())
        with contextlib.suppress(ValueError):
            loaded = abut.World.load(path)
            loaded.impulses()
            loaded.step(0.01, 2)
            stepped += 1
    assert 0 < stepped < ROUNDS
