from pathlib import Path

import numpy as np
import pytest
from ase.io.cube import read_cube
from ase.units import Bohr
from matplotlib.image import imread
from scipy.spatial import cKDTree
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLImageDataReader

import abut


def brute_force(centers, radii, grid):
    """Each sample's distance, label and offset from that site's centre."""
    points, squared = grid.points(), 0
    for axis in range(points.shape[1]):
        squared = squared + (points[:, None, axis] - centers[:, axis].astype(float)) ** 2
    distances = np.sqrt(squared) - radii
    labels = distances.argmin(axis=1)
    return distances.min(axis=1), labels, points - centers[labels]


def random_case(seed):
    random = np.random.default_rng(seed)
    dim = (3, 2, 3, 1, 3)[seed % 5]
    shape = random.choice(
        [1, 3, 18, 37] if dim == 3 else [1, 5, 70, 131], dim, p=[0.1, 0.1, 0.5, 0.3]
    )
    spacing = random.choice([0.1, 0.25, 0.07], dim) if seed % 2 else 0.1
    count = int(random.choice([1, 7, 300, 1200], p=[0.1, 0.2, 0.5, 0.2]))
    centers = random.uniform(-0.3, 1.3, (count, dim)) * shape * spacing
    layout = seed // 5 % 7
    if layout == 1:  # ties that rounding decides
        centers = np.round(centers / 0.2) * 0.2
    elif layout == 2:  # many copies
        centers = centers[random.integers(0, count // 20 + 1, count)]
    elif layout == 3:  # all nearly as far from the middle
        heading = random.normal(size=centers.shape)
        centers = shape // 2 * spacing + heading / np.linalg.norm(heading, axis=1)[:, None]
    elif layout == 4:
        centers[:: random.choice([1, 5])] *= random.choice([1e3, 1e9, 1e25])
    origin = np.full(dim, 5.4e6 if layout == 5 else 0)
    scale = random.choice([1e-30, 1e30]) if layout == 6 else 1
    radii = [0, 0.3, random.integers(0, 5, count) / 10, random.random(count) ** 30 * 40][seed // 35]
    centers = ((centers + origin) * scale).astype(np.float32 if seed % 3 == 0 else float)
    return centers, radii * scale, abut.Grid(origin, spacing * scale, shape)


@pytest.mark.parametrize("seed", range(140))
def test_fields_agree_with_brute_force(seed):
    centers, radii, grid = random_case(seed)
    sites = abut.Balls(centers, radii) if seed >= 35 else centers
    values, labels, offsets = brute_force(centers, radii, grid)
    lengths = np.linalg.norm(offsets, axis=1)
    exact = abut.distance_field(sites, grid, dtype=float, nearest=True, gradient=True)
    assert np.array_equal(exact.nearest.ravel(), labels)
    assert np.array_equal(exact.distance.ravel(), values)
    slopes = exact.gradient.reshape(offsets.shape)
    np.testing.assert_allclose(slopes * lengths[:, None], offsets, rtol=1e-14)

    allowed = 1e-6 * (lengths + 10 * grid.spacing.max()) + 6e-8 * abs(values)
    quick = abut.distance_field(sites, grid).distance
    assert quick.dtype == np.float32 and (abs(quick.ravel() - values) <= allowed).all()

    band = 2 * grid.spacing.max()
    banded = abut.distance_field(sites, grid, band=band, nearest=True, signed=False)
    assert np.array_equal(banded.nearest.ravel(), np.where(abs(values) <= band, labels, -1))
    assert (abs(banded.distance.ravel() - abs(values).clip(0, band)) <= allowed).all()
    dense = abut.distance_field(sites, grid, band=band).distance
    assert (abs(dense.ravel() - values.clip(-band, band)) <= allowed).all()
    assert np.array_equal(abut.sparse_distance_field(sites, grid, band).to_dense(), dense)


def test_a_large_field_agrees_with_scipy_on_any_threads_and_lanes():
    points = np.random.default_rng(0).normal(size=(30_000, 3))
    grid = abut.Grid.around(points, 70)
    distances, labels = cKDTree(points).query(grid.points())
    fields = []
    for threads, name in enumerate(abut.info().instruction_sets[::-1]):
        abut.set_threads(threads % 2 + 1)
        abut._core.set_instruction_set(name)
        fields.append(abut.distance_field(abut.Tree(points), grid, nearest=True))
        assert np.array_equal(fields[-1].nearest.ravel(), labels)
        assert np.array_equal(fields[-1].distance, fields[0].distance)
    np.testing.assert_allclose(fields[0].distance.ravel(), distances, atol=2e-6)


@pytest.mark.parametrize("dim", [1, 2, 3])
@pytest.mark.parametrize("has_radii", [False, True])
def test_dense_sites_with_voids_agree_with_brute_force(dim, has_radii):
    random = np.random.default_rng(dim)
    centers = random.integers(0, 400, (14_000, dim)) / 400
    centers = centers[np.linalg.norm(centers - 0.4, axis=1) > 0.15]
    radii = random.random(len(centers)) ** 200 / 5 if has_radii else 0
    samples = (1000, 45, 13)[dim - 1]
    grid = abut.Grid([0] * dim, 1 / samples, samples)
    field = abut.distance_field(abut.Balls(centers, radii), grid, nearest=True)
    assert np.array_equal(field.nearest.ravel(), brute_force(centers, radii, grid)[1])


def test_corners_do_not_mislead():
    balls = abut.Balls([[0, 0], [0, 1.5]], [1, 0.6])
    field = abut.distance_field(balls, abut.Grid([-1, -1], 0.125, 17), nearest=True)
    assert field.nearest[8, 16] == 1 and field.distance[8, 16] == pytest.approx(-0.1)


def test_the_nearest_centre_is_not_the_nearest_surface():
    balls = abut.Balls([[2, 0, 0], [10, 0, 0]], [0.1, 9])
    field = abut.distance_field(balls, abut.Grid([0, 0, 0], 1, 1), nearest=True)
    assert (field.distance.item(), field.nearest.item()) == (1, 1)


def test_no_sites_and_no_samples():
    grid = abut.Grid([0, 0], 1, [3, 4])
    field = abut.distance_field(np.zeros((0, 2)), grid, nearest=True, gradient=True)
    assert (
        (field.distance == np.inf).all()
        and (field.nearest == -1).all()
        and not field.gradient.any()
    )
    assert (abut.distance_field(np.zeros((0, 2)), grid, band=2).distance == 2).all()
    assert abut.distance_field([[0, 0]], abut.Grid(0, 1, [0, 4])).distance.shape == (0, 4)


def test_a_window_in_a_memory_map_has_the_whole_fields_samples(tmp_path):
    points = np.random.default_rng(1).random((500, 3)) + 1e6
    grid, window = abut.Grid.around(points, 50), np.s_[7:40, :, -3:]
    whole = abut.distance_field(points, grid, dtype="float64").distance[window]
    out = np.lib.format.open_memmap(tmp_path / "part.npy", "w+", float, whole.shape)
    assert abut.distance_field(points, grid, out=out, window=window).distance is out
    assert np.array_equal(np.load(tmp_path / "part.npy"), whole)


def test_sparse_tiles_can_be_read():
    field = abut.sparse_distance_field(
        abut.Balls([[0, 0, 0]], [100]), abut.Grid([-128] * 3, 1, 256), 2
    )
    assert field.nbytes < 0.25 * 4 * 256**3 and len(field.interior)
    assert np.array_equal(field.tile_starts, np.unique(field.tile_starts, axis=0))
    expected = np.linalg.norm(field.tile_starts + np.array([1, 2, 3]) - 128, axis=1) - 100
    np.testing.assert_allclose(field.tiles[:, 1, 2, 3], expected.clip(-2, 2), atol=1e-4)
    assert field.to_dense()[128, 128, 128] == -2


def test_grid_around():
    grid = abut.Grid.around(abut.Balls([[1, 1], [9, 3]], 1), shape=12, padding=0.05)
    assert (
        grid.shape == (12, 6)
        and grid.spacing.tolist() == [1, 1]
        and grid.origin.tolist() == [-0.5, -0.5]
    )


GRID = abut.Grid([0, 0], 1, 4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: abut.distance_field([[0, 0], [0, np.nan]], GRID), "sites: row 1 has a NaN"),
        (lambda: abut.distance_field([[0, 0, 0]], GRID), "but the grid has 2"),
        (lambda: abut.distance_field([[0, 0]], GRID, band=-1), "band must not be negative"),
        (lambda: abut.distance_field([[0, 0]], GRID, dtype=int), "dtype must be"),
        (lambda: abut.distance_field([[0, 0]], GRID, out=np.zeros((4, 5))), "out must be"),
        (lambda: abut.distance_field([[0, 0]], (4, 4)), "grid must be"),
        (lambda: abut.Grid([0, 0], [1, 0], 4), "spacing must be positive"),
        (lambda: abut.Grid([0, 0], 1, [4, 4, 4]), "number of axes"),
        (lambda: abut.Grid([0] * 4, 1, 4), "1, 2 or 3 axes"),
        (lambda: abut.Grid.around(np.zeros((0, 3))), "must have elements"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_huge_grid_is_refused():
    with pytest.raises(MemoryError, match="band.*out"):
        abut.distance_field([[0, 0, 0]], abut.Grid([0, 0, 0], 1, 50_000))


def test_the_commands_files_hold_one_field(cli):
    Path("a.csv").write_text("x,y,z,r\n0,0,0,1\n4,1,0,2\n")
    for name in ("f.npy", "f.vti", "f.cube"):
        assert cli("field", "a.csv", "--shape", 20, "-o", name, "--plot", "f.png")[:2] == (0, "")
    balls = abut.read("a.csv").geometry
    field = abut.distance_field(balls, abut.Grid.around(balls, 20))
    assert np.array_equal(np.load("f.npy"), field.distance) and imread("f.png").std() > 0.01

    reader = vtkXMLImageDataReader(file_name="f.vti")
    reader.Update()
    image = reader.GetOutput()
    assert image.GetDimensions() == field.grid.shape and image.GetOrigin() == tuple(
        field.grid.origin
    )
    assert np.array_equal(
        vtk_to_numpy(image.GetPointData().GetScalars()), field.distance.ravel("F")
    )

    with Path("f.cube").open() as file:
        cube = read_cube(file)
    np.testing.assert_allclose(cube["data"] * Bohr, field.distance, rtol=1e-6)
    np.testing.assert_allclose(cube["origin"], field.grid.origin)

    assert "0.5 apart" in cli("field", "a.csv", "--spacing", 0.5, "--band", 1, "-o", "f.npy")[2]
    assert np.load("f.npy").max() == 1
    status, _, errors = cli("field", "a.csv", "--shape", 10**5, "-o", "f.npy")
    assert status == 2 and "--shape" in errors and np.load("f.npy").max() == 1
