import shutil
import subprocess
import sys

import pytest

from bench.ranks import mpirun

pytestmark = pytest.mark.skipif(not shutil.which("mpirun"), reason="there is no mpirun")


@pytest.mark.parametrize("ranks", [1, 2, 3, 7])
def test_ranks_give_the_pairs_of_one_process(ranks):
    assert mpirun(ranks, sys.executable, "-m", "mpi4py", "tests/python/on_ranks.py") == "passed"


def test_the_cpp_example(request):
    subprocess.run(
        ["cmake", "--build", "build/release", "--target", "ranks"],
        check=True,
        cwd=request.config.rootpath,
    )
    assert mpirun(3, "build/release/examples/cpp/ranks") == "2999 pairs on 3 ranks"


def test_the_manuals_example(snippets):
    printed = mpirun(2, sys.executable, "-c", snippets("docs/clusters.md", "py"))
    assert printed.replace("\n", "").isdigit()
