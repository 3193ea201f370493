"""The engine against known answers."""

import numpy as np
import pytest

import abut
from bench.world import lattice_scene, overlaps

INF = np.inf


def space(dim):
    return abut.World(([-INF] * dim, [INF] * dim), gravity=0)


def ground(dim, friction=0):
    return abut.World(([-INF] * (dim - 1) + [0], [INF] * dim), wall_friction=friction)


def momentum(world):
    return world.masses @ world.velocities


@pytest.mark.parametrize("dim", [2, 3, 5])
@pytest.mark.parametrize("restitution", [0, 0.6, 1])
def test_oblique_impact_of_unequal_masses(dim, restitution):
    world = space(dim)
    x, y = np.eye(dim)[:2]
    world.add_balls([0 * x, 2 * x + 0.6 * y], 0.5, [3 * x, 0 * x], [1, 4], restitution, 0)
    world.step(1 / 60, 60)
    impulse = (1 + restitution) * 0.8 * (3 * 0.8) * (0.8 * x + 0.6 * y)
    np.testing.assert_allclose(world.velocities, [3 * x - impulse, impulse / 4], atol=1e-9)


@pytest.mark.parametrize("count", [5, 300])
@pytest.mark.parametrize("dim", [1, 2, 3])
@pytest.mark.parametrize("gap", [0, 1e-3])
def test_newtons_cradle(dim, gap, count):
    world = space(dim)
    along = np.arange(count) * (1 + gap)
    along[0] = -0.4
    world.add_balls(np.outer(along, np.eye(dim)[0]), 0.5, restitution=1, friction=0)
    world.velocities[0, 0] = 2
    world.step(1 / 60, 60)
    np.testing.assert_allclose(world.velocities[:, 0], [0] * (count - 1) + [2], atol=1e-6)


def test_one_ball_hits_two():
    world = space(2)
    world.add_balls([[-2, 0], [0, 0.5], [0, -0.5]], 0.5, [[3, 0], [0, 0], [0, 0]], 1, 1, 0)
    world.step(1 / 60, 60)
    assert world.kinetic_energy == pytest.approx(4.5, rel=1e-9)
    np.testing.assert_allclose(momentum(world), [3, 0], atol=1e-9)
    assert (world.velocities[1:, 0] > 0.3).all()


def test_friction_conserves_angular_momentum():
    world = space(3)
    random = np.random.default_rng(0)
    centers = np.indices((4, 4, 4)).reshape(3, -1).T * 1.3 - 2
    world.add_balls(centers, random.uniform(0.3, 0.6, 64), random.normal(size=(64, 3)) - centers)
    world.spins = random.normal(size=(64, 3)) * 5

    def turning():
        own = 0.4 * world.radii[:, None] ** 2 * world.spins
        return world.masses @ (np.cross(world.positions, world.velocities) + own)

    before = turning(), momentum(world), world.kinetic_energy
    world.step(1 / 240, 480)
    np.testing.assert_allclose(turning(), before[0], atol=0.02)
    np.testing.assert_allclose(momentum(world), before[1], atol=1e-5)
    assert world.kinetic_energy < 0.7 * before[2]


def peaks(world, steps):
    heights = []
    for _ in range(steps):
        rising = world.velocities[0, -1] > 0
        world.step(1 / 60)
        if rising and world.velocities[0, -1] <= 0:
            heights.append(world.positions[0, -1] - world.radii[0])
    return np.array(heights)


@pytest.mark.parametrize("restitution", [0.3, 0.5, 0.9])
@pytest.mark.parametrize("radius", [0.5, 0.001])
def test_rebound(restitution, radius):
    world = ground(2)
    world.add_balls([[0, 3 + radius]], radius, restitution=restitution)
    assert peaks(world, 200)[0] == pytest.approx(3 * restitution**2, rel=0.02)
    world.step(1 / 60, 1200)
    assert abs(world.velocities).max() < 1e-6
    assert world.positions[0, 1] == pytest.approx(radius, rel=1e-3)
    assert world.wall_impulses[1, 0] == pytest.approx(world.masses[0] * 9.81 / 60, rel=1e-4)


