"""A few walkers cross a still crowd, and a hash grid reports whom they meet and leave."""

import numpy as np

import abut

random = np.random.default_rng(0)
grid = abut.HashGrid(dim=2)
grid.insert(abut.Balls(random.uniform(0, 1000, (200_000, 2)), 0.4))
positions = random.uniform(0, 1000, (50, 2))
walkers = grid.insert(abut.Balls(positions, 1))
touching = len(grid.changes()[0])  # the first call reports every pair

for step in range(1, 11):
    positions += random.normal(0, 0.3, positions.shape)
    grid.move(walkers, abut.Balls(positions, 1))
    began, ended = grid.changes()
    touching += len(began) - len(ended)
    print(f"step {step}: {len(began)} began, {len(ended)} ended, {touching:,} touching")
