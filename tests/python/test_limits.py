"""Each stated limit gives a quick, clear refusal, within 4 GB of address space."""

import pytest

WORLD = "w = abut.World(([0, 0], [9, 9]))"


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("abut.pairs(np.broadcast_to(0.0, (2_000_000_001, 2)))", "2,000,000,000"),
        ("abut.pairs(np.zeros((2, 4097)))", "4096"),
        ("abut.pairs(abut.Balls([[0]], 1e151))", "1e150"),
        ("abut.World(([0] * 33, [1] * 33))", "32"),
        (f"{WORLD}; w.add_balls(np.broadcast_to(1.0, (100_000_001, 2)), 1)", "100000000"),
        (f"{WORLD}; w.add_balls([[4, 4]], 1, 1e13); w.step(1)", "too large"),
        (f"{WORLD}; w.add_balls(np.full((100_000, 2), 4), 1); w.step(0.01)", "contacts"),
        ("abut.pairs(abut.Bodies(abut.Sphere(1), [1e61, 0]))", "1e60"),
        ("abut.Grid(0, 1, [2**30 + 1])", "2**30"),
        ("abut.distance_field([[0] * 3], abut.Grid(0, 1, [4000] * 3))", "band"),
        ("abut.pairs(np.zeros((1_000_000, 3)))", "count_pairs"),
        ("abut.contacts(np.zeros((100_000, 3)))", "count_pairs"),
        ("abut.nearest(np.zeros((100_000, 3)), k=100_000)", "smaller k"),
    ],
)
def test_refusal(script, call, cause):
    printed = script(f"""
        import resource
        resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
        try:
            {call}
        except (ValueError, MemoryError) as error:
            print(error)
    """)
    assert cause in printed