@pytest.mark.parametrize("on_obstacle", [False, True])
def test_a_lossless_ball_keeps_its_height(on_obstacle):
    world = ground(3)
    if on_obstacle:
        world.add_obstacles(abut.Boxes([[-1, -1, 0.5]], [[1, 1, 1]]))
    world.add_balls([[0, 0, 2.5 + on_obstacle]], 0.5, restitution=1)
    heights = peaks(world, 8000) - on_obstacle
    assert len(heights) > 100
    np.testing.assert_allclose(heights, 2, rtol=0.002)


@pytest.mark.parametrize(("dim", "share"), [(2, 2 / 3), (3, 5 / 7)])
def test_a_sliding_ball_ends_up_rolling(dim, share):
    world = ground(dim, friction=0.3)
    world.add_balls([np.eye(dim)[-1] * 0.5], 0.5, np.eye(dim)[0] * 7, friction=0.3)
    world.step(1 / 60, 20)
    assert world.velocities[0, 0] == pytest.approx(7 - 0.3 * 9.81 / 3, rel=1e-3)
    world.step(1 / 60, 200)
    assert world.velocities[0, 0] == pytest.approx(7 * share, rel=1e-5)
    assert world.spins[0] * 0.5 == pytest.approx(-7 * share if dim == 2 else [0, 5, 0], rel=1e-5)


def test_a_ball_slides_over_the_joints_of_a_floor():
    world = abut.World(([-INF] * 2, [INF] * 2))
    lo = np.column_stack([np.arange(100), np.full(100, -1)])
    world.add_obstacles(abut.Boxes(lo, lo + 1), friction=0)
    world.add_balls([[0.3, 0.5]], 0.5, [9, 0])
    world.step(1 / 60, 600)
    np.testing.assert_allclose(world.velocities, [[9, 0]], atol=2e-3)


def test_hard_discs_have_hendersons_pressure():
    side, fill = 80, 0.4
    spacing = np.sqrt(np.pi / 4 / fill)
    world = abut.World(([0, 0], [side * spacing] * 2), gravity=0)
    centers = (np.indices((side, side)).reshape(2, -1).T + 0.5) * spacing
    velocities = np.random.default_rng(1).uniform(-5, 5, centers.shape)
    world.add_balls(centers, 0.5, velocities, 1, 1, 0)
    energy = world.kinetic_energy
    world.step(1 / 60, 200)
    impulse = 0
    for _ in range(1800):
        world.step(1 / 60)
        impulse += world.wall_impulses.sum()
    length = side * spacing
    pressure = impulse / 30 / (4 * length)
    expected = (1 + fill**2 / 8) / (1 - fill) ** 2
    assert pressure * length**2 / energy == pytest.approx(expected, rel=0.03)
    assert world.kinetic_energy == pytest.approx(energy, rel=1e-5)


@pytest.mark.parametrize("dim", [2, 3])
def test_a_lossless_gas_under_gravity_keeps_its_energy(dim):
    world = lattice_scene("gas", (12,) * dim, gravity=9.81).world()

    def energy():
        return world.kinetic_energy + 9.81 * world.masses @ world.positions[:, -1]

    before = energy()
    world.step(1 / 60, 600)
    assert energy() == pytest.approx(before, rel=2e-3)


@pytest.mark.parametrize("shape", [(40, 40), (12, 12, 12)])
def test_a_pile_comes_to_rest_on_its_floor(shape):
    world = lattice_scene("pile", shape).world()
    start = world.kinetic_energy
    world.step(1 / 60, 1200)
    assert world.kinetic_energy < 1e-3 * start
    assert overlaps(world.positions, world.radii).max() < 0.06
    weight = world.masses.sum() * 9.81
    assert world.wall_impulses[-1, 0] * 60 == pytest.approx(weight, rel=0.01)


