"""The world's interface: edits, reports, errors and files."""

import numpy as np
import pytest

import abut
from bench.world import lattice_scene


def state(world):
    reports = [*world.contacts().values(), *world.impulses().values(), world.wall_impulses]
    arrays = [world.ids, world.positions, world.velocities, world.spins, world.forces, *reports]
    return world.time, [array.tobytes() for array in arrays]


@pytest.fixture
def world():
    busy = lattice_scene("pile", (20, 20), obstacles=20).world()
    busy.step(1 / 60, 90)
    return busy


@pytest.mark.parametrize("shape", [(160, 90), (30, 30, 16), (5, 5, 5, 5)])
def test_same_bytes_on_any_threads_and_lanes(shape):
    runs = []
    for threads, name in enumerate(abut.info().instruction_sets[::-1] * 2):
        abut.set_threads(threads % 2 + 1)
        abut._core.set_instruction_set(name)
        run = lattice_scene("pile", shape, obstacles=100, gravity=60).world()
        run.step(1 / 120, 30)
        runs.append(state(run))
    assert all(run == runs[0] for run in runs)


def test_contacts_come_by_type():
    world = abut.World(([-9, 0], [9, 9]))
    world.add_obstacles(abut.Balls([[5, 1]], 1))
    world.add_obstacles(abut.Boxes([[-1, 0]], [[1, 1]]))
    world.add_balls([[0, 2.5], [5, 2.5], [0, 1.5]], 0.5, masses=[1, 2, 3])
    world.step(0.01, 300)
    assert {kind: ids.tolist() for kind, ids in world.contacts().items()} == {
        "ball_ball": [[0, 2]],
        "ball_rect": [[2, 1]],
        "ball_circle": [[1, 0]],
        "ball_other": [],
    }
    for kind, mass in {"ball_ball": 1, "ball_rect": 4, "ball_circle": 2}.items():
        np.testing.assert_allclose(world.impulses()[kind], [[0, mass * 0.0981]], rtol=1e-4)


@pytest.mark.parametrize("dt", [1 / 60, 0.2])
def test_impulses_account_for_each_change_of_momentum(world, dt):
    change = -world.masses[:, None] * (world.velocities + world.gravity * dt)
    world.step(dt)
    change += world.masses[:, None] * world.velocities
    for kind, ids in world.contacts().items():
        np.subtract.at(change, ids[:, 0], world.impulses()[kind])
        if kind == "ball_ball":
            np.add.at(change, ids[:, 1], world.impulses()[kind])
    np.testing.assert_allclose(change.sum(axis=0), world.wall_impulses @ [1, -1], atol=1e-2)
    inside = (abs(world.positions - 13) < 10).all(axis=1)
    assert abs(change[inside]).max() < 1e-3


def test_edits_keep_ids_order_and_old_arrays(world):
    old, before, last = world.positions, world.positions.copy(), world.contacts()
    world.remove_balls([5, 0])
    world.remove_obstacles(3)
    assert all(np.array_equal(ids, world.contacts()[kind]) for kind, ids in last.items())
    assert world.add_balls([[3, 24]], 0.3).tolist() == [400]
    assert world.ids[:5].tolist() == [1, 2, 3, 4, 6]
    assert np.array_equal(world.positions[:-1], np.delete(before, [0, 5], axis=0))
    world.step(1 / 60, 5)
    assert np.array_equal(old, before)
    assert not np.isin(world.contacts()["ball_ball"], [0, 5]).any()
    world.remove_balls(world.ids)
    world.step(1 / 60)
    assert world.positions.shape == (0, 2) and not world.wall_impulses.any()


def test_a_ball_falls_when_its_shelf_goes():
    world = abut.World(([-5, 0], [5, 9]))
    shelf = world.add_obstacles(abut.Boxes([[-1, 4]], [[1, 5]]))
    world.add_balls([[0, 5.5]], 0.5)
    live = world.positions
    world.step(0.01, 10)
    world.remove_obstacles(shelf)
    world.step(0.01, 50)
    assert live[0, 1] == pytest.approx(5.5 - 9.81 / 8)


