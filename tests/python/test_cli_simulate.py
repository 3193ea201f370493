from pathlib import Path

import ase.io
import av
import numpy as np
import pytest
from PIL import Image

SCENE = "bounds = [[0, 0], [10, 20]]\n[[balls]]\ncenters = [[5, 15], [2, 0.5]]\nradius = 0.5\n"


def test_gif_of_the_default_scene(cli):
    status, output, errors = cli("simulate", "--steps", 20, "-o", "run.gif")
    assert (status, errors) == (0, "2,600 balls and 7 obstacles in 2D\n")
    assert output.startswith("time 0.333")
    with Image.open("run.gif") as image:
        assert (image.size, image.n_frames) == ((640, 480), 11)


def test_mp4(cli):
    assert cli("simulate", "--steps", 20, "--size", 101, "-o", "run.mp4")[0] == 0
    with av.open("run.mp4") as video:
        frames = [frame.to_ndarray(format="rgb24") for frame in video.decode()]
    assert len(frames) == 11 and frames[0][-1, 0].min() > 230


def test_ase_opens_the_trajectory(cli):
    Path("scene.toml").write_text("\ufeff" + SCENE.replace("bounds", "Bounds"), newline="\r\n")
    assert cli("simulate", "scene.toml", "--steps", 60, "--every", 30, "-o", "run.xyz")[0] == 0
    frames = ase.io.read("run.xyz", ":")
    assert [frame.info["Time"] for frame in frames] == pytest.approx([0, 0.5, 1])
    np.testing.assert_allclose(frames[2].positions, [[5, 15 - 4.905, 0], [2, 0.5, 0]], atol=1e-6)
    assert frames[0].arrays["radius"].tolist() == [0.5, 0.5]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("radius", "radious", "balls[0].radious is not a key: did you mean radius?"),
        ("radius = 0.5", "", "balls[0].radius is missing"),
        ("radius = 0.5", "radius = -1", "balls[0].radius must be positive"),
        ("radius = 0.5", "radius = '0,5'", "balls[0].radius must be a number"),
        ("radius = 0.5", "radius = 0,5", "line 4"),
        ("radius = 0.5", "radius = 1\nrestitution = 2", "balls[0].restitution must be from 0 to 1"),
        ("radius = 0.5", "radius = 1\nmass = 0", "balls[0].mass must be"),
        ("[5, 15]", "[5, 15, 1]", "balls[0].centers must be"),
        ("centers = [[5, 15], [2, 0.5]]", "count = 900", "balls[0].count is 900, but only 171 fit"),
        ("[[balls]]", "gravity = [0, -9,81]\n[[balls]]", "gravity must be"),
        ("[[balls]]", "steps = 1.5\n[[balls]]", "steps must be a whole number"),
        ("[[balls]]", "[[boxes]]\nlo = [2, 2]\nhi = [1, 3]\n[[balls]]", "boxes[0].hi must"),
        ("[10, 20]", "[10, -20]", "bounds: lo must be below hi"),
        (SCENE, "", "bounds is missing"),
    ],
)
def test_a_mistake_names_its_key(cli, old, new, cause):
    Path("scene.toml").write_text(SCENE.replace(old, new))
    status, output, errors = cli("simulate", "scene.toml")
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert cause in errors
