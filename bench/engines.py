"""A scene in each peer engine: no sleeping, walls without friction, and else their defaults."""

from collections.abc import Iterator

import numpy as np

from .world import DT, Engine, Scene

Point = tuple[float, ...]


def _statics(scene: Scene) -> Iterator[tuple[Point, Point | None, float]]:
    """The centre, half extents (None for a ball) and friction of each wall and peg."""
    for axis in np.eye(len(scene.size)):
        for side in (-1, 1):
            center = scene.size / 2 + side * axis * (scene.size / 2 + 2)
            yield tuple(center.tolist()), tuple(np.where(axis, 2, scene.size / 2 + 4).tolist()), 0
    for index, center in enumerate(scene.pegs.tolist()):
        is_cube = 2 * index >= len(scene.pegs)
        yield tuple(center), (scene.PEG / 2,) * len(center) if is_cube else None, scene.friction


def _balls(scene: Scene) -> Iterator[tuple[Point, float, Point]]:
    centers, velocities = (map(tuple, a.tolist()) for a in (scene.centers, scene.velocities))
    return zip(centers, scene.radii.tolist(), velocities, strict=True)


def box2d(scene: Scene, threads: int) -> Engine:
    import pyb2d3 as b2

    pool = b2.ThreadPool(threads) if threads > 1 else None
    world = b2.World(pool, gravity=(0, -scene.gravity))
    world.sleeping_enabled = False

    def made_of(friction: float) -> object:
        material = b2.surface_material(friction=friction, restitution=scene.restitution)
        return b2.shape_def(density=1, material=material)

    for center, half, friction in _statics(scene):
        shape = b2.box(*half) if half else b2.circle(radius=scene.PEG / 2)
        world.create_static_body(position=center).create_shape(made_of(friction), shape)
    bodies, material = [], made_of(scene.friction)
    for center, radius, velocity in _balls(scene):
        bodies.append(world.create_dynamic_body(position=center, linear_velocity=velocity))
        bodies[-1].create_shape(material, b2.circle(radius=radius))
    return Engine(
        "Box2D",
        threads,
        lambda: world.step(DT, 4),
        lambda: (
            np.array([tuple(body.position) for body in bodies]),
            np.array([tuple(body.linear_velocity) for body in bodies]),
        ),
    )


def pymunk(scene: Scene) -> Engine:
    """For the gas. Its spatial hash suits similar balls better than its default tree."""
    import pymunk as pm

    space = pm.Space(threaded=True)
    space.threads = 2
    space.use_spatial_hash(2, 10 * len(scene.radii))
    for center, half, _ in _statics(scene):
        lo, hi = np.subtract(center, half), np.add(center, half)
        space.add(pm.Poly.create_box_bb(space.static_body, pm.BB(*lo, *hi)))
    bodies = []
    for center, radius, velocity in _balls(scene):
        body = pm.Body()
        body.position, body.velocity = center, velocity
        shape = pm.Circle(body, radius)
        shape.density = 1
        space.add(body, shape)
        bodies.append(body)
    for shape in space.shapes:
        shape.elasticity = 1
    return Engine(
        "pymunk",
        2,
        lambda: space.step(DT),
        lambda: (np.array([b.position for b in bodies]), np.array([b.velocity for b in bodies])),
    )


def rapier(scene: Scene, threads: int) -> Engine:
    import rapier3d as rp

    world = rp.PhysicsWorld(gravity=(0.0, 0.0, -scene.gravity))
    world.set_num_threads(threads)
    for center, half, friction in _statics(scene):
        shape = rp.Collider.cuboid(*half) if half else rp.Collider.ball(scene.PEG / 2)
        shape = shape.friction(friction).friction_combine_rule(rp.CoefficientCombineRule.MIN)
        world.add_collider(shape.translation(center).restitution(scene.restitution))
    handles = [
        world.add_body(
            rp.RigidBody.dynamic(translation=center, linvel=velocity, can_sleep=False),
            colliders=[
                rp.Collider.ball(radius, friction=scene.friction, restitution=scene.restitution)
            ],
        )
        for center, radius, velocity in _balls(scene)
    ]

    def state() -> tuple[np.ndarray, np.ndarray]:
        bodies = [world.rigid_bodies[handle] for handle in handles]
        return (
            np.array([tuple(body.translation) for body in bodies]),
            np.array([tuple(body.linvel) for body in bodies]),
        )

    return Engine("Rapier", threads, world.step, state)
