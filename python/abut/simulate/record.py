"""Writes a run. Each function takes `moments`, which steps the world to each frame in turn."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from .. import _core
from .._extras import extra
from .scene import Scene

FRAME_RATE = 25


def write_gif(path: Path, scene: Scene, moments: Iterator[None], size: int) -> None:
    from PIL import Image

    from .camera import Camera, palette

    camera, colors = Camera(scene, size), palette().tobytes()

    def frames() -> Iterator[Image.Image]:
        for _ in moments:
            frame = Image.fromarray(camera.draw())
            frame.putpalette(colors)
            yield frame

    rest = frames()
    options: dict[str, Any] = {"duration": 1000 // FRAME_RATE, "loop": 0, "optimize": False}
    next(rest).save(path, save_all=True, append_images=rest, **options)


def write_mp4(path: Path, scene: Scene, moments: Iterator[None], size: int) -> None:
    from .camera import Camera, palette

    av = extra("av", "video")
    camera = Camera(scene, size)
    colors = np.column_stack([np.full(256, 255, np.uint8), palette()])
    with av.open(str(path), "w") as video:
        height, width = camera.background.shape
        stream = video.add_stream(
            "h264",
            FRAME_RATE,
            {"preset": "veryfast"},
            width=width,
            height=height,
            pix_fmt="yuv420p",
        )
        for _ in moments:
            video.mux(stream.encode(av.VideoFrame.from_ndarray((camera.draw(), colors), "pal8")))
        video.mux(stream.encode())


def write_xyz(path: Path, scene: Scene, moments: Iterator[None], _size: int) -> None:
    """Extended XYZ, which OVITO and ASE open. A 2D world lies in the plane z = 0."""
    world = scene.world
    flat = [(0, 0), (0, 3 - world.dim)]
    header = 'Properties=species:S:1:pos:R:3:velo:R:3:radius:R:1:id:I:1 pbc="F F F"'
    if np.isfinite(world.bounds).all():
        lo, hi = np.pad(world.bounds, flat)
        cell = np.diag(np.where(hi > lo, hi - lo, 2 * world.radii.max()))
        lattice, origin = (" ".join(map(str, numbers.ravel())) for numbers in (cell, lo))
        header = f'Lattice="{lattice}" Origin="{origin}" {header}'
    with path.open("wb") as file:
        for _ in moments:
            motion = (np.pad(array, flat) for array in (world.positions, world.velocities))
            file.write(f"{len(world)}\n{header} Time={world.time}\n".encode())
            file.write(
                _core.format_rows(np.column_stack([*motion, world.radii, world.ids]), "X ", 0, 8)
            )


WRITERS = {".gif": write_gif, ".mp4": write_mp4, ".xyz": write_xyz}