@pytest.mark.parametrize("name", ["positions", "velocities", "spins", "forces"])
@pytest.mark.parametrize("value", [np.nan, np.inf, 1e200])
def test_bad_state_names_its_ball(world, name, value):
    world.remove_balls(0)
    getattr(world, name)[6] = value
    before = state(world)
    with pytest.raises(ValueError, match=f"{name}: ball 7 "):
        world.step(1 / 30)
    assert state(world) == before


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda w: w.add_balls([[0, 0], [1, 1]], [1, 0]), "radii: row 1"),
        (lambda w: w.add_balls([[0, np.nan]], 1), "centers: row 0 has a NaN"),
        (lambda w: w.add_balls([[0, 0, 0]], 1), "3 dimensions, but the world has 2"),
        (lambda w: w.add_balls([[0, 0]], 1, restitution=1.5), "restitution must be from 0 to 1"),
        (lambda w: w.add_balls([[0, 0]], 1, masses=-1), "masses must be"),
        (lambda w: w.add_balls([[0, 0]], 1, [1, 2, 3]), "velocities must be one number or"),
        (lambda w: w.add_obstacles(abut.Boxes([[1, 1]], [[0, 0]])), "lo > hi"),
        (lambda w: w.remove_balls([1, 400]), "no ball 400"),
        (lambda w: w.remove_balls([1, 1]), "1 is repeated"),
        (lambda w: w.remove_balls([1.5]), "integers"),
        (lambda w: w.remove_obstacles(-1), "no obstacle -1"),
        (lambda w: w.step(0), "dt must be positive"),
        (lambda w: setattr(w, "velocities", np.zeros((3, 2))), "velocities must be"),
        (lambda w: abut.World(([0, 0], [1, 0])), "lo must be below hi on axis 1"),
        (lambda w: abut.World(([0, 0], [1, 1]), gravity=9.81), "gravity must be"),
    ],
)
def test_bad_input_changes_nothing(world, call, message):
    before = state(world)
    with pytest.raises(ValueError, match=message):
        call(world)
    assert state(world) == before


def test_a_heap_beyond_reason_is_refused():
    world = abut.World(([-9] * 3, [9] * 3))
    world.add_balls(np.zeros((100_000, 3)), 1)
    with pytest.raises(ValueError, match="overlap far too much"):
        world.step(0.01)
    assert not world.positions.any()


def test_a_loaded_world_goes_on_bit_for_bit(world, tmp_path):
    world.forces[3] = 5
    world.remove_balls(7)
    world.save(tmp_path / "world.npy")
    loaded = abut.World.load(tmp_path / "world.npy")
    assert state(loaded) == state(world)
    record = np.load(tmp_path / "world.npy")
    assert record["abut_world"] == 1 and np.array_equal(record["positions"], world.positions)
    for one in (world, loaded):
        one.add_balls([[3, 24]], 0.3)
        one.step(1 / 50, 100)
    assert state(loaded) == state(world)


def test_damage_is_noticed(world, tmp_path):
    path = tmp_path / "world.npy"
    world.save(path)
    whole = path.read_bytes()
    places = [*range(0, 2200, 7), *np.random.default_rng(0).integers(0, len(whole), 100)]
    for place in places:
        for content in (
            whole[:place],
            whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :],
        ):
            path.write_bytes(content)
            with pytest.raises(ValueError, match="not a saved abut world|damaged|newer abut"):
                abut.World.load(path)
    with pytest.raises(FileNotFoundError):
        abut.World.load(tmp_path / "missing.npy")


def test_a_failed_save_leaves_the_old_file(script, tmp_path):
    path = tmp_path / "world.npy"
    path.write_text("old")
    printed = script(f"""
        import resource
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        try:
            abut.World(([0], [1])).save({str(path)!r})
        except OSError as error:
            print(error.strerror)
    """)
    assert printed == "File too large"
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("world.npy", "old")]
