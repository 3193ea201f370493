"""Each array library that has a GPU here, and a stand-in whose drivers run on the CPU."""

from types import SimpleNamespace

import numpy as np
import pytest

import abut
from abut import _gpu


class Pretended:
    """A NumPy array that claims to be on a GPU."""

    def __init__(self, array, device=0):
        self.array, self.device = array, device
        self.shape, self.dtype, self.flags = array.shape, array.dtype, array.flags

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()

    def __dlpack_device__(self):
        return 2, self.device

    def __getitem__(self, index):
        return Pretended(self.array[index])

    def __len__(self):
        return len(self.array)

    def __array_namespace__(self):
        return SimpleNamespace(
            float32=np.float32,
            float64=np.float64,
            astype=lambda a, dtype, copy: Pretended(np.ascontiguousarray(a.array, dtype)),
            asarray=lambda a, copy: Pretended(a.array.copy()),
            from_dlpack=lambda a: Pretended(np.from_dlpack(a)),
        )


def need_gpu(name):
    if abut.info().cuda != "on":
        pytest.skip(abut.info().cuda)
    return pytest.importorskip(name)


@pytest.fixture(params=["tbb", "torch", "cupy", "jax"])
def gpu(request, monkeypatch):
    """`put` copies an array to the GPU, and `get` back."""
    name = request.param
    if name == "tbb":
        monkeypatch.syspath_prepend(request.config.rootpath / "build/release/tests/cuda")
        drivers = pytest.importorskip("_cuda_on_tbb")
        monkeypatch.setattr(_gpu, "module", lambda: drivers)
        return SimpleNamespace(name=name, put=Pretended, get=lambda a: a.array)
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    library = need_gpu(name)
    if name == "torch":
        return SimpleNamespace(
            name=name, put=lambda a: library.tensor(a).cuda(), get=lambda a: a.cpu().numpy()
        )
    if name == "cupy":
        return SimpleNamespace(name=name, put=library.asarray, get=library.asnumpy)
    library.config.update("jax_enable_x64", True)
    return SimpleNamespace(name=name, put=library.numpy.asarray, get=np.asarray)


def sets(put, dim, dtype):
    random = np.random.default_rng(dim)
    x = random.uniform(0, 10, (400, dim)).astype(dtype)
    r = random.uniform(0, 0.5, 400).astype(np.float32)
    return (
        put(x),
        abut.Balls(put(x), put(r)),
        abut.Balls(put(x), 0.3),
        abut.Boxes(put(x), put(x + 1)),
    )


@pytest.mark.parametrize("dim", [2, 3])
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64, np.int32])
def test_searches_are_the_cpus(gpu, dim, dtype):
    host, device = sets(np.asarray, dim, dtype), sets(gpu.put, dim, dtype)
    for ours, theirs in zip(device, host, strict=True):
        cells = [None] if isinstance(ours, abut.Boxes) else [None, abut.Cell(np.eye(dim) * 10)]
        for cell in cells:
            options = {"within": 0.2, "cell": cell}
            found = abut.pairs(ours, sort=True, **options)
            assert type(found) is type(device[0])
            expected = abut.pairs(theirs, sort=True, **options)
            np.testing.assert_array_equal(gpu.get(found), expected, strict=True)
            assert abut.count_pairs(ours, **options) == len(expected)
            contacts = abut.contacts(ours, device[1], sort=True, **options)
            wanted = abut.contacts(theirs, host[1], sort=True, **options)
            assert len(contacts) == len(wanted)
            for part in "pairs", "distance", "normal", "shifts", "point_a", "point_b":
                np.testing.assert_array_equal(
                    gpu.get(getattr(contacts, part)), getattr(wanted, part), strict=True
                )


