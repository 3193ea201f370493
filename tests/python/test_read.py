import numpy as np
import pytest

import abut

CENTERS, RADII = [[0.5, 1, -2], [3, 4.25, 5]], [0.5, 1.5]


@pytest.fixture
def read(tmp_path):
    def run(content, name="scene.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return abut.read(path, **options)

    return run


@pytest.mark.parametrize(
    "content",
    [
        "x,y,z,r\n0.5,1,-2,0.5\n3,4.25,5,1.5\n",
        "x\ty\tz\tr\r\n0.5\t1\t-2\t0.5\r\n3\t4.25\t5\t1.5",
        "\ufeffX;Y;Z;Radius\n0,5;1;-2;0,5\n3;4,25;5;1,5\n",
        "x,y,z,r\n0.5,1,-2,0.5\n3,4.25,5,1.5\n".encode("utf-16"),
        "Körner, 2 Stück\n\nr,z,y,x\n0.5,-2,1,0.5\n,,,\n\n1.5,5,4.25,3\n".encode("cp1252"),
        "# x y z diameter\n 0.5  1   -2  1\n# second\n 3  4.25  5  3\n",
        'name,x (m),y (m),z (m),r (m)\n"a, b",0.5,1,-2,0.5\nc,3,4.25,5,1.5\n',
        'x,y,z,r\n"0,5",1,-2,"0,5"\n3,"4,25",5,"1,5"\n',
    ],
)
def test_tables_as_people_save_them(read, content):
    balls = read(content).geometry
    assert (balls.centers.tolist(), balls.radii.tolist()) == (CENTERS, RADII)


def test_ids_and_other_columns_are_kept(read):
    frame = read("ID,xmin,ymin,xmax,ymax,mass\n007,0,0,1,1,2.5\n12,1,1,2,3,4\n")
    assert frame.geometry.hi.tolist() == [[1, 1], [2, 3]]
    assert frame.ids.tolist() == ["007", "12"]
    assert frame.attributes["mass"].tolist() == [2.5, 4]


def test_unnamed_columns(read):
    text = "0.5 1 -2 0.5\n3 4.25 5 1.5\n"
    assert read(text, "scan.xyz").geometry.tolist() == CENTERS
    assert read(text, columns="x,y,z,r").geometry.radii.tolist() == RADII
    with pytest.raises(ValueError, match="--columns x,y,z,r"):
        read(text)


def test_npy_keeps_its_precision_and_frames(tmp_path):
    frames = np.arange(12, dtype=np.float32).reshape(2, 2, 3)
    np.save(tmp_path / "run.npy", frames)
    points = abut.read(tmp_path / "run.npy", frame=1).geometry
    assert points.dtype == np.float32 and np.array_equal(points, frames[1])
    with pytest.raises(ValueError, match="no frame 2"):
        abut.read(tmp_path / "run.npy", frame=2)


PLY = "ply\nformat {} 1.0\nelement vertex 2\n{}end_header\n"
PROPERTIES = "".join(f"property float {name}\n" for name in ("x", "y", "z", "intensity"))
ASCII_PLY = PLY.format("ascii", PROPERTIES) + "0.5 1 -2 0.5\n3 4.25 5 1.5\n"
BINARY_PLY = (
    PLY.format("binary_little_endian", PROPERTIES).encode()
    + np.column_stack([CENTERS, RADII]).astype("<f4").tobytes()
)
DUMP = (
    "ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n2\nITEM: BOX BOUNDS ff ff ff\n0 8\n0 8\n-4 12\n"
    "ITEM: ATOMS id type {}\n9 1 {}\n4 2 {}\n"
)
PLAIN_DUMP = DUMP.format("x y z radius", "0.5 1 -2 0.5", "3 4.25 5 1.5")


@pytest.mark.parametrize("content", [ASCII_PLY, BINARY_PLY])
def test_ply_points(read, content):
    frame = read(content, "scan.ply")
    assert frame.geometry.tolist() == CENTERS
    assert frame.attributes["intensity"].tolist() == RADII


def test_dumps_keep_order_ids_and_radii(read):
    scaled = DUMP.format("xs ys zs diameter", "0.0625 0.125 0.125 1", "0.375 0.53125 0.5625 3")
    for index in range(2):
        frame = read(PLAIN_DUMP + scaled, "dump.run", frame=index)
        assert (frame.geometry.centers.tolist(), frame.geometry.radii.tolist()) == (CENTERS, RADII)
        assert frame.ids.tolist() == [9, 4]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "empty"),
        ("a.csv", "x,y\n1,2\n3,oops\n", "line 3, column y: 'oops' is not a number"),
        ("a.csv", "x,y,z\n1,2,3\n4,5,6\n7,8\n", "line 4 has 2 values"),
        ("a.csv", "x,y\n#DIV/0!,2\n3,4\n5,6\n", "line 2, column x"),
        ("a.csv", "x;y\n1.234,5;2\n3;4\n", "line 2"),
        ("a.csv", "x (m),y (mm)\n1,2\n", "different units"),
        ("a.csv", "xmin,ymin,xmax\n1,2,3\n", "no column ymax"),
        ("a.doc", "1,2", "unknown file type"),
        ("a.npy", "1,2", "not a whole .npy"),
        ("a.ply", BINARY_PLY[:-3], "not a whole PLY"),
        ("a.ply", ASCII_PLY[:-13], "not a whole PLY"),
        ("a.dump", PLAIN_DUMP[:-2], "cut short"),
    ],
)
def test_a_bad_file_names_its_cause(read, name, content, message):
    with pytest.raises(ValueError, match=f"{name}: .*{message}"):
        read(content, name)