def test_balls_whose_paths_miss_exchange_nothing():
    world = ground(3)
    world.add_balls([[0, 0, 0.5], [-3.03, 1.001, 0.5]], 0.5, [[0, 0, 0], [20, 0, 0]])
    world.step(1 / 60, 30)
    np.testing.assert_allclose(world.velocities, [[0, 0, 0], [20, 0, 0]], atol=1e-6)


@pytest.mark.parametrize("speed", [10, 1e3, 1e6, 1e10])
@pytest.mark.parametrize("restitution", [0, 0.5, 1])
def test_a_struck_ball_stays_on_its_side_of_a_thin_wall(speed, restitution):
    world = space(2)
    world.add_obstacles(abut.Boxes([[0, -INF]], [[1e-6, INF]]))
    world.add_balls([[-0.5, 0], [-3, 0.1]], 0.5, [[0, 0], [speed, 0]], [1, 1e4], restitution)
    for _ in range(30):
        world.step(1 / 60)
        assert world.positions[:, 0].max() <= -0.5 + 1e-6
    assert abs(world.velocities[0]).max() > 0


@pytest.mark.parametrize("speed", [3, 300, 3e5])
@pytest.mark.parametrize("dim", [2, 3])
def test_nothing_leaves_a_cage_of_flat_walls(dim, speed):
    world = abut.World(([-INF] * dim, [INF] * dim))
    for side in (0, 8):
        walls = np.eye(dim, dtype=bool)
        world.add_obstacles(abut.Boxes(np.where(walls, side, -1), np.where(walls, side, 9)))
    world.add_obstacles(abut.Balls([[4] * dim], 0.3))
    random = np.random.default_rng(dim)
    centers = np.indices((6,) * dim).reshape(dim, -1).T * 1.2 + 1
    radii, restitution = random.uniform(0.05, 0.5, len(centers)), random.random(len(centers))
    world.add_balls(centers, radii, random.normal(size=centers.shape) * speed, None, restitution)
    for _ in range(60):
        world.step(1 / 60)
        assert (abs(world.positions - 4).max(axis=1) + radii).max() < 4 + 1e-6


@pytest.mark.parametrize("dim", [2, 3, 4])
def test_overlaps_part_without_speed(dim):
    world = space(dim)
    world.add_obstacles(abut.Boxes([[20] * dim], [[24] * dim]))
    world.add_balls([[0] * dim] * 40 + [[22] * dim], 0.5, restitution=1)
    world.step(1 / 60, 400)
    assert not world.velocities.any()
    assert abut.count_pairs(abut.Balls(world.positions, 0.499)) == 0
    assert abs(world.positions[-1] - 22).max() == pytest.approx(2.5)


def test_overlap_is_shared_against_mass():
    world = space(2)
    world.add_balls([[0, 0], [0.6, 0]], 0.5, masses=[1, 3])
    world.step(1 / 60, 100)
    np.testing.assert_allclose(world.positions[:, 0], [-0.3, 0.7], atol=1e-5)


def test_flight_under_a_constant_force_is_exact():
    world = ground(2)
    world.add_balls([[0, 100]], 0.5, [1, 2], masses=2)
    world.forces = [6, 0]
    world.step(0.1, 20)
    np.testing.assert_allclose(world.positions, [[2 + 6, 104 - 19.62]], rtol=1e-13)


@pytest.mark.parametrize("shape", [(30, 30), (8, 8, 8)])
def test_a_scaled_scene_gives_the_scaled_run(shape):
    scene = lattice_scene("pile", shape, obstacles=30)
    worlds = scene.world(), scene.world(scale=2.0**-10)
    for world in worlds:
        world.step(1 / 60, 300)
    assert np.array_equal(worlds[0].positions, worlds[1].positions * 2**10)
    assert np.array_equal(worlds[0].spins, worlds[1].spins)
