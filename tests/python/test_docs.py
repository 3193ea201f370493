"""The manual says what the product does."""

import inspect
import re
import shlex
import shutil
from functools import reduce
from pathlib import Path

import numpy as np
import pytest
import trimesh

import abut

ROOT = Path(__file__).parents[2]
each_page = pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)


@each_page
def test_python_runs_and_links_lead_somewhere(page, snippets, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(snippets(page, "python"), {})
    links = re.findall(r"\]\(([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_commands_run(cli, snippets):
    x = np.random.default_rng(0).uniform(0, 3, (50, 3))
    for name in "grains.csv", "a.csv":
        np.savetxt(name, np.c_[x, x[:, 0] / 9], delimiter=",", header="x,y,z,r", comments="")
    np.save("b.npy", x)
    np.savetxt("atoms.xyz", x, "C %g %g %g", header="50\n", comments="")
    trimesh.PointCloud(x).export("scan.ply")
    for name in "a.stl", "b.stl", "arm.stl", "part.obj", "part.stl":
        trimesh.creation.box().export(name)
    shutil.copytree(ROOT / "examples", "examples")
    lines = "\n".join(snippets(page, "sh") for page in ROOT.glob("docs/*.md"))
    commands = re.findall(r"^abut (.*)", re.sub(r"--shape \d+", "--shape 16", lines), re.MULTILINE)
    assert len(commands) > 10
    for command in commands:
        words = shlex.split(command.partition("--scheduler")[0], comments=True)
        status, _, errors = cli(*words, *(["--steps", 10] if words[0] == "simulate" else []))
        assert not status, errors


def test_the_cpp_snippet_is_the_example(snippets):
    assert snippets(ROOT / "docs/cpp.md", "cpp") == (ROOT / "examples/cpp/touching.cpp").read_text()


def test_the_reference_has_every_name_with_its_signature():
    text = (ROOT / "docs/python.md").read_text()
    assert [name for name in abut.__all__ if not re.search(rf"`{name}\b", text)] == ["io"]
    for name, written in re.findall(r"`([A-Za-z][\w.]*)(\([^`]*\))`", text.partition("##")[2]):
        signature = inspect.signature(reduce(getattr, name.split("."), abut))
        plain = [
            one.replace(annotation=one.empty)
            for one in signature.parameters.values()
            if one.name != "self"
        ]
        assert name + written == f"{name}{inspect.Signature(plain)}"
