"""Files that other libraries wrote."""

import runpy
import sys
from pathlib import Path

import ase.build
import ase.io
import laspy
import numpy as np
import pytest
from pypcd4 import Encoding, PointCloud

import abut


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("a.xyz", "extxyz"),
        ("a.pdb", "proteindatabank"),
        ("a.gro", "gromacs"),
        ("a.cif", "cif"),
        ("a.data", "lammps-data"),
    ],
)
def test_molecular_formats(tmp_path, name, kind):
    atoms = ase.build.bulk("Mg").repeat((2, 2, 2))
    atoms.translate(0.05 * atoms.cell.array.sum(axis=0))
    ase.io.write(tmp_path / name, atoms, format=kind)
    frame = abut.read(tmp_path / name)
    np.testing.assert_allclose(frame.geometry, atoms.positions, atol=0.006)
    np.testing.assert_allclose(frame.cell.vectors, atoms.cell.array, atol=0.006)
    if kind != "cif":  # which does not say how long it is
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-130])
        with pytest.raises(ValueError, match=name):
            abut.read(tmp_path / name)


def test_a_placeholder_is_no_cell(tmp_path):
    (tmp_path / "a.pdb").write_text(
        "CRYST1    1.000    1.000    1.000  90.00  90.00  90.00 P 1           1\n"
        "ATOM      7  CA  MET A   1      38.296  20.158  39.260  1.00  0.00\n"
    )
    frame = abut.read(tmp_path / "a.pdb")
    assert frame.cell is None and frame.ids == [7] and frame.attributes["element"] == [""]


@pytest.mark.parametrize("name", ["a.las", "a.laz"])
def test_las(tmp_path, name):
    cloud = laspy.create(point_format=3)
    cloud.x, cloud.y, cloud.z = points = np.arange(300).reshape(3, -1) / 4 + 5.4e6
    cloud.write(tmp_path / name)
    assert np.array_equal(abut.read(tmp_path / name).geometry, points.T)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-68])
    with pytest.raises(ValueError, match=name):
        abut.read(tmp_path / name)


@pytest.mark.parametrize("encoding", [Encoding.ASCII, Encoding.BINARY, Encoding.BINARY_COMPRESSED])
def test_missing_points_keep_the_others_rows(cli, encoding):
    PointCloud.from_xyz_points(np.array([[np.nan] * 3, [0, 0, 0], [9, 9, 9], [1, 0, 0]])).save(
        "a.pcd", encoding
    )
    assert cli("pairs", "a.pcd", "--within", 1) == (
        0,
        "a,b\n1,3\n",
        "3 points in 3D (1 missing left out)\n",
    )


def test_a_missing_extra_names_its_command(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "laspy", None)
    Path("a.las").write_text("?")
    assert "pip install 'abut[scans]'" in cli("pairs", "a.las")[2]


def test_the_command_line_uses_the_files_cell(cli):
    Path("a.xyz").write_text('2\nLattice="9 0 0 0 9 0 0 0 9"\nH 0 0 0\nH 8 0 0\n')
    counts = [
        cli("pairs", "a.xyz", "--within", 1, "--count", *more)[1]
        for more in ([], ["--cell", "none"], ["--cell", "20,9,9"])
    ]
    assert counts == ["1\n", "0\n", "0\n"]
    assert cli("field", "a.xyz", "--shape", 9, "-o", "a.npy")[0] == 0
    assert np.load("a.npy")[0, 8, 0] == 1


def test_real_periodic_files(data):
    for name, within, count, frames in (
        ("dhfr_water_cubic.pdb", 5.0001, 597_152, 1),
        ("crystal_triclinic_ext.xyz", 6, 8924, 3),
        ("polymer.lammpstrj", 5, 1696, 42),
        ("depth_capture_nan_binary.pcd", 0.0105, 1_386_830, 1),
    ):
        first, *rest = abut.frames(data / name)
        assert (
            len(abut.contacts(first.geometry, within=within, cell=first.cell)),
            len(rest) + 1,
        ) == (count, frames)
    spheres = np.fromfile(data / "periodic_packing.xyzd").reshape(-1, 4)
    cell = abut.Cell([20.0823593086113] * 3)
    assert (
        abut.count_pairs(abut.Balls(spheres[:, :3], spheres[:, 3] / 2), within=0.01, cell=cell)
        == 33_493
    )


def test_waters_first_shell(data):
    example = runpy.run_path(Path(__file__).parents[2] / "examples/water_rdf.py")
    edges = np.linspace(0, 6, 61)
    assert 2.65 < edges[example["oxygen_rdf"](data / "dhfr_water_cubic.pdb", edges).argmax()] < 2.85
