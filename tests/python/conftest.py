import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import abut
from abut.cli import main


@pytest.fixture(autouse=True)
def default_threads():
    yield
    abut.set_threads(None)


@pytest.fixture
def data():
    """The folder of real files."""
    if "ABUT_DATA_DIR" not in os.environ:
        pytest.skip("ABUT_DATA_DIR is not set")
    return Path(os.environ["ABUT_DATA_DIR"]).resolve()


@pytest.fixture
def snippets():
    """A page's code in one language. That marked `py` needs a GPU or `mpirun`."""

    def find(page, language):
        return "\n".join(re.findall(rf"```{language}\n(.*?)```", Path(page).read_text(), re.DOTALL))

    return find


@pytest.fixture
def script():
    """Runs code in a fresh process, and returns what it printed."""

    def run(code):
        code = "import abut, numpy as np\n" + textwrap.dedent(code)
        done = subprocess.run(
            [sys.executable, "-c", code], capture_output=True, text=True, timeout=300
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run


@pytest.fixture
def cli(capfd, tmp_path, monkeypatch):
    """Runs a command in an empty folder, and returns its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        return status, *capfd.readouterr()

    return run
