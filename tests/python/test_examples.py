import runpy
from pathlib import Path

import abut

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_the_numpy_engine_keeps_its_balls_apart_and_inside(tmp_path):
    engine = runpy.run_path(EXAMPLES / "numpy_engine.py")
    positions = engine["simulate"](2000)
    assert positions.min() > 0.4 and positions[:, 0].max() < 49.6
    assert abut.count_pairs(positions, within=0.7) == 0
    engine["draw"](positions, tmp_path / "out.png")
