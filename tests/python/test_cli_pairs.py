from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread

import abut

BALLS = "id,x,y,r\n30,0,0,1\n10,2,0,1\n20,9,0,1\n"


def test_pairs_are_listed_by_the_files_ids(cli):
    Path("a.csv").write_text(BALLS)
    assert cli("pairs", "a.csv") == (0, "a,b\n30,10\n", "3 balls in 2D\n")
    assert cli("pairs", "a.csv", "--within", 5, "--count", "-o", "out.npy")[1] == "2\n"
    assert np.load("out.npy").tolist() == [[30, 10], [10, 20]]


def test_two_files(cli):
    Path("a.csv").write_text(BALLS)
    np.save("b.npy", [[50, 50], [9, 1]])
    assert cli("pairs", "a.csv", "b.npy", "-o", "out.csv")[0] == 0
    assert Path("out.csv").read_text() == "a,b\n20,1\n"


def test_ids_stay_text_in_a_spreadsheet(cli):
    Path("a.csv").write_text('id,x,y\n=1+1,0,0\n"b, ""c""",0,0\n')
    assert cli("pairs", "a.csv", "--within", 0)[1] == 'a,b\n\'=1+1,"b, ""c"""\n'


@pytest.mark.parametrize("content", [BALLS, "x,y,z\n0,0,0\n", "xmin,xmax\n0,inf\n1,2\n"])
def test_plot(cli, content):
    Path("a.csv").write_text(content)
    assert cli("pairs", "a.csv", "--within", 1, "--plot", "out.png")[0] == 0
    assert imread("out.png").std() > 0.01


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["missing.csv"], "missing.csv: No such file"),
        (["points.csv"], "--within"),
        (["points.csv", "--within", "-1"], "expected a distance"),
        (["points.csv", "--within", "1", "-o", "points.csv"], "also an input"),
        (["points.csv", "--within", "1", "-o", "out.doc"], "must end in"),
        (["points.csv", "--within", "1", "-o", "no/out.csv"], "no folder"),
        (["nan.csv", "--within", "1", "-o", "points.csv"], "nan.csv: row 1 has a NaN"),
    ],
)
def test_a_mistake_gets_one_line(cli, words, cause):
    Path("points.csv").write_text("x,y\n0,0\n")
    Path("nan.csv").write_text("x,y\n0,0\n1,nan\n")
    status, output, errors = cli("pairs", *words)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert cause in errors
    assert Path("points.csv").read_text() == "x,y\n0,0\n"


def test_info(cli):
    assert f"instruction set: {abut.info().instruction_set}" in cli("info")[1]


@pytest.mark.parametrize(
    ("name", "within", "count"),
    [
        ("lidar_frame_binary.ply", 0.05, 13_241_960),
        ("autzen_airborne.xyz", 3.0005, 302_810),
        ("us_county_boxes.csv", 0, 10_352),
        ("us_border_arc_boxes.csv", 0, 23_705),
        ("liggghts_bed.dump", 0, 56_836),
        ("liggghts_bed.dump", 1e-5, 57_673),
    ],
)
def test_real_files(data, cli, name, within, count):
    assert cli("pairs", data / name, "--within", within, "--count")[1] == f"{count}\n"
    geometry = abut.read(data / name).geometry
    grid = abut.HashGrid(2 if name.startswith("us") else 3, within)
    grid.insert(geometry)
    assert len(abut.pairs(geometry, within=within, method="grid")) == count
    assert len(grid.pairs()) == len(grid.changes()[0]) == count
