import runpy
from pathlib import Path

import numpy as np
import pytest
import scipy.stats

import abut
from abut.simulate.scene import load_scene

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_numpy_engine_keeps_its_balls_apart_and_inside(tmp_path):
    engine = runpy.run_path(EXAMPLES / "numpy_engine.py")
    positions = engine["simulate"](2000)
    assert positions.min() > 0.4 and positions[:, 0].max() < 49.6
    assert abut.count_pairs(positions, within=0.7) == 0
    engine["draw"](positions, tmp_path / "out.png")


def test_the_gas_settles_to_maxwells_curve():
    speeds = runpy.run_path(EXAMPLES / "maxwell.py")["speeds_over_time"]([30])[0]
    assert scipy.stats.kstest(speeds**2, "expon").statistic < 0.01


def test_the_galton_board_makes_a_bell():
    scene = load_scene(EXAMPLES / "galton.toml")
    scene.world.step(scene.dt, scene.steps)
    x, y = scene.world.positions.T
    binned = x[y < 22]
    assert len(binned) > 600 and abs(binned.mean() - 21) < 1
    assert 0.6 < np.mean(abs(binned - 21) < binned.std()) < 0.76


def test_the_hopper_drains():
    scene = load_scene(EXAMPLES / "hopper.toml")
    scene.world.step(scene.dt, 400)
    assert 500 < (scene.world.positions[:, 2] < 0.2).sum() < 6000


def test_the_pores_of_a_cubic_packing():
    packing = abut.Balls(np.indices((4, 4, 4)).reshape(3, -1).T, 0.5)
    pore_radii = runpy.run_path(EXAMPLES / "pore_sizes.py")["pore_radii"]
    radii = pore_radii(packing, abut.Grid([1, 1, 1], 0.05, 21))
    assert np.nanmax(radii) == pytest.approx(3**0.5 / 2 - 0.5, rel=1e-5)


@pytest.mark.parametrize(
    "name", ["culling.py", "contact_events.py", "link_clearance.py", "mesh_field.py"]
)
def test_scripts_run(name, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", [name, str(tmp_path / "out.png")])
    runpy.run_path(EXAMPLES / name, run_name="__main__")
    assert (tmp_path / "out.png").exists() or capsys.readouterr().out