@pytest.mark.parametrize("dim", [2, 3])
def test_fields_are_the_cpus(gpu, dim):
    grid = abut.Grid([0] * dim, 0.5, [21, 17, 9][:dim])
    options = {
        "nearest": True,
        "gradient": True,
        "dtype": "float64",
        "band": 1,
        "window": np.s_[2:, :, 1:][:dim],
    }
    for ours, theirs in zip(sets(gpu.put, dim, "f4"), sets(np.asarray, dim, "f4"), strict=True):
        field, expected = (abut.distance_field(s, grid, **options) for s in (ours, theirs))
        for part in "distance", "nearest", "gradient":
            np.testing.assert_array_equal(
                gpu.get(getattr(field, part)), getattr(expected, part), strict=True
            )


def test_out_takes_the_distances(gpu):
    grid, out = abut.Grid([0, 0], 1, [2, 4]), gpu.put(np.zeros((2, 4), np.float32))
    sites = gpu.put(np.zeros((1, 2)))
    with pytest.raises(ValueError, match="out must be a writable"):
        abut.distance_field(sites, grid, out=out if gpu.name == "jax" else out[:, ::2])
    if gpu.name != "jax":
        assert abut.distance_field(sites, grid, out=out).distance is out
        assert gpu.get(out)[0].tolist() == [0, 1, 2, 3]


def test_strided_and_empty_arrays(gpu):
    table = np.random.default_rng(0).uniform(0, 5, (300, 4))
    found = abut.pairs(gpu.put(table)[::2, :3], within=1, sort=True)
    assert gpu.get(found).tolist() == abut.pairs(table[::2, :3], within=1, sort=True).tolist()
    assert gpu.get(abut.pairs(gpu.put(table[:0, :3]))).shape == (0, 2)
    assert len(abut.contacts(gpu.put(table[:, :3]))) == 0


def test_errors_name_the_cause(gpu):
    host = np.zeros((3, 2))
    x = gpu.put(host)
    for call, text in [
        (lambda: abut.pairs(x, host), "a is on GPU 0, but b is not on a GPU"),
        (lambda: abut.pairs(abut.Balls(x, host[:, 0])), "a.radii is not on a GPU"),
        (lambda: abut.pairs(x, Pretended(host, 1)), "but b is on GPU 1"),
        (lambda: abut.pairs(x, 0.5), "write within=0.5"),
        (lambda: abut.pairs(x[0]), r"a must have shape \(N, D\)"),
        (lambda: abut.pairs(gpu.put(host * 1j)), "real numbers"),
        (lambda: abut.pairs(gpu.put(host + np.nan)), "a: row 0 has a NaN coordinate"),
        (lambda: abut.pairs(gpu.put(np.zeros((2, 6)))), "the GPU takes up to 3"),
        (lambda: abut.nearest(x, x), "works only on the host"),
        (lambda: abut.Tree(abut.Boxes(x, x)), "works only on the host"),
        (lambda: abut.iter_pairs(x), "works only on the host"),
    ]:
        with pytest.raises(ValueError, match=text):
            call()
    with pytest.raises(MemoryError):
        abut.distance_field(gpu.put(np.zeros((1, 3))), abut.Grid([0, 0, 0], 1, [5000] * 3))
    assert abut.count_pairs(x) == 3


def test_work_follows_the_callers_stream():
    torch = need_gpu("torch")
    x = torch.arange(30_000.0, device="cuda").reshape(-1, 3).requires_grad_()
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        moved = x.detach().clone()
        torch.cuda._sleep(200_000_000)
        moved[1::2] = moved[::2]
        found = abut.pairs(moved, sort=True)
        assert found.flatten().tolist() == list(range(10_000))
    assert abut.count_pairs(x) == 0


def test_without_a_gpu_the_reason_is_given():
    if abut.info().cuda == "on":
        pytest.skip("there is a GPU")
    with pytest.raises(RuntimeError, match=f"CUDA is {abut.info().cuda}"):
        abut.pairs(Pretended(np.zeros((2, 2))))
    assert "cuda" not in abut.info().backends


def test_the_manuals_example(snippets):
    if not pytest.importorskip("torch").cuda.is_available():
        pytest.skip("there is no GPU")
    exec(snippets("docs/gpu.md", "py"), names := {})
    assert names["touching"].is_cuda and names["field"].shape == (400, 400, 400)
